"""When a source changes, takes back what pages said on the strength of its old sentences."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from kbgit.features.compile.checks.vetting import summary_from
from kbgit.features.compile.language.claims import main_claim
from kbgit.features.compile.language.headlines import headline
from kbgit.features.compile.language.sentences import Quotable, read_lines
from kbgit.wiki import relink
from kbgit.wiki.clock import now
from kbgit.wiki.evidence import Evidence, cite, cited_ids, read_evidence
from kbgit.wiki.markdown import Statement
from kbgit.wiki.note import Note
from kbgit.wiki.page import Page, parse_page
from kbgit.wiki.snapshot import Edits, Snapshot
from kbgit.wiki.writing import set_body, set_meta


@dataclass(frozen=True)
class Retraction:
    edits: Edits
    approval: str = ""


@dataclass(frozen=True)
class _PageChange:
    page: Page  # as it was
    data: bytes
    is_emptied: bool
    needs_approval: bool


def with_lasting_evidence(snapshot: Snapshot, path: str, note: Note, text: str) -> Note:
    """Keep the old note's quotes that are still in `text`: pages may cite them."""
    new = {quote.id for quote in note.evidence}
    old = [quote for quote in read_evidence(snapshot.page(path)).values() if quote.id not in new]
    if not old:
        return note
    quotable = Quotable([line.text for line in read_lines(text)])
    return replace(note, evidence=(*(q for q in old if quotable.find(q.text)), *note.evidence))


def retract(
    snapshot: Snapshot, path: str, kept: Collection[str], skip: Collection[str]
) -> Retraction:
    """Return the edits that remove statements whose every quote has gone from a note.

    `snapshot` has the old note at `path`, and `kept` are the ids of the new note's evidence.
    """
    gone = {q.id: q for q in read_evidence(snapshot.page(path)).values() if q.id not in kept}
    if not gone:
        return Retraction({})
    changes = [
        change
        for page in relink.pages_mentioning(snapshot, [path])
        if page.path not in skip and (change := _retract_from(snapshot, page, gone))
    ]
    return _combined(snapshot, changes)


def _combined(snapshot: Snapshot, changes: list[_PageChange]) -> Retraction:
    edits: dict[str, bytes | None] = {change.page.path: change.data for change in changes}
    if emptied := [change.page.path for change in changes if change.is_emptied]:
        edits |= relink.delete(snapshot.with_edits(edits), emptied)
    if protected := [change.page.name for change in changes if change.needs_approval]:
        names = ", ".join(protected)
        return Retraction(edits, f"the source no longer says what a person accepted in {names}")
    return Retraction(edits)


def _retract_from(
    snapshot: Snapshot, page: Page, gone: Mapping[str, Evidence]
) -> _PageChange | None:
    """Return the page without the `gone` quotes, or None if it cites none of them."""
    citations = _citations_of(page, gone)
    if not citations or page.problem:
        return None
    unsupported = _unsupported(page, citations, gone)
    data = set_body(snapshot.read(page.path) or b"", _body_without(page, unsupported))
    for citation in citations:  # Another quote still bears these statements out.
        data = data.replace(f" {citation}".encode(), b"")
    after = parse_page(page.path, data)
    is_emptied = bool(unsupported) and all(s.heading == "Related" for s in after.statements)
    if not is_emptied and main_claim(after) != main_claim(page):
        summary = summary_from(main_claim(after))
        data = set_meta(data, {"title": headline(summary), "summary": summary, "updated": now()})
    is_protected = page.pinned or page.is_trusted
    return _PageChange(page, data, is_emptied, is_protected and bool(unsupported))


def _citations_of(page: Page, quotes: Mapping[str, Evidence]) -> list[str]:
    citations = [cite(quotes[found]) for found in cited_ids(page.body) if found in quotes]
    return [citation for citation in citations if citation in page.body]


def _unsupported(page: Page, citations: list[str], gone: Collection[str]) -> list[Statement]:
    """Return the statements that have one of `citations`, and cite no quote that remains."""
    return [
        statement
        for statement in page.statements
        if any(citation in statement.text for citation in citations)
        and set(cited_ids(statement.text)).issubset(gone)
    ]


def _body_without(page: Page, statements: list[Statement]) -> str:
    """Return the body without these statements, and without the blank lines that they leave."""
    rows = dict(enumerate(page.body.split("\n"), page.body_line))
    cut = _lines_to_cut(page, statements, rows)
    kept: list[str] = []
    for line, row in rows.items():
        ends_in_text = bool(kept and kept[-1])
        is_second_gap = not row and line - 1 in cut and not ends_in_text
        if line not in cut and not is_second_gap:
            kept.append(row)
    return "\n".join(kept)


def _lines_to_cut(page: Page, statements: list[Statement], rows: Mapping[int, str]) -> set[int]:
    """Return the statements' line numbers, and those of headings with nothing left below."""
    cut = {line for s in statements for line in range(s.start_line, s.end_line + 1)}
    for section in page.sections:
        below = {n for n in range(section.start_line + 1, section.end_line + 1) if rows[n].strip()}
        if section.level and below and below <= cut:
            cut.add(section.start_line)
    return cut
