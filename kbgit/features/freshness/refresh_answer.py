"""Asks the model whether pages survive changes to their code, and applies the answers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kbgit.base.wrapper import one_line
from kbgit.wiki.evidence import citation_marks, strip_citations
from kbgit.wiki.limits import LONGEST_TITLE
from kbgit.wiki.markdown import Statement
from kbgit.wiki.model import TEXT, Answer, Ask, BadAnswer, list_of, one_of, record
from kbgit.wiki.page import Page, parse_page
from kbgit.wiki.writing import set_body, set_meta

CONFIRM, REWRITE, RETIRE = "confirm", "rewrite", "retire"
PAGES_PER_BATCH = 10

# How a compile marks a statement that no person made, on a page that a person stands behind.
ATTRIBUTION = re.compile(r"(?:- )?(According to [\w ]+: )")

_DIFF_CHARS = 40_000
_PAGE_CHARS = 30_000
_BATCH_CHARS = 80_000
_VERDICT_FIELDS = {
    "reason": TEXT,
    "verdict": one_of(CONFIRM, REWRITE, RETIRE),
    "title": TEXT,
    "summary": TEXT,
    "edits": list_of(record(statement={"type": "integer"}, text=TEXT)),
}
_ONE_PAGE = record(**_VERDICT_FIELDS)
_SEVERAL_PAGES = record(pages=list_of(record(page={"type": "integer"}, **_VERDICT_FIELDS)))


@dataclass(frozen=True)
class Question:
    """A page and the changes to its code, cut to the size that the model is shown."""

    page: Page
    statements: str
    changes: tuple[str, ...]
    is_whole: bool  # False if anything was cut or withheld

    @classmethod
    def of(cls, page: Page, changes: Sequence[str], *, is_whole: bool) -> "Question":
        statements = _numbered_statements(page)
        share = _DIFF_CHARS
        if sum(map(len, changes)) > _DIFF_CHARS:
            share //= len(changes)
        fits = len(statements) <= _PAGE_CHARS and all(len(text) <= share for text in changes)
        shown = tuple(_clipped(text, share) for text in changes)
        return cls(page, _clipped(statements, _PAGE_CHARS), shown, is_whole and fits)


@dataclass(frozen=True)
class Judgement:
    """The model's answer about one page. An empty title or summary means no change."""

    verdict: str
    reason: str
    title: str
    summary: str
    # (index into the page's statements, its new text or "" to remove it)
    edits: tuple[tuple[int, str], ...]
    # Whether the model saw all of the page and of its diffs.
    is_informed: bool


def in_batches(questions: Iterable[Question]) -> Iterator[list[Question]]:
    """Yield the questions in groups that each fit one call."""
    batch: list[Question] = []
    for question in questions:
        is_full = len(batch) == PAGES_PER_BATCH or len(_prompt([*batch, question])) > _BATCH_CHARS
        if batch and is_full:
            yield batch
            batch = []
        batch.append(question)
    if batch:
        yield batch


def judge(ask: Ask, batch: Sequence[Question]) -> dict[str, Judgement]:
    """Ask about the pages in one call. Return the usable answers, by the page's path."""
    schema = _ONE_PAGE if len(batch) == 1 else _SEVERAL_PAGES
    answer = ask("refresh", _prompt(batch), schema, lambda answer: _judgements(batch, answer))
    return _judgements(batch, answer)


def _prompt(batch: Sequence[Question]) -> str:
    """Return the pages, and then each change once, however many of the pages rest on it."""
    changes = list(dict.fromkeys(text for question in batch for text in question.changes))
    parts = []
    for number, question in enumerate(batch, 1):
        page = question.page
        own_changes = ", ".join(str(changes.index(text) + 1) for text in question.changes)
        parts.append(
            f"<page>\nPage: {number}\nChanges: {own_changes}\nTitle: {page.title}\n"
            f"Type: {page.type}\nSummary: {page.summary}\n\n{question.statements}\n</page>"
        )
    for number, text in enumerate(changes, 1):
        parts.append(f"<change>\nChange: {number}\n{text}\n</change>")
    return "\n".join(parts)


