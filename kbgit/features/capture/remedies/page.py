"""Words the page for a remedy that has worked in more than one session."""

import re
from itertools import takewhile
from typing import TYPE_CHECKING

from kbgit.base.command_errors import displays_files, is_generic
from kbgit.base.shell import simple_commands
from kbgit.inject.remedies import PROJECT_ROOT, longest_literal
from kbgit.wiki.memo import Memo

if TYPE_CHECKING:
    from kbgit.inject.remedies import Remedy

_HOME_FOLDER = re.compile(r"(?i)(?:/home/|/users/|\\users\\|/root/)")
_PLAIN_WORD = re.compile(r"[\w:@-]+")
_OPENING_WORDS = 3
_TITLE_COMMAND_CHARS = 50


def remedy_memo(remedy: "Remedy") -> Memo | None:
    """Return the remedy's page, or None if it names this machine or would match any error.

    The error's text goes only into `errors`. It is a trigger, and never advice.
    """
    literals = dict.fromkeys(map(longest_literal, remedy["errors"]))
    errors = [literal for literal in literals if not is_generic(literal)]
    commands = [*remedy["steps"], remedy["worked"]]
    if not errors or _HOME_FOLDER.search(" ".join([remedy["failed"], *commands])):
        return None
    if all(map(displays_files, simple_commands(remedy["failed"]))):
        return None  # How `cat` or `sed` behaves is a fact about this machine.
    opening = _opening_words(remedy["failed"])
    cure = commands[0].replace(f"{PROJECT_ROOT}/", "")
    if len(cure) > _TITLE_COMMAND_CHARS:
        cure = cure[:_TITLE_COMMAND_CHARS].rpartition(" ")[0] + " …"
    worked = ", then ".join(map(_as_code, commands))
    text = (
        f"When {_as_code(remedy['failed'])} failed, this worked before, in two sessions: {worked}."
    )
    return Memo(
        text,
        title=f"When {opening} fails, {cure} has worked",
        type="learning",
        speaker="tool",
        # With `commands` it would come each time the command runs, and nearly always for nothing.
        triggers={"errors": errors},
    )


def _opening_words(line: str) -> str:
    """Return the program and its subcommands, without files and options."""
    program, *arguments = simple_commands(line.replace(PROJECT_ROOT, "."))[0].words
    plain = takewhile(lambda word: _PLAIN_WORD.fullmatch(word) and word[0] != "-", arguments)
    return " ".join([program, *plain][:_OPENING_WORDS])


def _as_code(command: str) -> str:
    """Return a code span that the command's own backticks cannot end."""
    fence = "`" * (1 + max(map(len, re.findall("`+", command)), default=0))
    return f"{fence} {command} {fence}" if "`" in command else f"`{command}`"
