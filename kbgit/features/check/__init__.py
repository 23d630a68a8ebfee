"""The check feature."""
