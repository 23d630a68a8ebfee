"""What is derived from the vault after each commit: the brief's data and the generated files.

Start with `refresh.py`. It keeps a row for each page (`rows.py`) in a table (`catalog.py`), and
writes the rest from that.
"""
