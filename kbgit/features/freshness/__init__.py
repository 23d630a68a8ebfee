"""Keeps pages true to the code that they describe.

It serves `kb stale` (`stale.py`), `kb verify` (`verify.py`) and `kb refresh` (`refresh.py`, and
`unattended.py` for the worker). It also anchors each page that is written (`anchoring.py`), using
what is known of the session behind it (`session_code.py`, `touched.py`).

Start with `states.py`, which gives each page its state. The comparison of code itself, and the
terms ref, anchor, claim and finding, are in `kbgit.code`.
"""
