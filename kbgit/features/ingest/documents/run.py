"""Learns from documents: one commit each, with the text, the note, the summary and the pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kbgit.base.errors import KbError
from kbgit.features.compile.plan import Plan, plan_compile
from kbgit.features.compile.refusals import Refusal
from kbgit.features.ingest.answer_cache import remembering
from kbgit.features.ingest.documents.retraction import retract, with_lasting_evidence
from kbgit.features.ingest.documents.takeaways import spread, summary_drafts, take_note, takeaways
from kbgit.features.ingest.documents.versions import mark_overturned, without_outdated_items
from kbgit.features.ingest.readers.document import Document
from kbgit.features.ingest.regenerate import GeneratedPages, Regenerated
from kbgit.features.ingest.run import Result, Run, each_step, restored_evidence
from kbgit.features.ingest.stored import SourceFiles, hash_text, note_meta, render_raw
from kbgit.llm.errors import Unavailable
from kbgit.privacy.redact import redact
from kbgit.vault.index import open_index
from kbgit.wiki import ledger
from kbgit.wiki.change import counted
from kbgit.wiki.note import Note, render_note
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Edits, Snapshot

_SHOWN = 8


@dataclass(frozen=True)
class _Proposal:
    edits: Edits
    approval: str  # why a person must approve them


@dataclass(frozen=True)
class _Reading:
    """A document with its note, or with the error that kept the model from taking one."""

    document: Document
    stored: SourceFiles
    note: Note | KbError
    refused: tuple[Refusal, ...]  # of the model's note

    @property
    def takeaways(self) -> tuple[str, ...]:
        if isinstance(self.note, KbError):
            return ()
        return tuple(item.text for item in spread(takeaways(self.note), _SHOWN))


def learn(run: Run, documents: Sequence[Document], in_place: str = "", redo: bool = False) -> None:
    """Take a note of each new document, ask for approval, and commit each with its pages.

    `in_place` is a file in raw/ that already holds the text. `redo` reads known text again.
    """
    readings = _read_all(run, documents, in_place, redo)
    if not readings:
        return
    if not run.dry_run and not _is_confirmed(run, readings):
        run.results += [Result(r.document.origin, "declined") for r in readings]
        return
    open_index(run.ws).close()  # One scan of the disk; each commit keeps it current from here.
    for reading in each_step(run.on_step, "Writing pages", readings):
        try:
            _store(run, reading, reading.stored.raw in (in_place, reading.document.origin))
        except KbError as error:
            run.fail(reading.document.origin, error)


def _read_all(run: Run, documents: Sequence[Document], in_place: str, redo: bool) -> list[_Reading]:
    """Return a reading of each changed document. A model that is down is asked only once."""
    catalog = run.catalog(run.snapshot())
    readings = []
    outage: KbError | None = None
    for document in each_step(run.on_step, "Finding takeaways", documents):
        if not redo and (stored := catalog.find_same_text(document)):
            run.results.append(Result(document.origin, "unchanged", raw=stored.raw))
            continue
        digest = hash_text(document.text)
        stored = catalog.register(document.origin, document.title, digest, in_place)
        refused: list[Refusal] = []
        note = outage or _read(run, document, refused)
        if isinstance(note, Unavailable):
            outage = note
        readings.append(_Reading(document, stored, note, tuple(refused)))
    return readings


def _read(run: Run, document: Document, refused: list[Refusal]) -> Note | KbError:
    run.detail(f"Reading {document.origin} ({document.format}, {len(document.text)} characters)")
    for warning in document.warnings:
        run.progress(f"warning: {document.origin}: {redact(warning)}")
    # Remembered, so that a dry run, a refusal or a kill halfway is not paid for twice.
    ask = remembering(run.model, run.answers_folder) if run.model else None
    try:
        return take_note(document, ask, refused)
    except KbError as error:
        return error


def _is_confirmed(run: Run, readings: list[_Reading]) -> bool:
    for reading in readings:
        rows = [f"  - {text[:200]}" for text in reading.takeaways] or ["  (no takeaways)"]
        run.progress("\n".join([f"{reading.document.title} ({reading.document.origin})", *rows]))
    return run.confirm(f"Add {counted(len(readings), 'source')} with these takeaways?")


def _store(run: Run, reading: _Reading, is_in_place: bool) -> None:
    """Commit one document. If the model fails, what there is so far is committed all the same."""
    document, stored, note = reading.document, reading.stored, reading.note
    base, reason = run.snapshot(), f"Ingest {document.title}"
    edits: dict[str, bytes | None] = {}
    if not is_in_place and base.page(stored.raw).value("hash") != stored.hash:
        edits[stored.raw] = render_raw(document)
    if isinstance(note, KbError):
        run.publish(base, reason, edits, stored.raw)
        raise _still_pending(note)
    edits |= ledger.consume(base.with_edits(edits), stored.raw, run.made_by)
    note_edits, proposals = _replace_note(run, base, reading, note)
    edits |= note_edits

    uncompiled = base.with_edits(edits)
    plan = _plan(run, uncompiled, stored.note)
    refused = list(reading.refused)
    if isinstance(plan, Plan):
        edits |= plan.change.edits
        if plan.held:
            proposals.append(_Proposal(plan.held.edits, plan.held.approval))
        refused += plan.refused
    summary = _summary(run, base.with_edits(edits), reading, note, changed=edits)
    edits |= summary.edits
    edits |= mark_overturned(uncompiled, base.with_edits(edits), stored.note, changed=edits)
    run.note_refusals(stored.note, "ingest", [*refused, *summary.refused])

    outcome = run.publish(base, reason, edits, stored.note)
    for proposal in proposals:
        reason = f"Update pages from {document.title}"
        run.publish(run.snapshot(), reason, proposal.edits, stored.note, proposal.approval)
    if isinstance(plan, KbError):
        raise _still_pending(plan)
    status = "updated" if stored.note in base else "added"
    run.succeed(document, status, stored.raw, outcome, reading.takeaways)


def _replace_note(
    run: Run, base: Snapshot, reading: _Reading, note: Note
) -> tuple[Edits, list[_Proposal]]:
    """Return the edits that write the note and take back what only the old one supported.

    Where taking back needs a person's approval, it comes as a proposal instead.
    """
    document, stored = reading.document, reading.stored
    whole = with_lasting_evidence(base, stored.note, note, document.text)
    ids = [quote.id for quote in whole.evidence]
    meta = {**note.meta, **note_meta(document, stored), "made_by": run.made_by}
    whole = without_outdated_items(base, replace(whole, meta=meta))
    edits: dict[str, bytes | None] = {stored.note: render_note(whole)}
    edits |= restored_evidence(base, stored.note, ids)

    regenerated = GeneratedPages(base, stored.note).paths
    retraction = retract(base, stored.note, set(ids), skip=regenerated)
    if retraction.approval:
        return edits, [_Proposal(retraction.edits, retraction.approval)]
    edits |= {path: data for path, data in retraction.edits.items() if path not in regenerated}
    return edits, []


def _plan(run: Run, snapshot: Snapshot, note: str) -> Plan | KbError:
    unindexed = run.ingested().pages if run.dry_run else ()
    try:
        return plan_compile(run.ws, snapshot, note, run.model, unindexed=unindexed)
    except KbError as error:
        return error


def _summary(
    run: Run, snapshot: Snapshot, reading: _Reading, note: Note, changed: Iterable[str]
) -> Regenerated:
    """Return the edits that write the source's summary, with links to the pages that cite it."""
    document, stored = reading.document, reading.stored
    generated = GeneratedPages(snapshot, stored.note)
    citing = _citing_pages(generated, stored.note, changed)
    meta = {"stated_by": "web" if document.from_web else "document", "made_by": run.made_by}
    drafts = summary_drafts(document, note, stored, citing)
    return generated.regenerate(
        {key: replace(draft, meta=meta) for key, draft in drafts.items()},
        [replace(quote, source=stored.note) for quote in note.evidence],
    )


def _citing_pages(generated: GeneratedPages, note: str, changed: Iterable[str]) -> list[str]:
    """Return the pages that cite `note`, of those just changed and those linked to before."""
    snapshot = generated.snapshot
    candidates = set(changed)
    for path in generated.paths:
        for link in snapshot.page(path).links:
            candidates.add(snapshot.resolver.resolve(link.target, path) or "")
    others = candidates - set(generated.paths)
    return sorted(path for path in others if is_page(path) and note in snapshot.page(path).sources)


def _still_pending(error: KbError) -> KbError:
    return KbError(error.message, f"{error.hint}; its text is kept, and `kb compile` tries again")
