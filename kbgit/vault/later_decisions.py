"""Finds the decisions that were made after the checked-out release branch left the main line."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256

from kbgit.base.files import read_cache, write_cache
from kbgit.base.git import git_text, run_git
from kbgit.base.paths import Checkout
from kbgit.base.release_branches import (
    checked_out_name,
    is_release_name,
    may_be_release,
    remarks_file,
    saved_remarks,
    vault_commit,
)
from kbgit.base.wrapper import one_line
from kbgit.privacy.screen import screened
from kbgit.vault.repositories import pages_elsewhere
from kbgit.vault.workspace import Workspace
from kbgit.wiki.clock import parse_time
from kbgit.wiki.evidence import citations
from kbgit.wiki.page import WIKI, Page
from kbgit.wiki.snapshot import Snapshot

_MAIN_LINES = ("main", "master", "trunk", "develop")
_COMMIT = re.compile(r"[0-9a-f]{40,64}")
_REF_PREFIX = re.compile(r"refs/(?:heads|tags|remotes/[^/]+)/")


@dataclass(frozen=True)
class _Release:
    name: str
    branches: frozenset[str]  # those on which a decision is this release's own
    fork: str  # the last commit that it shares with the default branch
    forked_at: float  # the time of that commit
    first_own_at: float  # the time of its first commit after that
    main_left_at: float  # the time of the default branch's first commit after that
    since_fork: frozenset[str]  # its own commits
    on_main: frozenset[str]  # the default branch's commits that it lacks
    is_shallow: bool


def where_decided(ws: Workspace) -> dict[str, str]:
    """Return the properties by which a page says on what code it was decided."""
    if ws.checkout is None:
        return {}
    root = ws.checkout.root
    branch = git_text(root, "symbolic-ref", "-q", "--short", "HEAD", check=False)
    commit = git_text(root, "rev-parse", "-q", "--verify", "HEAD", check=False)
    # Any other branch's name is of no use later, and may have been made from a prompt.
    is_lasting = is_release_name(branch) or branch in _MAIN_LINES
    return {"code_branch": branch if is_lasting else "", "code_commit": commit}


def later_decisions(ws: Workspace) -> dict[str, str]:
    """Return a remark for each page that stands otherwise on this release, and save them for hooks.

    On any other branch there are none.
    """
    checkout = ws.checkout
    if checkout is None or not may_be_release(checkout):
        return {}
    name = checked_out_name(checkout)
    tips = git_text(checkout.root, "show-ref", "--head", check=False)
    inputs = {
        "checked_out": name,
        "tips": sha256(tips.encode(errors="replace")).hexdigest(),
        "vault": vault_commit(ws.places),
    }
    file = remarks_file(ws.places, checkout)
    saved, remarks = read_cache(file), saved_remarks(ws.places, checkout)
    is_same_code = isinstance(saved, dict) and all(
        saved[key] == inputs[key] for key in ("checked_out", "tips")
    )
    if is_same_code and remarks is not None:
        return remarks
    release = _release(checkout, name)
    remarks = _remarks(ws, release) if release else {}
    with suppress(OSError):
        write_cache(file, {**inputs, "is_release": bool(release), "remarks": remarks})
    return remarks


def _release(checkout: Checkout, name: str) -> _Release | None:
    """Return the release that is checked out: by its branch, a branch cut from that, or its tag."""
    from kbgit.code.repository import Repository

    with Repository(checkout.root) as repository:
        head, main = repository.head, repository.default_branch
        if not head or (main == head and not is_release_name(name)):
            return None
        fork = (main and repository.merge_base(head, main)) or head
        own = repository.git("rev-list", "--first-parent", f"{fork}..{head}").split()
        sharing = []
        if own or name == head:
            selection = ("--contains", own[-1]) if own else ("--points-at", head)
            refs = repository.git("for-each-ref", "--format=%(refname)", *selection).split()
            sharing = [_REF_PREFIX.sub("", ref, count=1) for ref in refs]
        releases = list(filter(is_release_name, [name, *sharing]))
        if not releases:
            return None
        on_main = repository.git("rev-list", f"{head}..{main}").split() if main else []

        def oldest_time(commits: list[str]) -> float:
            return repository.time_of(commits[-1]) if commits else math.inf

        return _Release(
            name=releases[0],
            branches=frozenset([name, releases[0]]),
            fork=fork,
            forked_at=oldest_time([fork]),
            first_own_at=oldest_time(own),
            main_left_at=oldest_time(on_main),
            since_fork=frozenset(own),
            on_main=frozenset(on_main),
            is_shallow=repository.is_shallow,
        )


def _is_later(ws: Workspace, release: _Release, record: Page) -> bool:
    """Return True if the note, or the page, was written on code that the release lacks."""
    commit, branch = record.value("code_commit"), record.value("code_branch")
    if not _COMMIT.fullmatch(commit) or branch in release.branches or commit in release.since_fork:
        return False
    if commit in release.on_main:
        return True
    written = parse_time(record.created)
    time = written.timestamp() if written else 0
    if commit == release.fork:
        return time > release.first_own_at
    # Work from before the fork may be here under another commit, or beyond a shallow history.
    if time < release.forked_at and (release.is_shallow or branch not in _MAIN_LINES):
        return False
    # Its branch was squashed, is unmerged, or has not been fetched.
    asked = ("merge-base", "--is-ancestor", commit, "HEAD")
    is_contained = run_git(str(ws.code_root), *asked, check=False).returncode == 0
    return not is_contained and not pages_elsewhere(ws, [record])


def _remarks(ws: Workspace, release: _Release) -> dict[str, str]:
    """Return a remark for each later decision, and for each page that one of them replaced."""
    head = ws.head()
    later = _later_pages(ws, head, release)
    remarks = {}
    for path, when in later.items():
        remarks[path] = f"{when}, so it may not hold here"
        for old in _replaced(head, head.page(path), later):
            remarks[old.path] = f"still holds on {release.name}, which branched off earlier"
            said = one_line(screened(old.summary or old.title), 200).rstrip(".")
            if old.stated_by != "web":
                remarks[path] = f"{when}, where {old.name}.md still holds: {said}"
    return remarks


def _later_pages(ws: Workspace, head: Snapshot, release: _Release) -> dict[str, str]:
    """Return, by path, words that say when each later decision was made."""

    @cache
    def is_later(path: str) -> bool:
        return _is_later(ws, release, head.page(path))

    later = {}
    for page in head.pages(WIKI):
        if page.type != "decision" and not page.values("supersedes"):
            continue
        by_statement = _records(head, page)
        first_late = next((each for each in by_statement if all(map(is_later, each))), None)
        if first_late:
            verb = "decided" if first_late is by_statement[0] else "amended"
            record = head.page(first_late[0])
            branch = one_line(record.value("code_branch"), 60) or "another branch"
            later[page.path] = f"{verb} on {branch} after {release.name} branched off"
        elif not by_statement and _is_created_after(page, release.main_left_at):
            later[page.path] = f"recorded after {release.name} branched off"
    return later


def _is_created_after(page: Page, time: float) -> bool:
    created = parse_time(page.created)
    return created is not None and created.timestamp() > time


def _records(head: Snapshot, page: Page) -> list[list[str]]:
    """Return, for each statement, the notes that say where it was made, or else the page itself."""
    if page.value("code_commit"):
        return [[page.path]]
    found = []
    for statement in page.statements:
        cited = (head.resolver.resolve(c.target, page.path) for c in citations(statement.text))
        if notes := [path for path in cited if path]:
            found.append(notes)
    return found


def _replaced(head: Snapshot, page: Page, later: dict[str, str]) -> list[Page]:
    """Return the pages from before the release that this one supersedes, in any number of steps."""
    seen, waiting, found = {page.path}, [page], []
    while waiting:
        newer = waiting.pop()
        for link in newer.links:
            path = head.resolver.resolve(link.target, newer.path)
            if link.type != "supersedes" or not path or path in seen:
                continue
            seen.add(path)
            if path in later:
                waiting.append(head.page(path))
            else:
                found.append(head.page(path))
    return found
