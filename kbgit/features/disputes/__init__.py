"""Notices pages that contradict each other, and marks both as disputed until `kb review`.

Start with `noticing.py`. Code compares each new page with its nearest neighbours (`outright.py`),
and a model later reads the likely pairs (`asking.py`). `wiki/contradictions.py` has the marks.
"""
