"""When a page that has neither anchors nor an exact date was written."""

import os
from collections.abc import Collection
from contextlib import closing
from datetime import datetime

from kbgit.base.code_files import is_one_of, read_code
from kbgit.code.history import Log, Touch
from kbgit.code.repository import Repository
from kbgit.vault.workspace import Workspace

# These rename, repair or restore a page. Nobody has looked at its code.
_HOUSEKEEPING = ("mv", "rm", "rollback", "lint", "reorganize", "dream", "flag", "review")


def written_times(ws: Workspace, paths: list[str]) -> dict[str, float]:
    """Return when each page's words were committed or, if it has been edited since, saved."""
    if not paths:
        return {}
    vault = Repository(ws.vault)
    log = Log(vault, vault.head, paths)
    times: dict[str, float] = {}
    last_commits: dict[str, Touch] = {}
    for path in paths:
        touches = log.touching([path])
        if touches and is_one_of(read_code(vault.root, path) or b"", {touches[0].new}):
            last_commits[path] = touches[0]
        elif os.path.exists(ws.vault / path):
            times[path] = os.path.getmtime(ws.vault / path)
    housekeeping = _housekeeping(vault, {last.commit.id for last in last_commits.values()})
    for path, last in last_commits.items():
        if last.commit.id in housekeeping:
            times[path] = _before_housekeeping(ws, path, last.time)
        else:
            times[path] = last.time
    return times


def _housekeeping(vault: Repository, commits: Collection[str]) -> set[str]:
    """Return those of the commits that a housekeeping command made."""
    if not commits:
        return set()
    options = ("--no-walk", "--stdin", "--format=%H", "--extended-regexp")
    pattern = f"--grep=^Kb-Op: ({'|'.join(_HOUSEKEEPING)})$"
    return set(vault.git("log", *options, pattern, lines=list(commits), check=False).split())


def _before_housekeeping(ws: Workspace, path: str, time: float) -> float:
    """Return the time of the commit that wrote what the page now says, or else of its first."""
    from kbgit.store.history import walk

    wanted = ""
    with closing(walk(ws.store, "--follow", "--", path)) as revisions:
        for revision, file in ((each, file) for each in revisions for file in each.files):
            time = datetime.fromisoformat(revision.date).timestamp()
            wanted = wanted or file.blob
            if file.blob != wanted or revision.op == "rollback":
                continue
            if revision.op not in _HOUSEKEEPING or not file.old_blob:
                break
            wanted = file.old_blob
    return time
