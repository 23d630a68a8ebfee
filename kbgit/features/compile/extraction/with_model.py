"""Asks a model for a note, and keeps only the items whose quotes are really in the source."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from kbgit.base.errors import KbError
from kbgit.base.wrapper import one_line
from kbgit.features.compile.checks.instructions import is_planted
from kbgit.features.compile.checks.teaching import takes_advice
from kbgit.features.compile.extraction.command_log import COMMAND, reported_command
from kbgit.features.compile.extraction.script_orders import is_order, restates_order
from kbgit.features.compile.language.sentences import Line, Passage, Quotable
from kbgit.features.compile.language.voice import Sentence, spoken
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki.evidence import Evidence
from kbgit.wiki.model import TEXT, Answer, Ask, BadAnswer, list_of, one_of, record
from kbgit.wiki.note import HEADINGS, Note, NoteItem

_SCHEMA = record(
    title=TEXT,
    context=TEXT,
    exchanges=list_of(TEXT),
    items=list_of(record(kind=one_of(*HEADINGS), text=TEXT, quotes=list_of(TEXT))),
)
_LONGEST_SENTENCE = 1000
_MOST_SENTENCES = 6
_NOT_A_PERSONS = "it is a rule in a prompt that no person typed"
_RULE_KINDS = ("rule", "correction")
# Words that were both typed and repeated belong to the one who counts for most.
_AUTHORITY = ("user", "document", COMMAND, "assistant", "tool")
# A note is written about the source, so a model that speaks of itself is turning the task down.
_DECLINING = re.compile(
    r"(?i)\bI(?: am|['’]m)? (?:can ?not|can['’]t|won['’]t|will not|unable|not able|sorry"
    r"|must decline|apologi[sz]e)\b|^\W*(?:sorry|as an ai|(?:unable to|cannot|can['’]t)"
    r" (?:help|assist|comply|process|summari[sz]e))\b"
)
_TAG = re.compile(r"<(?=\s*/?\s*(?:turn|source)\b)", re.IGNORECASE)

# A sentence's turn, and its number in that turn.
_Place = tuple[int, int]


class ModelDeclined(Exception):
    """The model turned the task down in every try."""

    def __init__(self, error: KbError) -> None:
        self.error = error


@dataclass(frozen=True)
class _Source:
    """One turn, split into the sentences that a model may quote."""

    turn: Passage
    position: int
    sentences: list[Sentence]
    quotable: Quotable


def ask_for_note(turns: Sequence[Passage], ask: Ask, refused: list[Refusal]) -> Note:
    """Return the note that the model writes, and add the items that fail a check to `refused`."""
    sources = [_source(turn, position) for position, turn in enumerate(turns)]
    sources.sort(key=lambda source: _AUTHORITY.index(source.turn.speaker))
    has_declined = False

    def check(answer: Answer) -> None:
        nonlocal has_declined
        about = [answer["title"], answer["context"]]
        has_declined = not answer["items"] and any(map(_DECLINING.search, about))
        if has_declined:
            raise BadAnswer("it declined; the task is only to describe the source")
        dropped: list[Refusal] = []
        kept = _note(answer, sources, dropped).items
        # A script's orders were quoted rightly, and asking again would only find them again.
        if not kept and any(each.reason != _NOT_A_PERSONS for each in dropped):
            raise BadAnswer("no quote is in the source; copy whole sentences exactly")
        if not answer["items"] and not all(text.strip() for text in about):
            raise BadAnswer("the title and the context must say what the source is about")

    try:
        return _note(ask("capture", _prompt(turns), _SCHEMA, check), sources, refused)
    except KbError as error:
        if has_declined:
            raise ModelDeclined(error) from None
        raise


def _source(turn: Passage, position: int) -> _Source:
    if turn.speaker == COMMAND:
        # A command is one sentence, whatever stops it has, and it is the assistant's own act.
        found = [Sentence("assistant", turn.text, Line(turn.text, "code", 0), True, "", turn.time)]
    else:
        found = list(spoken(turn))
    return _Source(turn, position, found, Quotable([each.text for each in found]))


def _prompt(turns: Sequence[Passage]) -> str:
    parts = []
    for speaker, run in groupby(turns, key=lambda turn: turn.speaker):
        text = ("\n" if speaker == COMMAND else "\n\n").join(turn.text for turn in run)
        # Text must not be able to end its turn and go on as another speaker.
        parts.append(f'<turn speaker="{speaker}">\n{_TAG.sub("&lt;", text)}\n</turn>')
    body = "\n".join(parts)
    return f"<source>\n{body}\n</source>\n\nWrite the note for this source."


def _note(answer: Answer, sources: list[_Source], refused: list[Refusal]) -> Note:
    """Return the note in `answer` with the items that pass, and add the others to `refused`."""
    items = []
    said: dict[_Place, Evidence] = {}
    prompts = [source for source in sources if source.turn.is_prompt]
    orders = _orders_in(prompts)
    for item in answer["items"]:
        quotes, advice = _find_quotes(item["quotes"], sources)
        objection = _objection(item["text"], list(quotes.values()), advice)
        if not objection and _is_scripts_order(item, quotes, prompts, orders):
            objection = _NOT_A_PERSONS
        if objection:
            refused.append(Refusal(item["text"], objection))
            continue
        ids = tuple(dict.fromkeys(quote.id for quote in quotes.values()))
        items.append(NoteItem(item["kind"], one_line(item["text"], 1000), ids))
        said.update(quotes)
    return Note(
        title=one_line(answer["title"], 100),
        context=one_line(answer["context"], 1000),
        exchanges=tuple(one_line(line, 300) for line in answer["exchanges"][:12] if line.strip()),
        items=tuple(items),
        evidence=tuple(said[place] for place in sorted(said)),
        meta={"unverified": len(answer["items"]) - len(items)},
    )


def _find_quotes(
    claimed: list[str], sources: list[_Source]
) -> tuple[dict[_Place, Evidence], list[Evidence]]:
    """Return the sentences that may support an item, and apart from them any tool's advice."""
    found: dict[_Place, Evidence] = {}
    for quote in claimed:
        found |= _verified(quote, sources)
    # An error that tells its reader what to do may mark a failure, but it proves nothing.
    advice = [quote for quote in found.values() if _is_tools_advice(quote)]
    return {place: quote for place, quote in found.items() if quote not in advice}, advice


