"""The rules that stand in for a model when there is none.

`stated.py` finds what a conversation says outright, by the phrases in `cues.py` and `vetoes.py`.
`verbatim.py` drafts a page for each such statement.
"""
