"""Checks a snapshot of pages and reports findings, for `kb lint` and for every write.

Start with `run.py`, and then any file in `rules/`. `gate.py` finds the errors that a change brings
in, `fixing.py` applies the safe fixes, and `formats.py` renders findings.
"""
