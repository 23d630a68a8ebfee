"""Finds the records that a rewind undid. Clients append to a transcript, and never delete."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kbgit.features.capture.transcripts.harness import typed_text
from kbgit.features.capture.transcripts.model import (
    Record,
    record_of,
    records_of,
    text_of,
    texts_of,
)

# Each record comes with a number that identifies it in its file.
Numbered = Iterable[tuple[int, Record]]


@dataclass(eq=False, slots=True)
class _Exchange:
    """A prompt, and the records that descend from it up to the next prompt."""

    before: "_Exchange | None"
    records: list[int] = field(default_factory=list)
    is_undone: bool = False


def undone_in_claude(records: Numbered) -> set[int]:
    """Return the undone records. A rewind is a message whose `parentUuid` skips earlier prompts.

    Parallel tool calls branch the chain too, but only within one exchange, and so undo nothing.
    """
    start = latest = _Exchange(None)
    exchanges = []
    exchange_of: dict[str, _Exchange] = {}
    session = None
    for number, record in records:
        uuid, parent = text_of(record.get("uuid")), text_of(record.get("parentUuid"))
        if record.get("isSidechain") or uuid in exchange_of:
            continue
        # A compaction starts a new chain, and what it summarises still stands.
        exchange = exchange_of.get(parent, latest)
        if _is_message_to_the_agent(record):
            if record.get("parentUuid", "") is None and record.get("sessionId") == session:
                exchange = start
            _go_back(latest, exchange)
            if _was_typed(record):
                exchange = _Exchange(exchange)
                exchanges.append(exchange)
            latest = exchange
        elif parent in exchange_of:
            session = record.get("sessionId")  # Only where records are linked can a link be cut.
        exchange.records.append(number)
        if uuid:
            exchange_of[uuid] = exchange
    return {number for each in exchanges if each.is_undone for number in each.records}


def _is_message_to_the_agent(record: Record) -> bool:
    if record.get("type") != "user" or record.get("isMeta") or record.get("isCompactSummary"):
        return False
    blocks = records_of(record_of(record.get("message")).get("content"))
    return all(block.get("type") != "tool_result" for block in blocks)


def _was_typed(record: Record) -> bool:
    return bool(typed_text(texts_of(record_of(record.get("message")).get("content"))))


def _go_back(latest: _Exchange, target: _Exchange) -> None:
    """Mark what lies between `target` and `latest` as undone."""
    step: _Exchange | None = target
    if target.is_undone:
        # Two terminals resumed one session and write in turn, so neither undid the other.
        while step and step.is_undone:
            step.is_undone, step = False, step.before
        return
    skipped = []
    step = latest
    while step and step is not target:
        skipped.append(step)
        step = step.before
    if step is target:
        for exchange in skipped:
            exchange.is_undone = True


def undone_in_codex(records: Numbered) -> set[int]:
    """Return the undone records. A `thread_rolled_back` event says how many turns to drop."""
    undone: set[int] = set()
    exchanges: list[list[int]] = []
    copies: set[str] = set()  # The forms in which the latest prompt has been logged.
    for number, record in records:
        payload = record_of(record.get("payload", record))
        count = payload.get("num_turns")
        if payload.get("type") == "thread_rolled_back" and isinstance(count, int):
            for _ in range(min(count, len(exchanges))):
                undone.update(exchanges.pop())
            copies = set()
        elif form := _form_of_prompt(payload):
            if not copies or form in copies:
                exchanges.append([])
                copies = set()
            copies.add(form)
        elif payload.get("role") == "assistant" or payload.get("type") == "agent_message":
            copies = set()
        if exchanges:
            exchanges[-1].append(number)
    return undone


def _form_of_prompt(payload: Record) -> str:
    """Codex logs a prompt twice. Return which copy this is, or nothing for any other record."""
    kinds = (payload.get("type"), record_of(payload.get("item")).get("type"))
    if "user_message" in kinds or "UserMessage" in kinds:
        return "event"
    is_typed = payload.get("role") == "user" and typed_text(texts_of(payload.get("content")))
    return "item" if is_typed else ""


def undone_in_gemini(records: Numbered) -> set[int]:
    """Return the undone records. A `$rewindTo` record names the first message to drop.

    `removeIds` is no rewind: the client also uses it to compress or tidy its history.
    """
    undone: set[int] = set()
    copies: dict[str, list[int]] = {}  # A message is written again whenever it changes.
    for number, record in records:
        target = text_of(record.get("$rewindTo"))
        while target in copies:
            undone.update(copies.popitem()[1])
        if message := text_of(record.get("id")):
            copies.setdefault(message, []).append(number)
    return undone
