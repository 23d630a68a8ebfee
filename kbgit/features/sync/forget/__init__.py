"""Erases text or files from all history: `kb forget`.

Start with `run.py`. `targets.py` works out what must go, `erase.py` removes it from this machine,
and `replay.py` lets a teammate's pull follow. The rules of masking are in `privacy/forgetting.py`.
"""
