"""Reads the files of each tool that `kb import` knows.

Start with `formats.py`, which lists them. Each reads a `tree.Tree` and yields `entry.Entry` values.
"""
