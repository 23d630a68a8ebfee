"""The steps of rewriting history that `kb forget` shares with a pull and a push.

`targets.py` works out what must go, `erase.py` removes it from this machine, and `replay.py` lets
a teammate's pull follow.
"""
