"""Answers a question from pages, and checks every citation against the page that it names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kbgit.base.wrapper import tier_of, wrap
from kbgit.wiki.links import fold
from kbgit.wiki.model import TEXT, Answer, Ask, BadAnswer, list_of, record

_FLAG = {"type": "boolean"}
SCHEMA = record(
    known=_FLAG,
    claims=list_of(record(text=TEXT, page=TEXT, quote=TEXT)),
    new_insight=_FLAG,
    title=TEXT,
)
_LEAST_QUOTE = 8


@dataclass(frozen=True)
class Reading:
    """The part of a page that an answer may rest on."""

    label: str  # the name by which the model cites it
    path: str
    title: str
    remarks: str  # such as " (decision, stale)"
    passages: tuple[tuple[int, int, str], ...]  # first line, last line, text

    @property
    def text(self) -> str:
        return "\n\n".join(text for _, _, text in self.passages)


@dataclass(frozen=True)
class Claim:
    text: str
    label: str
    quote: str
    start_line: int
    end_line: int


@dataclass(frozen=True)
class Answered:
    claims: tuple[Claim, ...]  # none if the pages do not answer the question
    dropped: tuple[str, ...] = ()  # claims whose page or quote does not exist
    title: str = ""  # set if the answer says something that no one page does


def answer(ask: Ask, question: str, readings: Sequence[Reading]) -> Answered:
    def check(reply: Answer) -> None:
        if reply["known"] and not _verified(reply, readings):
            raise BadAnswer("no claim gave the name of a page above and an exact quote from it")

    pages = (
        wrap(f"page: {r.label}\ntitle: {r.title}{r.remarks}\n\n{r.text}", tier_of(r.path))
        for r in readings
    )
    reply = ask("ask", "\n\n".join((*pages, f"Question: {question}")), SCHEMA, check)
    if not reply["known"]:
        return Answered(())
    claims = _verified(reply, readings)
    title = reply["title"].strip() if reply["new_insight"] else ""
    dropped = tuple(
        " ".join(claim["text"].split())
        for claim in reply["claims"]
        if not _verified({"claims": [claim]}, readings)
    )
    return Answered(claims, dropped, " ".join(title.split())[:120])


def _verified(reply: Answer, readings: Sequence[Reading]) -> tuple[Claim, ...]:
    by_name = {fold(name): r for r in reversed(readings) for name in (r.title, r.path)}
    by_name |= {fold(reading.label): reading for reading in readings}
    claims = []
    for claim in reply["claims"]:
        reading = by_name.get(fold(claim["page"].strip("[] ")))
        text, quote = " ".join(claim["text"].split()), " ".join(claim["quote"].split())
        if reading and text and (lines := _locate(quote, reading)):
            claims.append(Claim(text, reading.label, quote, *lines))
    return tuple(claims)


def _locate(quote: str, reading: Reading) -> tuple[int, int] | None:
    """The lines of the passage where the quote starts. Markup and case do not count."""
    wanted = _letters(quote)
    texts = [_letters(text) for _, _, text in reading.passages]
    if not wanted or (len(wanted.encode()) < _LEAST_QUOTE and wanted not in texts):
        return None
    at = "".join(texts).find(wanted)
    if at < 0:
        return (1, 1) if wanted in _letters(reading.title) else None
    for (start, end, _), text in zip(reading.passages, texts, strict=True):
        if (at := at - len(text)) < 0:
            return start, end
    return None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", fold(text))
