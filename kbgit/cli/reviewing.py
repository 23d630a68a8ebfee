"""Walks a person through what waits for them: the evidence for each, and one key to settle it."""

import os
import shlex
import subprocess
from collections.abc import Callable
from functools import partial
from textwrap import indent
from typing import NamedTuple

from kbgit.base.errors import KbError
from kbgit.base.files import read_bytes
from kbgit.cli.diffs import render_diffs
from kbgit.cli.invocation import Invocation
from kbgit.cli.keys import read_key
from kbgit.cli.output import print_text
from kbgit.features.freshness.new_names import can_use_new_names, use_new_names
from kbgit.features.freshness.stale_formats import page_lines
from kbgit.features.freshness.states import PageReport
from kbgit.features.freshness.verify import verify
from kbgit.features.history import review
from kbgit.features.history.disputes import settle
from kbgit.features.history.inbox import Offer, Waiting, code_changes, inbox, retire
from kbgit.privacy.snapshots import screened_snapshot
from kbgit.vault.merging.dispute_edits import Dispute
from kbgit.vault.outcome import Outcome
from kbgit.vault.workspace import Workspace
from kbgit.wiki.evidence import strip_citations

_SKIP, _QUIT = "s", "q"
_LINES_SHOWN = 20
_VERSIONS_WITH_A_KEY = 9


class _Choice(NamedTuple):
    label: str
    act: Callable[[], Outcome]


_Choices = dict[str, _Choice]


def walk_inbox(ctx: Invocation, dry_run: bool) -> None:
    """Ask about each thing in turn, until none is left or the person quits."""
    seen: set[str] = set()
    waiting = inbox(ctx.workspace)
    while unseen := [each for each in waiting if each.key not in seen]:
        current = unseen[0]
        seen.add(current.key)
        print_text(ctx.paint(f"\n{len(seen)} of {len(seen) + len(unseen) - 1}", "bold"))
        evidence, choices = _question(ctx, current, dry_run)
        print_text(evidence)
        key = _ask(choices)
        if key == _QUIT:
            break
        if key != _SKIP:
            _carry_out(ctx, choices[key])
            # One decision can settle others, or put them out of date.
            waiting = inbox(ctx.workspace)
    print_text(f"Still waiting: {len(waiting)}" if waiting else "Nothing waits for review")


def _ask(choices: _Choices) -> str:
    labels = {key: choice.label for key, choice in choices.items()} | {_SKIP: "skip", _QUIT: "quit"}
    print_text("  ".join(f"[{key}] {label}" for key, label in labels.items()) + " ", end="")
    while (key := read_key() or _QUIT) not in labels:
        pass
    print_text(key)
    return key


def _carry_out(ctx: Invocation, choice: _Choice) -> None:
    """Act on a choice. A refusal is shown, and does not end the walk."""
    try:
        print_text(ctx.describe(choice.act()))
    except KbError as error:
        ctx.note(f"error: {error.message}\nhint: {error.hint}")


def _question(ctx: Invocation, waiting: Waiting, dry_run: bool) -> tuple[str, _Choices]:
    """Return the evidence to show, and what each key does."""
    if isinstance(waiting.subject, Offer):
        return _about_offer(ctx, waiting.subject, dry_run)
    if isinstance(waiting.subject, Dispute):
        return _about_dispute(ctx.workspace, waiting.subject, dry_run)
    return _about_page(ctx.workspace, waiting.subject, dry_run)


def _about_offer(ctx: Invocation, offer: Offer, dry_run: bool) -> tuple[str, _Choices]:
    proposal, item = offer.proposal, offer.item
    lines = [
        f"Proposal {proposal.id} ({proposal.op}): {item.reason}",
        f"It needs approval: {proposal.approval}",
        indent(render_diffs(ctx, item.pages, words=True), "    "),
    ]
    accept = partial(review.accept, ctx.workspace, proposal.id, dry_run=dry_run)
    reject = partial(review.reject, ctx.workspace, proposal.id, dry_run=dry_run)
    choices = {
        "a": _Choice("accept", partial(accept, items=[item.number])),
        "r": _Choice("reject", partial(reject, items=[item.number])),
    }
    if item.overlaps:
        lines.append("It is out of date: later commits changed the same statements.")
        del choices["a"]
    return "\n".join(lines), choices


def _about_dispute(ws: Workspace, dispute: Dispute, dry_run: bool) -> tuple[str, _Choices]:
    lines = [f"{dispute.path} is disputed: {dispute.what}"]
    choices = {}
    for number, text in enumerate(dispute.versions, 1):
        lines.append(f"{number:>2}. {text}")
        if number <= _VERSIONS_WITH_A_KEY:
            keep = partial(settle, ws, dispute.id, number, dry_run)
            choices[str(number)] = _Choice(f"keep {number}", keep)
    if not dispute.versions:
        lines.append(_page_text(ws, dispute.path))
    choices["a"] = _Choice("accept as it stands", partial(settle, ws, dispute.id, None, dry_run))
    return "\n".join(lines), choices


def _about_page(ws: Workspace, report: PageReport, dry_run: bool) -> tuple[str, _Choices]:
    heading, *reasons = page_lines(report)
    changed = [line for line in code_changes(ws, report).split("\n") if line.startswith(("+", "-"))]
    lines = [heading, _page_text(ws, report.path), *reasons, _shortened(changed, "    ")]
    confirm = partial(verify, ws, [report.path], dry_run, drop_gone=True)
    choices = {}
    if can_use_new_names(ws, report):
        label = "it holds with " + ", ".join(f"`{gone.replacement}`" for gone in report.names)
        choices["n"] = _Choice(label, partial(use_new_names, ws, report, dry_run))
    choices |= {
        "v": _Choice("it still holds", confirm),
        "r": _Choice("retire it", partial(retire, ws, report.path, dry_run)),
    }
    if not dry_run:
        choices["e"] = _Choice("edit it", partial(_edit, ws, report.path))
    return "\n".join(filter(None, lines)), choices


def _page_text(ws: Workspace, path: str) -> str:
    body = strip_citations(screened_snapshot(ws.working()).page(path).body)
    return _shortened([line for line in body.split("\n") if line.strip()], "  > ")


def _shortened(lines: list[str], prefix: str) -> str:
    shown = lines[:_LINES_SHOWN]
    if len(lines) > len(shown):
        shown.append(f"({len(lines) - len(shown)} more lines)")
    return indent("\n".join(shown), prefix)


def _edit(ws: Workspace, path: str) -> Outcome:
    """Open the page in the person's editor, and verify it if they changed it."""
    file, editor = ws.vault / path, os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    before = read_bytes(str(file))
    try:
        subprocess.run([*shlex.split(editor), str(file)], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError):
        raise KbError(f"the editor `{editor}` failed", "set EDITOR to another") from None
    if read_bytes(str(file)) == before:
        raise KbError(f"{path} was not changed, so it still waits", "`kb review` asks again")
    return verify(ws, [path], drop_gone=True)
