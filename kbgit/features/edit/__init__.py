"""Changes pages by hand, with no model: `kb remember`, `commit`, `submit`, `mv` and `rm`.

Start with `remember.py`. `commit.py` commits what an editor saved, `submit.py` takes the pages that
an agent wrote, and `moving.py` renames and removes pages.
"""
