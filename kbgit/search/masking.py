"""Keeps a secret in a hand edit, which the gate holds back, out of what is read from the disk."""

from collections.abc import Collection

from kbgit.local.errors import KbError
from kbgit.local.git import run_git, status_paths
from kbgit.wiki.page import Page, parse_page

# Fewer files are searched for secrets faster than git can say which of them are committed.
_WORTH_ASKING_GIT = 100


def masked_page(path: str, data: bytes) -> Page:
    from kbgit.privacy.redact import redact

    page = parse_page(path, data)
    masked = redact(page.text)
    return page if masked == page.text else parse_page(path, masked.encode(errors="replace"))


def unchecked(vault: str, paths: Collection[str]) -> Collection[str]:
    """Those of `paths` that may not have passed the gate."""
    if len(paths) < _WORTH_ASKING_GIT:
        return paths
    status = ("status", "--porcelain", "-z", "-uall", "--ignored", "--no-renames")
    try:
        listing = run_git(vault, "--git-dir=.git", "-c", "core.fsmonitor=false", *status).stdout
    except KbError:
        return paths
    return set(status_paths(listing))
