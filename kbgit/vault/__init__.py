"""What every feature works with: an open vault, its settings, its model and its caches.

Start with `workspace.py`, which finds and opens a vault, and then `publish.py`, the one way to
write to it. `caches/` keeps derived files current, and `merging/` combines two lines of work.
This package serves no command of its own, and imports no feature: see `steps.py`.
"""
