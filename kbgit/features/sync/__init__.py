"""Shares the vault through a git remote: `kb pull`, `kb push`, and the worker's automatic sync.

Start with `pull.py`, as every push begins with a pull. `remote.py` says which remote a vault uses.
`pull_request.py` serves a protected branch, and `squashed.py` follows the host's squash of one.
`erasing/` follows a history that `kb forget` has rewritten.
"""
