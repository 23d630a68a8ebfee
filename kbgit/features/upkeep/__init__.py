"""The upkeep feature."""
