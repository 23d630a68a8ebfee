"""How two pages record that they contradict each other.

Each links to the other in `disputed_with`, and names the two claims by digest in `disputes`. The
marks depend on nothing but the two pages, so clones that each make them merge into one dispute.
"""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from kbgit.wiki import ledger
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.links import fold
from kbgit.wiki.markdown import Statement
from kbgit.wiki.page import Page, is_page, page_name
from kbgit.wiki.snapshot import Edits, Snapshot
from kbgit.wiki.triggers import share_scope
from kbgit.wiki.writing import set_meta, unescape

RIVALS = "disputed_with"
CONTRADICTION = "contradiction "
_LINK = re.compile(r"\[\[[^\[\]\n]*\]\]")
_BULLET = re.compile(r"^\s*[-*+] +")


@dataclass(frozen=True)
class Claim:
    """Something that a page says: its main point, or one of its further statements."""

    page: Page
    text: str
    digest: str
    statement: Statement | None = None  # None for the main point
    detail: str = ""  # of the main point: the first statement


Contradiction = tuple[Claim, Claim]


def claims_of(page: Page) -> list[Claim]:
    """Return the main point, which is the title, summary and first statement, and then the rest."""
    statements = list(filter(_has_own_words, page.statements))
    first = _said(statements[0]) if statements else ""
    digest = _digest(page.value("title"), page.summary, first)
    main = Claim(page, page.summary or first or page.title, digest, detail=first)
    return [main, *(Claim(page, _said(s), _digest(_said(s)), s) for s in statements[1:])]


def _has_own_words(statement: Statement) -> bool:
    return any(char.isalnum() for char in _LINK.sub("", _said(statement)))


def _said(statement: Statement) -> str:
    """Return the statement on one line, without its bullet, citations and escapes."""
    return " ".join(unescape(_BULLET.sub("", strip_citations(statement.text))).split())


def _digest(*texts: str) -> str:
    # Without links, so that renaming a page changes no claim.
    words = _LINK.sub("", " ".join(texts)).split()
    return "c" + hashlib.sha256(" ".join(words).encode("utf-8", "replace")).hexdigest()[:9]


def pair_key(one: Page, other: Page) -> str:
    """Return a key for what the two pages say, under which a verdict on them is kept."""
    pages = sorted(_digest(*(claim.digest for claim in claims_of(p))) for p in (one, other))
    return CONTRADICTION + " ".join(pages)


def may_contradict(snapshot: Snapshot, one: Page, other: Page) -> bool:
    """Return True if both pages hold now and in one scope, and nobody has said that both do."""
    are_current = one.is_current and other.is_current and not (one.problem or other.problem)
    return (
        are_current
        and share_scope(one, other)
        and not _one_replaces_the_other(snapshot, one, other)
        and not ledger.is_rejected(snapshot, pair_key(one, other))
    )


def _one_replaces_the_other(snapshot: Snapshot, one: Page, other: Page) -> bool:
    return any(
        to.path in _linked(snapshot, page, kind)
        for page, to in ((one, other), (other, one))
        for kind in ("supersedes", "superseded_by")
    )


def rivals_of(snapshot: Snapshot, page: Page) -> list[str]:
    """Return the paths that the page names as its other side."""
    return _linked(snapshot, page, RIVALS)


def _linked(snapshot: Snapshot, page: Page, kind: str) -> list[str]:
    """Return the other pages that one property of the page links to."""
    if kind not in page.meta:
        return []
    links = (link for link in page.links if link.type == kind)
    paths = {snapshot.resolver.resolve(link.target, page.path) or "" for link in links}
    return sorted(filter(is_page, paths - {page.path}))


def rival_names(page: Page) -> list[str]:
    """Return the names of the other side's pages, as far as the page alone can tell."""
    if RIVALS not in page.meta or not page.flag("disputed"):
        return []
    return [page_name(fold(link.target)) for link in page.links if link.type == RIVALS]


def contested_text(page: Page) -> str:
    """Return what the page says that another page contradicts."""
    if RIVALS not in page.meta:
        return ""
    digests = " ".join(page.values("disputes")).split()
    return " ".join(claim.text for claim in claims_of(page) if claim.digest in digests)


