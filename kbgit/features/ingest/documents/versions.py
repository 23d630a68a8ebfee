"""Marks, in the summaries of earlier sources, the takeaways that a later source overturned."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from kbgit.features.compile.editing.statements import extend_lists
from kbgit.features.compile.language.claims import coverage
from kbgit.features.compile.language.sameness import same_claim
from kbgit.features.compile.language.sentences import sentences
from kbgit.features.ingest.regenerate import GeneratedPages
from kbgit.features.ingest.stored import NOTES
from kbgit.wiki.evidence import Evidence, cited_ids, read_evidence
from kbgit.wiki.note import Note
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.snapshot import Edits, Snapshot
from kbgit.wiki.writing import set_body, set_meta

_VERSION = re.compile(r"(?<![a-z0-9])(?:v|version|rev|revision|edition)[ ._-]?(\d+(?:\.\d+)*)")
# Each release has notes of its own, which the next release's do not replace.
_ABOUT_A_RELEASE = re.compile(r"release notes|change ?log|what.s new|migrat|upgrad")
# Two sentences that share this much of their words are on the same point.
_SAME_POINT = 0.5
_MARK = "Overturned by"
_SUMMARY_MARK = "Partly overturned by a later source."


@dataclass(frozen=True)
class _Overturning:
    earlier: str  # the path of a note
    later: str
    quotes: set[str]  # the ids of the earlier note's quotes that no longer hold
    is_new_version: bool = False


def mark_overturned(before: Snapshot, after: Snapshot, note: str, changed: Iterable[str]) -> Edits:
    """Return the edits that mark summaries, once `note` is compiled into the `changed` pages."""
    edits: dict[str, bytes | None] = {}
    for found in (*_shown_by_pages(before, after, note, changed), *_between_versions(after, note)):
        edits |= _marked(after.with_edits(edits), found)
    return edits


def without_outdated_items(snapshot: Snapshot, note: Note) -> Note:
    """Return the note without the items that a later version, ingested before it, has changed.

    Compiled, they would replace the newer pages. Their quotes stay, for the summary to mark.
    """
    page = Page("", "", None, {**note.meta, "title": note.title}, "")
    outdated: set[str] = set()
    for other in snapshot.pages(NOTES):
        if other.value("origin") == page.value("origin"):
            continue  # The text that this one replaces.
        if _in_version_order(page, other) == (page, other):
            outdated |= _changed_quotes(note.evidence, snapshot.page(other.value("raw")).body)
    return replace(note, items=tuple(i for i in note.items if outdated.isdisjoint(i.evidence)))


def _shown_by_pages(
    before: Snapshot, after: Snapshot, note: str, changed: Iterable[str]
) -> Iterator[_Overturning]:
    """Yield the quotes behind the pages and statements that compiling the note replaced."""
    for path in filter(is_page, changed):
        old, new = before.page(path), after.page(path)
        lost = set(cited_ids(old.body))
        if new.is_current:
            lost -= set(cited_ids(new.body))
        for source in old.sources:
            if lost and old.is_current and source.startswith(NOTES) and source != note:
                yield _Overturning(source, note, lost)


def _between_versions(snapshot: Snapshot, path: str) -> Iterator[_Overturning]:
    """Yield what changed between this document and its other versions, whichever came first."""
    note = snapshot.page(path)
    for other in snapshot.pages(NOTES):
        if pair := _in_version_order(note, other):
            earlier, later = pair
            text = snapshot.page(later.value("raw")).body
            changed = _changed_quotes(read_evidence(earlier).values(), text)
            yield _Overturning(earlier.path, later.path, changed, is_new_version=True)


def _in_version_order(one: Page, other: Page) -> tuple[Page, Page] | None:
    """Return the notes, earlier first, if their titles or files differ only in their version."""
    for key in ("title", "origin"):
        name, version = _split_version(one.value(key))
        other_name, other_version = _split_version(other.value(key))
        if name and name == other_name and version != other_version:
            return (one, other) if version < other_version else (other, one)
    return None


def _split_version(title: str) -> tuple[list[str], list[int]]:
    """Return a title's words and its version. One that names no version is the first."""
    title = title.lower()
    if _ABOUT_A_RELEASE.search(title):
        return [], []
    found = _VERSION.search(title)
    version = [int(part[:9]) for part in found[1].split(".")] if found else [1]
    return re.findall(r"[^\W_]+", _VERSION.sub("", title)), version


def _changed_quotes(quotes: Iterable[Evidence], later_text: str) -> set[str]:
    """Return the ids of the quotes on whose point the later text says something else."""
    later = list(sentences(later_text))
    flowing = " ".join(later_text.split())
    changed = set()
    for quote in quotes:
        if quote.text in flowing:
            continue
        near = [sentence for sentence in later if coverage(quote.text, sentence) >= _SAME_POINT]
        if near and not any(same_claim(quote.text, sentence) for sentence in near):
            changed.add(quote.id)
    return changed


def _marked(snapshot: Snapshot, found: _Overturning) -> Edits:
    old, new = _summary_of(snapshot, found.earlier), _summary_of(snapshot, found.later)
    if not old or not new or old.problem or new.problem:
        return {}
    if new.stated_by == "web" and old.stated_by != "web":
        return {}  # Text from the web may not overrule what came from elsewhere.
    if found.quotes.isdisjoint(cited_ids(old.body)):
        return {}
    data = set_body(snapshot.read(old.path) or b"", _marked_body(old, found.quotes, new))
    if not old.summary.startswith(_SUMMARY_MARK):
        data = set_meta(data, {"summary": f"{_SUMMARY_MARK} {old.summary}"})
    if not found.is_new_version or old.pinned or old.is_trusted:
        return {old.path: data}
    return {
        old.path: set_meta(data, {"status": "superseded"}),
        new.path: extend_lists(snapshot.read(new.path) or b"", {"supersedes": [f"[[{old.name}]]"]}),
    }


def _marked_body(old: Page, quotes: set[str], new: Page) -> str:
    """Return the old summary's text, with a mark before each takeaway that cites these quotes."""
    rows = []
    for row in old.body.split("\n"):
        if quotes.intersection(cited_ids(row)) and _MARK not in row:
            bullet = "- " if row.startswith("- ") else ""
            row = f"{bullet}{_MARK} [[{new.name}]]: {row.removeprefix(bullet)}"
        rows.append(row)
    return "\n".join(rows)


def _summary_of(snapshot: Snapshot, note: str) -> Page | None:
    pages = map(snapshot.page, GeneratedPages(snapshot, note).paths)
    return next((page for page in pages if page.type == "source-summary"), None)
