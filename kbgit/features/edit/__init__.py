"""The edit feature."""
