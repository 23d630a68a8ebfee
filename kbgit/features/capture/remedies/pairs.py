"""Pairs each failed command with what then worked, with no model.

A remedy is a similar command that worked, or the same command working after a step such as an
install. It is looked for in the next few commands, and must do the failed command's job.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kbgit.base.command_errors import displays_files, has_failed, is_complaint, reports_failure
from kbgit.base.command_safety import why_unsafe
from kbgit.base.shell import Command, simple_commands
from kbgit.features.capture.remedies.errors import lasting_errors
from kbgit.features.capture.remedies.likeness import change_between, named_words, only_looks, terms
from kbgit.features.capture.transcripts.model import CommandRun, Turn
from kbgit.inject.remedies import shows_error

COMMANDS_AHEAD = 6
_MOST_STEPS = 2
_LONGEST_COMMAND = 240
_FILTERS = frozenset(("grep", "egrep", "rg", "awk", "wc"))
# Steps that prepare a machine or a checkout. If there is one, the others were beside the point.
_PREPARING_WORDS = frozenset(
    """. activate bootstrap build chmod ci compile download export fetch gen generate i init install
    login migrate prepare pull restore setup source start sync tidy trust up update use
    venv""".split()
)
# These record or put aside the day's work, and would harm another day's.
_BOOKKEEPING = frozenset(
    "add checkout cherry-pick commit merge mv push revert stash switch".split()
)


@dataclass(frozen=True)
class Pair:
    position: int  # Of the failure, among the turns.
    errors: tuple[str, ...]
    failed: str
    worked: str
    steps: tuple[str, ...]  # What ran before `worked`.
    change: str  # What made the difference. Pairs with the same error and change are one remedy.
    programs: tuple[str, ...]  # Those of the line that failed.


@dataclass(frozen=True)
class _Job:
    """A command in its place in a line."""

    command: Command
    folder: str  # That a `cd` earlier in its line names.
    is_fed: bool  # It reads the output of another.
    is_filtered: bool


def find_pairs(turns: Sequence[Turn | None]) -> Iterator[Pair]:
    """Yield the pairs in a session's turns. None stands for a turn that kb may not see."""
    for position, turn in enumerate(turns):
        if turn and turn.ran and (errors := lasting_errors(turn.ran)):
            following = (turns[later] for later in range(position + 1, len(turns)))
            if pair := _Search(position, turn.ran, errors).through(following):
                yield pair


class _Search:
    """Looks for the remedy of one failure, and notes the steps that are taken on the way."""

    def __init__(self, position: int, run: CommandRun, errors: list[str]) -> None:
        self.position = position
        self.errors = errors
        self.failed = _suspects(run.command, errors)
        self.already_run = [terms(command) for command in simple_commands(run.command)]
        self.steps: list[Command] = []
        self.was_edited = False

    def through(self, turns: Iterator[Turn | None]) -> Pair | None:
        """Return the remedy among the turns that follow the failure, if there is a safe one."""
        commands_left = COMMANDS_AHEAD
        blames_command = any(named_words(job.command, self.errors) for job in self.failed)
        for turn in turns:
            if turn is None or not commands_left:
                break
            if _changes_files(turn):
                self.was_edited = True
                if not blames_command:
                    break  # Whatever works from here on may be thanks to the edit.
            if turn.ran:
                commands_left -= 1
                if pair := self._consider(turn.ran):
                    return pair if _is_safe(pair, self.steps, turn.ran) else None
        return None

    def _consider(self, run: CommandRun) -> Pair | None:
        """Return the pair if this run did the failed command's job. Otherwise note its steps."""
        has_worked = not has_failed(run.command, run.output, run.failed)
        if not has_worked or shows_error(run.output, self.errors):
            return None
        is_proof = not reports_failure(run.command, run.output)
        for job in _jobs(run.command):
            if is_proof and not job.is_filtered and (pair := self._pair_with(job)):
                return pair
            is_new = terms(job.command) not in self.already_run
            if is_new and not (job.is_fed or _is_idle(job.command)):
                self.steps.append(job.command)
        return None

    def _pair_with(self, job: _Job) -> Pair | None:
        for failed in self.failed:
            if terms(failed.command) == terms(job.command):
                return self._pair_for_rerun(failed, job)
        for failed in self.failed:
            if change := change_between(failed.command, job.command, self.errors):
                preparing = [step for step in self.steps if _prepares(step)]
                return self._pair(failed, job, preparing[-_MOST_STEPS:], change)
        return None

    def _pair_for_rerun(self, failed: _Job, job: _Job) -> Pair | None:
        """The same command worked, so a step or another folder is the remedy, or it was luck."""
        if self.was_edited:
            return None
        steps = [step for step in self.steps if _prepares(step)] or self.steps
        if steps := steps[-_MOST_STEPS:]:
            return self._pair(failed, job, steps, " && ".join(" ".join(terms(s)) for s in steps))
        if job.folder and job.folder != failed.folder:
            return self._pair(failed, job, [], f"cd {job.folder}")
        return None

    def _pair(self, failed: _Job, job: _Job, steps: list[Command], change: str) -> Pair:
        worked = _shown(job.command)
        if job.folder and job.folder != failed.folder:
            worked = f"cd {job.folder} && {worked}"
        return Pair(
            position=self.position,
            errors=tuple(self.errors),
            failed=_shown(failed.command),
            worked=worked,
            steps=tuple(dict.fromkeys(map(_shown, steps))),
            change=change[:_LONGEST_COMMAND],
            programs=tuple(dict.fromkeys(each.command.program for each in self.failed)),
        )


