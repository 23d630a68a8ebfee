"""Follows a pull request that the host squashed or rebased, so that its commits are not sent twice.

Merging them again would also bring back whatever the team has changed or removed since.
"""

from dataclasses import dataclass, field

from kbgit.features.sync.pull_request import new_markers
from kbgit.store.history import walk
from kbgit.store.repository import Store
from kbgit.store.rewrite import commits
from kbgit.vault.merging.three_way import merge_snapshots
from kbgit.wiki.ledger import PULL_REQUESTS


@dataclass(frozen=True)
class Rebased:
    commit: str
    disputes: dict[str, tuple[str, ...]] = field(default_factory=dict)


def last_taken(store: Store, head: str, tip: str) -> str:
    """Return the newest unpushed commit whose work `tip` holds under another id, or ""."""
    marked = commits(store, "--full-history", "--no-merges", head, f"^{tip}", within=PULL_REQUESTS)
    if not marked:
        return ""
    # Not only the markers that `tip` has now: a revert of the squash takes its marker away.
    incoming = walk(store, "--full-history", tip, f"^{head}", "--", PULL_REQUESTS)
    arrived = {file.blob for revision in incoming for file in revision.files if file.blob}
    for commit in reversed(marked):
        markers = new_markers(store, commit)
        if any(store.snapshot(commit).blob_id(path) in arrived for path in markers):
            return commit
    return ""


def rebase_later_work(store: Store, head: str, taken: str, tip: str, onto: str) -> Rebased:
    """Make the commits that came after `taken` again, on top of `onto`. No ref moves."""
    disputes: dict[str, tuple[str, ...]] = {}
    for commit in commits(store, "--no-merges", head, f"^{taken}", f"^{tip}"):
        if new_markers(store, commit):
            continue
        before = store.snapshot(next(iter(store.parents(commit)), ""))
        edits, conflicts = merge_snapshots(before, store.snapshot(onto), store.snapshot(commit))
        disputes |= conflicts
        if edits:
            original = store.read_commit(commit)
            message = original.message.decode(errors="replace")
            onto = store.build_commit([onto], edits, message, authored=original)
    return Rebased(onto, disputes)
