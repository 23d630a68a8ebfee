"""Reads what was tried and how it scored from experiment logs: `kb ingest --type solution`.

Start with `report.py`. `records.py` finds a log's rows, and `trials.py` interprets each one.
"""
