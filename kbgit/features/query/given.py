"""Which of this machine's sessions were given a page."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from kbgit.base.errors import NotFound
from kbgit.inject import usage
from kbgit.store.history import walk
from kbgit.store.lineage import file_history
from kbgit.vault.lookup import find_page
from kbgit.vault.workspace import Workspace
from kbgit.wiki.names import slug
from kbgit.wiki.page import WIKI, page_name


@dataclass(frozen=True)
class GivenTo:
    session: str  # the agent's own id for it
    first: str  # local times
    last: str
    occasions: tuple[str, ...]


@dataclass(frozen=True)
class Given:
    path: str
    sessions: tuple[GivenTo, ...]  # newest first
    recorded_since: str  # the record holds nothing older; "" if it is empty


def sessions_given(ws: Workspace, name: str) -> Given:
    """Return the sessions that hooks gave the page, under any name that it has had."""
    ws, path = _locate(ws, name)
    names = {path, *(each.files[0].old_path for each in file_history(ws.store, path))}
    events = usage.entries(ws.places)
    by_session: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for when, event, session, occasion, shown in events:
        if event == usage.SHOWN and session and shown in names:
            by_session[session].append((when, occasion))
    sessions = [_given_to(session, times) for session, times in by_session.items()]
    sessions.sort(key=lambda each: each.last, reverse=True)
    return Given(path, tuple(sessions), _local_time(events[0][0]) if events else "")


def _locate(ws: Workspace, name: str) -> tuple[Workspace, str]:
    """Return the vault that has or had the page, and its path. A wrong page is often removed."""
    try:
        return ws, find_page(ws, name)
    except NotFound:
        for path in (f"{WIKI}{page_name(name)}.md", f"{WIKI}{slug(name)}.md"):
            if list(walk(ws.store, "-1", "--full-history", "HEAD", "--", path)):
                return ws, path
        if ws.personal is None:
            raise
        return _locate(ws.personal, name)


def _given_to(session: str, times: list[tuple[int, str]]) -> GivenTo:
    occasions = dict.fromkeys(occasion for _, occasion in times)
    return GivenTo(session, _local_time(times[0][0]), _local_time(times[-1][0]), tuple(occasions))


def _local_time(seconds: int) -> str:
    return datetime.fromtimestamp(seconds).isoformat(timespec="seconds")