def _judgements(batch: Sequence[Question], answer: Answer) -> dict[str, Judgement]:
    """Return the usable verdicts by path. One bad verdict does not cost the others a retry."""
    verdicts = [{"page": 1, **answer}] if len(batch) == 1 else answer["pages"]
    usable, faults = {}, []
    for number, question in enumerate(batch, 1):
        own = [verdict for verdict in verdicts if verdict["page"] == number]
        try:
            if len(own) != 1:
                raise BadAnswer(f"page {number} must have exactly one verdict")
            _check(question.page, own[0])
        except BadAnswer as fault:
            faults.append(fault)
        else:
            usable[question.page.path] = _judgement(own[0], question.is_whole)
    if not usable:
        raise faults[0]
    return usable


def _judgement(verdict: Answer, is_informed: bool) -> Judgement:
    return Judgement(
        verdict["verdict"],
        one_line(verdict["reason"], 300),
        one_line(verdict["title"], LONGEST_TITLE),
        one_line(verdict["summary"], 400),
        tuple((edit["statement"] - 1, _new_text(edit)) for edit in verdict["edits"]),
        is_informed,
    )


def rewritten(data: bytes, judgement: Judgement) -> bytes:
    """Return the page with the model's edits. Other statements stay, with their citations."""
    page = parse_page("", data)
    lines = page.text.split("\n")
    # Last first, so that the line numbers of the others stay true.
    for index, text in sorted(judgement.edits, reverse=True):
        _replace_statement(lines, page.statements[index], text)
    data = set_body(data, "\n".join(lines[page.body_line - 1 :]))
    properties = {"title": judgement.title, "summary": judgement.summary}
    return set_meta(data, {key: text for key, text in properties.items() if text})


def _replace_statement(lines: list[str], old: Statement, text: str) -> None:
    """Put `text` in the place of a statement's lines. An empty text removes them."""
    start, end = old.start_line - 1, old.end_line
    if not text:
        is_between_blank_lines = not lines[start - 1] and lines[end : end + 1] == [""]
        if is_between_blank_lines:
            end += 1
        del lines[start:end]
        return
    if (attributed := ATTRIBUTION.match(old.text)) and not ATTRIBUTION.match(text):
        text = attributed[1] + text.removeprefix("- ")
    if old.text.startswith("- ") and not text.startswith("- "):
        text = f"- {text}"
    new_lines = text.split("\n")
    # Without them it would pass for a person's own writing, and outlive a forgotten session.
    if not new_lines[0].startswith(("```", "~~~")):
        new_lines[0] += citation_marks(old.text)
    lines[start:end] = new_lines


def _numbered_statements(page: Page) -> str:
    paragraphs, heading = [], ""
    for number, statement in enumerate(page.statements, 1):
        # On the statement's own line, a model copies the heading into its new text.
        if statement.heading != heading:
            heading = statement.heading
            paragraphs.append(f"## {heading}")
        paragraphs.append(f"[{number}] {strip_citations(statement.text)}")
    return "\n\n".join(paragraphs)


def _check(page: Page, answer: Answer) -> None:
    """Raise `BadAnswer` if the answer contradicts itself or does not fit the page."""
    if not answer["reason"].strip():
        raise BadAnswer("`reason` is empty")
    if answer["verdict"] == CONFIRM and answer["edits"]:
        raise BadAnswer("a page that needs edits is a `rewrite`, not a `confirm`")
    if answer["verdict"] != REWRITE:
        return
    keeps_title = answer["title"].strip() in ("", page.title)
    keeps_summary = answer["summary"].strip() in ("", page.summary)
    if answer["edits"]:
        _check_edits(answer["edits"], len(page.statements))
    elif keeps_title and keeps_summary:
        raise BadAnswer("a rewrite must edit a statement, the title or the summary")


def _check_edits(edits: list[Answer], statement_count: int) -> None:
    numbers = {edit["statement"] for edit in edits}
    if len(numbers) < len(edits) or min(numbers) < 1 or max(numbers) > statement_count:
        raise BadAnswer(f"each edit must name a different statement, 1 to {statement_count}")
    if len(edits) == statement_count and not any(edit["text"] for edit in edits):
        raise BadAnswer("a page with no statement left is a `retire`")


def _new_text(edit: Answer) -> str:
    """Return the text without its number, citations, or a markdown fence around all of it."""
    text = strip_citations(edit["text"]).strip().removeprefix(f"[{edit['statement']}] ")
    lines = text.split("\n")
    if lines[0] in ("```markdown", "```md") and lines[-1] == "```":
        lines = lines[1:-1]
    return "\n".join(lines)


def _clipped(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[:limit]}\n[{len(text) - limit} characters cut]"
