"""What model calls have cost, and whether the worker may make another."""

import math
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.files import append_line, read_bytes, read_line, remove, write_atomic
from kbgit.vault.workspace import Workspace
from kbgit.wiki.clock import now, today

_PAUSE_SECONDS = 15 * 60
_LONGEST_PAUSE = 24 * 60 * 60
# Who made a call. One that the account turned away is nobody's, and counts towards no cap.
_WORKER, _PERSON, _REFUSED = "worker", "person", "refused"
# An append is one write, which Windows does not make atomic between threads.
_RECORDING = threading.Lock()


@dataclass(frozen=True)
class Spend:
    today_cost: float
    today_calls: int
    total_cost: float
    total_calls: int
    paused: str  # why the worker makes no calls now, if it makes none


def spend(ws: Workspace) -> Spend:
    days = Path(ws.places.in_state(local_files.SPEND)).glob("*.tsv")
    total = [cost for day in days for _, cost in _calls(str(day))]
    todays = [cost for _, cost in _calls(_todays_file(ws))]
    return Spend(sum(todays), len(todays), sum(total), len(total), pause_reason(ws))


def record_call(
    ws: Workspace, task: str, model: str, cost: float, unattended: bool, was_refused: bool = False
) -> None:
    caller = _WORKER if unattended else _PERSON
    fields = (now(), _REFUSED if was_refused else caller, f"{cost:.6f}", task, model)
    with _RECORDING:
        append_line(_todays_file(ws), "\t".join(fields))


def pause_reason(ws: Workspace, calls_under_way: int = 0) -> str:
    """Return why the worker may not start another call, or "" if it may.

    The caps bind only the worker. A person who runs a command has chosen to pay for it.
    """
    if reason := _service_pause(ws):
        return reason
    costs = [cost for caller, cost in _calls(_todays_file(ws)) if caller == _WORKER]
    most_calls, most_cost = ws.settings.number("daily_calls"), ws.settings.number("daily_cost")
    if len(costs) + calls_under_way >= most_calls:
        return f"the daily cap of {most_calls:g} calls is reached (daily_calls)"
    if sum(costs) >= most_cost:
        return f"the daily cap of ${most_cost:.2f} is reached (daily_cost)"
    return ""


def pause(ws: Workspace, seconds: float = 0, reason: str = "") -> None:
    """Keep the worker from calling this back end for a while. No `reason` is a rate limit."""
    until = time.time() + min(seconds or _PAUSE_SECONDS, _LONGEST_PAUSE)
    fields = (str(int(until)), ws.settings.text("backend"), reason)
    write_atomic(_pause_file(ws), "\t".join(fields).encode("utf-8", "replace"))


def resume(ws: Workspace) -> None:
    remove(_pause_file(ws))


def _service_pause(ws: Workspace) -> str:
    until, _, rest = read_line(_pause_file(ws)).partition("\t")
    backend, _, reason = rest.partition("\t")
    if backend not in ("", ws.settings.text("backend")):
        return ""
    if not 0 < _number(until) - time.time() <= _LONGEST_PAUSE:
        return ""
    clock = time.strftime("%H:%M", time.localtime(_number(until)))
    if reason:
        return f"{reason}; it tries again after {clock}"
    return f"rate limited until {clock}"


def _calls(path: str) -> Iterator[tuple[str, float]]:
    """Yield who made each call, and its cost. A line that a crash cut short is passed over."""
    for line in (read_bytes(path) or b"").decode(errors="replace").splitlines():
        if len(fields := line.split("\t")) >= 5:
            _time, caller, cost, *_ = fields
            yield caller, _number(cost)


def _number(text: str) -> float:
    try:
        return float(text) if math.isfinite(float(text)) else 0.0
    except ValueError:
        return 0.0


def _todays_file(ws: Workspace) -> str:
    return ws.places.in_state(local_files.SPEND, f"{today()}.tsv")


def _pause_file(ws: Workspace) -> str:
    return ws.places.in_state(local_files.SPEND, "paused-until")
