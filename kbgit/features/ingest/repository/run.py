"""Learns from a repository: map it, estimate the cost, run the phases, and write one commit."""

from collections.abc import Iterable
from dataclasses import asdict, replace

from kbgit.base import local_files
from kbgit.base.errors import KbError
from kbgit.base.files import read_cache, write_cache
from kbgit.features.ingest.readers.document import Document
from kbgit.features.ingest.regenerate import GeneratedPages
from kbgit.features.ingest.repository import outline
from kbgit.features.ingest.repository.asking import Interview
from kbgit.features.ingest.repository.drift import keeping_old_anchors, with_drift_notice
from kbgit.features.ingest.repository.mapping import RepoMap, build_map
from kbgit.features.ingest.repository.phases import Built, build
from kbgit.features.ingest.repository.placement import Placement, prefix_in_project
from kbgit.features.ingest.repository.tree import Tree, read_tree
from kbgit.features.ingest.run import Result, Run, each_step, origin_of, restored_evidence
from kbgit.features.ingest.stored import SourceFiles, hash_text, note_meta, render_raw
from kbgit.privacy.redact import redact
from kbgit.vault.models import estimate_cost
from kbgit.vault.progress import OnStep, ignore_steps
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
    """Map a repository and, if the estimated cost is approved, commit its pages."""
    tree = read_tree(source, run.ws.exclusions)
    prefix = prefix_in_project(run.ws, source, tree.commit)
    origin = _origin(run.ws, source, prefix)
    run.progress(f"Mapping {origin}: {counted(len(tree.files), 'file')}")
    repo = _cached_map(run, tree, origin)
    for path in repo.malformed:
        run.progress(f"warning: {path} cannot be parsed, so it gets no environment page")
    interview = _interview(run, repo)
    if run.model and not interview.ask and not run.dry_run:
        run.results.append(Result(origin, "declined"))
        return
    _build_and_commit(run, source, Placement(repo, origin, prefix), interview)
    if interview.ask and interview.skipped:
        message = f"the model left {counted(interview.skipped, 'question')} unanswered"
        run.fail(origin, KbError(message, "the rest is saved; the same command asks only those"))


def _origin(ws: Workspace, source: Source, prefix: str | None) -> str:
    """The project is one source, whether it is named by a path, a worktree, a branch or a URL."""
    if prefix is None:
        return origin_of(ws, source).rstrip("/").removesuffix(".git")
    return prefix.rstrip("/") or "."


def _interview(run: Run, repo: RepoMap) -> Interview:
    """Return an interview that asks the model only if there is one and its cost is approved."""
    if run.model is None:
        return Interview("", None, run.detail, run.on_step)
    if _is_cost_approved(run, repo):
        return Interview(run.answers_folder, run.model, run.progress, run.on_step)
    return Interview(run.answers_folder, None, run.detail, run.on_step)


def _build_and_commit(run: Run, source: Source, place: Placement, interview: Interview) -> None:
    repo, base = place.repo, run.snapshot()
    stored_origin = f"repository:{place.origin}"
    stored = run.catalog(base).register(stored_origin, f"Map of {repo.name}", "")
    generated = GeneratedPages(base, stored.note)

    def path_of(key: str, title: str) -> str:
        return generated.path(key, place.title(key, title))

    try:
        built = build(repo, stored.note, interview, path_of)
    except KbError as error:
        raise KbError(error.message, f"{error.hint}; the same command resumes from here") from None
    run.detail(f"The audits made {counted(built.repairs, 'repair')}")
    run.on_step("Writing pages", 0, 1)
    document = _map_document(source, stored_origin, built)
    stored = replace(stored, hash=hash_text(document.text))
    is_complete = run.model is not None and not interview.skipped
    edits = _pages(run, generated, place, built, _note(document, stored, ()), is_complete)
    edits = _with_sources(generated, edits, document, stored, built)
    outcome = run.publish(base, f"Ingest {repo.name}", edits, stored.note)
    run.on_step("Writing pages", 1, 1)
    if not outcome.paths:
        status = "unchanged"
    elif stored.raw in base:
        status = "updated"
    else:
        status = "added"
    shown = replace(document, origin=place.origin, title=repo.name)
    run.succeed(shown, status, stored.raw, outcome)


