"""Turns files, folders, archives and URLs into redacted markdown, for `kb ingest`.

Start with `reading.py`. `formats.py` lists the readers, each of which is one module.
"""
