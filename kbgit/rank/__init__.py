"""Ranks pages for a query, for commands and hooks alike."""
