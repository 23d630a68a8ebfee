"""Shows, accepts and rejects what waits for a person."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from kbgit.base.errors import NeedsApproval, UsageError
from kbgit.features.edit.remember import run_by_agent
from kbgit.features.sync.withholding import release_accepted
from kbgit.features.upkeep.applying import apply_steps
from kbgit.features.upkeep.proposals import selected, steps_of, with_steps
from kbgit.features.upkeep.steps import still_holds
from kbgit.privacy.snapshots import screened_comparison
from kbgit.store import proposals
from kbgit.store.proposals import Proposal
from kbgit.store.transaction import locked
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import back_up, begin, rebased, write
from kbgit.vault.workspace import Workspace
from kbgit.wiki import clock, ledger
from kbgit.wiki.change import Change, Item, numbered_items, page_changes, summarize
from kbgit.wiki.compare import PageDiff
from kbgit.wiki.decoding import decode
from kbgit.wiki.evidence import cited_ids
from kbgit.wiki.page import UNTRUSTED_FOLDERS, is_page, parse_page
from kbgit.wiki.snapshot import Edits, Snapshot, memory_snapshot
from kbgit.wiki.writing import set_meta


@dataclass(frozen=True)
class ProposedItem:
    number: int  # it stays the same when other items are accepted or rejected
    reason: str
    pages: tuple[PageDiff, ...]
    overlaps: bool = False  # whether later commits changed the same statements


@dataclass(frozen=True)
class ItemEffect:
    """What one item would do: it turns `paths` from `before` into `after`."""

    number: int
    reason: str
    before: Snapshot
    after: Snapshot
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Pending:
    id: str
    op: str
    subject: str
    details: str
    approval: str  # why it waits
    date: str
    summary: str
    items: tuple[ProposedItem, ...]
    overlaps: bool  # whether later commits changed the same statements


def pending_proposals(ws: Workspace) -> list[Pending]:
    return [_pending(ws, proposal) for proposal in proposals.list_proposals(ws.store)]


def is_proposal(ws: Workspace, prefix: str) -> bool:
    return any(name.startswith(prefix) for name in ws.store.refs(proposals.PROPOSALS))


def show_proposal(ws: Workspace, proposal_id: str = "") -> Pending:
    return _pending(ws, proposals.find_proposal(ws.store, proposal_id))


def accept(
    ws: Workspace,
    proposal_id: str = "",
    *,
    items: Sequence[int] = (),
    keep_both: bool = False,
    dry_run: bool = False,
) -> Outcome:
    """Apply a proposal, or some of its items, as one commit under its own operation's name."""
    with locked(ws.store):
        proposal = proposals.find_proposal(ws.store, proposal_id)
        chosen, rest = _split(proposal.change, items)

        def plan(head: Snapshot) -> Change:
            change = _on_top_of(ws, head, chosen)
            if change.approval and (steps_of(chosen) or not keep_both):
                hint = f"run `kb {change.op}` again"
                if not steps_of(chosen):
                    hint = f"reject it and {hint}, or accept it with --keep-both"
                message = f"proposal {proposal.id} is out of date: {change.approval}"
                raise NeedsApproval(message, hint)
            trailers = (*change.trailers, ("Kb-Accepts", proposal.id))
            return replace(change, edits=_vouched_for(head, change), trailers=trailers)

        before = begin(ws, dry_run).commit
        outcome = write(ws, plan, dry_run, approved=True)
        if chosen.op == "pull":  # Its files are on the branch already.
            outcome = replace(outcome, paths=tuple(sorted(chosen.edits)))
            if not dry_run:
                release_accepted(ws, chosen.edits)
        if not dry_run:
            _keep_the_rest(ws, proposal, rest, before)
        return outcome


