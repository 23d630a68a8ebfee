"""Everything that kb learns from, of whatever kind: transcripts, dropped files and notes.

`listing.py` serves `kb sources`. `compiling.py` serves `kb compile`: it has `capture` and `ingest`
turn what is waiting into notes, then hands those to `compile`.
"""
