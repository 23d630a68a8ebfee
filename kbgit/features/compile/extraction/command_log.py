"""Tells a model what the agent ran: what failed, with the lines that say why, and what worked.

A command is the assistant's own act, and its output is a tool's. They are kept in separate
passages, so that no output can pass for a command that worked.
"""

import re

from kbgit.base.command_errors import (
    displays_files,
    error_lines,
    failure_lines,
    is_set_up_error,
    may_hide_exit_code,
    signature,
)
from kbgit.base.shell import Command, simple_commands
from kbgit.features.compile.language.sentences import Passage

# The speaker of a passage that reports a command.
COMMAND = "command"

# These many characters of a request may go to failures and their remedies, and these many to
# commands that simply worked. The rest is for what was said.
_ROOM_FOR_FAILURES = 12_000
_ROOM_FOR_ROUTINE = 3_000
_LINES_OF_AN_ERROR = 4
_LOOK_AHEAD = 6
_LONGEST_COMMAND = 200
_REPORT = re.compile(r"Ran (`+) ?(.*?) ?\1, which (?:worked|failed)\.")
_LONGEST_QUOTATION = 80
_QUOTATION = re.compile(r""""\$\(.*|"(?:\\.|[^"\\])*"|'[^']*'""", re.DOTALL)
_RED_RESULT = re.compile(r"\bFAIL|\bERROR\b|\berror(?:\[|:| [A-Z]+\d)|\b[1-9]\d* (?:fail|error)")
_HOME = re.compile(r"(?<![\w/])(?:/Users|/home|[A-Z]:\\Users)[/\\][^/\\\s]+")
# Every project uses these in the same way, so that they worked teaches nothing.
_EVERYDAY_PROGRAMS = frozenset(
    "[ cd chmod cp date mkdir mv pwd rm sleep tee test touch true type which xargs".split()
)
_EVERYDAY_GIT = frozenset("add branch checkout commit fetch mv rev-parse rm status stash".split())


class CommandLog:
    """The commands of one request. It has state, since a repeat says nothing new."""

    def __init__(self, root: str) -> None:
        self._root = root.rstrip("/\\")
        self._last_result: dict[str, bool] = {}
        self._errors_told: set[str] = set()
        self._since_failure = _LOOK_AHEAD
        self._room = {"failures": _ROOM_FOR_FAILURES, "routine": _ROOM_FOR_ROUTINE}

    def tell(self, line: str, output: str, exited_badly: bool, time: str) -> list[Passage]:
        """Return the passages that report this run, or none if it is not worth a model's time."""
        errors = failure_lines(line, output, exited_badly)
        commands = _outermost(simple_commands(line))
        if all(map(_only_looks, commands)) and not any(map(is_set_up_error, errors)):
            return []
        if exited_badly or errors or _hides_a_failure(line, commands, output):
            self._since_failure = 0
            if exited_badly or not errors:
                errors = error_lines(output, _LINES_OF_AN_ERROR)
            return self._tell_if_new(commands, errors, time, failed=True)
        self._since_failure += 1
        if all(map(_is_everyday, commands)):
            return []
        return self._tell_if_new(commands, [], time, failed=False)

    def _tell_if_new(
        self, commands: list[Command], errors: list[str], time: str, *, failed: bool
    ) -> list[Passage]:
        """Return the report, unless it repeats an earlier one or there is no room left for it."""
        new_errors = [each for each in errors if signature(each) not in self._errors_told]
        shown = self._shortened(commands)
        if self._last_result.get(shown) == failed and not new_errors:
            return []
        told = [Passage(COMMAND, _report(shown, failed), time)]
        if new_errors:
            told.append(Passage("tool", self._portable("\n\n".join(new_errors)), time))
        share = "failures" if self._since_failure <= _LOOK_AHEAD else "routine"
        size = sum(len(passage.text) for passage in told)
        if size > self._room[share]:
            return []
        self._room[share] -= size
        self._last_result[shown] = failed
        self._errors_told.update(map(signature, new_errors))
        return told

    def _shortened(self, commands: list[Command]) -> str:
        """Return the line without long messages, and without the filters that trim its output."""
        while len(commands) > 1 and commands[-2].is_piped and displays_files(commands[-1]):
            commands = commands[:-1]
        parts = []
        for command in commands:
            text = _QUOTATION.sub(_unless_long, command.text.replace(" 2>&1", ""))
            if command.words != ["cd", self._root]:
                parts += [text, command.joiner.replace("\n", ";") or ";"]
        line = " ".join(self._portable(" ".join(parts[:-1])).split())
        if len(line) > _LONGEST_COMMAND:
            return line[:_LONGEST_COMMAND].rsplit(" ", 1)[0] + " …"
        return line

    def _portable(self, text: str) -> str:
        """Return `text` with paths that mean the same on a teammate's machine."""
        if self._root:
            root = re.escape(self._root)
            text = re.sub(rf"{root}(?![\w.-])", ".", re.sub(rf"{root}[/\\](?=\S)", "", text))
        return _HOME.sub("~", text)


def reported_command(report: str) -> str:
    """Return the command in a sentence that `CommandLog` wrote, or "" for any other sentence."""
    found = _REPORT.fullmatch(report)
    return found[2] if found else ""


def _report(command: str, failed: bool) -> str:
    span = f"`` {command} ``" if "`" in command else f"`{command}`"
    return f"Ran {span}, which {'failed' if failed else 'worked'}."


def _unless_long(quotation: re.Match[str]) -> str:
    text = quotation[0]
    if len(text) > _LONGEST_QUOTATION or text.startswith('"$('):
        return "…"
    return text


def _outermost(commands: list[Command]) -> list[Command]:
    """Return the commands without those inside another's `$(...)`, which come last."""
    outer = list(commands)
    while len(outer) > 1 and any(f"$({outer[-1].text[:10]}" in each.text for each in outer[:-1]):
        outer.pop()
    return outer


def _hides_a_failure(line: str, commands: list[Command], output: str) -> bool:
    """Return True for a run that exited well though it failed, as tests do behind `| tail`."""
    if not may_hide_exit_code(line) or _shows_files(commands):
        return False
    return bool(_RED_RESULT.search(output))


def _shows_files(commands: list[Command]) -> bool:
    """Return True if some of the output can be a file's text, or an old log."""
    is_fed = [False, *(command.is_piped for command in commands)]
    return any(
        displays_files(each) and not fed for each, fed in zip(commands, is_fed, strict=False)
    )


def _only_looks(command: Command) -> bool:
    return displays_files(command) or command.program == "cd"


def _is_everyday(command: Command) -> bool:
    if _only_looks(command):
        return True
    if command.program == "git":
        return not _EVERYDAY_GIT.isdisjoint(command.words[1:4])
    return command.program in _EVERYDAY_PROGRAMS
