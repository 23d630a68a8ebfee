"""The vault's git repository: commits, refs, the files on disk, the backup and the remote.

It serves no command of its own. Every write reaches it through `kbgit.vault`, and `kb log`,
`kb push`, `kb pull` and `kb forget` use it directly.

Start with `repository.py`, whose `Store` reads snapshots and builds commits. `transaction.py` then
moves the branch, and `worktree.py` brings the files along. "The lock" in these files is the one
that `transaction.locked` takes.

Vaults name `merge_driver.py` in their git configuration, so it must keep its path.
"""
