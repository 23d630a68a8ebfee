"""Finds files that are one file under two names, and files that cannot share a name."""

import posixpath
from collections.abc import Callable, Iterable
from itertools import product

from kbgit.wiki.evidence import cited_ids, strip_citations
from kbgit.wiki.links import fold
from kbgit.wiki.merge.align import likeness, words
from kbgit.wiki.note import NOTE_FOLDERS
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Snapshot


def _only_in(snapshot: Snapshot, *others: Snapshot) -> list[str]:
    paths = set(snapshot.paths).difference(*(other.paths for other in others))
    return sorted(path for path in paths if not path.startswith("."))


def _best_pairs(
    candidates: Iterable[tuple[str, str]], score: Callable[[str, str], float]
) -> dict[str, str]:
    """Pairs that score 1 or more, best first, with each path in at most one."""
    scored = ((score(a, b), a, b) for a, b in candidates)
    pairs: dict[str, str] = {}
    used = set()
    for _, _, a, b in sorted((-s, sorted((a, b)), a, b) for s, a, b in scored if s >= 1):
        if a not in pairs and b not in used:
            pairs[a] = b
            used.add(b)
    return pairs


def renames(base: Snapshot, side: Snapshot) -> dict[str, str]:
    """Old path: new path, for what `side` renamed, even if it also edited it."""
    gone, added = _only_in(base, side), _only_in(side, base)
    by_content = {side.blob_id(path): path for path in reversed(added)}
    found = {p: by_content.pop(base.blob_id(p)) for p in gone if base.blob_id(p) in by_content}
    old = {p: _traits(base, p) for p in gone if is_page(p) and p not in found}
    taken = set(found.values())
    new = {p: _traits(side, p) for p in added if old and is_page(p) and p not in taken}

    def score(was: str, now: str) -> float:
        (title, claims, text), (new_title, new_claims, new_text) = old[was], new[now]
        kept = len(claims & new_claims) / len(claims) if claims else 0
        alike = likeness(text, new_text)
        return alike + (title == new_title) + (kept >= 0.5) * (1 + kept) + (alike >= 0.9)

    return {**found, **_best_pairs(product(old, new), score)}


def _traits(snapshot: Snapshot, path: str) -> tuple[str, frozenset[str], frozenset[str]]:
    page = snapshot.page(path)
    claims = frozenset(strip_citations(statement.text) for statement in page.statements)
    return fold(page.title), claims, words(strip_citations(page.body))


def twins(base: Snapshot, ours: Snapshot, theirs: Snapshot, renamed: set[str]) -> dict[str, str]:
    """Losing path: winning path, for pages that both sides created under different names."""

    def created(side: Snapshot, other: Snapshot) -> dict[str, tuple[str, frozenset[str]]]:
        paths = (p for p in _only_in(side, base, other) if is_page(p) and p not in renamed)
        return {
            p: (fold(side.page(p).title), frozenset(cited_ids(side.page(p).body))) for p in paths
        }

    mine = created(ours, theirs)
    yours = created(theirs, ours) if mine else {}

    def score(a: str, b: str) -> float:
        evidence = likeness(mine[a][1], yours[b][1])
        return (
            2 * (fold(a) == fold(b)) + (mine[a][0] == yours[b][0]) + evidence * (evidence > 0.6) * 2
        )

    # Two vaults that were started apart may each bring thousands, so not every pair is scored.
    by_mark: dict[str, list[str]] = {}
    for path, (title, evidence) in yours.items():
        for mark in (fold(path), title, *evidence):
            by_mark.setdefault(mark, []).append(path)
    candidates = {
        (path, other)
        for path, (title, evidence) in mine.items()
        for mark in (fold(path), title, *evidence)
        for other in by_mark.get(mark, ())
    }
    return {max(pair): min(pair) for pair in _best_pairs(candidates, score).items()}


def namesakes(base: Snapshot, side: Snapshot, other: Snapshot) -> dict[str, str]:
    """New names for `side`'s new sources and attachments whose names `other` also took.

    Sources are never edited, so two of one name are both kept rather than merged.
    """
    theirs = {fold(path): path for path in _only_in(other, base)}
    folders = {path[:at] for path in theirs for at, char in enumerate(path) if char == "/"}
    moves = {}
    for path in _only_in(side, base):
        rival = theirs.get(fold(path))
        if fold(path) in folders or (
            rival
            and path.startswith(("raw/", "attachments/"))
            and not path.startswith(NOTE_FOLDERS)
            and (side.blob_id(path), path) > (other.blob_id(rival), rival)
            and (rival != path or not _same_text(side, other, path))
        ):
            stem, extension = posixpath.splitext(path)
            moves[path] = f"{stem}-{side.blob_id(path)[:7]}{extension}"
    return moves


def _same_text(one: Snapshot, other: Snapshot, path: str) -> bool:
    return path.endswith(".md") and one.page(path).body == other.page(path).body