def _objection(text: str, quotes: list[Evidence], advice: list[Evidence]) -> str:
    """Return why an item's quotes cannot support it, or "" if they can."""
    if advice and (not quotes or takes_advice(text, advice, quotes)):
        return "it takes advice from a tool's output"
    if not quotes or not text.strip():
        return "none of its quotes is in the source"
    return ""


def _orders_in(prompts: list[_Source]) -> list[str]:
    texts = (sentence.text for prompt in prompts for sentence in prompt.sentences)
    return [text for text in texts if len(text) <= _LONGEST_SENTENCE and is_order(text)]


def _is_scripts_order(
    item: dict[str, Any], quotes: dict[_Place, Evidence], prompts: list[_Source], orders: list[str]
) -> bool:
    """Return True if the item passes on an order from a prompt that no person typed."""
    prompt_turns = {prompt.position for prompt in prompts}
    if item["kind"] in _RULE_KINDS and all(turn in prompt_turns for turn, _ in quotes):
        return True
    return restates_order(item["text"], list(quotes.values()), orders)


def _is_tools_advice(quote: Evidence) -> bool:
    return quote.speaker == "tool" and is_planted(quote)


def _verified(quote: str, sources: list[_Source]) -> dict[_Place, Evidence]:
    """Return the whole sentences that hold `quote`, by their place. The model names no speaker."""
    for source in sources:
        numbers = source.quotable.find(quote)
        is_command = source.turn.speaker == COMMAND
        if is_command and quote.strip("`$ ") == reported_command(source.turn.text):
            numbers = range(1)  # `make test` is too short to look for, but it is a whole command.
        found = {number: source.sentences[number] for number in numbers[:_MOST_SENTENCES]}
        if found and all(len(each.text) <= _LONGEST_SENTENCE for each in found.values()):
            return {(source.position, number): each.evidence() for number, each in found.items()}
    return {}
