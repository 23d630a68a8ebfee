"""`kb hook AGENT`: one event on stdin, and at most one injection on stdout. It always exits 0."""

import os
import sys

from kbgit.base import local_files, paths
from kbgit.base.files import remove
from kbgit.base.paths import Checkout, Places
from kbgit.hook.events import STARTS, TOOL_EVENTS, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.brief_changes import Changes

# With this variable set, a hook acts on nothing, and prints the answer if it could have.
CHECK_VARIABLE = "KB_HOOK_CHECK"
CHECK_ANSWER = "kb's hook runs"
AGENTS = ("claude", "codex", "gemini")
_CAPTURING = ("Stop", "SubagentStop", "PreCompact", "SessionEnd")
_CHECKED_MODULES = (
    *("base.inbox", "base.wake", "hook.tool_calls", "hook.injecting", "hook.tool_pages"),
    *("inject.inject_start", "inject.recall"),
)
_LARGEST_EVENT = 64 << 20
_USAGE = """\
usage: kb hook claude|codex|gemini [--plugin] < EVENT

Answers one event from an agent. `kb init` puts this in the agent's settings.
"""


def main(argv: list[str]) -> int:
    """Answer the event on stdin. Whatever is wrong with kb, the user's session goes on."""
    places = None
    try:
        event = _read_event(argv)
        if event is None:
            return 0
        if os.environ.get(CHECK_VARIABLE):
            return _answer_check()
        checkout = paths.find_checkout(event.cwd)
        project = _project_places(checkout)
        if "--plugin" in argv and not _plugin_acts(project):
            return 0
        places = _named_places() or project or paths.personal_places()
        if places:
            _handle(event, places, checkout, in_project=project is not None)
        if os.environ.get("KB_DEBUG"):  # Checked here to save every other hook the import.
            _log_event(event, places)
    except Exception as error:
        from kbgit.base.failures import record_failure
        from kbgit.base.log import log_without_message

        log_without_message("hook", error)
        if places and event:
            record_failure(places, _task(event), f"{type(error).__name__}: {error}")
    return 0


def _read_event(argv: list[str]) -> Event | None:
    """Return the event, or None if there is nothing to answer."""
    if not argv or argv[0] not in AGENTS:
        stream = sys.stdout if "--help" in argv else sys.stderr
        stream.write(_USAGE)
        stream.flush()
        return None
    data = sys.stdin.buffer.read(_LARGEST_EVENT + 1)
    if os.environ.get("KB_CHILD"):
        return None  # This agent is kb's own model back end.
    try:
        if len(data) > _LARGEST_EVENT:
            raise ValueError(f"over {_LARGEST_EVENT >> 20} MiB")
        return Event(argv[0], data)
    except ValueError as error:
        sys.stderr.write(f"kb hook: ignored the input, which is {error}\n")
        return None


def _answer_check() -> int:
    """Tell `kb doctor` that the code which captures and injects loads. Nothing is written."""
    for module in _CHECKED_MODULES:
        try:
            __import__(f"kbgit.{module}")
        except Exception as error:
            print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
            return 0
    print(CHECK_ANSWER, flush=True)
    return 0


def _track_session(event: Event, places: Places) -> None:
    """Record that a session has started or ended, so that the worker misses none."""
    if event.agent == "gemini" and event.name == "SessionStart":
        from kbgit.base.attendance import record_gemini_start

        record_gemini_start(places, event.text("session_id"), event.text("source") == "startup")
    transcript = event.text("transcript_path")
    if transcript and event.name in ("SessionStart", "SessionEnd"):
        from kbgit.base.inbox import mark_closed, mark_open

        if event.name == "SessionStart":
            mark_open(places, event.agent, transcript, event.text("session_id"), event.cwd)
        elif os.path.exists(os.path.join(event.cwd, transcript)):
            # Otherwise the mark stays, and tells the worker that the session was merely empty.
            mark_closed(places, transcript)


def _handle(event: Event, places: Places, checkout: Checkout | None, in_project: bool) -> None:
    """Capture or answer the event. Only a project that has a vault is ever captured."""
    if event.name in _CAPTURING and not in_project:
        return
    changes = _ask_git_early(event, places, checkout)
    try:
        if in_project:
            _track_session(event, places)
        if event.name in _CAPTURING:
            _capture(event, places)
        elif event.name in TOOL_EVENTS:
            from kbgit.hook.tool_calls import answer_tool_call

            answer_tool_call(event, places, checkout)
        else:
            from kbgit.hook.injecting import inject

            inject(event, places, checkout, changes=changes)
    finally:
        if changes:
            changes.close()
    remove(places.in_state(local_files.FAILURES, _task(event)))  # It has now succeeded.


def _capture(event: Event, places: Places) -> None:
    """Queue the transcript for the worker."""
    if transcript := event.text("transcript_path"):
        from kbgit.base.inbox import enqueue
        from kbgit.base.wake import wake_worker

        enqueue(places, event.agent, event.name, transcript, event.text("session_id"), event.cwd)
        wake_worker(places, event.cwd)
    if event.name == "PreCompact":
        from kbgit.inject.session import Session

        Session(places, event.text("session_id"), event.text("agent_id")).reset()


def _ask_git_early(event: Event, places: Places, checkout: Checkout | None) -> "Changes | None":
    """Start asking git for the branch's changes, which order a brief, while imports load."""
    if event.name not in STARTS or checkout is None:
        return None
    from kbgit.inject.brief_cache import has_entries_near

    if not has_entries_near(places):
        return None
    from kbgit.inject.brief_changes import Changes

    return Changes(checkout)


def _log_event(event: Event, places: Places | None) -> None:
    from kbgit.base.log import log_debug

    vault = places.vault if places else "no vault"
    log_debug("hook", f"{event.agent} sent {event.name[:40]}, for {vault}")


def _task(event: Event) -> str:
    return "capture hook" if event.name in _CAPTURING else "injection"


def _plugin_acts(project: Places | None) -> bool:
    """Return True in a project with a vault, unless `kb init` has wired the same hook too."""
    from kbgit.base.launcher import claude_runs_launcher

    return project is not None and not claude_runs_launcher()


def _project_places(checkout: Checkout | None) -> Places | None:
    """Return the project's vault. The code for one that has moved is seldom needed."""
    if checkout is None:
        return None
    if places := paths.unmoved_places(checkout):
        return places
    from kbgit.base.relocation import project_places

    return project_places(checkout)


def _named_places() -> Places | None:
    """Return the vault in KB_VAULT, if this user ran `kb init` for it."""
    if not (named := os.environ.get("KB_VAULT")):
        return None
    vault = os.path.realpath(os.path.expanduser(named))
    places = Places(vault, paths.read_id(os.path.join(vault, ".git")))
    if places.id and places.enabled:
        return places
    return None
