"""Learns from a repository: map it, estimate the cost, run the phases, and write one commit."""

from collections.abc import Iterable
from dataclasses import asdict, replace

from kbgit.base.errors import KbError
from kbgit.base.files import read_cache, write_cache
from kbgit.features.ingest.documents.stored import Shelf, hash_text, note_meta, render_raw
from kbgit.features.ingest.readers.document import Document
from kbgit.features.ingest.regenerate import Series
from kbgit.features.ingest.repository import outline
from kbgit.features.ingest.repository.asking import Interview
from kbgit.features.ingest.repository.mapping import RepoMap, build_map
from kbgit.features.ingest.repository.phases import Built, build
from kbgit.features.ingest.repository.placement import Placement, prefix_in_project
from kbgit.features.ingest.repository.tree import Tree, read_tree
from kbgit.features.ingest.run import Result, Run, forgiven, origin_of
from kbgit.privacy.redact import redact
from kbgit.vault.models import estimate_cost
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import counted
from kbgit.wiki.evidence import Evidence, cited_ids, read_evidence
from kbgit.wiki.note import Note, render_note
from kbgit.wiki.page import parse_page
from kbgit.wiki.snapshot import Edits, Snapshot, hash_blob
from kbgit.wiki.source import Source

# Tracing starts only once workflows are known, so its size is judged from the guides'.
_TRACED_PER_GUIDE_CHAR = 8
_CHARS_PER_TOKEN = 4


def extract_repository(ws: Workspace, source: Source) -> Document:
    """The map alone. It writes nothing and asks no model."""
    built = build(
        _map(read_tree(source, ws.exclusions), {}), "", Interview(""), lambda _key, _title: ""
    )
    return _map_document(source, origin_of(ws, source), built)


def learn_repository(run: Run, source: Source) -> None:
    tree = read_tree(source, run.ws.exclusions)
    prefix = prefix_in_project(run.ws, source, tree.commit)
    # The project is one source, whether it is named by a path, a worktree, a branch or a URL.
    origin = origin_of(run.ws, source).rstrip("/").removesuffix(".git")
    origin = origin if prefix is None else prefix.rstrip("/") or "."
    run.progress(f"Mapping {origin}: {counted(len(tree.files), 'file')}")
    repo = _cached_map(run, tree, origin)
    for path in repo.malformed:
        run.progress(f"warning: {path} cannot be parsed, so it gets no environment page")
    is_asking = run.model is not None and _is_worth_it(run, repo)
    if run.model and not is_asking and not run.dry_run:
        run.results.append(Result(origin, "declined"))
        return
    place, base = Placement(repo, origin, prefix), run.snapshot()
    shelf = run.catalog(base).shelve(f"repository:{origin}", f"Map of {repo.name}", "")
    series = Series(base, shelf.note)
    interview = Interview(run.answers_folder if run.model else "", run.model if is_asking else None)
    interview.progress = run.progress if is_asking else run.detail
    try:
        built = build(repo, shelf.note, interview, lambda k, t: series.path(k, place.title(k, t)))
    except KbError as error:
        raise KbError(error.message, f"{error.hint}; the same command resumes from here") from None
    run.detail(f"The audits made {counted(built.repairs, 'repair')}")
    document = _map_document(source, f"repository:{origin}", built)
    shelf = replace(shelf, hash=hash_text(document.text))
    is_complete = run.model is not None and not interview.skipped
    edits = _pages(run, series, place, built, _note(document, shelf, ()), is_complete)
    edits = _with_sources(series, edits, document, shelf, built)
    outcome = run.publish(base, f"Ingest {repo.name}", edits, shelf.note)
    status = "unchanged" if not outcome.paths else "updated" if shelf.raw in base else "added"
    run.succeed(replace(document, origin=origin, title=repo.name), status, shelf.raw, outcome)
    if is_asking and interview.skipped:
        message = f"the model left {counted(interview.skipped, 'question')} unanswered"
        run.fail(origin, KbError(message, "the rest is saved; the same command asks only those"))


