import sys
from textwrap import indent
from typing import Annotated

import typer

from kbgit.base.errors import UsageError
from kbgit.cli.diffs import render_diffs
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.cli.reviewing import walk_inbox
from kbgit.features.edit.remember import run_by_agent
from kbgit.features.freshness.scope_offer import offer_conversion
from kbgit.features.freshness.stale_formats import page_lines
from kbgit.features.history import review
from kbgit.features.history.disputes import list_disputes, settle
from kbgit.features.history.inbox import outdated_pages
from kbgit.features.history.review import Pending, ProposedItem
from kbgit.vault.lookup import find_page
from kbgit.vault.merging.dispute_edits import Dispute
from kbgit.vault.outcome import Outcome
from kbgit.vault.workspace import Workspace


def command(
    ctx: Invocation,
    verb: Annotated[str, typer.Argument(metavar="[accept|reject]", help="What to do.")] = "",
    name: Annotated[
        str, typer.Argument(metavar="[ID]", help="A proposal, a dispute, or a page to vouch for.")
    ] = "",
    item: Annotated[list[int] | None, typer.Option(help="Only this item. Repeatable.")] = None,
    keep: Annotated[int | None, typer.Option(help="The version that settles a dispute.")] = None,
    keep_both: Annotated[
        bool, typer.Option("--keep-both", help="Accept despite later changes, as a dispute.")
    ] = False,
    each: Annotated[bool, typer.Option("--each", help="Ask about each item in turn.")] = False,
    dry_run: DryRun = False,
) -> int:
    """Show, accept or reject what waits for a person.

    That is proposals, disputes, and pages that the code has outdated. On a terminal it asks about
    each, worst first, and one key settles it; `kb review list` only lists them. With no id, accept
    and reject take the only proposal. Accepting a page makes it a rule instead of a claim.

    Example:
      kb review
      kb review accept 3f9c2ab --item 1 --item 3
    """
    items = item or []
    if verb == "accept":
        return ctx.report(_accept(ctx.workspace, name, items, keep, keep_both, dry_run))
    if verb == "reject":
        return _reject(ctx, name, items, dry_run)
    if name and verb != "show":
        raise UsageError(f"cannot {verb} a proposal", "use accept or reject")
    # In `kb review ID`, the id stands where the verb would.
    proposal_id = name if verb in ("show", "list") else verb
    if each:
        return _ask_each(ctx, proposal_id, dry_run)
    if not proposal_id and not dry_run:
        offer_conversion(ctx.workspace)
    if not verb and ctx.interactive and sys.stdout.isatty() and not (ctx.yes or run_by_agent()):
        walk_inbox(ctx, dry_run)
        return 0
    return _show(ctx, proposal_id)


def _accept(
    ws: Workspace, name: str, items: list[int], keep: int | None, keep_both: bool, dry_run: bool
) -> Outcome:
    """Accept what `name` refers to: a proposal, or else a dispute, or else a page."""
    if not name and keep is not None:
        return settle(ws, "", keep, dry_run)
    if not name or review.is_proposal(ws, name):
        if keep is not None:
            raise UsageError(f"{name} is a proposal, and --keep settles a dispute", "use --item")
        return review.accept(ws, name, items=items, keep_both=keep_both, dry_run=dry_run)
    disputes = list_disputes(ws)
    if any(dispute.id.startswith(name) for dispute in disputes):
        return settle(ws, name, keep, dry_run)
    path = find_page(ws, name)
    ids = " or ".join(dispute.id for dispute in disputes if dispute.path == path)
    if ids and (keep is not None or ws.head().page(path).is_trusted):
        raise UsageError(f"a dispute in {path} is settled by its id", f"give {ids} instead")
    if keep is not None:
        raise UsageError(f"{path} has no dispute for --keep to settle", "`kb review` lists them")
    return review.accept_page(ws, path, dry_run=dry_run)


def _reject(ctx: Invocation, name: str, items: list[int], dry_run: bool) -> int:
    done = review.reject(ctx.workspace, name, items=items, dry_run=dry_run)
    if done.commit:
        return ctx.report(done)
    ctx.emit(done, "Dry run: nothing was rejected" if dry_run else done.subject)
    return 0


def _show(ctx: Invocation, proposal_id: str) -> int:
    ws = ctx.workspace
    disputes = [dispute for dispute in list_disputes(ws) if dispute.id.startswith(proposal_id)]
    if proposal_id and not disputes:
        proposals = [review.show_proposal(ws, proposal_id)]
    else:
        proposals = [p for p in review.pending_proposals(ws) if p.id.startswith(proposal_id)]
    blocks = [_proposal(ctx, proposal, words=len(proposals) == 1) for proposal in proposals]
    blocks += [_dispute(ctx, dispute) for dispute in disputes]
    pages = [] if proposal_id else outdated_pages(ws)
    blocks += ["\n".join(page_lines(page)) for page in pages]
    if pages:
        blocks.append("`kb verify PAGE` if a page still holds; `kb refresh` asks the model")
    listed = [{"path": page.path, "state": page.state, "reason": page.describe()} for page in pages]
    text = "\n\n".join(blocks) or "Nothing waits for review"
    ctx.emit({"proposals": proposals, "disputes": disputes, "pages": listed}, text)
    return 0


def _ask_each(ctx: Invocation, proposal_id: str, dry_run: bool) -> int:
    proposal = review.show_proposal(ctx.workspace, proposal_id)
    chosen = []
    for item in proposal.items:
        ctx.note(_item(ctx, item, words=True))
        if ctx.confirm("Accept this item?"):
            chosen.append(item.number)
    if len(chosen) < len(proposal.items):
        ctx.note(f"The others still wait; `kb review reject {proposal.id}` drops them")
    if not chosen:
        return 0
    return ctx.report(review.accept(ctx.workspace, proposal.id, items=chosen, dry_run=dry_run))


def _proposal(ctx: Invocation, proposal: Pending, words: bool) -> str:
    what = ": ".join(filter(None, (proposal.subject, proposal.summary)))
    reasons = {item.reason for item in proposal.items}
    lines = [
        f"{ctx.paint(proposal.id, 'yellow')} {proposal.date[:10]} {proposal.op}  {what}",
        f"It needs approval: {proposal.approval}",
        "Later commits changed the same statements." if proposal.overlaps else "",
        *(row for row in proposal.details.split("\n") if row.removeprefix("- ") not in reasons),
        *(_item(ctx, item, words) for item in proposal.items),
        f"Apply it with `kb review accept {proposal.id}`, or `kb review reject {proposal.id}`",
    ]
    return "\n".join(filter(None, lines))


def _item(ctx: Invocation, item: ProposedItem, words: bool) -> str:
    heading = f"{item.number:>2}. {item.reason}"
    if item.overlaps:
        heading += " (out of date)"
    return f"{heading}\n" + indent(render_diffs(ctx, item.pages, words=words), "    ")


def _dispute(ctx: Invocation, dispute: Dispute) -> str:
    lines = [f"{ctx.paint(dispute.id, 'yellow')} {dispute.path} is disputed: {dispute.what}"]
    lines += [f"{number:>2}. {text}" for number, text in enumerate(dispute.versions, 1)]
    accept = f"kb review accept {dispute.id}"
    if dispute.versions:
        lines.append(f"Settle it with `{accept} --keep N`; without --keep, all stays")
    else:
        lines.append(f"Correct the page if it needs it, then clear the mark with `{accept}`")
    return "\n".join(lines)
