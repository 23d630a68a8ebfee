"""The three-way merge that `kb pull`, concurrent writers and git's merge driver share.

Start with `merge_file` in `files.py`. It merges a page's frontmatter with `properties.py` and its
text with `body.py`, which splits the text into `pieces.py` and matches them up with `align.py`.
`disputes.py` records on the page whatever both sides changed.
"""
