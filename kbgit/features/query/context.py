"""What hooks inject, for a person to look at."""

from dataclasses import dataclass
from datetime import datetime

from kbgit.base import local_files
from kbgit.base.errors import NotFound, UsageError
from kbgit.base.files import read_cache
from kbgit.base.tokens import count_tokens
from kbgit.inject.brief import BUDGETS
from kbgit.inject.inject_start import Start, brief_from, load_vault_briefs
from kbgit.inject.inject_text import for_agent
from kbgit.inject.memory import Memory
from kbgit.inject.session import Session
from kbgit.vault.caches.refresh import refresh_caches
from kbgit.vault.publish import run_after_commit_steps
from kbgit.vault.workspace import Workspace, is_read_only


@dataclass(frozen=True)
class Reason:
    path: str
    why: str


@dataclass(frozen=True)
class Context:
    mode: str
    text: str
    tokens: int
    pages: tuple[Reason, ...]
    withheld: tuple[Reason, ...]
    missing_pins: int = 0  # how many pinned pages there is no room for


@dataclass(frozen=True)
class LastInjection:
    time: str
    occasion: str  # brief, prompt or file
    session: str
    text: str
    tokens: int
    pages: tuple[Reason, ...]
    withheld: tuple[Reason, ...]


def session_context(ws: Workspace, mode: str = "", agent: str = "claude") -> Context:
    """What a session that starts now, in the workspace's folder, is given."""
    mode = mode or ws.settings.text("inject.mode")
    if mode not in BUDGETS:
        raise UsageError(f"there is no mode `{mode}`", f"choose from {', '.join(BUDGETS)}")
    for vault in filter(None, (ws, ws.personal)):
        _refresh_anywhere(vault)
    run_after_commit_steps(ws)
    memory = Memory(
        ws.places, ws.personal.places if ws.personal else None, ws.checkout, str(ws.cwd)
    )
    start = Start(agent, "startup", mode, ws.settings.flag("inject.pending"))
    made = brief_from(load_vault_briefs(memory), memory, Session(ws.places, ""), start, [])
    text = for_agent(made.text(), agent)
    pages, withheld = (
        tuple(Reason(card["path"], why) for card, why in cards)
        for cards in (made.pages, made.withheld)
    )
    return Context(mode, text, count_tokens(text), pages, withheld, made.missing_pins)


def _refresh_anywhere(ws: Workspace) -> None:
    """Bring the caches up to date, in a temporary folder if the user's own is read-only."""
    try:
        refresh_caches(ws)
    except OSError as error:
        if not is_read_only(error):
            raise
        ws.use_temporary_cache()
        refresh_caches(ws)


def last_injection(ws: Workspace) -> LastInjection:
    last = read_cache(ws.places.in_cache(local_files.LAST_INJECTION))
    if not isinstance(last, dict):
        raise NotFound("no injection is on record", "`kb context` shows what a new session gets")
    pages, withheld = (tuple(Reason(*row) for row in last[key]) for key in ("pages", "withheld"))
    when = datetime.fromtimestamp(last["time"]).isoformat(" ", "seconds")
    text = last["text"]
    return LastInjection(
        when, last["occasion"], last["session"], text, count_tokens(text), pages, withheld
    )
