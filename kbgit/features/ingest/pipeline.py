"""Ingests sources of any kind. One that fails is reported, and the others go on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kbgit.base.errors import KbError, NeedsApproval, UsageError
from kbgit.features.ingest.documents.run import learn
from kbgit.features.ingest.ingestors import Ingestor, ingestor_for
from kbgit.features.ingest.readers.document import Document, Failure, Unreadable
from kbgit.features.ingest.run import Confirm, Ingested, Progress, Result, Run, each_step, origin_of
from kbgit.vault.models import model_for
from kbgit.vault.progress import OnStep, ignore_steps
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import WIKI
from kbgit.wiki.source import Source


@dataclass(frozen=True)
class Extracted:
    documents: tuple[Document, ...]  # redacted text; for a repository, its map
    results: tuple[Result, ...]  # what was skipped or failed

    @property
    def failed(self) -> tuple[Result, ...]:
        return tuple(result for result in self.results if result.status == "failed")


def ingest(
    ws: Workspace,
    *sources: Source,
    dry_run: bool = False,
    allow_network: bool = False,
    confirm: Confirm | None = None,
    progress: Progress | None = None,
    detail: Progress | None = None,
    on_step: OnStep = ignore_steps,
) -> Ingested:
    """Learn from each source, and return what was done.

    `confirm` is asked about URLs, takeaways and cost. Without it, only URLs need approval.
    """
    ws.check_is_meant()
    run = Run(ws, model_for(ws), dry_run, on_step=on_step)
    run.confirm = confirm or run.confirm
    run.progress = progress or run.progress
    run.detail = detail or run.detail
    chosen = _approved(run, sources, allow_network, confirm)
    only_text = [(source, ingestor) for source, ingestor in chosen if not ingestor.learn]
    learn(run, list(_documents(run, only_text)))
    for source, ingestor in chosen:
        try:
            if ingestor.learn:
                ingestor.learn(run, source)
        except NeedsApproval:
            raise
        except KbError as error:
            run.fail(origin_of(ws, source), error)
    return run.ingested()


def extract(
    ws: Workspace, *sources: Source, allow_network: bool = False, confirm: Confirm | None = None
) -> Extracted:
    """The text that ingestion would start from. This writes nothing and asks no model."""
    run = Run(ws, None)
    documents = tuple(_documents(run, _approved(run, sources, allow_network, confirm)))
    return Extracted(documents, tuple(run.results))


def _approved(
    run: Run, sources: Sequence[Source], allow_network: bool, confirm: Confirm | None
) -> list[tuple[Source, Ingestor]]:
    """Return the sources that may be read, each with its ingestor. A URL needs approval."""
    _check_sources(run.ws, sources)
    chosen = [(source, ingestor_for(source)) for source in dict.fromkeys(sources)]
    urls = [origin_of(run.ws, source) for source, _ in chosen if source.is_url]
    if not urls or allow_network or _may_fetch(", ".join(urls), confirm):
        return chosen
    for url in urls:
        run.results.append(Result(url, "declined"))
    return [(source, ingestor) for source, ingestor in chosen if not source.is_url]


def _may_fetch(urls: str, confirm: Confirm | None) -> bool:
    if confirm is None:
        raise NeedsApproval(f"fetching {urls} needs approval", "pass allow_network=True")
    return confirm(f"Fetch {urls}?")


def _check_sources(ws: Workspace, sources: Sequence[Source]) -> None:
    for source in sources:
        if not source.location:
            raise UsageError("a source is an empty string", "name a file, a folder or a URL")
        if _is_memory(ws, source):
            hint = "`kb commit` takes in edits made there"
            raise UsageError(f"{source.location} is the memory itself", hint)


def _is_memory(ws: Workspace, source: Source) -> bool:
    """Return True for the vault or its pages, which would come back as a document's claims."""
    if source.is_url or source.content is not None:
        return False
    path = Path(source.location).expanduser().resolve()
    return path == ws.vault or path.is_relative_to(ws.vault / WIKI)


def _documents(run: Run, chosen: list[tuple[Source, Ingestor]]) -> Iterator[Document]:
    """Yield the sources' documents, and record in `run` what could not be read."""
    for source, ingestor in each_step(run.on_step, "Reading sources", chosen):
        origin = origin_of(run.ws, source)
        failures = run.failure_count
        is_empty = True
        for item in ingestor.extract(run.ws, source):
            if isinstance(item, Failure):
                run.report(item, origin)
            else:
                is_empty = False
                yield item
        if is_empty and run.failure_count == failures:
            run.fail(origin, Unreadable("it holds no documents", "for code, add `--type repo`"))
