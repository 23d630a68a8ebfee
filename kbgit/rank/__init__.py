"""Ranks pages for a query, for `kb search` and the hooks alike.

Start with `ranking`. `terms` turns text into terms, and `store` reads the index file.
"""
