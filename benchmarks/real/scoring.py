"""Scores what the hooks gave against labels that name sessions and records by id."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.real.playing import Given
from kbgit.wiki.page import Page

Label = dict[str, Any]
_WORD = re.compile(r"\w+")


def read_labels(path: Path | None, sessions: Iterable[str]) -> list[Label]:
    """The labels in the file that are about these sessions."""
    lines = path.read_text(encoding="utf-8").splitlines() if path else []
    known = set(sessions)
    return [label for label in map(json.loads, lines) if label["session"] in known]


def gives_summary(text: str, page: Page) -> bool:
    """Whether the text names the page and has nearly all of its summary, not only its title."""
    wanted = set(_WORD.findall(page.summary.lower()))
    for entry in re.split(r"\n(?=[-#])", text):
        words = set(_WORD.findall(entry.lower()))
        if f"{page.name}.md" in entry and len(wanted & words) >= 0.9 * len(wanted):
            return True
    return False


def is_met(need: Label, holders: Mapping[str, Sequence[Page]], given: Sequence[Given]) -> bool:
    """Whether one of the moment's facts had arrived in that session by then."""
    pages = [page for fact in need["facts"] for page in holders.get(fact, ())]
    in_time = [
        each.text
        for each in given
        if each.session == need["session"] and _arrives_by(each, need["at"])
    ]
    return any(gives_summary(text, page) for text in in_time for page in pages)


def _arrives_by(given: Given, moment: str) -> bool:
    # What a tool hook adds reaches the model only after that tool has run.
    if "tool_name" in given.event.fields:
        return given.event.time < moment
    return given.event.time <= moment
