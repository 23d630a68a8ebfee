"""The history feature."""
