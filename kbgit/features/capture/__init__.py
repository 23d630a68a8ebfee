"""Turns agents' transcripts into session notes. It serves `kb capture` and the background worker.

Start with `run.py`. It has `transcripts/` read a client's file, `batches.py` group the new turns
that `turn_screen.py` lets through, and `note.py` store the note for each batch. `positions.py`
makes sure that each turn is captured once.

- `backfill.py` and `read_ahead.py` learn from past sessions.
- `killed.py`, `missing.py`, `unread.py` and `rewound.py` deal with sessions that were killed,
  moved, deleted or rewound.
- `remedies/` remembers what worked after a command failed.
"""
