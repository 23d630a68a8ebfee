"""Reads the markdown chat logs that SpecStory and aider leave in a project, as dialogue alone."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from kbgit.compile.sentences import Passage
from kbgit.privacy.redact import redact
from kbgit.privacy.tags import cut_elements
from kbgit.sources.transcripts.harness import typed_text

_SPECSTORY_TURN = re.compile(r"^_\*\*(User|Assistant|Agent)\b(.*)\*\*_$", re.MULTILINE)
_TOOL_CALLS = "tool-use|details|think"
# Early SpecStory versions print some tool results between an assistant's messages, unmarked.
_TOOL_RESULT = re.compile(r"### Rule:|Read file:|```")
_AIDER_START = "# aider chat started at"


def conversations(project: Path) -> Iterator[list[Passage]]:
    """Each chat under `project`, redacted. A prompt that an export repeats is read only once."""
    seen: set[tuple[Passage, ...]] = set()
    for path in sorted(project.rglob("*.md")):
        text = path.read_text(encoding="utf-8", errors="replace")
        is_aider = path.name == ".aider.chat.history.md"
        for chat in map(_aider, text.split(_AIDER_START)) if is_aider else [_specstory(text)]:
            exchanges = [each for each in _exchanges(chat) if each not in seen]
            seen.update(exchanges)
            if exchanges:
                yield [Passage(p.speaker, redact(p.text)) for each in exchanges for p in each]


def _exchanges(chat: Iterator[Passage]) -> list[tuple[Passage, ...]]:
    found: list[list[Passage]] = []
    for passage in chat:
        if passage.speaker == "user":
            found.append([])
        if found and passage.text:
            found[-1].append(passage)
    return [tuple(each) for each in found if each]


def _specstory(text: str) -> Iterator[Passage]:
    parts = _SPECSTORY_TURN.split(text)[1:]
    for speaker, details, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if "sidechain" in details:
            continue
        if speaker == "User":
            if typed := typed_text([body.strip().removesuffix("---")]):
                yield Passage("user", typed)
        else:
            messages = map(str.strip, cut_elements(body, _TOOL_CALLS)[0].split("\n---\n"))
            yield from (Passage("assistant", m) for m in messages if not _TOOL_RESULT.match(m))


def _aider(text: str) -> Iterator[Passage]:
    def speaker_of(line: str) -> str:
        return "user" if line.startswith("####") else "tool" if line[:1] == ">" else "assistant"

    for speaker, lines in groupby(text.splitlines()[1:], speaker_of):
        said = "\n".join(line.removeprefix("#### ").rstrip() for line in lines).strip()
        if speaker != "tool" and not re.fullmatch(r"/(?!ask |code |architect ).*", said):
            yield Passage(speaker, re.sub(r"^/\w+ ", "", said))
