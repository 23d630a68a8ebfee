"""The faults that upkeep finds in a wiki, each with the function that applies its fix.

`tags.py` is the shortest example. Finders are called from `upkeep/candidates.py`, and fixes are
registered in `upkeep/applying.py`.
"""
