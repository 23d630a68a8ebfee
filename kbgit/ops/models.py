"""The model that the user chose, with its prompts, retries, spend records and caps."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from kbgit.llm.answers import Check, obtain
from kbgit.llm.backends import MODEL_BACKENDS, OFFLINE
from kbgit.llm.call import Call, Options, Reply
from kbgit.llm.errors import Paused, RateLimited, Unavailable
from kbgit.llm.prices import cost_of
from kbgit.local.errors import KbError
from kbgit.ops.prompts import system_prompt
from kbgit.ops.spend import pause, pause_reason, record_call, resume
from kbgit.ops.workspace import Workspace
from kbgit.privacy.redact import redact
from kbgit.wiki.model import Answer

# For estimates: text is read once to extract a note, and what was extracted again to compile it.
_CHARS_PER_TOKEN = 3.5
_READ_AGAIN = 1.3
_WRITTEN_SHARE = 0.12
_FIXED_TOKENS = 4000


class Model:
    def __init__(self, ws: Workspace, backend: str, unattended: bool) -> None:
        self._ws = ws
        self._backend = MODEL_BACKENDS[backend]
        self._options = _options(ws, backend)
        self._unattended = unattended
        self.name = f"{backend}/{self._options.model}" if self._options.model else backend
        self.cost = 0.0
        self.calls = 0

    def ask(
        self, task: str, prompt: str, schema: Mapping[str, Any], check: Check | None = None
    ) -> Answer:
        """An answer that fits `schema` and passes `check`. A bad one is retried at most twice."""
        self._backend.check(self._options)
        call = Call(task, system_prompt(self._ws, task), redact(prompt), schema)
        try:
            return obtain(self._send, call, check)
        except KbError as error:
            # A back end may echo its key, and a failure is saved and shown in the next brief.
            error.message = redact(error.message)
            error.args = (error.message,)
            raise

    __call__ = ask

    def _send(self, call: Call) -> Reply:
        if self._unattended and (reason := pause_reason(self._ws)):
            raise Paused(reason, "the worker will go on later; `kb compile` goes on now")
        reply = Reply("")
        try:
            reply = self._backend.send(call, self._options)
        except RateLimited as error:
            pause(self._ws, error.retry_after)
            raise
        finally:
            # A failed call counts too, so that no failure can repeat without limit.
            self.calls += 1
            self.cost += reply.cost
            record_call(self._ws, call.task, self.name, reply.cost, self._unattended)
        resume(self._ws)
        return reply


def model_for(ws: Workspace, unattended: bool = False) -> Model | None:
    """None if the user chose no model. An API key in the environment is not a choice."""
    backend = ws.settings.text("backend")
    return None if backend == OFFLINE else Model(ws, backend, unattended)


def check_backend(ws: Workspace) -> str:
    """What would keep the back end from making a call, or "". This makes none."""
    backend = ws.settings.text("backend")
    try:
        if backend != OFFLINE:
            MODEL_BACKENDS[backend].check(_options(ws, backend))
    except Unavailable as error:
        return f"{error.message}; {error.hint}"
    return ""


def estimate_cost(ws: Workspace, chars: int) -> float:
    """Roughly the dollars that learning from this much text would cost."""
    backend = ws.settings.text("backend")
    if backend == OFFLINE or not chars:
        return 0.0
    tokens = chars / _CHARS_PER_TOKEN
    read = tokens * _READ_AGAIN + _FIXED_TOKENS
    return cost_of(_options(ws, backend), read, tokens * _WRITTEN_SHARE)


def _options(ws: Workspace, backend: str) -> Options:
    settings = ws.settings
    options = Options(
        model=settings.text("model") or MODEL_BACKENDS[backend].DEFAULT_MODEL,
        command=settings.text("command"),
        endpoint=settings.text("endpoint"),
        input_price=settings.number("input_price"),
        output_price=settings.number("output_price"),
    )
    return replace(options, timeout=settings.number("model_timeout") or options.timeout)
