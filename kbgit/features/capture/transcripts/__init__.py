"""Readers for the transcripts of each agent. They extract what was said, and judge nothing.

Start with `model.py`, for what a reader returns, and `agents.py`, which chooses the reader.
"""
