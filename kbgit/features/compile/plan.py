"""Works out the change that compiling one note makes. Nothing here writes."""

import os
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cache

from kbgit.base.repositories import differ
from kbgit.base.wrapper import one_line
from kbgit.features.compile.lookups import Lookups
from kbgit.features.compile.pipeline import compile_note
from kbgit.features.compile.refusals import Refusal, count_facts
from kbgit.features.freshness.anchoring import anchor_edits
from kbgit.features.freshness.session_code import Moment, moment_of
from kbgit.features.freshness.touched import touched_files
from kbgit.index.index import Index
from kbgit.llm.backends import OFFLINE
from kbgit.store.history import is_hand_edited
from kbgit.vault.index import open_index
from kbgit.vault.local_notes import with_all_files
from kbgit.vault.models import Model
from kbgit.vault.related.meaning import similar_to_text
from kbgit.vault.related.nearest import nearest_to_text
from kbgit.vault.repositories import learn_marks, marked, pages_elsewhere
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Edits, Snapshot


@dataclass(frozen=True)
class Plan:
    change: Change
    refused: tuple[Refusal, ...]
    held: Change | None  # what needs approval; its edits apply on top of `change`


def plan_compile(
    ws: Workspace,
    snapshot: Snapshot,
    path: str,
    model: Model | None,
    *,
    unindexed: tuple[str, ...] = (),
) -> Plan:
    """Return the change that compiles the note at `path`.

    `unindexed` are pages that only `snapshot` has, as in a dry run.
    """
    made_by, spent = OFFLINE, 0.0
    if model:
        made_by, spent = model.name, model.cost
    with_local_files = with_all_files(ws.places, snapshot, path)
    touched, moment = touched_files(ws, path), moment_of(ws.places, with_local_files.page(path))
    note = snapshot.page(path)
    is_foreign = bool(pages_elsewhere(ws, [note]))

    def anchored(base: Snapshot, edits: Edits) -> Edits:
        if is_foreign:  # This checkout says nothing of that code.
            return {name: data and marked(data, note.repositories) for name, data in edits.items()}
        return anchor_edits(ws, base, edits, touched, moment)

    with open_index(ws, changed=()) as index:
        lookups = _lookups(ws, index, unindexed, touched, moment)
        if is_foreign:
            lookups = replace(
                lookups,
                has_code=lambda code_path: code_path in touched or code_path in note.body,
                is_elsewhere=lambda page: differ(page.repositories, note.repositories),
            )
        result = compile_note(with_local_files, path, model, made_by, lookups)
    edits = anchored(snapshot, result.edits)
    dropped = count_facts(result.refused)
    change = Change(
        op="compile",
        reason=f"Compile: {one_line(snapshot.page(path).title, 60)}",
        base=snapshot.commit,
        edits={**edits, **ledger.consume(snapshot, path, made_by)},
        sources=(path,),
        model=made_by,
        cost=model.cost - spent if model else 0.0,
    )
    if dropped:
        change = replace(change, trailers=(("Kb-Dropped", str(dropped)),))
    if not result.held:
        return Plan(change, result.refused, None)
    held_edits = anchored(snapshot.with_edits(edits), result.held)
    held = replace(change, edits=held_edits, cost=0.0, approval=result.approval, trailers=())
    return Plan(change, result.refused, held)


def _lookups(
    ws: Workspace,
    index: Index,
    unindexed: tuple[str, ...],
    touched: Container[str],
    moment: Moment | None,
) -> Lookups:
    def related(text: str, limit: int, evidence: Sequence[str]) -> list[str]:
        similar = similar_to_text(ws, index, text)
        return [*nearest_to_text(index, text, limit, evidence, similar), *unindexed[-20:]]

    @cache
    def hand_edited(path: str) -> bool:
        return is_hand_edited(ws.store, path)

    def has_code(path: str) -> bool:
        root = ws.code_root
        if path in touched or (root and os.path.exists(root / path)):
            return True
        return bool(root and moment and "\0" not in path and moment.had(root, path))

    own = learn_marks(ws.places, ws.checkout) if ws.checkout else []

    def is_elsewhere(page: Page) -> bool:
        return differ(page.repositories, own)

    return Lookups(related, index.backlinks, hand_edited, has_code, is_elsewhere)
