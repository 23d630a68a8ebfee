"""Reads the project's code repository, to tell whether the code that a page describes has changed.

It never writes there. `kb stale`, `kb verify` and `kb refresh` are built on it, and so is every
write that anchors a page. Start with `findings.py` for the terms, then read `check.py`.

- A *ref* names a file, a folder or a symbol.
- A *version* is the fingerprint of a ref's code in one tree (`versions.py`).
- An *anchor* is a version that a page was written for, stored in the page (`anchors.py`).
- A *claim* is a ref with its anchors, and a *finding* is the result of checking one.

`repository.py`, `trees.py`, `history.py` and `ancestry.py` read git. `syntax/` parses source files.
"""
