"""An answer or a summary repeats what it was made from, so it must not outlive that.

These functions add the edits for that to a change. Changes that kb does not commit itself are
noticed by the index: see `index/answers.py`.
"""

from collections.abc import Iterable

from kbgit.vault.workspace import Workspace
from kbgit.wiki import relink
from kbgit.wiki.derived import BASIS, follows_its_pages, gist, is_filed_answer
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.page import Page, is_page, page_name, parse_page
from kbgit.wiki.snapshot import Edits, Snapshot
from kbgit.wiki.stems import stems
from kbgit.wiki.writing import set_meta


def outdated_answers(ws: Workspace, head: Snapshot, edits: Edits) -> Edits:
    """Return further edits, which keep the answers in step with `edits`.

    An answer is removed with a page that it cites, and retired if one says something else now.
    A new answer gets its basis.
    """
    after = head.with_edits(edits)
    pages = [path for path in edits if is_page(path)]
    further = _withdraw_answers(ws, head, after, pages)
    if further:
        after = after.with_edits(further)
    for path in pages:
        if _needs_basis(head.page(path), after.page(path)):
            further[path] = set_meta(after.read(path) or b"", {BASIS: _gists(after, path)})
    return further


def _withdraw_answers(
    ws: Workspace, head: Snapshot, after: Snapshot, pages: list[str]
) -> dict[str, bytes | None]:
    """Return the edits that withdraw answers built on these edited pages, or on such an answer."""
    reworded = [p for p in pages if p in head and gist(head.page(p)) != gist(after.page(p))]
    if not reworded:
        return {}
    from kbgit.inject.brief_cache import is_outdated, load_brief
    from kbgit.vault.index import open_index

    # If the caches have followed every commit, the index needs no look at each file on disk.
    may_lag = is_outdated(ws.places, load_brief(ws.places))
    edits: dict[str, bytes | None] = {}
    with open_index(ws, changed=None if may_lag else ()) as index:
        # Links may have been repaired on disk already, where the index reads them.
        suspects = [*pages, *(link for path in reworded for link in index.backlinks(path))]
        while suspects:
            path = suspects.pop()
            if withdrawal := _withdrawal(head, after, path):
                edits |= withdrawal
                after = after.with_edits(withdrawal)
                suspects += index.backlinks(path)
    return edits


def _withdrawal(head: Snapshot, after: Snapshot, path: str) -> Edits:
    """Return the edits that remove or retire `path`, if it is an answer that no longer holds."""
    old, new = head.page(path), after.page(path)
    if not is_filed_answer(old) or not is_filed_answer(new) or new.pinned:
        return {}
    standing = set(_gists(after, path))  # What the pages that it cites still say.
    was_cited = _cited(head, path)
    if any(page not in after and gist(head.page(page)) not in standing for page in was_cited):
        return relink.delete(after, [path])
    is_rewritten = gist(old) != gist(new)
    basis = new.values(BASIS) or _gists(head, path)
    if is_rewritten or not new.is_current or standing.issuperset(basis):
        return {}
    return {path: set_meta(after.read(path) or b"", {"status": "retired"})}


def _needs_basis(old: Page, new: Page) -> bool:
    """Return whether `new` is an answer that was just written, and brought no basis of its own."""
    is_written = not old.text or (old.is_current and gist(old) != gist(new))
    return follows_its_pages(new) and is_written and new.values(BASIS) == old.values(BASIS)


def _cited(snapshot: Snapshot, path: str) -> set[str]:
    links = (link for link in snapshot.page(path).links if link.target)
    targets = (snapshot.resolver.resolve(link.target, path) for link in links)
    return {target for target in targets if target and is_page(target) and target != path}


def _gists(snapshot: Snapshot, path: str) -> list[str]:
    """Return the gists of the pages that `path` cites, apart from those that no longer hold."""
    return sorted(filter(None, (gist(snapshot.page(page)) for page in _cited(snapshot, path))))


def deleted_along(head: Snapshot, edits: Edits) -> Edits:
    """Return the edits that remove the answers and summaries of files that were deleted by hand.

    Otherwise their dead links would hold the deletion back.
    """
    deleted = {path for path, data in edits.items() if data is None}
    after = head.with_edits(edits)
    derived = [
        page.path
        for page in relink.pages_mentioning(after, deleted)
        if page.path not in edits and not page.pinned and _is_made_from(head, page, deleted)
    ]
    if not derived:
        return {}
    # Only links to the derived pages are repaired. The person decides about links to the rest.
    return relink.delete(after, derived)


def _is_made_from(head: Snapshot, page: Page, paths: set[str]) -> bool:
    if is_filed_answer(page):
        return not paths.isdisjoint(_cited(head, page.path))
    if page.type == "source-summary" and page.value("made_by"):
        documents = (head.page(note).value("raw") for note in page.sources)
        return not paths.isdisjoint([*page.sources, *documents])
    return False


def outdated_summaries(head: Snapshot, edits: Edits) -> Edits:
    """Return edits that drop a generated summary which repeats words that a person took out.

    The page's first statement then stands in for it.
    """
    further = {}
    for path, data in edits.items():
        if not (data and is_page(path) and path in head):
            continue
        old, new = head.page(path), parse_page(path, data)
        if old.value("made_by") and new.summary and new.summary == old.summary:
            taken_out = _words(old) - _words(new)
            if not taken_out.isdisjoint(stems(new.summary)):
                further[path] = set_meta(data, {"summary": None})
    return further


def _words(page: Page) -> set[str]:
    return set(stems(strip_citations(page.body)))


def answers_drawn_from(history: Iterable[tuple[str, bytes]], paths: set[str]) -> set[str]:
    """Return the answers that ever cited one of `paths`, a page compiled from one, or each other.

    `history` is every version of every file.
    """
    affected = {page_name(path).casefold() for path in paths}
    cited_by: dict[str, set[str]] = {}
    for path, data in history:
        if not is_page(path):
            continue
        page = parse_page(path, data)
        if is_filed_answer(page):
            names = (page_name(link.target).casefold() for link in page.links)
            cited_by.setdefault(path, set()).update(names)
        elif not paths.isdisjoint(page.sources):
            affected.add(page.name.casefold())
    found: set[str] = set()
    while more := {path for path, names in cited_by.items() if names & affected} - found:
        found |= more
        affected |= {page_name(path).casefold() for path in more}
    return found
