"""The vault's pre-push hook: refuses a plain `git push` of what `kb push` would not let out."""

import sys
from pathlib import Path

from kbgit.base.errors import KbError, Rejected
from kbgit.features.sync.erasing.old_notes import find_old_notes
from kbgit.features.sync.push_scan import scan_outgoing
from kbgit.privacy.screen import screened_mixture
from kbgit.store.remote import TRACKING
from kbgit.store.repository import Store


def check_push(store: Store, local: str, remote: str) -> None:
    """Raise if a remote branch that is at `remote` must not be moved to `local`."""
    if not local.strip("0"):  # The branch is being deleted.
        return
    published = [remote] if store.has_commit(remote) else []
    published += store.refs(TRACKING).values()
    outgoing = [local, *(f"^{commit}" for commit in published)]
    scan_outgoing(store, outgoing, next(iter(published), ""))
    # `kb forget` has the person replace the remote's history, old notes and all, with git.
    replaces_history = bool(remote.strip("0")) and not published
    if not replaces_history and find_old_notes(store, [local], published).notes:
        raise Rejected(
            "these commits hold whole session notes from kb 0.1, with what was asked in them",
            "run `kb push`, which cuts them down to what was learned",
        )


def main() -> int:
    """Check each ref that git lists on stdin, and return the hook's exit code."""
    try:
        store = Store(Path.cwd())
        for line in sys.stdin:
            *_, local, _, remote = line.split()
            check_push(store, local, remote)
    except KbError as error:
        print(screened_mixture(f"error: {error.message}\nhint: {error.hint}"), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
