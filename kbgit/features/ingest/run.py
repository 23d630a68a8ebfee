"""What one run of ingestion is allowed to do, and what it has done."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from kbgit.base import local_files
from kbgit.base.errors import KbError
from kbgit.features.compile.refusal_log import record_refusals
from kbgit.features.compile.refusals import Refusal, count_facts
from kbgit.features.ingest.readers.document import Document, Failure, Unsupported
from kbgit.features.ingest.readers.urls import without_credentials
from kbgit.features.ingest.regenerate import sources_with_pages
from kbgit.features.ingest.stored import RAW, Catalog, hash_text
from kbgit.privacy.redact import redact
from kbgit.vault.models import Model
from kbgit.vault.outcome import Outcome
from kbgit.vault.progress import OnStep, ignore_steps
from kbgit.vault.publish import begin, describe, publish
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change
from kbgit.wiki.snapshot import Edits, Snapshot
from kbgit.wiki.source import Source

T = TypeVar("T")

Confirm = Callable[[str], bool]
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Result:
    """What became of one source."""

    origin: str
    status: str  # added, updated, unchanged, skipped, declined or failed
    message: str = ""
    hint: str = ""
    title: str = ""
    raw: str = ""
    takeaways: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()
    from_web: bool = False


@dataclass(frozen=True)
class Ingested:
    """What a whole run did."""

    results: tuple[Result, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    dropped: int = 0  # facts with no usable evidence
    cost: float = 0.0
    estimate: float = 0.0  # of a repository's model phases, made before they start

    @property
    def commit(self) -> str | None:
        """The last commit made."""
        return next((o.commit for o in reversed(self.outcomes) if o.commit), None)

    @property
    def pages(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(page for outcome in self.outcomes for page in outcome.pages))

    @property
    def failed(self) -> tuple[Result, ...]:
        return tuple(result for result in self.results if result.status == "failed")


@dataclass
class Run:
    """The state of one run. `progress` gets lines for everyone, `detail` those for --verbose."""

    ws: Workspace
    model: Model | None
    dry_run: bool = False
    confirm: Confirm = lambda question: True
    progress: Progress = lambda message: None
    detail: Progress = lambda message: None
    on_step: OnStep = ignore_steps
    results: list[Result] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    dropped: int = 0
    estimate: float = 0.0
    _billed: float = 0.0
    _dry_run_edits: dict[str, bytes | None] = field(default_factory=dict)

    @property
    def made_by(self) -> str:
        return self.model.name if self.model else "offline"

    @property
    def cost(self) -> float:
        return self.model.cost if self.model else 0.0

    @property
    def failure_count(self) -> int:
        return sum(result.status == "failed" for result in self.results)

    @property
    def answers_folder(self) -> str:
        return self.ws.places.in_cache(local_files.ANSWERS)

    def snapshot(self) -> Snapshot:
        """The vault now. In a dry run it includes what the earlier sources would have written."""
        snapshot = begin(self.ws, self.dry_run)
        if self._dry_run_edits:
            return snapshot.with_edits(self._dry_run_edits)
        return snapshot

    def catalog(self, snapshot: Snapshot) -> Catalog:
        return Catalog(snapshot, (RAW + file.name for file in self.ws.vault.glob(f"{RAW}*.md")))

    def publish(
        self, base: Snapshot, reason: str, edits: Edits, source: str, approval: str = ""
    ) -> Outcome:
        """Commit `edits`, or in a dry run describe them, with the cost since the last commit."""
        spent = self.cost
        change = Change("ingest", reason, base.commit, edits, (source,), self.made_by)
        change = replace(change, cost=spent - self._billed, approval=approval)
        if self.dry_run:
            outcome = describe(base, change, dry_run=True)
            self._dry_run_edits |= edits
        else:
            outcome = publish(self.ws, change)
        self._billed = spent
        if outcome.paths:
            self.outcomes.append(outcome)
        return outcome

    def succeed(
        self,
        document: Document,
        status: str,
        raw: str,
        outcome: Outcome,
        takeaways: tuple[str, ...] = (),
    ) -> None:
        done = Result(document.origin, status, title=document.title, raw=raw, takeaways=takeaways)
        self.results.append(replace(done, pages=outcome.pages, from_web=document.from_web))

    def note_refusals(self, note: str, stage: str, refusals: Iterable[Refusal]) -> None:
        """Count what the checks refused of a source, and keep it for `kb sources --refused`."""
        distinct = list({(each.text, each.part): each for each in refusals}.values())
        self.dropped += count_facts(distinct)
        if not self.dry_run:
            record_refusals(self.ws.places, note, stage, distinct)

    def fail(self, origin: str, error: KbError) -> None:
        self.results.append(Result(origin, "failed", error.message, error.hint))

    def report(self, failure: Failure, asked_for: str) -> None:
        """A picture among a folder's documents is passed over; one named by itself is a failure."""
        is_stray = isinstance(failure.error, Unsupported) and failure.origin != asked_for
        status = "skipped" if is_stray else "failed"
        error = failure.error
        self.results.append(Result(redact(failure.origin), status, error.message, error.hint))

    def ingested(self) -> Ingested:
        return Ingested(
            tuple(self.results), tuple(self.outcomes), self.dropped, self.cost, self.estimate
        )


def each_step(on_step: OnStep, stage: str, items: Sequence[T]) -> Iterator[T]:
    """Yield the items, and report progress before and after each."""
    for number, item in enumerate(items):
        on_step(stage, number, len(items))
        yield item
        on_step(stage, number + 1, len(items))


def origin_of(ws: Workspace, source: Source) -> str:
    """The source's name in the vault. It may be published, so it names no home folder."""
    if source.content is not None:
        return f"text:{redact(source.title) or hash_text(repr(source.content))[7:19]}"
    if source.is_url:
        return redact(without_credentials(source.location))
    path = Path(os.path.expanduser(source.location)).resolve()
    for root, prefix in ((ws.vault, ""), (ws.code_root, ""), (Path.home().resolve(), "~/")):
        if root and path.is_relative_to(root):
            return _printable(prefix + path.relative_to(root).as_posix())
    return _printable(path.as_posix())


def restored_evidence(snapshot: Snapshot, note: str, ids: list[str]) -> Edits:
    """Return the edits that allow a source's quotes again, if all of it was rolled back.

    Ingesting such a source again is a request to have it back.
    """
    was_undone = note in snapshot and not sources_with_pages(snapshot, [note])
    if was_undone:
        return ledger.restore_evidence(snapshot, ids)
    return {}


def _printable(name: str) -> str:
    return redact(os.fsencode(name).decode(errors="replace"))
