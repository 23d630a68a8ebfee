"""Chooses a new vault's back end: the agent's own client, if it is logged in."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from kbgit.llm.backends import CLIENT_BACKENDS, OFFLINE
from kbgit.llm.errors import Unavailable
from kbgit.local.files import write_atomic
from kbgit.ops.models import client_login, estimate_with
from kbgit.ops.settings import Settings
from kbgit.ops.workspace import Workspace
from kbgit.privacy.redact import redact

# Of dialogue and command reports, in a real session of middling length.
_TYPICAL_SESSION_CHARS = 12_000
_BACKEND_OF_AGENT = {module.AGENT: name for name, module in CLIENT_BACKENDS.items()}


@dataclass(frozen=True)
class BackendChoice:
    backend: str = ""  # "" leaves the setting as it is
    step: str = ""  # the line for init's list of changes
    notices: tuple[str, ...] = ()


def choose_backend(agents: Sequence[str]) -> BackendChoice:
    """Return the first of `agents` whose client can answer, unless the user has chosen already."""
    settings = Settings()
    if settings.lookup("backend")[1] != "default":
        return BackendChoice()
    reasons = []
    for agent in agents:
        backend = _BACKEND_OF_AGENT[agent]
        try:
            login = client_login(settings, backend)
        except Unavailable as error:
            reasons.append(redact(f"No model was chosen: {error.message}; {error.hint}."))
            continue
        step = (
            f"Set backend to {backend}, so that a model reads each session, on"
            f" {redact(login.payer)}: {describe_cost(settings, backend)}"
        )
        return BackendChoice(backend, step, (f"{login.warning}.",) if login.warning else ())
    return BackendChoice(notices=tuple(reasons))


def describe_cost(settings: Settings, backend: str) -> str:
    """Return the likely cost of a session and the worker's daily caps, as a phrase."""
    dollars = estimate_with(settings, backend, _TYPICAL_SESSION_CHARS)
    caps = f"${settings.number('daily_cost'):.2f} or {settings.number('daily_calls'):g} calls"
    return f"about ${dollars:.2f} a session at API prices, with a daily cap of {caps}"


def model_advice(ws: Workspace, agents: Sequence[str]) -> str:
    """Return what a model would add to an offline vault, and how to get one."""
    backend = _BACKEND_OF_AGENT.get(next(iter(agents), ""), "claude-code")
    return (
        "Offline, kb keeps only what was stated outright. A model would also keep decisions made"
        " in passing, corrections, and what commands showed,"
        f" for {describe_cost(ws.settings, backend)}:\n"
        f"  kb config backend {backend}"
    )


def model_advice_once(ws: Workspace, agents: Sequence[str]) -> str:
    """Return `model_advice` the first time that it is asked for in an offline vault, else ""."""
    marker = ws.places.in_state("model-advice-shown")
    if ws.settings.text("backend") != OFFLINE or os.path.exists(marker):
        return ""
    with suppress(OSError):  # A read-only home must not stop `kb status`.
        write_atomic(marker, b"")
    return model_advice(ws, agents)