def describe_disputes(snapshot: Snapshot, paths: Iterable[str]) -> list[str]:
    """Return a line for each contradiction that one of these pages is in."""
    pairs = {
        " and ".join(sorted(map(page_name, (path, rival))))
        for path in paths
        for rival in rivals_of(snapshot, snapshot.page(path))
    }
    return [f"{pair} contradict each other; `kb review` settles it" for pair in sorted(pairs)]


def contradictions_of(snapshot: Snapshot, page: Page) -> Iterator[Contradiction]:
    """Yield the page's recorded contradictions that still hold, its own claim first."""
    entries = page.values("disputes")
    for rival in map(snapshot.page, rivals_of(snapshot, page)):
        if not may_contradict(snapshot, page, rival):
            continue
        own, others = ({c.digest: c for c in claims_of(side)} for side in (page, rival))
        for entry in sorted(set(entries) & set(rival.values("disputes"))):
            digests = entry.removeprefix(CONTRADICTION).split()
            if entry.startswith(CONTRADICTION) and len(digests) == 2:
                for mine, theirs in (digests, digests[::-1]):
                    if mine in own and theirs in others:
                        yield own[mine], others[theirs]


def marked(snapshot: Snapshot, found: Iterable[Contradiction]) -> dict[str, bytes]:
    """Return the edits that record these contradictions on their pages."""
    added: dict[str, list[Contradiction]] = {}
    for one, other in found:
        added.setdefault(one.page.path, []).append((one, other))
        added.setdefault(other.page.path, []).append((other, one))
    return {
        path: _with_marks(snapshot, path, [*contradictions_of(snapshot, snapshot.page(path)), *new])
        for path, new in added.items()
    }


def lapsed_marks(before: Snapshot, edits: Edits) -> dict[str, bytes]:
    """Return the further edits that unmark the pages whose contradiction `edits` have ended."""
    after = before.with_edits(edits)
    paths: set[str] = set()
    for snapshot in (before, after):
        for path in filter(is_page, edits):
            if CONTRADICTION.encode() in (snapshot.read(path) or b""):
                paths.update([path], rivals_of(snapshot, snapshot.page(path)))
    return unmarked(after, paths)


def all_lapsed_marks(snapshot: Snapshot) -> dict[str, bytes]:
    """Return the edits that unmark every page whose contradiction has ended."""
    mark = CONTRADICTION.encode()
    paths = [path for path in snapshot.page_paths() if mark in (snapshot.read(path) or b"")]
    return unmarked(snapshot, paths)


def unmarked(snapshot: Snapshot, paths: Collection[str]) -> dict[str, bytes]:
    """Return the edits that leave these pages with only the marks that still hold."""
    edits = {}
    for page in map(snapshot.page, sorted(paths)):
        entries = {entry for entry in page.values("disputes") if entry.startswith(CONTRADICTION)}
        holding = list(contradictions_of(snapshot, page))
        is_right = entries == set(map(_entry, holding)) and (page.flag("disputed") or not entries)
        if not is_right:
            edits[page.path] = _with_marks(snapshot, page.path, holding)
    return edits


def without_later_marks(then: Snapshot, now: Snapshot, paths: Iterable[str]) -> Edits:
    """Return these pages as they were `then`, if only their marks have changed since."""
    return {
        path: then.read(path)
        for path in paths
        if path in now
        and now.blob_id(path) != then.blob_id(path)
        and _with_marks(now, path, []) == _with_marks(then, path, [])
    }


def _entry(found: Contradiction) -> str:
    return CONTRADICTION + " ".join(sorted(claim.digest for claim in found))


def _with_marks(snapshot: Snapshot, path: str, holding: list[Contradiction]) -> bytes:
    """Return the page with these contradictions recorded, in place of those that it had."""
    page = snapshot.page(path)
    entries = [entry for entry in page.values("disputes") if not entry.startswith(CONTRADICTION)]
    entries += sorted(set(map(_entry, holding)))
    links = sorted({link_to(snapshot, rival.page, page) for _, rival in holding})
    marks = {"disputed": True if entries else None, "disputes": entries, RIVALS: links}
    return set_meta(snapshot.read(path) or b"", marks)


def link_to(snapshot: Snapshot, target: Page, source: Page) -> str:
    """Return a link by name, or by path where the name would lead elsewhere."""
    if snapshot.resolver.resolve(target.name, source.path) == target.path:
        return f"[[{target.name}]]"
    return f"[[{target.path.removesuffix('.md')}]]"
