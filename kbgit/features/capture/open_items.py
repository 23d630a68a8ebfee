"""Tells which of the things that sessions left to do have been done since."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from kbgit.base.files import short_name
from kbgit.features.compile.language.sentences import Passage
from kbgit.features.compile.language.voice import spoken
from kbgit.wiki.model import Answer, Ask
from kbgit.wiki.note import Note
from kbgit.wiki.note_parts import CLOSED
from kbgit.wiki.stems import stems

_DONE_MARK = "Done:"
_REQUEST = """

Earlier sessions left this work open. For each line that the source shows to be finished or called
off, add an `action` item whose text is "Done: " and that line, with quotes that show it.
"""
_LEAD_IN = re.compile(
    r"(?i)^.*?\b(?:todo:|action item:|follow[- ]up:|still needs? to|remind me to)\s*"
)
_FINISHED = re.compile(
    r"(?i)\b(?:done|finished|completed?|fixed|added|implemented|merged|shipped|landed|resolved"
    r"|updated|removed|deleted|written|wrote|created|renamed|migrated|rotated|bumped|moved"
    r"|no longer need\w*|no need to|never ?mind|forget about)\b"
)
_UNFINISHED = re.compile(
    r"(?i)n['’]t\b|['’]ll\b|\?|\b(?:not|yet|still|will|should|must|todo|once|when|if|until|unless"
    r"|(?<!no )(?<!no longer )needs? to|remains?|remaining|partly|partially|half|later|to be)\b"
)
# How much of an item's wording a sentence must have in order to be about it.
_SHARED_WORDS = 0.75


class OpenItem(NamedTuple):
    time: str  # when it was said
    text: str

    @property
    def key(self) -> str:
        return short_name(self.text)


def items_of(note: Note) -> list[OpenItem]:
    """Return the action items of a note."""
    said = {quote.id: quote.time for quote in note.evidence}
    return [
        OpenItem(max((said.get(found, "") for found in item.evidence), default=""), item.text)
        for item in note.items
        if item.kind == "action"
    ]


def finished(
    earlier: Sequence[OpenItem], own: Sequence[OpenItem], passages: Iterable[Passage]
) -> list[str]:
    """Return the keys of the items that the user or the agent later says are done.

    `own` are those of these passages. The message that raises an item never closes it.
    """
    if not (earlier or own):
        return []
    reports = [
        sentence
        for passage in passages
        if passage.speaker in ("user", "assistant")
        for sentence in spoken(passage)
        if sentence.is_own
        and _FINISHED.search(sentence.text)
        and not _UNFINISHED.search(sentence.text)
    ]
    keys = []
    for item in (*earlier, *own):
        later = [report for report in reports if not report.time or report.time >= item.time]
        if item in own:
            later = [report for report in later if report.time != item.time]
        if any(report.text not in item.text and _is_about(report.text, item) for report in later):
            keys.append(item.key)
    return keys


def asking_about(items: Sequence[OpenItem], ask: Ask) -> Ask:
    """Return an `ask` that also has the model say which of the items are done."""
    if not items:
        return ask
    listed = "".join(f"\n- {item.text}" for item in items)

    def ask_with_items(
        task: str,
        prompt: str,
        schema: Mapping[str, Any],
        check: Callable[[Answer], object] | None = None,
    ) -> Answer:
        return ask(task, prompt + _REQUEST + listed, schema, check)

    return ask_with_items


def with_closed(note: Note, earlier: Sequence[OpenItem], passages: Sequence[Passage]) -> Note:
    """Return the note with the items that its session finished, and without the model's marks."""
    marks = [i for i in note.items if i.kind == "action" and i.text.startswith(_DONE_MARK)]
    note = replace(note, items=tuple(item for item in note.items if item not in marks))
    closed = [item.key for item in earlier if any(_is_about(mark.text, item) for mark in marks)]
    closed += finished(earlier, items_of(note), passages)
    if not closed:
        return note
    return replace(note, meta={**note.meta, CLOSED: [f"item-{key}" for key in sorted(set(closed))]})


def closed_by(note: Note) -> list[str]:
    """Return the keys of the items that the note's session finished."""
    return [str(name).removeprefix("item-") for name in note.meta.get(CLOSED, ())]


def _is_about(sentence: str, item: OpenItem) -> bool:
    wanted = set(stems(_LEAD_IN.sub("", item.text)))
    return bool(wanted) and len(wanted & set(stems(sentence))) >= _SHARED_WORDS * len(wanted)
