"""Decides what may reach a page, whatever a model proposes.

`screening.py` checks the items of a note before a model sees them. `vetting.py` checks each draft
that comes back, and has `grounding.py` compare each fact with its quotes.
"""
