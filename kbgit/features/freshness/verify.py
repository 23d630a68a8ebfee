"""Records that pages still hold for the code as it is now."""

from collections.abc import Iterable, Sequence

from kbgit.base.errors import Rejected, UsageError
from kbgit.code.anchors import Anchorer, latest
from kbgit.code.check import check
from kbgit.code.findings import GONE, Finding
from kbgit.code.trees import checked_out
from kbgit.features.freshness.anchoring import refs_in_text
from kbgit.features.freshness.claims import claims_of
from kbgit.features.freshness.session_code import KnownCode
from kbgit.features.freshness.states import open_code
from kbgit.vault.lookup import find_page
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki import clock
from kbgit.wiki.change import Change, counted
from kbgit.wiki.page import Page, is_page, page_name
from kbgit.wiki.refs import Anchor, anchors_by_ref, parse_ref, parse_refs
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_meta


def verify(
    ws: Workspace, names: Sequence[str], dry_run: bool = False, *, drop_gone: bool = False
) -> Outcome:
    paths = wiki_pages(ws, names)
    if not paths:
        raise UsageError("no page was named", "`kb stale` lists those that need a look")

    def plan(snapshot: Snapshot) -> Change:
        pages = [_committed(ws, snapshot, path) for path in paths]
        updates = _reanchored(ws, pages, drop_gone) if ws.checkout else {}
        edits = {
            path: set_meta(
                snapshot.read(path) or b"", {"verified": clock.now(), **updates.get(path, {})}
            )
            for path in paths
        }
        return Change("verify", f"Verify {names_or_count(paths)}", snapshot.commit, edits)

    return write(ws, plan, dry_run)


def wiki_pages(ws: Workspace, names: Iterable[str]) -> list[str]:
    paths = list(dict.fromkeys(find_page(ws, name) for name in names))
    for path in paths:
        if not is_page(path):
            raise UsageError(f"{path} is not one of this vault's pages", "name a page in wiki/")
    return paths


def names_or_count(paths: Sequence[str]) -> str:
    return ", ".join(map(page_name, paths)) if len(paths) <= 3 else counted(len(paths), "page")


def renewed(
    anchorer: Anchorer, page: Page, findings: Iterable[Finding], *, keep_old: bool
) -> dict[str, list[str]]:
    """The page's `refs` and `anchors` for the anchorer's tree. Refs to deleted code go."""
    found = {finding.ref: finding for finding in findings}
    old = anchors_by_ref(page.anchors)
    texts = [text for text in page.refs if not parse_ref(text)]
    anchors: list[Anchor] = []
    for ref in parse_refs(page.refs):
        if ref in found and found[ref].state == GONE:
            continue
        place = found[ref].location if ref in found else ref
        new = anchorer.anchors(place)
        earlier = [anchor.moved(place) for anchor in old.get(ref, ())]
        texts.append(str(place))
        anchors += latest([*earlier, *new]) if keep_old or not new else new
    return {"refs": list(dict.fromkeys(texts)), "anchors": list(dict.fromkeys(map(str, anchors)))}


def is_text_as_anchored(ws: Workspace, page: Page) -> bool:
    """If so, the page's old anchors still describe it, and older checkouts stay fresh."""
    done = ws.store.git("log", "-1", "--format=%H", "-G", " blob=", "HEAD", "--", page.path)
    commit = done.stdout.decode().strip()
    return bool(commit) and ws.store.snapshot(commit).page(page.path).body == page.body


def _committed(ws: Workspace, snapshot: Snapshot, path: str) -> Page:
    page = snapshot.page(path)
    if path not in snapshot or page.problem or page.body != ws.working().page(path).body:
        raise Rejected(f"{path} has edits that do not pass lint", "`kb lint` says what to correct")
    return page


def _reanchored(
    ws: Workspace, pages: list[Page], drop_gone: bool
) -> dict[str, dict[str, list[str]]]:
    claims = claims_of(ws, pages)
    updates = {}
    with open_code(ws) as repository:
        anchorer = Anchorer(checked_out(repository))
        asked = [claim for group in claims.values() for claim in group]
        findings = check(anchorer.tree, anchorer.versions, asked)
        for page in pages:
            own = [findings[claim] for claim in claims[page.path]]
            if not drop_gone and (gone := [found for found in own if found.state == GONE]):
                raise Rejected(
                    f"{page.path} refers to {gone[0].ref}, which is gone",
                    "correct its `refs`, or remove such refs with `--drop-gone`",
                )
            if not page.refs:
                refs = list(map(str, refs_in_text(KnownCode(anchorer), page, "", {})))
                page = Page(page.path, page.text, page.yaml, {"refs": refs}, page.body)
            keep_old = bool(page.anchors) and is_text_as_anchored(ws, page)
            updates[page.path] = renewed(anchorer, page, own, keep_old=keep_old)
    return updates
