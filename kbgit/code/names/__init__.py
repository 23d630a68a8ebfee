"""Tells whether the project still has a name that a page quotes, and if not, what became of it.

The test is strict in both directions. A name is still there if any code so much as uses it
(`presence.py`), and it has gone only if a commit took away the project's own definition of it
(`removals.py`, `definitions.py`). `replacements.py` reads from that commit what it is called now.
"""
