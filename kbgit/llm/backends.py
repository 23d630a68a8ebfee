"""The back ends, by the name that a user gives. A new one is a module and a line here."""

from typing import Protocol

from kbgit.llm import anthropic_api, claude_code, codex, command, gemini, openai_api
from kbgit.llm.call import Call, Options, Reply
from kbgit.llm.client import Login

OFFLINE = "offline"


class Backend(Protocol):
    DEFAULT_MODEL: str

    def check(self, options: Options) -> None:
        """Raise `Unavailable` if a call could not be made. This makes no call."""

    def send(self, call: Call, options: Options) -> Reply: ...


class ClientBackend(Backend, Protocol):
    """A back end that is a coding agent's own client."""

    AGENT: str  # as `kb init --agent` names it

    def login(self, options: Options) -> Login:
        """Return who would pay for a call, or raise `Unavailable`. This makes no call."""


class ApiBackend(Backend, Protocol):
    """A back end that kb reaches over HTTP."""

    def try_login(self, options: Options) -> int | None:
        """Return the status of a free request with the key, or None if there is none to make."""


API_BACKENDS: dict[str, ApiBackend] = {"anthropic": anthropic_api, "openai": openai_api}
CLIENT_BACKENDS: dict[str, ClientBackend] = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini": gemini,
}
MODEL_BACKENDS: dict[str, Backend] = {
    **CLIENT_BACKENDS,
    **API_BACKENDS,
    "command": command,
}
