"""Converts another tool's memory into pages, with no model: `kb import`.

Start with `run.py`. `formats/` reads the other tool's files, and `plan.py` works out the edits.
"""
