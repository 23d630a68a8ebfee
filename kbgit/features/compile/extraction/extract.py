"""Turns a conversation or a document into a note whose every item has verified evidence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from kbgit.base.wrapper import one_line
from kbgit.features.compile.extraction.asides import without_asides
from kbgit.features.compile.extraction.command_log import COMMAND
from kbgit.features.compile.extraction.with_model import ModelDeclined, ask_for_note
from kbgit.features.compile.language.sentences import Passage, read_lines, split_line
from kbgit.features.compile.language.voice import mark_announced_pastes, spoken
from kbgit.features.compile.offline.stated import stated
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki.evidence import Evidence
from kbgit.wiki.model import Ask
from kbgit.wiki.note import Note, NoteItem
from kbgit.wiki.preferences import with_preferences_marked

# About 15,000 tokens of English: enough context to judge by, and within every back end's window.
PROMPT_CHARS = 60_000
_MOST_EXCHANGES = 12
_FILLER = re.compile(r"(?i)^\W*$|\blet me\b|^you're (?:\w+ )?right")


def extract_note(
    turns: Sequence[Passage], ask: Ask | None, title: str = "", refused: list[Refusal] | None = None
) -> Note:
    """Return the note for `turns`, which are already redacted. With no `ask`, use no model.

    Items that fail a check are added to `refused`.
    """
    if refused is None:
        refused = []
    turns = mark_announced_pastes(turns)
    # Web text is quoted as a document. The note's origin is what marks it as less trusted.
    turns = [replace(turn, speaker="document") if turn.speaker == "web" else turn for turn in turns]
    if ask is None:
        note = _offline_note(turns)
    else:
        note = _joined([_model_note(part, ask, refused) for part in _parts(turns)])
    note = with_preferences_marked(without_asides(note))
    return replace(note, title=title or note.title or opening_words(turns))


def opening_words(turns: Sequence[Passage]) -> str:
    """Return a title for a conversation: its first request that says something."""
    requests = [_gist(turn) for turn in turns[:40] if turn.speaker == "user"]
    long_requests = [request for request in requests if len(request) > 15]
    for candidate in (*long_requests, *requests, *map(_gist, turns[:5])):
        if candidate:
            return _clipped(candidate, 70).rstrip(".:")
    return "Session"


def _model_note(turns: Sequence[Passage], ask: Ask, refused: list[Refusal]) -> Note:
    """Return the model's note. What the user stated outright is kept even if it gives none."""
    try:
        note = ask_for_note(turns, ask, refused)
    except ModelDeclined as declined:
        outright = _offline_note(turns)
        if not outright.items:
            raise declined.error from None
        # So marked, `kb compile --redo` reads these turns again.
        return replace(outright, meta={"made_by": "offline"})
    if note.items:
        return note
    outright = _offline_note(turns)
    users = {quote.id for quote in outright.evidence if quote.speaker == "user"}
    items = tuple(item for item in outright.items if users.intersection(item.evidence))
    if not items:
        return note
    return replace(note, items=items, evidence=outright.evidence)


def _offline_note(turns: Sequence[Passage]) -> Note:
    turns = [turn for turn in turns if turn.speaker != COMMAND]
    notes = []
    for statement in stated(turns):
        quotes = tuple(each.evidence() for each in statement.sentences)
        text = " ".join(quote.text for quote in quotes)
        item = NoteItem(statement.kind, text, tuple(quote.id for quote in quotes))
        notes.append(Note("", items=(item,), evidence=quotes))
    exchanges = list(_exchanges(turns))
    context = f"Began with: {exchanges[0][0]}" if exchanges else ""
    # The longest requests say the most, and "yes" says nothing.
    key = sorted(range(len(exchanges)), key=lambda n: -len(exchanges[n][0]))[:_MOST_EXCHANGES]
    lines = (_exchange_line(*exchanges[number]) for number in sorted(key))
    return _joined([Note("", context, tuple(dict.fromkeys(lines))), *notes])


