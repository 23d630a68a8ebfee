"""Finds files that are one file under two names, and files that cannot share a name."""

import posixpath
from collections.abc import Callable, Iterable
from itertools import product
from typing import NamedTuple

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
    """Return the pairs that score 1 or more, best first, with each path in at most one."""
    scored = ((score(a, b), a, b) for a, b in candidates)
    pairs: dict[str, str] = {}
    used = set()
    # Ties are broken alike whichever side is ours, so that every clone makes the same merge.
    ranked = sorted((-points, sorted((a, b)), a, b) for points, a, b in scored if points >= 1)
    for _, _, a, b in ranked:
        if a not in pairs and b not in used:
            pairs[a] = b
            used.add(b)
    return pairs


def renames(base: Snapshot, side: Snapshot) -> dict[str, str]:
    """Return the new path of each file that `side` renamed, even if it also edited it."""
    gone, added = _only_in(base, side), _only_in(side, base)
    by_content = {side.blob_id(path): path for path in reversed(added)}
    unedited = {p: by_content.pop(base.blob_id(p)) for p in gone if base.blob_id(p) in by_content}
    old = _traits(base, set(gone) - unedited.keys())
    if not old:
        return unedited
    new = _traits(side, set(added) - set(unedited.values()))
    edited = _best_pairs(product(old, new), lambda was, now: _rename_score(old[was], new[now]))
    return {**unedited, **edited}


class _Traits(NamedTuple):
    """What a page is recognised by under another name."""

    title: str
    statements: frozenset[str]
    words: frozenset[str]


def _rename_score(old: _Traits, new: _Traits) -> float:
    """Return 1 or more if the pages share their title, most statements, or nearly all words."""
    word_likeness = likeness(old.words, new.words)
    share_kept = len(old.statements & new.statements) / max(len(old.statements), 1)
    score = word_likeness
    if old.title == new.title:
        score += 1
    if share_kept >= 0.5:
        score += 1 + share_kept
    if word_likeness >= 0.9:
        score += 1
    return score


def _traits(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, _Traits]:
    traits = {}
    for path in filter(is_page, paths):
        page = snapshot.page(path)
        statements = frozenset(strip_citations(statement.text) for statement in page.statements)
        traits[path] = _Traits(fold(page.title), statements, words(strip_citations(page.body)))
    return traits


class _NewPage(NamedTuple):
    """What tells that two sides wrote the same page."""

    folded_path: str
    title: str
    evidence: frozenset[str]

    @property
    def marks(self) -> tuple[str, ...]:
        return (self.folded_path, self.title, *self.evidence)


def twins(base: Snapshot, ours: Snapshot, theirs: Snapshot, renamed: set[str]) -> dict[str, str]:
    """Find pages that both sides created under different names. Map each loser to its winner."""
    mine = _new_pages(ours, set(_only_in(ours, base, theirs)) - renamed)
    if not mine:
        return {}
    yours = _new_pages(theirs, set(_only_in(theirs, base, ours)) - renamed)
    # Two vaults that were started apart may each bring thousands, so not every pair is scored.
    by_mark: dict[str, list[str]] = {}
    for path, page in yours.items():
        for mark in page.marks:
            by_mark.setdefault(mark, []).append(path)
    candidates = {
        (path, other)
        for path, page in mine.items()
        for mark in page.marks
        for other in by_mark.get(mark, ())
    }
    pairs = _best_pairs(candidates, lambda one, other: _twin_score(mine[one], yours[other]))
    return {max(pair): min(pair) for pair in pairs.items()}


def _new_pages(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, _NewPage]:
    pages = (snapshot.page(path) for path in paths if is_page(path))
    return {
        page.path: _NewPage(fold(page.path), fold(page.title), frozenset(cited_ids(page.body)))
        for page in pages
    }


def _twin_score(one: _NewPage, other: _NewPage) -> float:
    score = 0.0
    if one.folded_path == other.folded_path:
        score += 2
    if one.title == other.title:
        score += 1
    shared_evidence = likeness(one.evidence, other.evidence)
    if shared_evidence > 0.6:
        score += 2 * shared_evidence
    return score


def namesakes(base: Snapshot, side: Snapshot, other: Snapshot) -> dict[str, str]:
    """Return new names for `side`'s new sources and attachments whose names `other` also took.

    Sources are never edited, so two of one name are both kept rather than merged.
    """
    theirs = {fold(path): path for path in _only_in(other, base)}
    their_folders = {path[:at] for path in theirs for at, char in enumerate(path) if char == "/"}
    moves = {}
    for path in _only_in(side, base):
        rival = theirs.get(fold(path))
        if fold(path) in their_folders or (rival and _gives_way(side, path, other, rival)):
            stem, extension = posixpath.splitext(path)
            moves[path] = f"{stem}-{side.blob_id(path)[:7]}{extension}"
    return moves


def _gives_way(side: Snapshot, path: str, other: Snapshot, rival: str) -> bool:
    """Return True if, of two files with one name, the one at `path` must take another."""
    if not path.startswith(("raw/", "attachments/")) or path.startswith(NOTE_FOLDERS):
        return False
    if rival == path and _same_text(side, other, path):
        return False
    return (side.blob_id(path), path) > (other.blob_id(rival), rival)


def _same_text(one: Snapshot, other: Snapshot, path: str) -> bool:
    return path.endswith(".md") and one.page(path).body == other.page(path).body