def reject(
    ws: Workspace, proposal_id: str = "", *, items: Sequence[int] = (), dry_run: bool = False
) -> Outcome:
    """Drop a proposal, or some of its items, and record that so that it is not made again."""
    with locked(ws.store):
        proposal = proposals.find_proposal(ws.store, proposal_id)
        chosen, rest = _split(proposal.change, items)
        edits = _rejection_records(ws.store.snapshot(chosen.base), chosen)
        what = f"part of {proposal.id}" if rest else proposal.id
        subject = chosen.reason.partition("\n")[0]
        reason = f"Reject {what}: {subject}"
        outcome = write(ws, lambda head: Change("review", reason, head.commit, edits), dry_run)
        if not dry_run:
            _keep_the_rest(ws, proposal, rest, ws.store.head())
        return outcome


def _rejection_records(base: Snapshot, change: Change) -> dict[str, bytes | None]:
    """Return the ledger edits that keep a change's items and new quotes from being proposed."""
    edits: dict[str, bytes | None] = {}
    # A rollback brings back old citations: rejecting it passes no judgement on them.
    if change.op != "rollback":
        cited_before: set[str] = set()
        cited_after: set[str] = set()
        for path in filter(is_page, change.edits):
            cited_before.update(cited_ids(decode(base.read(path) or b"")))
            cited_after.update(cited_ids(decode(change.edits[path] or b"")))
        edits.update(ledger.remove_evidence(cited_after - cited_before))
    for item in change.items:
        if item.key:
            edits.update(ledger.reject(item.key))
    return edits


def accept_page(ws: Workspace, path: str, *, dry_run: bool = False) -> Outcome:
    """Vouch for a page that rests on an agent's, a document's or the web's words."""
    if run_by_agent():
        raise NeedsApproval("only a person can accept a page", "run this in your own terminal")

    def plan(head: Snapshot) -> Change:
        data = head.read(path)
        if data is None or not is_page(path):
            raise UsageError(f"{path} is not a committed page", "`kb commit` says why")
        edits = {} if head.page(path).is_trusted else {path: _accepted(data)}
        return Change("review", f"Accept {path}", head.commit, edits)

    return write(ws, plan, dry_run)


def _accepted(data: bytes) -> bytes:
    return set_meta(data, {"accepted": clock.today()})


def _vouched_for(head: Snapshot, change: Change) -> Edits:
    """Return the edits with each new page marked as accepted, if a person has read all of it."""
    edits = dict(change.edits)
    if change.op not in ("compile", "submit", "ingest") or run_by_agent():
        return edits
    for path, data in change.edits.items():
        is_new_page = is_page(path) and path not in head
        if data and is_new_page and not parse_page(path, data).is_trusted:
            edits[path] = _accepted(data)
    return edits


def _on_top_of(ws: Workspace, head: Snapshot, change: Change) -> Change:
    """Return the change rebased on `head`. Its `approval` says if it overlaps later changes.

    Its sources are left out, since they were committed when it was proposed.
    """
    if steps := steps_of(change):
        if changed := [step.pages[0] for step in steps if not still_holds(head, step)]:
            return replace(change, approval=f"it overlaps later changes to {', '.join(changed)}")
        return with_steps(ws, change, head, steps, to_commit=True)
    waiting = {
        path: data
        for path, data in change.edits.items()
        if not (path.startswith((ledger.CONSUMED, *UNTRUSTED_FOLDERS)) and head.read(path) == data)
    }
    return rebased(ws, replace(change, edits=waiting, approval=""), head)


def _items(change: Change) -> tuple[Item, ...]:
    """Return a proposal's items with their numbers. One that lists none is a single item."""
    whole = Item(change.reason.partition("\n")[0], tuple(change.edits))
    return numbered_items(change.items or [whole])


def _split(change: Change, numbers: Sequence[int]) -> tuple[Change, Change | None]:
    """Return the chosen items, and the others if there are any. No numbers means all items."""
    items = _items(change)
    _check_numbers(items, numbers)
    left = tuple(item for item in items if item.number not in numbers)
    if not numbers or not left:
        return change, None
    chosen = tuple(item for item in items if item not in left)
    if steps_of(change):
        return selected(change, chosen), replace(selected(change, left), cost=0)
    return _split_edits(change, chosen, left)


