"""Reads experiment logs: what was tried, and how it scored."""
