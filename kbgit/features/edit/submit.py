"""What an agent can do to the wiki: submit a change, or flag a page as wrong."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import jsonschema

from kbgit.base.errors import UsageError
from kbgit.features.compile.refusal_log import record_refusals
from kbgit.features.compile.refusals import Refusal, count_facts
from kbgit.features.edit.submission import SUBMISSION, plan_submission
from kbgit.features.freshness.anchoring import anchor_edits
from kbgit.features.freshness.session_code import moment_of
from kbgit.privacy.given import keepable
from kbgit.privacy.redact import redact
from kbgit.vault.lookup import find_page
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.merge.disputes import with_disputes
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Snapshot

_REASON_CHARS = 300


@dataclass(frozen=True)
class Submission:
    outcome: Outcome
    dropped: int  # facts that their evidence did not bear out


def submit(ws: Workspace, change: Mapping[str, Any], *, dry_run: bool = False) -> Submission:
    ws.check_is_meant()
    try:
        jsonschema.validate(change, SUBMISSION)
    except jsonschema.ValidationError as error:
        problem = redact(f"{error.json_path}: {error.message}")[:_REASON_CHARS]
        raise UsageError(
            f"the change is malformed at {problem}", "see `kb submit --help`"
        ) from None
    refused: tuple[Refusal, ...] = ()

    def plan(head: Snapshot) -> Change:
        nonlocal refused
        planned = plan_submission(head, _masked(change), partial(find_page, ws))
        refused = planned.refused
        cited = planned.change.sources
        moment = moment_of(ws.places, head.page(cited[0])) if cited else None
        edits = anchor_edits(ws, head, planned.change.edits, moment=moment)
        return replace(planned.change, edits=edits)

    outcome = write(ws, plan, dry_run)
    if change.get("source") and not dry_run:
        record_refusals(ws.places, find_page(ws, change["source"]), "submit", refused)
    return Submission(outcome, count_facts(refused))


def flag(ws: Workspace, name: str, reason: str, *, dry_run: bool = False) -> Outcome:
    """Label the page as disputed wherever it appears, until a person settles it in review."""
    path = find_page(ws, name)
    why = " ".join(keepable(reason).split())[:_REASON_CHARS]
    if not why:
        raise UsageError("no reason was given", "say what is wrong with the page")

    def plan(head: Snapshot) -> Change:
        if not is_page(path) or path not in head:
            raise UsageError(f"{path} is not a committed page", "only wiki pages can be flagged")
        edits = {path: with_disputes(head.read(path) or b"", [f"flagged {why}"])}
        return Change("flag", f"Flag {path}\n\n{why}", head.commit, edits)

    return write(ws, plan, dry_run)


def _masked(value: Any) -> Any:
    if isinstance(value, str):
        return keepable(value)
    if isinstance(value, list):
        return [_masked(item) for item in value]
    return {key: _masked(item) for key, item in value.items()}
