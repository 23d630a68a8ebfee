"""Records that pages still hold for the code as it is now."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from kbgit.base import repositories
from kbgit.base.errors import Rejected, UsageError
from kbgit.code.anchors import Anchorer, latest
from kbgit.code.check import check
from kbgit.code.findings import GONE, Finding
from kbgit.code.trees import checked_out
from kbgit.features.freshness.claims import all_claims, claims_of
from kbgit.features.freshness.scope import is_scope
from kbgit.features.freshness.session_code import KnownCode
from kbgit.features.freshness.states import open_code
from kbgit.features.freshness.text_refs import refs_in_text
from kbgit.vault.lookup import find_page
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import write
from kbgit.vault.repositories import marked, pages_elsewhere, present_mark
from kbgit.vault.workspace import Workspace
from kbgit.wiki import clock
from kbgit.wiki.change import Change, counted
from kbgit.wiki.page import Page, is_page, page_name, parse_page
from kbgit.wiki.refs import Anchor, Ref, anchors_by_ref, are_automatic, parse_ref, parse_refs
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_meta


def verify(
    ws: Workspace,
    names: Sequence[str],
    dry_run: bool = False,
    *,
    drop_gone: bool = False,
    correct: Callable[[bytes], bytes] = lambda data: data,
) -> Outcome:
    """Anchor the named pages to the code on disk, and mark them as verified, in one commit.

    A ref to deleted code is refused, unless `drop_gone` says to remove it. `correct` gives what
    a page should say, in the same commit.
    """
    paths = wiki_pages(ws, names)
    if not paths:
        raise UsageError("no page was named", "`kb stale` lists those that need a look")

    def plan(snapshot: Snapshot) -> Change:
        files = {path: correct(_committed(ws, snapshot, path)) for path in paths}
        pages = [parse_page(path, data) for path, data in files.items()]
        _refuse_pages_elsewhere(ws, pages)
        updates = _reanchored(ws, pages, drop_gone) if ws.checkout else {}
        edits = {
            path: set_meta(data, {"verified": clock.now(), **updates.get(path, {})})
            for path, data in files.items()
        }
        mark = present_mark(ws.places, ws.checkout)
        edits = {path: marked(data, mark) for path, data in edits.items()}
        return Change("verify", f"Verify {names_or_count(paths)}", snapshot.commit, edits)

    return write(ws, plan, dry_run)


def _refuse_pages_elsewhere(ws: Workspace, pages: list[Page]) -> None:
    elsewhere = pages_elsewhere(ws, pages)
    for page in pages:
        if page.path in elsewhere:
            raise Rejected(
                f"{page.path} is about the repository {repositories.names(page.repositories)}",
                f"verify it there; if it is about this one, delete its `{repositories.REPOSITORY}`",
            )


def wiki_pages(ws: Workspace, names: Iterable[str]) -> list[str]:
    """Return the path of each named page, once. Raise if a name is not that of a wiki page."""
    paths = list(dict.fromkeys(find_page(ws, name) for name in names))
    for path in paths:
        if not is_page(path):
            raise UsageError(f"{path} is not one of this vault's pages", "name a page in wiki/")
    return paths


def names_or_count(paths: Sequence[str]) -> str:
    """Return words for a commit's subject: the pages' names if they are few, or "7 pages"."""
    if len(paths) > 3:
        return counted(len(paths), "page")
    return ", ".join(map(page_name, paths))


def renewed(
    anchorer: Anchorer, page: Page, findings: Iterable[Finding], *, keep_old: bool
) -> dict[str, list[str]]:
    """Return the page's `refs` and `anchors` for the anchorer's tree.

    Refs follow moved code, and those to deleted code go. With `keep_old`, earlier anchors stay.
    """
    by_ref = {finding.ref: finding for finding in findings}
    old_anchors = anchors_by_ref(page.anchors)
    texts = [text for text in page.refs if not parse_ref(text)]
    anchors: list[Anchor] = []
    for ref in parse_refs(page.refs):
        finding = by_ref.get(ref)
        if finding and finding.state == GONE:
            continue
        place = finding.location if finding else ref
        texts.append(str(place))
        anchors += _anchors_at(anchorer, place, old_anchors.get(ref, []), keep_old)
    return {"refs": list(dict.fromkeys(texts)), "anchors": list(dict.fromkeys(map(str, anchors)))}


def _anchors_at(anchorer: Anchorer, place: Ref, old: list[Anchor], keep_old: bool) -> list[Anchor]:
    new = [replace(each, is_automatic=are_automatic(old)) for each in anchorer.anchors(place)]
    if new and not keep_old:
        return new
    return latest([*(anchor.moved(place) for anchor in old), *new])


def is_text_as_anchored(ws: Workspace, page: Page) -> bool:
    """Return whether the page's text is as it was when its anchors last changed.

    If so, the old anchors still describe it, and can stay so that older checkouts remain fresh.
    """
    done = ws.store.git("log", "-1", "--format=%H", "-G", " blob=", "HEAD", "--", page.path)
    commit = done.stdout.decode().strip()
    return bool(commit) and ws.store.snapshot(commit).page(page.path).body == page.body


def _committed(ws: Workspace, snapshot: Snapshot, path: str) -> bytes:
    """Return the committed file. Raise if the one on disk has edits that were not committed."""
    page = snapshot.page(path)
    if path not in snapshot or page.problem or page.body != ws.working().page(path).body:
        raise Rejected(f"{path} has edits that do not pass lint", "`kb lint` says what to correct")
    return snapshot.read(path) or b""


def _reanchored(
    ws: Workspace, pages: list[Page], drop_gone: bool
) -> dict[str, dict[str, list[str]]]:
    """Return the new `refs` and `anchors` of each page, by its path."""
    claims = claims_of(ws, pages)
    updates = {}
    with open_code(ws) as repository:
        anchorer = Anchorer(checked_out(repository))
        findings = check(anchorer.tree, anchorer.versions, all_claims(claims))
        for page in pages:
            own_findings = [findings[claim] for claim in claims[page.path]]
            if not drop_gone:
                _refuse_gone_refs(page, own_findings)
            if not page.refs:
                named = refs_in_text(KnownCode(anchorer), page, "", {})
                refs = [str(ref) for ref in named if not is_scope(page, ref)]
                page = Page(page.path, page.text, page.yaml, {"refs": refs}, page.body)
            keep_old = bool(page.anchors) and is_text_as_anchored(ws, page)
            updates[page.path] = renewed(anchorer, page, own_findings, keep_old=keep_old)
    return updates


def _refuse_gone_refs(page: Page, findings: list[Finding]) -> None:
    for finding in findings:
        if finding.state == GONE:
            raise Rejected(
                f"{page.path} refers to {finding.ref}, which is gone",
                "correct its `refs`, or remove such refs with `--drop-gone`",
            )
