"""Shows the vault's history, undoes changes, and lets a person decide on what waits.

It serves `kb log`, `kb diff`, `kb blame`, `kb rollback` and `kb review`, each in the file of its
name. `disputes.py` is the part of `kb review` that deals with merges, and `own_changes.py` finds
what a bare `kb rollback` means. Start with `log.py`.
"""
