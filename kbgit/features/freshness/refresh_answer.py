"""Asks the model whether a page survives a change to its code, and applies the answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbgit.base.wrapper import one_line
from kbgit.code.findings import Finding
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.limits import LONGEST_TITLE
from kbgit.wiki.markdown import Statement
from kbgit.wiki.model import TEXT, Answer, Ask, BadAnswer, list_of, one_of, record
from kbgit.wiki.page import Page, parse_page
from kbgit.wiki.writing import set_body, set_meta

CONFIRM, REWRITE, RETIRE = "confirm", "rewrite", "retire"

_DIFF_CHARS = 40_000
_PAGE_CHARS = 30_000
_SCHEMA = record(
    reason=TEXT,
    verdict=one_of(CONFIRM, REWRITE, RETIRE),
    title=TEXT,
    summary=TEXT,
    edits=list_of(record(statement={"type": "integer"}, text=TEXT)),
)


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


def judge(ask: Ask, page: Page, changes: Sequence[tuple[Finding, str]]) -> Judgement:
    """Ask the model about a page. `changes` pairs each outdated ref with the diff of its code."""
    text = _numbered_statements(page)
    share = _DIFF_CHARS // len(changes)
    parts = [
        f"<page>\nTitle: {page.title}\nType: {page.type}\nSummary: {page.summary}\n",
        f"{_clipped(text, _PAGE_CHARS)}\n</page>",
    ]
    for finding, diff in changes:
        commits = "".join(f"Commit: {c.date} {c.subject}\n" for c in finding.commits[:10])
        parts.append(f"<change>\n{finding}\n{commits}\n{_clipped(diff, share)}\n</change>")
    answer = ask("refresh", "\n".join(parts), _SCHEMA, lambda answer: _check(page, answer))
    return Judgement(
        answer["verdict"],
        one_line(answer["reason"], 300),
        one_line(answer["title"], LONGEST_TITLE),
        one_line(answer["summary"], 400),
        tuple((edit["statement"] - 1, _unfenced(edit["text"])) for edit in answer["edits"]),
        len(text) <= _PAGE_CHARS and all(len(diff) <= share for _, diff in changes),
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
    if old.text.startswith("- ") and not text.startswith("- "):
        text = f"- {text}"
    lines[start:end] = text.split("\n")


def _numbered_statements(page: Page) -> str:
    paragraphs = []
    for number, statement in enumerate(page.statements, 1):
        label = f"[{number}]"
        if statement.heading:
            label += f" ({statement.heading})"
        paragraphs.append(f"{label} {strip_citations(statement.text)}")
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


def _unfenced(text: str) -> str:
    """Return the text without citations, and without a markdown fence around all of it."""
    lines = strip_citations(text).strip().split("\n")
    if lines[0] in ("```markdown", "```md") and lines[-1] == "```":
        lines = lines[1:-1]
    return "\n".join(lines)


def _clipped(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[:limit]}\n[{len(text) - limit} characters cut]"
