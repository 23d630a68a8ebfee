"""The repository feature."""
