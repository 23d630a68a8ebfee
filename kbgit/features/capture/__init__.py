"""The capture feature."""
