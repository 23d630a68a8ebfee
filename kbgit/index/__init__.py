"""Builds and searches the index of pages."""