def _jobs(line: str) -> list[_Job]:
    jobs, folder = [], ""
    commands = simple_commands(line)
    for at, (before, command) in enumerate(pairwise([Command(), *commands])):
        if command.program == "cd":
            folder = command.text[2:].strip()
        elif command.words:
            jobs.append(_Job(command, folder, before.is_piped, _is_filtered(commands[at:])))
    return jobs


def _suspects(line: str, errors: list[str]) -> list[_Job]:
    """Return the jobs of a failed line that the error may be about."""
    jobs = _jobs(line)
    if complaining := [job for job in jobs if _complains(job.command, errors)]:
        return complaining
    running = list(filter(_can_fail_by_itself, jobs))
    working = [job for job in running if not only_looks(job.command)]
    return working or running


def _can_fail_by_itself(job: _Job) -> bool:
    return not (job.is_fed or displays_files(job.command) or job.command.program == "export")


def _changes_files(turn: Turn) -> bool:
    return bool(turn.edited) or (turn.ran is not None and _edits(turn.ran.command))


def _complains(command: Command, errors: list[str]) -> bool:
    return any(is_complaint(line, command) for line in errors)


def _is_filtered(commands: list[Command]) -> bool:
    """Return True if the first command's output goes through a filter that could hide errors."""
    for command, following in pairwise(commands):
        if not command.is_piped:
            break
        if following.program in _FILTERS:
            return True
    return False


def _edits(line: str) -> bool:
    """Return True if the line changes a file's text, as an editing tool would."""
    for command in simple_commands(line):
        in_place = any(word.startswith(("-i", "-pi")) for word in command.words)
        if command.program in ("sed", "perl") and in_place:
            return True
        if command.program == "patch" or (command.writes and displays_files(command)):
            return True
    return False


def _is_idle(command: Command) -> bool:
    """Return True if the command cannot have been the step that helped."""
    is_bookkeeping = command.program == "git" and _BOOKKEEPING.intersection(command.words[1:2])
    is_inline_script = "<<" in command.text or {"-c", "-e"}.intersection(command.words[1:2])
    return bool(only_looks(command) or is_bookkeeping or is_inline_script)


def _prepares(command: Command) -> bool:
    names = [command.program, *(w for w in command.words[1:] if w[:1] != "-" and " " not in w)]
    return any(_PREPARING_WORDS.intersection(name.replace("-", ":").split(":")) for name in names)


def _is_safe(pair: Pair, steps: list[Command], run: CommandRun) -> bool:
    """An unsafe step spoils the pair even if it is not shown, since it may be what helped."""
    lines = [pair.failed, run.command, *(step.text for step in steps)]
    return not any(map(why_unsafe, lines))


def _shown(command: Command) -> str:
    """Return the command as typed, on one line. A message of many lines is left out."""
    text = command.text.replace("\\\n", " ").replace(" 2>&1", "")
    first, newline, _ = text.partition("\n")
    if newline or len(first) > _LONGEST_COMMAND:
        return first[:_LONGEST_COMMAND].rpartition(" ")[0] + " …"
    return first
