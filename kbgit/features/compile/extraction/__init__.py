"""Turns a conversation or a document into a note. Start with `extract.py`."""
