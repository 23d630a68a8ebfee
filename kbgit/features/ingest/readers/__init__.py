"""The readers feature."""