def _map(tree: Tree, known: dict[str, outline.Outline]) -> RepoMap:
    files = tree.files.items()
    return build_map(tree, {p: known.get(p) or outline.outline(p, data) for p, data in files})


def _cached_map(run: Run, tree: Tree, origin: str) -> RepoMap:
    file = run.ws.places.in_cache("outlines", f"{outline.VERSION}-{hash_text(origin)[7:23]}")
    stored = read_cache(file)
    cached = stored if isinstance(stored, dict) else {}
    keys = {path: (path, hash_blob(data)) for path, data in tree.files.items()}
    known = {p: outline.from_plain(cached[key]) for p, key in keys.items() if key in cached}
    run.detail(f"Parsing {counted(len(keys) - len(known), 'file')}; {len(known)} are unchanged")
    repo = _map(tree, known)
    if len(known) < len(keys):
        write_cache(
            file, {key: cached.get(key) or asdict(repo.outlines[p]) for p, key in keys.items()}
        )
    return repo


def _is_worth_it(run: Run, repo: RepoMap) -> bool:
    """Show the estimate, and ask before spending anything."""
    rehearsal = Interview(run.answers_folder)
    build(repo, "", rehearsal, lambda _key, _title: "")
    sizes = rehearsal.unanswered
    chars = sum(sizes.values()) + _TRACED_PER_GUIDE_CHAR * sizes.get("repo-workflows", 0)
    if not chars:
        return True
    cost = estimate_cost(run.ws, chars)
    run.estimate += cost
    price = f"${cost:.2f}" if cost else "no known price"
    estimate = f"about {chars // _CHARS_PER_TOKEN:,} tokens to {run.made_by} ({price})"
    run.progress(f"Estimate: {estimate}")
    return not run.dry_run and run.confirm(f"Send {estimate}?")


def _map_document(source: Source, origin: str, built: Built) -> Document:
    is_remote = source.is_url and not source.location.startswith("file:")
    title = f"Map of {built.graph.repo.name}"
    return Document(title, redact(built.map) + "\n", origin, "repo", is_remote)


def _pages(
    run: Run, series: Series, place: Placement, built: Built, note: bytes, is_complete: bool
) -> Edits:
    graph = built.graph
    speaker = "web" if parse_page(graph.note, note).flag("web") else "document"
    drafts = {}
    for key, draft in graph.drafts.items():
        meta = {
            "stated_by": speaker,
            "made_by": run.made_by if key in graph.by_model else "offline",
        }
        drafts[key] = place.placed(key, replace(draft, body=redact(draft.body), meta=meta))
    restored = forgiven(series.snapshot, graph.note, list(graph.evidence))
    with place.anchoring(run.ws) as anchor:
        made = series.regenerate(
            drafts,
            graph.evidence.values(),
            given={**restored, graph.note: note},
            is_complete=is_complete,
            anchor=anchor,
        )
    run.dropped += made.dropped + len(graph.dropped)
    return {**restored, **made.edits}


def _with_sources(
    series: Series, pages: Edits, document: Document, shelf: Shelf, built: Built
) -> Edits:
    """Add the map, and the note with every quote that the pages cite."""
    base, edits = series.snapshot, dict(pages)
    if base.page(shelf.raw).value("hash") != shelf.hash:
        edits[shelf.raw] = render_raw(document)
    if edits:
        known = {**read_evidence(base.page(shelf.note)), **built.graph.evidence}
        edits[shelf.note] = _note(document, shelf, _cited(base.with_edits(edits), series, known))
        for path in (shelf.raw, shelf.note):
            edits |= ledger.consume(base.with_edits(edits), path, "ingest")
    return edits


def _cited(snapshot: Snapshot, series: Series, known: dict[str, Evidence]) -> list[Evidence]:
    ids = (found for path in series.paths for found in cited_ids(snapshot.page(path).body))
    return [known[found] for found in dict.fromkeys(ids) if found in known]


def _note(document: Document, shelf: Shelf, evidence: Iterable[Evidence]) -> bytes:
    note = Note(document.title, evidence=tuple(evidence), meta=note_meta(document, shelf))
    return render_note(note)
