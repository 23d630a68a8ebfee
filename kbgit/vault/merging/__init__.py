"""Combines two lines of work on a whole vault, as a pull, a rollback or a late write must.

Start with `three_way.py`. Merging the versions of one file is in `wiki/merge/`.
"""
