"""Turns checked drafts into edits of pages. Start with `apply_drafts.py`."""
