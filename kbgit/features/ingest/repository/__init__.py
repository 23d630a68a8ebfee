"""Maps a repository's code and writes pages about it: `kb ingest --type repo`.

Start with `run.py`, then `phases.py`, which calls the other modules in order.
"""
