"""The model that the user chose, with its prompts, retries, spend records and caps."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from kbgit.base.errors import KbError
from kbgit.llm.answers import Check, obtain
from kbgit.llm.backends import API_BACKENDS, CLIENT_BACKENDS, MODEL_BACKENDS, OFFLINE
from kbgit.llm.call import Call, Options, Reply
from kbgit.llm.client import Login
from kbgit.llm.errors import OutOfCredit, Paused, RateLimited, Unavailable
from kbgit.llm.prices import cost_of
from kbgit.privacy.redact import redact
from kbgit.privacy.screen import screened, screened_mixture, screened_values
from kbgit.vault.prompts import system_prompt
from kbgit.vault.settings import Settings
from kbgit.vault.spend import pause, pause_reason, record_call, resume
from kbgit.vault.workspace import Workspace
from kbgit.wiki.model import Answer

# For estimates: text is read once to extract a note, and what was extracted again to compile it.
_CHARS_PER_TOKEN = 3.5
_READ_AGAIN = 1.3
_WRITTEN_SHARE = 0.12
_FIXED_TOKENS = 4000


class _CallsUnderWay:
    """The worker's calls that have started and are not in the spend record yet."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._count = 0

    @contextmanager
    def admit(self, ws: Workspace) -> Iterator[None]:
        """Count one more call, or raise `Paused`, so that threads cannot pass a cap together."""
        with self._lock:
            if reason := pause_reason(ws, self._count):
                raise Paused(reason, "the worker will go on later; `kb compile` goes on now")
            self._count += 1
        try:
            yield
        finally:
            with self._lock:
                self._count -= 1


_UNDER_WAY = _CallsUnderWay()


class Model:
    """A back end to ask. Each thread makes its own, so that `cost` is that thread's alone."""

    def __init__(self, ws: Workspace, backend: str, unattended: bool) -> None:
        self._ws = ws
        self._backend = MODEL_BACKENDS[backend]
        self._options = _options(ws.settings, backend)
        self._unattended = unattended
        self.name = f"{backend}/{self._options.model}" if self._options.model else backend
        self.cost = 0.0
        self.calls = 0

    def ask(
        self, task: str, prompt: str, schema: Mapping[str, Any], check: Check | None = None
    ) -> Answer:
        """Return an answer that fits `schema` and passes `check`, retrying at most twice."""
        self._backend.check(self._options)
        system = screened(system_prompt(self._ws, task))
        call = Call(task, system, screened_mixture(prompt), schema)
        try:
            answer: Answer = screened_values(obtain(self._send, call, check))
        except KbError as error:
            # A back end may echo its key, and a failure is saved and shown in the next brief.
            error.message = redact(error.message)
            error.args = (error.message,)
            raise
        return answer

    __call__ = ask

    def _send(self, call: Call) -> Reply:
        if not self._unattended:
            return self._send_and_record(call)
        with _UNDER_WAY.admit(self._ws):
            return self._send_and_record(call)

    def _send_and_record(self, call: Call) -> Reply:
        reply, was_refused = Reply(""), False
        try:
            reply = self._backend.send(call, self._options)
        except RateLimited as error:
            pause(self._ws, error.retry_after)
            raise
        except OutOfCredit as error:
            # These come every quarter of an hour, and must not use up the day's calls.
            was_refused = True
            pause(self._ws, reason=redact(error.message))
            raise
        finally:
            # A failed call counts too, so that no failure can repeat without limit.
            self.calls += 1
            self.cost += reply.cost
            record_call(self._ws, call.task, self.name, reply.cost, self._unattended, was_refused)
        resume(self._ws)
        return reply


def model_for(ws: Workspace, unattended: bool = False) -> Model | None:
    """Return the user's model, or None. An API key in the environment is not a choice of one."""
    backend = ws.settings.text("backend")
    return None if backend == OFFLINE else Model(ws, backend, unattended)


def check_backend(ws: Workspace) -> str:
    """Return what would keep the back end from making a call, or "". This makes none."""
    backend = ws.settings.text("backend")
    try:
        if backend != OFFLINE:
            MODEL_BACKENDS[backend].check(_options(ws.settings, backend))
    except Unavailable as error:
        return f"{error.message}; {error.hint}"
    return ""


def client_login(settings: Settings, backend: str) -> Login:
    """Return who pays for a client's calls, or raise `Unavailable`. It runs the client."""
    return CLIENT_BACKENDS[backend].login(_options(settings, backend))


def try_api_login(settings: Settings, backend: str) -> int | None:
    """Return the HTTP status of a free request with the key, or None if none can be made."""
    if backend not in API_BACKENDS:
        return None
    return API_BACKENDS[backend].try_login(replace(_options(settings, backend), timeout=15))


def estimate_cost(ws: Workspace, chars: int) -> float:
    """Return roughly the dollars that learning from this much text would cost."""
    return estimate_with(ws.settings, ws.settings.text("backend"), chars)


def estimate_with(settings: Settings, backend: str, chars: int) -> float:
    """Return `estimate_cost` for a back end that no vault has yet."""
    if backend == OFFLINE or not chars:
        return 0.0
    tokens = chars / _CHARS_PER_TOKEN
    read = tokens * _READ_AGAIN + _FIXED_TOKENS
    return cost_of(_options(settings, backend), read, tokens * _WRITTEN_SHARE, backend)


def _options(settings: Settings, backend: str) -> Options:
    options = Options(
        model=settings.text("model") or MODEL_BACKENDS[backend].DEFAULT_MODEL,
        command=settings.text("command"),
        endpoint=settings.text("endpoint"),
        provider=settings.text("provider"),
        input_price=settings.number("input_price"),
        output_price=settings.number("output_price"),
    )
    return replace(options, timeout=settings.number("model_timeout") or options.timeout)
