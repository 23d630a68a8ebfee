"""Compares pages: which are alike, which statements agree, and what a change would lose."""
