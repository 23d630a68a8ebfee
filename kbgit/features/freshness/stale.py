"""Lists the pages whose code has changed, worst first."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from typing import Any

from kbgit.base.errors import UsageError
from kbgit.base.repositories import Mark, own_marks
from kbgit.base.verdicts import STATES
from kbgit.code.by_date import check_by_age
from kbgit.code.bystanders import without_bystanders
from kbgit.code.check import check
from kbgit.code.diffs import at_first_change
from kbgit.code.findings import OUTDATED, Claim, Finding
from kbgit.code.history import Log
from kbgit.code.repository import Repository
from kbgit.code.trees import Tree, checked_out
from kbgit.code.versions import Versions, code_of
from kbgit.features.freshness.claims import all_claims, claims_of, pages_to_check
from kbgit.features.freshness.contradictions import gone_in_range
from kbgit.features.freshness.shallow import (
    ShallowHistory,
    cut_points,
    lacking_history,
    refuse_pages,
    undecided_pages,
)
from kbgit.features.freshness.states import PageReport, check_pages, open_code, reports
from kbgit.vault.repositories import pages_elsewhere
from kbgit.vault.workspace import Workspace
from kbgit.wiki.clock import revision_moment
from kbgit.wiki.page import Page

RULES = ("content", "age")


@dataclass(frozen=True)
class StaleReport:
    # Contradicted, stale, gone or unmerged, each with only the refs that make it so.
    pages: tuple[PageReport, ...]
    # Fresh, but for a change to type annotations.
    minor: tuple[PageReport, ...]
    checked: int

    @property
    def outdated(self) -> tuple[PageReport, ...]:
        return tuple(page for page in self.pages if page.state in OUTDATED)

    @property
    def is_cut(self) -> bool:
        return any(found.is_cut for page in (*self.pages, *self.minor) for found in page.refs)

    def as_dict(self) -> dict[str, Any]:
        return {
            "pages": list(map(_page_as_dict, self.pages)),
            "minor": list(map(_page_as_dict, self.minor)),
            "checked": self.checked,
        }


def stale(
    ws: Workspace,
    since: str | None = None,
    by: str = "content",
    *,
    uncommitted: bool = False,
    recent: bool = False,
) -> StaleReport:
    """Check every current page against the code, and return those that are not simply fresh.

    `since` is a code revision, or a range `A..B`. `uncommitted` is the range from HEAD on.
    `recent` lets a list of commits stop short of old history, and marks each that does.
    """
    _check_options(since, by, uncommitted)
    pages = [page for page in pages_to_check(ws) if page.is_current]
    # What uncommitted edits do is judged from HEAD, and must not stop a commit for want of history.
    if not uncommitted and (cuts := cut_points(ws)):
        _require_history(ws, pages, cuts, since, by)
    if since is not None or uncommitted or by == "age":
        found = _check_range(ws, pages, since, by)
    else:
        found = check_pages(ws, pages, recent=recent)
    checked = sum(page.state != "unanchored" for page in found)
    if since is not None:
        checked = len(
            {page.path for page in pages if page.refs} | {page.path for page in found if page.names}
        )
    return _report(found, checked)


def _check_options(since: str | None, by: str, uncommitted: bool) -> None:
    if by not in RULES:
        raise UsageError(f"there is no rule named {by!r}", "use `--by content` or `--by age`")
    if uncommitted and (since is not None or by == "age"):
        raise UsageError("`--since` and `--by age` are about commits", "leave out `--uncommitted`")


def _require_history(
    ws: Workspace, pages: list[Page], cuts: frozenset[str], since: str | None, by: str
) -> None:
    """Raise unless this shallow clone can give the verdicts that a full one would."""
    if not _knows_first_commit(ws):
        # Pages that seem to be another repository's could be those of this one's upstream.
        anchored = [page for page in ws.head().pages() if page.refs and page.is_current]
        refuse_pages(pages_elsewhere(ws, anchored))
    with open_code(ws) as repository:
        if since is None:
            history = ShallowHistory(checked_out(repository), cuts)
            refuse_pages(undecided_pages(ws, history, pages, by))
            return
        start, tip = _range(repository, since)
        history = ShallowHistory(Tree(repository, tip), cuts)
        when = revision_moment(since.replace("...", "..").partition("..")[0])
        reaches_date = when is None or history.reaches(when.timestamp())
        if not (reaches_date and history.is_whole_since(start)):
            raise lacking_history(f"what changed since {since}")
        if by == "content":
            refuse_pages(undecided_pages(ws, history, pages, by, Tree(repository, start)))


def _knows_first_commit(ws: Workspace) -> bool:
    marks = own_marks(ws.places, ws.checkout) if ws.checkout else []
    return any(Mark(mark).root for mark in marks)


def _report(found: list[PageReport], checked: int) -> StaleReport:
    listed = [replace(page, refs=page.problems) for page in found if page.has_problems]
    listed.sort(key=_worst_first)
    return StaleReport(
        pages=tuple(page for page in listed if not page.minor),
        minor=tuple(page for page in listed if page.minor),
        checked=checked,
    )


def _check_range(ws: Workspace, pages: list[Page], since: str | None, by: str) -> list[PageReport]:
    """Check the pages against the range `since` or, with none, against the files on disk."""
    claims = claims_of(ws, pages)
    with open_code(ws) as repository:
        if since is None:
            floor, base, tree = "", repository.head, checked_out(repository)
        else:
            base, tip = _range(repository, since)
            floor, tree = base, Tree(repository, tip)
        gone = {}
        if by == "age":
            findings = check_by_age(tree, all_claims(claims), floor)
        else:
            findings = _changed_since(Tree(repository, base), tree, all_claims(claims))
            gone = gone_in_range(ws, base, tree, pages)
    return reports(pages, claims, findings, gone, {})


def _range(repository: Repository, since: str) -> tuple[str, str]:
    """Return the commits at the start and at the end of `A`, `A..B` or `A...B`."""
    first, _, last = since.replace("...", "..").partition("..")
    tip = repository.resolve(last or "HEAD")
    start = _start(repository, first, tip)
    # Unrelated histories have nothing that joins them.
    return repository.merge_base(start, tip) or start, tip


def _start(repository: Repository, revision: str, tip: str) -> str:
    """Return the commit that `revision` names; for a date, the last one before it."""
    when = revision_moment(revision)
    if when is None:
        return repository.resolve(revision)
    line = ("rev-list", "--first-parent")
    before = repository.git(*line, "-1", f"--until={when.isoformat(timespec='seconds')}", tip)
    return before.strip() or repository.git(*line, "--max-parents=0", tip).strip()


def _changed_since(base: Tree, tree: Tree, claims: Collection[Claim]) -> dict[Claim, Finding]:
    """Check the claims against `tree`, leaving out the problems that `base` had already."""
    versions = Versions()
    findings = check(tree, versions, claims)
    doubtful = {claim: found for claim, found in findings.items() if found.is_problem}
    paths = {path for found in doubtful.values() for path in (found.path, found.location.path)}
    log = Log(tree.repository, tree.commit, paths, floor=base.commit)
    for claim, found in doubtful.items():
        was = versions.of(found.ref, base) or versions.of(found.location, base)
        if code_of(was) == code_of(versions.of(found.location, tree)):
            del findings[claim]
        else:
            touches = log.touching((found.path, found.location.path))
            touches = without_bystanders(
                tree.repository, versions, found.ref, found.location, touches
            )
            findings[claim] = at_first_change(base, tree, found).with_commits(touches)
    return findings


def _worst_first(page: PageReport) -> tuple[int, int, int, str]:
    commits = sum(finding.commit_count for finding in page.refs)
    return STATES.index(page.state), -commits, -len(page.refs), page.path


def _page_as_dict(page: PageReport) -> dict[str, Any]:
    refs = [
        {**vars(found), "symbol": found.symbol or None, "commits": list(map(vars, found.commits))}
        for found in page.refs
    ]
    return {
        **vars(page),
        "state": str(page.state),
        "refs": refs,
        "names": list(map(asdict, page.names)),
    }
