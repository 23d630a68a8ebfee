"""The compile feature."""
