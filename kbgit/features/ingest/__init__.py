"""Learns from documents, web pages, repositories and experiment logs: `kb ingest`.

Start with `pipeline.py`. `ingestors.py` chooses the kind of each source, `readers/` and
`experiments/` turn it into text, and `documents/` and `repository/` make pages from it.
`dropped.py` does the same, for `kb compile` and the worker, with files that were put in raw/.
"""
