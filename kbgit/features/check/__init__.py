"""Runs the lint rules for `kb lint`, and resolves links for `kb graph`.

Start with `lint.py`, which checks a vault. `lint_folder.py` checks any folder of markdown, and
`lint_staged.py` what `git commit` is about to commit. The rules are in `kbgit.lint`.
"""
