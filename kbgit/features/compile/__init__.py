"""Turns source notes into wiki pages. It serves `kb compile` and the background worker.

Start with `run.py`, which makes one commit for each note. `plan.py` works out that commit, and
`pipeline.py` holds the steps: screen the note, draft pages, check the drafts and apply them.

- `extraction/` makes a note from a conversation or a document, for capture and ingest.
- `model_drafts.py` asks a model for drafts, and `offline/` makes them by rule.
- `checks/` refuses whatever the quotes do not bear out.
- `editing/` applies what is left to pages.
- `language/` reads sentences and compares claims, for all of these.
"""
