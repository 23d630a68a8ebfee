"""Writes a page from a person's or an agent's own words, with no model."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kbgit.base.errors import UsageError
from kbgit.base.paths import OWN_CONTEXT
from kbgit.privacy.given import keepable, plain_text
from kbgit.privacy.redact import MASK
from kbgit.vault.later_decisions import where_decided
from kbgit.vault.outcome import Outcome
from kbgit.vault.preferences import add_to_own_context
from kbgit.vault.publish import write
from kbgit.vault.repositories import learn_marks, marked
from kbgit.vault.workspace import Workspace
from kbgit.wiki import limits
from kbgit.wiki.change import Change
from kbgit.wiki.contradictions import describe_disputes
from kbgit.wiki.folders import part_holding
from kbgit.wiki.memo import Memo, guess_type, write_memo
from kbgit.wiki.page import parse_page
from kbgit.wiki.preferences import is_about_the_speaker
from kbgit.wiki.refs import named_refs
from kbgit.wiki.snapshot import Edits, Snapshot
from kbgit.wiki.writing import set_meta

# Set in the shells that agents run. Their words are claims until a person accepts them.
_AGENT_VARIABLES = ("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI")
_SENTENCE_BREAK = re.compile(r"[.!?]\s|\n")


@dataclass(frozen=True)
class Remembered:
    page: str
    outcome: Outcome
    warnings: tuple[str, ...] = ()

    @property
    def commit(self) -> str | None:
        return self.outcome.commit


def run_by_agent() -> bool:
    return any(os.environ.get(name) for name in _AGENT_VARIABLES)


def remember(
    ws: Workspace,
    text: str,
    *,
    title: str = "",
    type: str = "",
    tags: Sequence[str] = (),
    refs: Sequence[str] = (),
    applies_to: Sequence[str] = (),
    commands: Sequence[str] = (),
    errors: Sequence[str] = (),
    pinned: bool = False,
    guard: bool = False,
    by_agent: bool = False,
    dry_run: bool = False,
) -> Remembered:
    """Write `text` on a new page, or add it to the page that has its title."""
    ws.check_is_meant()
    if len(text) > limits.PAGE_BYTES:
        raise UsageError(
            f"the text is over {limits.PAGE_BYTES >> 20} MB", "save it to a file for `kb ingest`"
        )
    given = [plain_text(part) for part in (text, title, *tags)]
    masked = list(map(keepable, given))
    if not masked[0].strip():
        raise UsageError("there is nothing to remember", 'give the text: kb remember "..."')
    triggers = {"applies_to": _patterns(ws, applies_to), "commands": commands, "errors": errors}
    given_triggers = {name: _trigger_values(name, values) for name, values in triggers.items()}
    kept = {name: _unmasked_parts(values) for name, values in given_triggers.items()}
    is_masked = masked != given or kept != given_triggers
    warnings = ["a secret was masked, or private text left out"] if is_masked else []
    in_project = _project_refs(ws, refs)
    speaker = "assistant" if by_agent or run_by_agent() else "user"
    text, title, *tags = masked
    if guard and not (kept["commands"] or kept["applies_to"] or in_project):
        kept |= _forbidden_in(text)
    memo = Memo(text, title, type, tuple(tags), tuple(in_project), pinned, speaker, kept)
    if _is_only_a_preference(memo) and not ws.is_personal:
        warnings.append("this is about you, so it is kept out of the team's memory")
        if not ws.personal:
            return Remembered(OWN_CONTEXT, _keep_in_own_context(ws, text, dry_run), tuple(warnings))
        ws = ws.personal
    if service := _deciding_service(ws, memo):
        memo = replace(memo, triggers={**memo.triggers, "applies_to": [f"{service}/**"]})
        warnings.append(f"this holds in {service}/ only; for all of the project, run it at the top")
    page, outcome = _write_page(ws, memo, guard and speaker == "user", dry_run)
    if outcome.commit:
        warnings += describe_disputes(ws.head(), [page])
    if guard and speaker != "user":
        warnings.append(_ask_for_guard(ws, page, dry_run))
    return Remembered(page, outcome, tuple(warnings))


def _write_page(ws: Workspace, memo: Memo, guard: bool, dry_run: bool) -> tuple[str, Outcome]:
    """Commit the memo, and return the path of its page and what the write did."""
    if ws.checkout:
        memo = replace(memo, repositories=tuple(learn_marks(ws.places, ws.checkout)))
    page = ""

    def plan(snapshot: Snapshot) -> Change:
        nonlocal page
        page, data = write_memo(snapshot, memo)
        if page not in snapshot and parse_page(page, data).type == "decision":
            data = set_meta(data, where_decided(ws))
        if guard:
            data = set_meta(data, {"guard": True})
        edits: Edits = {}
        if data != snapshot.read(page):
            edits = _anchored(ws, snapshot, page, data, memo)
        return Change("remember", f"Remember {page}", snapshot.commit, edits)

    outcome = write(ws, plan, dry_run)
    return page, outcome


def _keep_in_own_context(ws: Workspace, text: str, dry_run: bool) -> Outcome:
    if not dry_run:
        add_to_own_context(ws, " ".join(text.split()))
    return Outcome("remember", f"Remember in {OWN_CONTEXT}", paths=(OWN_CONTEXT,), dry_run=dry_run)


def _deciding_service(ws: Workspace, memo: Memo) -> str:
    """Return the service of a monorepo to which a decision made there is confined, or ""."""
    root = ws.code_root
    is_decision = (memo.type or guess_type(memo.text)) == "decision"
    is_placed = memo.pinned or memo.refs or any(memo.triggers.values())
    if not is_decision or is_placed or root is None or not ws.cwd.is_relative_to(root):
        return ""
    service = part_holding(root, ws.cwd.relative_to(root).as_posix())
    if not service:
        return ""
    from kbgit.features.compile.editing.scoping import reaches_further

    return "" if reaches_further(memo.text) else service


def _forbidden_in(text: str) -> dict[str, list[str]]:
    """Return the triggers for a guard that was given none: what its text forbids."""
    from kbgit.features.compile.language.prohibitions import forbidden_in

    forbidden = forbidden_in(text)
    if not (forbidden.commands or forbidden.paths):
        raise UsageError(
            "a guard needs a command or a file to stop", "add --command WORDS or --applies-to GLOB"
        )
    return {"commands": [*forbidden.commands], "applies_to": [*forbidden.paths]}


def _ask_for_guard(ws: Workspace, page: str, dry_run: bool) -> str:
    """Offer the person the guard that an agent wants, and return what to tell the agent."""
    from kbgit.features.compile.guard_offers import offer_guard

    warning = "the guard is off, since only a person can turn one on"
    if not dry_run and (offer := offer_guard(ws, page)):
        warning += f": ask the user to run `kb review accept {offer.proposal}`"
    return warning


def _is_only_a_preference(memo: Memo) -> bool:
    is_one_sentence = not _SENTENCE_BREAK.search(memo.text.strip())
    is_placed = bool(memo.refs) or any(memo.triggers.values())
    return is_one_sentence and not is_placed and is_about_the_speaker(memo.text)


def _trigger_values(name: str, values: Sequence[str]) -> list[str]:
    """Return the values of one trigger, each on one line and listed once."""
    lines = [" ".join(plain_text(value).split()) for value in values]
    if "" in lines:
        raise UsageError(f"a value for `{name}` is empty", "give its text, or leave it out")
    return list(dict.fromkeys(lines))


def _unmasked_parts(values: list[str]) -> list[str]:
    """Return each value up to its first secret, since no command or error would match a mask."""
    parts = (keepable(value).partition(MASK)[0].strip() for value in values)
    return [part for part in dict.fromkeys(parts) if part]


def _patterns(ws: Workspace, patterns: Sequence[str]) -> list[str]:
    """Return the patterns, with a full path into the project made to start at its root."""
    if any(pattern.startswith(("../", "~/")) for pattern in patterns):
        raise UsageError(
            "a value for `applies_to` is outside the project",
            "write it from the project's root, as in .gitignore: 'src/api/**'",
        )
    root = f"{ws.code_root}/"
    return ["/" + p.removeprefix(root) if p.startswith(root) else p for p in patterns]


def _project_refs(ws: Workspace, refs: Sequence[str]) -> list[str]:
    if not refs:
        return []
    from kbgit.features.freshness.anchoring import checked_refs

    return checked_refs(ws, refs, ws.cwd)


def _anchored(ws: Workspace, snapshot: Snapshot, path: str, data: bytes, memo: Memo) -> Edits:
    """Return the edit that writes the page, anchored to the code that it names."""
    page = parse_page(path, data)
    if not (page.refs or page.anchors or named_refs(page.body)):
        return {path: marked(data, memo.repositories[:1])}
    # Most memos name no code, and need not wait for its readers to load.
    from kbgit.features.freshness.anchoring import anchor_edits

    return anchor_edits(ws, snapshot, {path: data}, given=memo.refs)
