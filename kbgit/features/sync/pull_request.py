"""Prepares the unpushed commits as a branch, for a pull request against the memory branch."""

import os
import re
from dataclasses import dataclass
from urllib.parse import quote

from kbgit.base.errors import KbError
from kbgit.features.sync.summary import describe_changes
from kbgit.store.message import format_message
from kbgit.store.remote import Remote
from kbgit.store.repository import Store
from kbgit.store.rewrite import commits
from kbgit.vault.publish import advance, writing
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.ledger import PULL_REQUESTS

_GITHUB = re.compile(r"(?:\w+://)?(?:git@)?github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?")


@dataclass(frozen=True)
class PullRequest:
    branch: str
    commit: str
    summary: str  # a title, a blank line and a body


def prepare(store: Store, remote: Remote, head: str, tip: str) -> PullRequest | None:
    """Return the request for what `head` has and the remote's `tip` lacks, or None if nothing.

    Its last commit has the summary as its message, and adds a marker file. The marker survives a
    squash, so a later pull can tell which commits were taken. No ref moves.
    """
    if not tip:
        raise KbError(
            f"{remote.destination} has no branch {remote.branch} for a pull request to go into",
            "someone who may push to it must first run `kb push`",
        )
    outgoing = commits(store, "--first-parent", head, f"^{tip}")
    if not outgoing:
        return None
    # The oldest commit names the branch, so the request is updated until it has been merged.
    name = outgoing[0][:7]
    title, body = describe_changes(store.snapshot(tip), store.snapshot(head))
    summary = f"{title}\n\n{body}"
    commit = head
    if not new_markers(store, head):
        marker = {PULL_REQUESTS + name: f"{os.urandom(8).hex()}\n".encode()}
        message = format_message(Change("push", summary, head, marker))
        commit = store.build_commit([head], marker, message)
    return PullRequest(_branch_name(remote, name), commit, summary)


def _branch_name(remote: Remote, name: str) -> str:
    # Not below the memory branch's name: git cannot hold both `a/b` and `a/b/c`.
    return f"{remote.branch}-pr-{name}"


def new_markers(store: Store, commit: str) -> list[str]:
    """Return the marker files that `commit` wrote, if it is the last commit of a request."""
    parents = store.parents(commit)
    if len(parents) != 1:
        return []
    changed = store.snapshot(parents[0]).changed_paths(store.snapshot(commit))
    if all(path.startswith(PULL_REQUESTS) for path in changed):
        return changed
    return []


def keep_last_commit(ws: Workspace, commit: str) -> bool:
    """Put the request's last commit on the vault's branch. Return False if that has moved."""
    with writing(ws) as head:
        if head.commit == commit:
            return True
        if ws.store.parents(commit) != [head.commit]:
            return False
        advance(ws, head.commit, commit)
        return True


def compare_url(remote: Remote, branch: str) -> str:
    """Return the page on which the pull request is opened, or "" for an unknown host."""
    found = _GITHUB.fullmatch(remote.destination)
    if not found:
        return ""
    return f"https://github.com/{found[1]}/compare/{quote(remote.branch)}...{quote(branch)}"
