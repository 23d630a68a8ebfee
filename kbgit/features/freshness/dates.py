"""When a page was written, where its anchors do not say."""

import os
import re
from collections.abc import Collection
from contextlib import closing
from datetime import datetime
from functools import cache

from kbgit.base.code_files import clean_path, is_one_of, read_code
from kbgit.code.history import Log, Touch
from kbgit.code.repository import Repository
from kbgit.code.trees import Tree
from kbgit.vault.workspace import Workspace
from kbgit.wiki.clock import parse_time
from kbgit.wiki.page import Page, parse_page

# These rename, repair or restore a page. Nobody has looked at its code.
_HOUSEKEEPING = ("mv", "rm", "rollback", "lint", "reorganize", "dream", "flag", "review")
_COMMIT_ID = re.compile(r"[0-9a-f]{40,64}")


def quoted_since(ws: Workspace, pages: Collection[Page]) -> dict[str, float]:
    """Return, by page, the time from which the loss of a name that it quotes counts against it.

    That is when it was last verified or else first written: adding a line to a page must not clear
    it. A compiled page is as old as its first session.
    """

    @cache
    def session_time(source: str) -> datetime | None:
        return parse_time(_note(ws, source).created)

    times = {}
    for page in pages:
        moments = [parse_time(page.value("verified"))]
        if not any(moments):
            moments = [parse_time(page.created or page.updated)]
            moments += map(session_time, page.sources[:1])
        if any(moments):
            times[page.path] = min(moment.timestamp() for moment in moments if moment)
    undated = [page.path for page in pages if page.path not in times]
    return times | written_times(ws, undated)


def session_commits(ws: Workspace, tree: Tree, pages: Collection[Page]) -> dict[str, str]:
    """Return, by page, the commit on which its first session worked, if this clone has it.

    Dates cannot tell that a commit which is older than the page had not yet been pulled. A page
    that has been verified since is left out.
    """
    recorded = cache(lambda source: _note(ws, source).value("code_commit"))
    compiled = [page for page in pages if page.sources and not page.value("verified")]
    ids = {page.path: recorded(page.sources[0]) for page in compiled}
    # A note may come from anyone, so only an id is passed on to git.
    known = tree.repository.known_commits(filter(_COMMIT_ID.fullmatch, ids.values()))
    return {path: known[commit] for path, commit in ids.items() if commit in known}


def _note(ws: Workspace, source: str) -> Page:
    """Return the session note that a page gives as a source. Any other source is an empty page."""
    path = clean_path(source)
    data = read_code(str(ws.vault), path) if path.startswith("sessions/") else None
    return parse_page(path, data or b"")


def commits_before(tree: Tree, times: Collection[int]) -> dict[int, str]:
    """Return, for each time, the last commit on the tree's own line that is older, or ""."""
    found = dict.fromkeys(times, "")
    if not (times and tree.commit):
        return found
    # Older versions of git read this time as a 32-bit number.
    oldest = min(max(min(times), 1), 2**31 - 1)
    options = ("--first-parent", "--timestamp", "--boundary", f"--max-age={oldest}")
    rows = tree.repository.git("rev-list", *options, tree.commit, "--").splitlines()
    waiting = sorted(times)
    for row in rows or [f"0 {tree.commit}"]:
        time, commit = row.replace("-", "").split()
        while waiting and waiting[-1] > int(time):
            found[waiting.pop()] = commit
    return found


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
