"""Keeps secrets, private passages and excluded files from leaving through any door."""
