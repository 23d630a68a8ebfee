"""Keeps a growing wiki tidy. Serves `kb reorganize` and `kb dream`.

Start with `reorganize.py`. It takes a `survey.py` of the pages, and each module in `fixes/` finds
one kind of fault and describes its fix as a step (`steps.py`). A model judges the steps that code
is unsure of (`judging.py`). `proposals.py` holds them for `kb review`, and `applying.py` turns
the accepted ones into edits. Pages that contradict each other become disputes at once.

`dream.py` makes pages of what recurs in session notes (`promotion/`), and proposes archiving
idle pages (`dream_archive.py`).
"""
