"""When a source changes, takes back what pages said on the strength of its old sentences."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from kbgit.features.compile.checks.vetting import summary_from
from kbgit.features.compile.language.claims import main_claim
from kbgit.features.compile.language.headlines import headline
from kbgit.features.compile.language.sentences import Quotable, read_lines
from kbgit.wiki import relink
from kbgit.wiki.clock import now
from kbgit.wiki.evidence import cite, cited_ids, read_evidence
from kbgit.wiki.markdown import Statement
from kbgit.wiki.note import Note
from kbgit.wiki.page import Page, parse_page
from kbgit.wiki.snapshot import Edits, Snapshot
from kbgit.wiki.writing import set_body, set_meta


@dataclass(frozen=True)
class Retraction:
    edits: Edits
    approval: str = ""


def with_lasting_evidence(snapshot: Snapshot, path: str, note: Note, text: str) -> Note:
    """Keep the old note's quotes that are still in `text`: pages may cite them."""
    new = {quote.id for quote in note.evidence}
    old = [quote for quote in read_evidence(snapshot.page(path)).values() if quote.id not in new]
    quotable = Quotable([line.text for line in read_lines(text)] if old else [])
    return replace(note, evidence=(*(q for q in old if quotable.find(q.text)), *note.evidence))


def retract(
    snapshot: Snapshot, path: str, kept: Collection[str], skip: Collection[str]
) -> Retraction:
    """`snapshot` has the old note at `path`; `kept` are the ids of the new note's evidence."""
    gone = {q.id: q for q in read_evidence(snapshot.page(path)).values() if q.id not in kept}
    edits: dict[str, bytes | None] = {}
    emptied, protected = [], []
    for page in relink.pages_mentioning(snapshot, [path] if gone else []):
        marks = [cite(gone[found]) for found in cited_ids(page.body) if found in gone]
        marks = [mark for mark in marks if mark in page.body]
        if not marks or page.path in skip or page.problem:
            continue
        doomed = [
            statement
            for statement in page.statements
            if any(mark in statement.text for mark in marks)
            and gone.keys() >= set(cited_ids(statement.text))
        ]
        data = set_body(snapshot.read(page.path) or b"", _body_without(page, doomed))
        for mark in marks:  # Another quote still bears the statement out.
            data = data.replace(f" {mark}".encode(), b"")
        if doomed and (page.pinned or page.is_trusted):
            protected.append(page.name)
        after = parse_page(page.path, data)
        if doomed and not any(s.heading != "Related" for s in after.statements):
            emptied.append(page.path)
        elif (claim := main_claim(after)) != main_claim(page):
            summary = summary_from(claim)
            data = set_meta(
                data, {"title": headline(summary), "summary": summary, "updated": now()}
            )
        edits[page.path] = data
    if emptied:
        edits |= relink.delete(snapshot.with_edits(edits), emptied)
    reason = f"the source no longer says what a person accepted in {', '.join(protected)}"
    return Retraction(edits, reason if protected else "")


def _body_without(page: Page, doomed: list[Statement]) -> str:
    """A heading goes with the last statement under it."""
    rows = dict(enumerate(page.body.split("\n"), page.body_line))
    cut = {line for s in doomed for line in range(s.start_line, s.end_line + 1)}
    for section in page.sections:
        below = {n for n in range(section.start_line + 1, section.end_line + 1) if rows[n].strip()}
        if section.level and below and below <= cut:
            cut.add(section.start_line)
    kept: list[str] = []
    for line, row in rows.items():
        is_second_gap = not row and line - 1 in cut and not (kept and kept[-1])
        kept += [] if line in cut or is_second_gap else [row]
    return "\n".join(kept)
