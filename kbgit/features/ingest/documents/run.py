"""Learns from documents: one commit each, with the text, the note, the summary and the pages."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from kbgit.base.errors import KbError
from kbgit.features.compile.plan import Plan, plan_compile
from kbgit.features.ingest.answer_cache import remembering
from kbgit.features.ingest.documents.retraction import retract, with_lasting_evidence
from kbgit.features.ingest.documents.stored import Shelf, hash_text, note_meta, render_raw
from kbgit.features.ingest.documents.takeaways import spread, summary_drafts, take_note, takeaways
from kbgit.features.ingest.readers.document import Document
from kbgit.features.ingest.regenerate import Series
from kbgit.features.ingest.run import Result, Run, forgiven
from kbgit.llm.errors import Unavailable
from kbgit.vault.index import open_index
from kbgit.wiki import ledger
from kbgit.wiki.change import counted
from kbgit.wiki.note import Note, render_note
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Edits, Snapshot

_SHOWN = 8


@dataclass(frozen=True)
class _Reading:
    document: Document
    shelf: Shelf
    note: Note | KbError

    @property
    def takeaways(self) -> tuple[str, ...]:
        items = takeaways(self.note) if isinstance(self.note, Note) else ()
        return tuple(item.text for item in spread(items, _SHOWN))


def learn(run: Run, documents: Iterable[Document], in_place: str = "", redo: bool = False) -> None:
    """`in_place` is a file in raw/ that already holds the text. `redo` reads known text again."""
    catalog = run.catalog(run.snapshot())
    readings = []
    outage: KbError | None = None
    for document in documents:
        if not redo and (shelf := catalog.holding(document)):
            run.results.append(Result(document.origin, "unchanged", raw=shelf.raw))
            continue
        shelf = catalog.shelve(document.origin, document.title, hash_text(document.text), in_place)
        readings.append(_Reading(document, shelf, outage or _read(run, document)))
        if isinstance(readings[-1].note, Unavailable):
            outage = readings[-1].note
    if not readings:
        return
    if not run.dry_run and not _is_confirmed(run, readings):
        run.results += [Result(r.document.origin, "declined") for r in readings]
        return
    open_index(run.ws).close()  # One scan of the disk; each commit keeps it current from here.
    for reading in readings:
        try:
            _store(run, reading, reading.shelf.raw in (in_place, reading.document.origin))
        except KbError as error:
            run.fail(reading.document.origin, error)


def _read(run: Run, document: Document) -> Note | KbError:
    run.detail(f"Reading {document.origin} ({document.format}, {len(document.text)} characters)")
    # Remembered, so that a dry run, a refusal or a kill halfway is not paid for twice.
    ask = remembering(run.model, run.answers_folder) if run.model else None
    try:
        return take_note(document, ask)
    except KbError as error:
        return error


def _is_confirmed(run: Run, readings: list[_Reading]) -> bool:
    for reading in readings:
        rows = [f"  - {text[:200]}" for text in reading.takeaways] or ["  (no takeaways)"]
        run.progress("\n".join([f"{reading.document.title} ({reading.document.origin})", *rows]))
    return run.confirm(f"Add {counted(len(readings), 'source')} with these takeaways?")


def _store(run: Run, reading: _Reading, is_in_place: bool) -> None:
    document, shelf, note = reading.document, reading.shelf, reading.note
    base, reason = run.snapshot(), f"Ingest {document.title}"
    is_stored = is_in_place or base.page(shelf.raw).value("hash") == shelf.hash
    edits: dict[str, bytes | None] = {} if is_stored else {shelf.raw: render_raw(document)}
    if isinstance(note, KbError):
        run.publish(base, reason, edits, shelf.raw)
        raise _still_pending(note)
    edits |= ledger.consume(base.with_edits(edits), shelf.raw, run.made_by)
    whole = with_lasting_evidence(base, shelf.note, note, document.text)
    ids = [quote.id for quote in whole.evidence]
    meta = {**note.meta, **note_meta(document, shelf), "made_by": run.made_by}
    edits |= {shelf.note: render_note(replace(whole, meta=meta)), **forgiven(base, shelf.note, ids)}

    regenerated = Series(base, shelf.note).paths
    taken_back = retract(base, shelf.note, set(ids), skip=regenerated)
    held = [(taken_back.edits, taken_back.approval)] if taken_back.approval else []
    edits |= {p: data for p, data in taken_back.edits.items() if not held and p not in regenerated}
    plan = _plan(run, base.with_edits(edits), shelf.note)
    if isinstance(plan, Plan):
        edits |= plan.change.edits
        held += [(plan.held.edits, plan.held.approval)] if plan.held else []
        run.dropped += len(plan.refused)
    edits |= _summary(run, base.with_edits(edits), reading, note, changed=edits)

    outcome = run.publish(base, reason, edits, shelf.note)
    for waiting, why in held:
        run.publish(run.snapshot(), f"Update pages from {document.title}", waiting, shelf.note, why)
    if isinstance(plan, KbError):
        raise _still_pending(plan)
    status = "updated" if shelf.note in base else "added"
    run.succeed(document, status, shelf.raw, outcome, reading.takeaways)


def _plan(run: Run, snapshot: Snapshot, note: str) -> Plan | KbError:
    unindexed = run.ingested().pages if run.dry_run else ()
    try:
        return plan_compile(run.ws, snapshot, note, run.model, unindexed=unindexed)
    except KbError as error:
        return error


def _summary(
    run: Run, snapshot: Snapshot, reading: _Reading, note: Note, changed: Iterable[str]
) -> Edits:
    """It links to the pages that draw on the source: those just changed, and those it knew."""
    document, shelf = reading.document, reading.shelf
    series = Series(snapshot, shelf.note)
    linked = (
        snapshot.resolver.resolve(link.target, path)
        for path in series.paths
        for link in snapshot.page(path).links
    )
    others = {path for path in (*changed, *linked) if path and is_page(path)} - set(series.paths)
    citing = sorted(path for path in others if shelf.note in snapshot.page(path).sources)
    meta = {"stated_by": "web" if document.from_web else "document", "made_by": run.made_by}
    drafts = summary_drafts(document, note, shelf, citing)
    made = series.regenerate(
        {key: replace(draft, meta=meta) for key, draft in drafts.items()},
        [replace(quote, source=shelf.note) for quote in note.evidence],
    )
    run.dropped += made.dropped
    return made.edits


def _still_pending(error: KbError) -> KbError:
    return KbError(error.message, f"{error.hint}; its text is kept, and `kb compile` tries again")
