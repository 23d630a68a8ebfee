"""Opens a transcript of any known agent. A new agent is one module and one line here."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from kbgit.base.errors import KbError
from kbgit.features.capture.transcripts.claude import CLAUDE
from kbgit.features.capture.transcripts.codex import CODEX
from kbgit.features.capture.transcripts.gemini import GEMINI, project_folder
from kbgit.features.capture.transcripts.harness import as_delegated, attributed
from kbgit.features.capture.transcripts.model import Format, Header, Reading, Record, Turn
from kbgit.features.capture.transcripts.records import read_records

FORMATS = {each.agent: each for each in (GEMINI, CODEX, CLAUDE)}
_RECORDS_TO_RECOGNISE = 200
# A call can be made before the place where reading resumes, and get its result after it.
_BYTES_TO_LOOK_BACK = 1 << 20


class NotATranscript(KbError):
    """The file has no record of any known agent."""


@dataclass(frozen=True)
class Transcript:
    path: Path
    format: Format
    header: Header

    def turns(self, offset: int = 0) -> Iterator[tuple[int, Turn]]:
        """Yield each turn from `offset` on, with an offset from which it can be read again.

        Turns that a rewind undid are left out.
        """
        reading = Reading(self.header)
        for number, record in self._records(max(0, offset - _BYTES_TO_LOOK_BACK)):
            start = max(number, 0)
            for turn in self._turns_in(record, reading):
                if start >= offset and number not in self._undone:
                    yield start, turn

    def undone_turns(self) -> Iterator[Turn]:
        """Yield the turns that a rewind undid."""
        if not self._undone:
            return
        reading = Reading(self.header)
        for number, record in self._records():
            turns = list(self._turns_in(record, reading))
            if number in self._undone:
                yield from turns

    @cached_property
    def _undone(self) -> set[int]:
        return self.format.undone(self._records())

    def _records(self, offset: int = 0) -> Iterator[tuple[int, Record]]:
        """Yield each record with its offset, or a negative count in a file that has no offsets."""
        for count, (start, record) in enumerate(read_records(self.path, offset)):
            yield start or -count, record

    def _turns_in(self, record: Record, reading: Reading) -> Iterator[Turn]:
        is_delegated = self.header.is_subagent or self.header.is_unattended
        for found in self.format.turns(record, reading):
            turns = [found]
            if found.speaker == "user" or found.is_prompt:
                turns = list(attributed(found))
            for turn in turns:
                if turn.text or turn.edited or turn.arguments:
                    yield as_delegated(turn) if is_delegated else turn

    def subagents(self) -> list[Path]:
        return sorted(self.format.subagents(self.path, self.header))


def open_transcript(path: Path) -> Transcript:
    try:
        # A pipe could be read only once, and might never end.
        recognised = _recognise(path) if path.is_file() else None
    except OSError as error:
        raise KbError(f"cannot read {path}: {error.strerror}", "check its permissions") from None
    if recognised:
        return Transcript(path.resolve(), *recognised)
    if not path.exists():
        raise KbError(f"{path} does not exist", "`kb capture --all` finds past transcripts")
    if path.is_dir():
        raise NotATranscript(f"{path} is a folder, not a transcript", "name the files in it")
    empty = "is empty, and " if path.is_file() and not path.stat().st_size else ""
    raise NotATranscript(
        f"{path} {empty}is not a transcript of Claude Code, Codex or Gemini CLI",
        "to learn from a document, use `kb ingest`",
    )


def find_transcript(path: Path) -> Path | None:
    """Return `path`, or the same session's file in another of its client's folders, or None."""
    if path.exists():
        return path
    namesakes = [found for each in FORMATS.values() for found in each.namesakes(path)]
    return max(namesakes, key=lambda found: found.stat().st_mtime, default=None)


def past_transcripts(agent: str, roots: Sequence[Path]) -> list[Path]:
    """Return the transcripts of `agent`'s sessions in or under `roots`, oldest first."""
    found = []
    for path in FORMATS[agent].past(roots):
        try:
            transcript = open_transcript(path)
        except KbError:
            continue
        cwd = transcript.header.cwd
        if cwd:
            is_ours = any(Path(os.path.realpath(cwd)).is_relative_to(root) for root in roots)
        else:
            is_ours = transcript.format is GEMINI  # Its folder is named by a root's hash.
        if is_ours:
            found.append(path)
    return sorted(found, key=lambda path: (path.stat().st_mtime, path))


def _recognise(path: Path) -> tuple[Format, Header] | None:
    known: Format | None = None
    header = Header()
    for _, record in islice(read_records(path), _RECORDS_TO_RECOGNISE):
        candidates = [known] if known else list(FORMATS.values())
        for candidate in candidates:
            if found := candidate.header(record):
                first = header if header.session else found
                header = replace(
                    first, cwd=found.cwd, is_subagent=first.is_subagent or found.is_subagent
                )
                known = candidate
                break
        if known is GEMINI:
            return known, replace(header, cwd=project_folder(path))
        if header.cwd:
            break
    return (known, header) if known else None
