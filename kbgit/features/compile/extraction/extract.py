"""Turns a conversation or a document into a note whose every item has verified evidence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kbgit.base.wrapper import one_line
from kbgit.features.compile.extraction.asides import without_asides
from kbgit.features.compile.extraction.command_log import COMMAND
from kbgit.features.compile.extraction.with_model import ModelDeclined, ask_for_note
from kbgit.features.compile.language.sentences import Passage, read_lines, split_line
from kbgit.features.compile.language.voice import mark_announced_pastes, spoken
from kbgit.features.compile.offline.stated import stated
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki.model import Ask
from kbgit.wiki.note import Note, NoteItem

# About 15,000 tokens of English: enough context to judge by, and within every back end's window.
PROMPT_CHARS = 60_000
_MOST_EXCHANGES = 12
_FILLER = re.compile(r"(?i)^\W*$|\blet me\b|^you're (?:\w+ )?right")


def extract_note(
    turns: Sequence[Passage], ask: Ask | None, title: str = "", refused: list[Refusal] | None = None
) -> Note:
    """The note for `turns`, which are already redacted. With no `ask`, no model is used.

    Items that fail a check are added to `refused`.
    """
    refused = [] if refused is None else refused
    turns = mark_announced_pastes(turns)
    # Web text is quoted as a document. The note's origin is what marks it as less trusted.
    turns = [replace(turn, speaker="document") if turn.speaker == "web" else turn for turn in turns]
    if ask is None:
        note = _offline_note(turns)
    else:
        note = _joined([_model_note(part, ask, refused) for part in _parts(turns)])
    return replace(without_asides(note), title=title or note.title or opening_words(turns))


def opening_words(turns: Sequence[Passage]) -> str:
    """A title for a conversation: its first request that says something."""
    requests = [_gist(turn) for turn in turns[:40] if turn.speaker == "user"]
    candidates = [*(r for r in requests if len(r) > 15), *requests, *map(_gist, turns[:5])]
    return _clipped(next(filter(None, candidates), "Session"), 70).rstrip(".:")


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
    return replace(note, items=items, evidence=outright.evidence) if items else note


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
    """The start of each request, and the replies to it."""
    starts = [number for number, turn in enumerate(turns) if turn.speaker == "user"]
    for start, end in zip(starts, [*starts[1:], len(turns)], strict=False):
        if request := _gist(turns[start]):
            yield request, [turn for turn in turns[start:end] if turn.speaker == "assistant"]


def _exchange_line(request: str, replies: list[Passage]) -> str:
    reply = next(filter(None, map(_gist, reversed(replies))), "")
    return f"User: {request}" + (f" → Assistant: {reply}" if reply else "")


def _gist(turn: Passage) -> str:
    """The first sentence of `turn` that is more than an exclamation."""
    start = replace(turn, text=turn.text[:2000])
    if turn.speaker == "user":
        found = [sentence.text for sentence in spoken(start) if sentence.is_own]
    else:
        prose = (line.text for line in read_lines(start.text) if line.kind == "prose")
        found = [text for line in prose for text in split_line(line) if not _FILLER.search(text)]
    telling = (text for text in found if len(text) > 25 and not text.endswith((":", ":**")))
    return _clipped(next(telling, " ".join(found)).replace("**", ""), 140)


def _clipped(text: str, limit: int) -> str:
    line = one_line(text, limit)
    return line.rsplit(" ", 1)[0] + "…" if len(text) > limit and " " in line else line


def _parts(turns: Sequence[Passage]) -> Iterator[list[Passage]]:
    """`turns` in runs that each fit one prompt."""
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
    text, speaker, start = turn.text, turn.speaker, 0
    while len(text) - start > PROMPT_CHARS:
        low, high = start + PROMPT_CHARS // 2, start + PROMPT_CHARS
        cuts = (text.rfind(mark, low, high) + 1 for mark in ("\n\n", "\n", ". ", " "))
        cut = next(filter(None, cuts), high)
        yield replace(turn, speaker=speaker, text=text[start:cut])
        # Nobody types this much, and what marked it as a paste is in the first piece.
        speaker, start = "document" if speaker == "user" else speaker, cut
    if text[start:].strip():
        yield replace(turn, speaker=speaker, text=text[start:])


def _joined(notes: list[Note]) -> Note:
    # What is said again moves to the end, since a later statement overrules an earlier one.
    evidence = {quote.id: quote for note in reversed(notes) for quote in reversed(note.evidence)}
    meta = {key: value for note in notes for key, value in note.meta.items() if value}
    if unverified := sum(note.meta.get("unverified", 0) for note in notes):
        meta["unverified"] = unverified
    return Note(
        title=next((note.title for note in notes if note.title), ""),
        context=" ".join(note.context for note in notes if note.context),
        exchanges=tuple(line for note in notes for line in note.exchanges),
        items=tuple(dict.fromkeys(item for note in notes for item in note.items)),
        evidence=tuple(reversed(evidence.values())),
        meta=meta,
    )
