"""Proposals that are made of steps. They are applied afresh when accepted, in any selection."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace

from kbgit.features.freshness.anchoring import anchor_edits
from kbgit.features.upkeep.applying import Applied, apply_steps
from kbgit.features.upkeep.comparing.losses import Loss
from kbgit.features.upkeep.steps import Step, stamped, still_holds
from kbgit.store import proposals
from kbgit.store.message import trailer_values
from kbgit.store.transaction import locked
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import back_up, write
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change, Item, numbered_items
from kbgit.wiki.refs import anchors_by_ref, parse_refs
from kbgit.wiki.snapshot import Edits, Snapshot

_STEP = "Kb-Step"
_APPROVAL = "upkeep changes pages only when a person agrees"


@dataclass(frozen=True)
class UpkeepItem:
    number: int
    kind: str
    reason: str
    pages: tuple[str, ...]  # those that it is about
    paths: tuple[str, ...]  # all that it changes
    losses: tuple[Loss, ...]


def steps_of(change: Change) -> list[Step]:
    stored = map(json.loads, trailer_values(change.trailers, _STEP))
    return [Step(**{**fields, "pages": tuple(fields["pages"])}) for fields in stored]


def selected(change: Change, items: tuple[Item, ...]) -> Change:
    """Only those items. It has no edits until `with_steps` works them out."""
    keys = {item.key for item in items}
    trailers = tuple(_trailer(step) for step in steps_of(change) if step.key in keys)
    subject = change.reason.partition("\n")[0]
    return replace(change, reason=subject, edits={}, items=items, trailers=trailers)


def _trailer(step: Step) -> tuple[str, str]:
    return _STEP, json.dumps(asdict(step), ensure_ascii=False)


def waiting_steps(ws: Workspace, op: str, base: Snapshot) -> list[Step]:
    """Return what earlier runs proposed and still holds, so that no answer is paid for twice."""
    changes = (p.change for p in proposals.list_proposals(ws.store) if p.change.op == op)
    return [step for change in changes for step in steps_of(change) if still_holds(base, step)]


def planned(ws: Workspace, base: Snapshot, steps: Sequence[Step]) -> tuple[Edits, list[Applied]]:
    """Apply the steps, after anchoring any page they edit that has a ref with no anchor."""
    edits, applied = apply_steps(base, steps)
    # An edit would reset the date that a ref with no anchor is judged by.
    loose = {
        path: base.read(path)
        for path in edits
        if not set(parse_refs(base.page(path).refs)) <= set(anchors_by_ref(base.page(path).anchors))
    }
    if not loose:
        return edits, applied
    anchored = anchor_edits(ws, base, loose)
    edits, applied = apply_steps(base.with_edits(anchored), steps)
    return edits, applied


def with_steps(
    ws: Workspace, change: Change, base: Snapshot, steps: Sequence[Step], *, to_commit: bool
) -> Change:
    """`change` with these steps in place of its own."""
    edits, applied = planned(ws, base, steps)
    subject, *details = change.reason.split("\n")
    health = [row for row in details if row.startswith("Health")]
    # Steps that are left over from a proposal keep the numbers that they had in it.
    numbers = {item.key: item.number for item in change.items}
    items = tuple(
        Item(a.step.reason, a.paths, a.step.key, numbers.get(a.step.key, 0)) for a in applied
    )
    # A commit's message quotes no page, so that forgetting a page leaves none of its text.
    if to_commit:
        rows = [f"- {item.reason}" for item in items]
    else:
        pairs = zip(numbered(applied), numbered_items(items), strict=True)
        rows = describe_losses([replace(upkeep, number=item.number) for upkeep, item in pairs])
    return replace(
        change,
        reason="\n".join([subject, "", *health, *rows]),
        base=base.commit,
        edits=edits,
        approval="" if to_commit else _APPROVAL,
        items=items,
        trailers=tuple(_trailer(stamped(base, a.step)) for a in applied if not to_commit),
    )


def propose(
    ws: Workspace,
    change: Change,
    base: Snapshot,
    steps: Sequence[Step],
    *,
    accept: bool,
    only: Collection[str] = (),
    dry_run: bool,
) -> Outcome:
    """Propose the steps in place of this operation's earlier proposal, or commit them.

    If `only` some kinds were looked for, a proposal that holds others stays.
    """
    steps = [stamped(base, step) for step in steps]

    def plan(head: Snapshot) -> Change:
        if head.commit == base.commit:
            head = base  # Its pages are parsed already.
        standing = [
            s for s in steps if still_holds(head, s) and not ledger.is_rejected(head, s.key)
        ]
        return with_steps(ws, change, head, standing, to_commit=accept)

    if dry_run:
        return write(ws, plan, dry_run=True)
    with locked(ws.store):
        earlier = [p for p in proposals.list_proposals(ws.store) if p.change.op == change.op]
        outcome = write(ws, plan)
        _drop_replaced(ws, [p for p in earlier if p.id != outcome.proposal], only)
        return outcome


def _drop_replaced(ws: Workspace, earlier: list[proposals.Proposal], only: Collection[str]) -> None:
    """Drop the earlier proposals whose kinds of step this run has looked for again."""
    has_dropped = False
    for proposal in earlier:
        kinds = {step.kind for step in steps_of(proposal.change)}
        if kinds and (not only or kinds.issubset(only)):
            proposals.drop(ws.store, proposal)
            has_dropped = True
    if has_dropped:
        back_up(ws)


def numbered(applied: Iterable[Applied]) -> tuple[UpkeepItem, ...]:
    return tuple(
        UpkeepItem(
            number, each.step.kind, each.step.reason, each.step.pages, each.paths, each.losses
        )
        for number, each in enumerate(applied, 1)
    )


def describe_losses(items: Sequence[UpkeepItem]) -> list[str]:
    lost = [
        f"  item {item.number}, {loss.kind} in {loss.page}: {loss.text[:300]}"
        for item in items
        for loss in item.losses
    ]
    if not lost:
        return ["No fact, source or ref is lost"]
    return ["It loses, or keeps only in other words:", *lost]
