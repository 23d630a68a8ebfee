"""What every agent's transcript is reduced to."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class CommandRun:
    """A shell command that the agent ran, and what came of it."""

    command: str
    output: str
    failed: bool  # By its exit code. A failure behind a pipe shows only in the output.


@dataclass(frozen=True, slots=True)
class Turn:
    """Something said by `user`, `assistant` or a failing `tool`, or a tool call with no text."""

    speaker: str
    text: str
    id: str = ""  # The client's own. A later turn with the same id replaces this one.
    time: str = ""
    cwd: str = ""
    branch: str = ""
    edited: tuple[str, ...] = ()
    arguments: str = ""  # Of a tool call, only to see whether it used an excluded path.
    ran: CommandRun | None = None  # On the `tool` turn that holds a shell command's result.
    is_prompt: bool = False  # On an `assistant` turn: a script or an agent sent it as the user.
    recorded: str = ""  # A prompt with its wrappers, only to know whether it has been captured.


@dataclass(frozen=True)
class Header:
    """What the start of a transcript says about the whole session."""

    session: str = ""
    cwd: str = ""
    branch: str = ""
    is_subagent: bool = False
    parent: str = ""  # The session that this one was forked from.
    logs_events: bool = False
    is_unattended: bool = False  # A script wrote its prompts.


@dataclass(frozen=True, slots=True)
class Call:
    """A tool call that has no result yet."""

    tool: str
    command: str = ""  # Empty unless the tool is a shell.
    output: str = ""  # What a command that is still running has printed.


@dataclass
class Reading:
    """What earlier records said that is needed to read the next one."""

    header: Header
    calls: dict[str, Call] = field(default_factory=dict)  # By the client's id for each.
    queue: list[str] = field(default_factory=list)  # Messages typed while the agent works.
    delivered: list[Turn] = field(default_factory=list)  # Those that no record has shown yet.
    cwd: str = ""  # For a client that does not name the folder in every record.


@dataclass(frozen=True)
class Format:
    """How one agent writes its transcripts, and where it keeps them."""

    agent: str
    header: Callable[[Record], Header | None]  # None unless the record is of this format
    turns: Callable[[Record, Reading], Iterable[Turn]]
    past: Callable[[Sequence[Path]], Iterable[Path]]
    subagents: Callable[[Path, Header], Iterable[Path]]
    undone: Callable[[Iterable[tuple[int, Record]]], set[int]]  # The numbers of rewound records.
    namesakes: Callable[[Path], Iterable[Path]]  # Where else a session's file can be.


# A record can hold any JSON in any place, so each field is read through one of these.


def text_of(value: object) -> str:
    return value if isinstance(value, str) else ""


def record_of(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def records_of(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts_of(content: object) -> list[str]:
    """Return the text of a message, which is a string, a part, or a list of either."""
    parts = content if isinstance(content, list) else [content]
    texts = []
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(part, dict) and not part.get("thought"):
            texts.append(text_of(part.get("text")))
    return [text for text in texts if text]


def call_arguments(arguments: object) -> str:
    """Return those arguments of a tool call that can name a file."""
    keys = ("file_path", "absolute_path", "notebook_path", "path", "dir_path", "command", "cmd")
    return " ".join(text for key in keys for text in texts_of(record_of(arguments).get(key)))
