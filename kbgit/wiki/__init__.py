"""The vault's format: pages, links, evidence and changes, as plain values.

Every command uses it, and nothing here runs git or calls a model. Start with `page.py`, which
parses a file, then `snapshot.py`, a vault's files at one moment, and `change.py`, what a writing
operation returns. `writing.py` edits a page in place, and `merge/` merges two edits of one file.
"""
