"""Remembers what worked after a shell command failed, so that a hook can offer it next time.

Start with `remembering.py`. `pairs.py` matches each failure with its remedy, and needs no model.
"""
