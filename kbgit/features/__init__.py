"""One package for each feature."""
