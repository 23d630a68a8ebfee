"""Finds what session notes repeat (`recurring.py`), and makes pages of it (`promoting.py`)."""
