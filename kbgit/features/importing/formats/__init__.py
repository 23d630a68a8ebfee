"""The formats feature."""
