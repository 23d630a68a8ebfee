"""Erases text or files from all history: `kb forget`.

Start with `run.py`. The steps that a pull or a push must also take are in `sync/erasing/`, and the
rules of masking are in `privacy/forgetting.py`.
"""
