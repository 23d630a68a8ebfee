"""What the back ends that run a coding agent's own client have in common."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kbgit.llm.child import Finished, run_child
from kbgit.llm.errors import TimedOut, Unavailable

# A server of the user's own may need no account, but the clients insist on some key.
PLACEHOLDER_KEY = "kb-local-server"
_QUERY_SECONDS = 30
_WORD_JOINER = "\u2060"
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


@dataclass(frozen=True)
class Login:
    payer: str  # completes "on ...", as in "your Claude subscription"
    warning: str = ""


def find_program(name: str, backend: str) -> str:
    """Return the path of a client, or raise `Unavailable`."""
    if found := shutil.which(name):
        return os.path.abspath(found)
    raise Unavailable(
        f"the {backend} back end needs `{name}`, which is not on PATH",
        "install it, or choose another with `kb config backend NAME`",
    )


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a private folder for one run. The client runs in its empty subfolder `work`."""
    with tempfile.TemporaryDirectory(prefix="kb-model-", ignore_cleanup_errors=True) as folder:
        Path(folder, "work").mkdir()
        yield Path(folder).resolve()


def run_client(
    command: list[str], stdin: str, timeout: float, environment: dict[str, str], scratch: Path
) -> Finished:
    """Run a client where no project's settings or files can reach it."""
    try:
        return run_child(command, stdin, timeout, environment, str(scratch / "work"))
    except OSError as error:
        raise Unavailable(f"{command[0]} does not run: {error}", "install it again") from None


def query_client(command: list[str], environment: dict[str, str], scratch: Path) -> Finished:
    """Run one of a client's own quick commands, which calls no model."""
    try:
        return run_client(command, "", _QUERY_SECONDS, environment, scratch)
    except TimedOut:
        message = f"`{' '.join(command)}` gave no answer within {_QUERY_SECONDS} seconds"
        raise Unavailable(message, "check that the client starts") from None


def share_file(original: Path, link: Path) -> None:
    """Link to a file if it exists. A copy of a login would lose a token that the client renews."""
    if original.is_file() and os.name == "nt":
        link.hardlink_to(original)  # A symbolic link needs a privilege there.
    elif original.is_file():
        link.symlink_to(original.resolve())


def read_settings(path: Path) -> dict[str, Any]:
    """Return a client's JSON settings, which may have comments, or {} if they can't be read."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        settings = json.loads(_STRING_OR_COMMENT.sub(lambda found: found[1] or "", text))
    except (OSError, ValueError):
        return {}
    if isinstance(settings, dict):
        return settings
    return {}


def defuse_mentions(prompt: str, sign: str) -> str:
    """Put an invisible character after each `sign`, so that the client attaches no file for it."""
    return prompt.replace(sign, sign + _WORD_JOINER)


def restore_mentions(answer: str, sign: str) -> str:
    """Undo `defuse_mentions` in a JSON answer, so that its quotes match their source."""
    return answer.replace(sign + _WORD_JOINER, sign).replace(sign + "\\u2060", sign)
