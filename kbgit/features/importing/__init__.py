"""The importing feature."""
