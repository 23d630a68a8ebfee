"""The forget feature."""
