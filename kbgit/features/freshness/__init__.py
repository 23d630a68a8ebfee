"""The freshness feature."""
