"""Reads English with no model: sentences, whose words they are, and what they claim.

Start with `sentences.py`. `sameness.py` and `reversals.py` compare two statements.
"""
