"""Changes that wait for a person, each a commit under `refs/kb/proposals/`."""

import json
from dataclasses import dataclass, replace

from kbgit.base.errors import NotFound, UsageError
from kbgit.store.message import (
    format_message,
    parse_message,
    trailer_cost,
    trailer_value,
    trailer_values,
)
from kbgit.store.repository import Store
from kbgit.wiki.change import Change, Item

PROPOSALS = "refs/kb/proposals/"
_FIELDS = ("Kb-Op", "Kb-Source", "Kb-Model", "Kb-Cost", "Kb-Approval", "Kb-Item", "Kb-Tolerates")


@dataclass(frozen=True)
class Proposal:
    id: str
    commit: str
    time: int
    change: Change


def park(store: Store, change: Change, proposal_id: str = "") -> str:
    """Save `change` as a proposal, or over an existing one, and return its id. Needs the lock."""
    if not proposal_id:
        for waiting in list_proposals(store):
            if waiting.change.edits == change.edits:
                return waiting.id
    items = (json.dumps([item.reason, item.paths, item.key, item.number]) for item in change.items)
    trailers = (
        ("Kb-Approval", change.approval),
        *(("Kb-Item", item) for item in items),
        *(("Kb-Tolerates", rule) for rule in change.tolerates),
    )
    message = format_message(replace(change, trailers=(*change.trailers, *trailers)))
    commit = store.build_commit([change.base], change.edits, message)
    proposal_id = proposal_id or commit[:7]
    store.swap_ref(PROPOSALS + proposal_id, store.ref(PROPOSALS + proposal_id), commit)
    return proposal_id


def list_proposals(store: Store) -> list[Proposal]:
    """Return the proposals that wait, oldest first."""
    found = (_read(store, name, commit) for name, commit in store.refs(PROPOSALS).items())
    return sorted(found, key=lambda proposal: (proposal.time, proposal.id))


def find_proposal(store: Store, prefix: str = "") -> Proposal:
    """Return the proposal whose id starts with `prefix`; with none, the only one."""
    found = {n: commit for n, commit in store.refs(PROPOSALS).items() if n.startswith(prefix)}
    if not found:
        what = f"no proposal has the id {prefix}" if prefix else "no proposal is pending"
        raise NotFound(what, "`kb review` lists what is waiting")
    if len(found) > 1:
        raise UsageError(f"{len(found)} proposals are pending", f"name one: {', '.join(found)}")
    return _read(store, *found.popitem())


def drop(store: Store, proposal: Proposal) -> None:
    store.swap_ref(PROPOSALS + proposal.id, proposal.commit, "")


def _read_item(trailer: str) -> Item:
    reason, paths, *key_and_number = json.loads(trailer)
    return Item(reason, tuple(paths), *key_and_number)


def _read(store: Store, proposal_id: str, commit: str) -> Proposal:
    stored = store.read_commit(commit)
    reason, trailers = parse_message(stored.message.decode(errors="replace"))
    base = store.parents(commit)[0]
    model = trailer_value(trailers, "Kb-Model")
    change = Change(
        op=trailer_value(trailers, "Kb-Op"),
        reason=reason,
        base=base,
        edits=store.snapshot(base).edits_to(store.snapshot(commit)),
        sources=trailer_values(trailers, "Kb-Source"),
        model="" if model == "none" else model,
        cost=trailer_cost(trailers),
        approval=trailer_value(trailers, "Kb-Approval"),
        items=tuple(map(_read_item, trailer_values(trailers, "Kb-Item"))),
        trailers=tuple((key, value) for key, value in trailers if key not in _FIELDS),
        tolerates=trailer_values(trailers, "Kb-Tolerates"),
    )
    return Proposal(proposal_id, commit, stored.commit_time, change)