def _exchanges(turns: Sequence[Passage]) -> Iterator[tuple[str, list[Passage]]]:
    """Yield the start of each request, with the replies to it."""
    starts = [number for number, turn in enumerate(turns) if turn.speaker == "user"]
    for start, end in zip(starts, [*starts[1:], len(turns)], strict=False):
        if request := _gist(turns[start]):
            yield request, [turn for turn in turns[start:end] if turn.speaker == "assistant"]


def _exchange_line(request: str, replies: list[Passage]) -> str:
    for reply in reversed(replies):
        if gist := _gist(reply):
            return f"User: {request} → Assistant: {gist}"
    return f"User: {request}"


def _gist(turn: Passage) -> str:
    """Return the first sentence of `turn` that is more than an exclamation."""
    found = _own_sentences(replace(turn, text=turn.text[:2000]))
    telling = (text for text in found if len(text) > 25 and not text.endswith((":", ":**")))
    return _clipped(next(telling, " ".join(found)).replace("**", ""), 140)


def _own_sentences(turn: Passage) -> list[str]:
    """Return the turn's prose, without a user's pastes or an assistant's filler."""
    if turn.speaker == "user":
        return [sentence.text for sentence in spoken(turn) if sentence.is_own]
    prose = (line.text for line in read_lines(turn.text) if line.kind == "prose")
    return [text for line in prose for text in split_line(line) if not _FILLER.search(text)]


def _clipped(text: str, limit: int) -> str:
    line = one_line(text, limit)
    if len(text) > limit and " " in line:
        return line.rsplit(" ", 1)[0] + "…"
    return line


def _parts(turns: Sequence[Passage]) -> Iterator[list[Passage]]:
    """Yield `turns` in runs that each fit one prompt."""
    part: list[Passage] = []
    size = 0
    for turn in turns:
        for piece in _pieces(turn):
            if part and size + len(piece.text) > PROMPT_CHARS:
                yield part
                part, size = [], 0
            part.append(piece)
            size += len(piece.text)
    if part:
        yield part


def _pieces(turn: Passage) -> Iterator[Passage]:
    """Yield the turn in pieces that each fit one prompt."""
    text, speaker, start = turn.text, turn.speaker, 0
    while len(text) - start > PROMPT_CHARS:
        cut = _last_break(text, start + PROMPT_CHARS // 2, start + PROMPT_CHARS)
        yield replace(turn, speaker=speaker, text=text[start:cut])
        start = cut
        # Nobody types this much, and what marked it as a paste is in the first piece.
        if speaker == "user":
            speaker = "document"
    if text[start:].strip():
        yield replace(turn, speaker=speaker, text=text[start:])


def _last_break(text: str, low: int, high: int) -> int:
    """Return where to cut between `low` and `high`: after a paragraph, line, sentence or word."""
    for mark in ("\n\n", "\n", ". ", " "):
        position = text.rfind(mark, low, high)
        if position >= 0:
            return position + 1
    return high


def _joined(notes: list[Note]) -> Note:
    """Return one note with the content of all, and the first title that any has."""
    titles = [note.title for note in notes if note.title]
    return Note(
        title=titles[0] if titles else "",
        context=" ".join(note.context for note in notes if note.context),
        exchanges=tuple(chain.from_iterable(note.exchanges for note in notes)),
        items=tuple(dict.fromkeys(chain.from_iterable(note.items for note in notes))),
        evidence=_joined_evidence(notes),
        meta=_joined_meta(notes),
    )


def _joined_evidence(notes: list[Note]) -> tuple[Evidence, ...]:
    quotes: dict[str, Evidence] = {}
    for note in notes:
        for quote in note.evidence:
            # What is said again moves to the end, since a later statement overrules an earlier.
            quotes[quote.id] = quotes.pop(quote.id, quote)
    return tuple(quotes.values())


def _joined_meta(notes: list[Note]) -> dict[str, Any]:
    meta = {key: value for note in notes for key, value in note.meta.items() if value}
    if unverified := sum(note.meta.get("unverified", 0) for note in notes):
        meta["unverified"] = unverified
    return meta
