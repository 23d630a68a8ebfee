"""Chooses a new vault's back end: the agent's own client, if it is logged in."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from kbgit.base import local_files
from kbgit.base.files import write_atomic
from kbgit.llm.backends import CLIENT_BACKENDS, OFFLINE
from kbgit.llm.call import Options
from kbgit.llm.client import Login
from kbgit.llm.errors import Unavailable
from kbgit.privacy.redact import redact
from kbgit.vault.models import client_login, estimate_with
from kbgit.vault.settings import Settings
from kbgit.vault.workspace import Workspace

# Of dialogue and command reports, in an average real session.
_TYPICAL_SESSION_CHARS = 8_000
_BACKEND_OF_AGENT = {module.AGENT: name for name, module in CLIENT_BACKENDS.items()}


@dataclass(frozen=True)
class BackendChoice:
    backend: str = ""  # "" leaves the setting as it is
    step: str = ""  # the line for init's list of changes
    notices: tuple[str, ...] = ()


def choose_backend(agents: Sequence[str], asked_for: str = "") -> BackendChoice:
    """Return the first of `agents` whose client can answer, unless the user has chosen already."""
    settings = Settings()
    configured, origin = settings.lookup("backend")
    if asked_for or origin != "default":
        return _describe_own_choice(settings, asked_for or str(configured))
    reasons = []
    for agent in agents:
        backend = _BACKEND_OF_AGENT[agent]
        try:
            login = client_login(settings, backend)
        except Unavailable as error:
            reasons.append(redact(f"No model was chosen: {error.message}; {error.hint}."))
        else:
            step = f"Set backend to {backend}, so that a model reads each session"
            return BackendChoice(backend, *_terms(settings, backend, login, step))
    return BackendChoice(notices=tuple(reasons))


def _describe_own_choice(settings: Settings, backend: str) -> BackendChoice:
    """Return no change, with who pays and what it costs if the user chose a client."""
    if backend not in CLIENT_BACKENDS:
        return BackendChoice()
    try:
        CLIENT_BACKENDS[backend].check(Options())
    except Unavailable:
        return BackendChoice()  # Init reports a missing program for every back end.
    try:
        login = client_login(settings, backend)
    except Unavailable as error:
        problem = f"The back end cannot be used yet: {error.message}; {error.hint}."
        return BackendChoice(notices=(redact(problem),))
    return BackendChoice("", *_terms(settings, backend, login, f"Have {backend} read each session"))


def _terms(
    settings: Settings, backend: str, login: Login, step: str
) -> tuple[str, tuple[str, ...]]:
    """Return `step` with the payer and the cost added, and the login's warning if it has one."""
    warnings = (f"{login.warning}.",) if login.warning else ()
    return f"{step}, on {redact(login.payer)}: {describe_cost(settings, backend)}", warnings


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
    marker = ws.places.in_state(local_files.MODEL_ADVICE_SHOWN)
    if ws.settings.text("backend") != OFFLINE or os.path.exists(marker):
        return ""
    with suppress(OSError):  # A read-only home must not stop `kb status`.
        write_atomic(marker, b"")
    return model_advice(ws, agents)
