"""Paths, files, errors and git, with the standard library alone, so that hooks can use them."""