def _map(tree: Tree, known: dict[str, outline.Outline], on_step: OnStep = ignore_steps) -> RepoMap:
    """Return the repository's map. Only the files that are not `known` are parsed."""
    outlines = {
        path: known.get(path) or outline.outline(path, tree.files[path])
        for path in each_step(on_step, "Parsing files", list(tree.files))
    }
    return build_map(tree, outlines)


def _cached_map(run: Run, tree: Tree, origin: str) -> RepoMap:
    file = run.ws.places.in_cache(
        local_files.OUTLINES, f"{outline.VERSION}-{hash_text(origin)[7:23]}"
    )
    cached = read_cache(file)
    if not isinstance(cached, dict):
        cached = {}
    keys = {path: (path, hash_blob(data)) for path, data in tree.files.items()}
    known = {p: outline.from_plain(cached[key]) for p, key in keys.items() if key in cached}
    run.detail(f"Parsing {counted(len(keys) - len(known), 'file')}; {len(known)} are unchanged")
    repo = _map(tree, known, run.on_step)
    if len(known) < len(keys):
        write_cache(
            file, {key: cached.get(key) or asdict(repo.outlines[p]) for p, key in keys.items()}
        )
    return repo


def _is_cost_approved(run: Run, repo: RepoMap) -> bool:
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
    run: Run,
    generated: GeneratedPages,
    place: Placement,
    built: Built,
    note: bytes,
    is_complete: bool,
) -> Edits:
    graph = built.graph
    speaker = "web" if parse_page(graph.note, note).flag("web") else "document"
    drafts = {}
    for key, draft in graph.drafts.items():
        if "wording" in draft.meta:
            draft = with_drift_notice(draft, generated.last_version(key), graph.code)
        meta = {
            **draft.meta,
            "stated_by": speaker,
            "made_by": run.made_by if key in graph.by_model else "offline",
        }
        drafts[key] = place.placed(key, replace(draft, body=redact(draft.body), meta=meta))
    restored = restored_evidence(generated.snapshot, graph.note, list(graph.evidence))
    with place.anchoring(run.ws) as anchor:
        made = generated.regenerate(
            drafts,
            graph.evidence.values(),
            given={**restored, graph.note: note},
            is_complete=is_complete,
            anchor=keeping_old_anchors(anchor),
        )
    if is_complete or graph.refused or made.refused:  # An offline run keeps a model's list.
        run.note_refusals(graph.note, "ingest", [*graph.refused, *made.refused])
    return {**restored, **made.edits}


def _with_sources(
    generated: GeneratedPages, pages: Edits, document: Document, stored: SourceFiles, built: Built
) -> Edits:
    """Add the map, and the note with every quote that the pages cite."""
    base, edits = generated.snapshot, dict(pages)
    if base.page(stored.raw).value("hash") != stored.hash:
        edits[stored.raw] = render_raw(document)
    if edits:
        known = {**read_evidence(base.page(stored.note)), **built.graph.evidence}
        edits[stored.note] = _note(
            document, stored, _cited(base.with_edits(edits), generated, known)
        )
        for path in (stored.raw, stored.note):
            edits |= ledger.consume(base.with_edits(edits), path, "ingest")
    return edits


def _cited(
    snapshot: Snapshot, generated: GeneratedPages, known: dict[str, Evidence]
) -> list[Evidence]:
    ids = (found for path in generated.paths for found in cited_ids(snapshot.page(path).body))
    return [known[found] for found in dict.fromkeys(ids) if found in known]


def _note(document: Document, stored: SourceFiles, evidence: Iterable[Evidence]) -> bytes:
    note = Note(document.title, evidence=tuple(evidence), meta=note_meta(document, stored))
    return render_note(note)
