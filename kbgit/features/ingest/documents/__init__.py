"""Makes a note, a summary and pages from a document's text, for `kb ingest`.

Start with `run.py`.
"""
