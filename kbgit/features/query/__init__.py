"""The query feature."""
