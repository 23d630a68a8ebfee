"""The site feature."""