def _check_numbers(items: Sequence[Item], numbers: Sequence[int]) -> None:
    waiting = [item.number for item in items]
    for number in numbers:
        if number not in waiting:
            choices = ", ".join(map(str, waiting))
            raise UsageError(f"no item {number} is waiting", f"choose from {choices}")


def _split_edits(
    change: Change, chosen: tuple[Item, ...], left: tuple[Item, ...]
) -> tuple[Change, Change]:
    """Return a change for each group of items. A path that a `left` item claims goes with it."""
    left_paths = {path for item in left for path in item.paths}
    chosen_edits = {path: data for path, data in change.edits.items() if path not in left_paths}
    left_edits = {path: data for path, data in change.edits.items() if path in left_paths}
    subject = change.reason.partition("\n")[0]
    reason = "\n".join([subject, "", *(f"- {item.reason}" for item in chosen)])
    return (
        replace(change, reason=reason, edits=chosen_edits, items=chosen),
        replace(change, edits=left_edits, items=left, cost=0),
    )


def _keep_the_rest(ws: Workspace, proposal: Proposal, rest: Change | None, before: str) -> None:
    """Cut the proposal down to `rest`, or drop it. `before` is the head before the decision."""
    if rest and (steps := steps_of(rest)):
        # What was just accepted may have changed the pages that the other steps are about.
        was = ws.store.snapshot(before)
        standing = [step for step in steps if still_holds(was, step)]
        rest = with_steps(ws, rest, ws.head(), standing, to_commit=False)
    if rest and rest.edits:
        proposals.park(ws.store, rest, proposal.id)
    else:
        proposals.drop(ws.store, proposal)
    back_up(ws)


def item_effects(base: Snapshot, change: Change) -> Iterator[ItemEffect]:
    """Yield what each item of a proposal does to `base`, the snapshot that it was made from."""
    items = list(_items(change))
    if steps := steps_of(change):
        numbers = {item.key: item.number for item in items}
        for each in apply_steps(base, steps)[1]:
            before, after = memory_snapshot(each.before), memory_snapshot(each.after)
            yield ItemEffect(numbers[each.step.key], each.step.reason, before, after, each.paths)
        return
    # Whatever no item claims goes with the first, and must be seen too.
    unclaimed = set(change.edits).difference(*(item.paths for item in items))
    items[0] = replace(items[0], paths=(*items[0].paths, *unclaimed))
    after = base.with_edits(change.edits)
    for item in items:
        yield ItemEffect(item.number, item.reason, base, after, item.paths)


def outdated_items(ws: Workspace, change: Change) -> set[int]:
    """Return the numbers of the items that `accept` would refuse, because of later commits."""
    head, items = ws.head(), _items(change)
    if steps := steps_of(change):
        keys = {step.key for step in steps if not still_holds(head, step)}
        return {item.number for item in items if item.key in keys}
    if not _on_top_of(ws, head, change).approval:
        return set()
    alone = {item.number: _split(change, [item.number])[0] for item in items}
    return {number for number, part in alone.items() if _on_top_of(ws, head, part).approval}


def _pending(ws: Workspace, proposal: Proposal) -> Pending:
    change = proposal.change
    base = ws.store.snapshot(change.base)
    after = base.with_edits(change.edits)
    subject, _, details = change.reason.partition("\n")
    outdated = outdated_items(ws, change)
    return Pending(
        id=proposal.id,
        op=change.op,
        subject=subject,
        details=details.strip(),
        approval=change.approval,
        date=datetime.fromtimestamp(proposal.time, UTC).astimezone().isoformat(),
        summary=summarize(page_changes(base, after, change.edits)),
        items=tuple(
            ProposedItem(
                effect.number,
                effect.reason,
                tuple(screened_comparison(effect.before, effect.after, effect.paths)),
                overlaps=effect.number in outdated,
            )
            for effect in item_effects(base, change)
        ),
        overlaps=bool(outdated),
    )
