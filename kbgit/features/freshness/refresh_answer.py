"""Asks the model whether a page survives a change to its code, and applies the answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbgit.base.wrapper import one_line
from kbgit.code.findings import Finding
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.limits import LONGEST_TITLE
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
    verdict: str
    reason: str
    title: str
    summary: str
    # (index into the page's statements, its new text or "" to remove it)
    edits: tuple[tuple[int, str], ...]
    # Whether the model saw all of the page and of its diffs.
    is_informed: bool


def judge(ask: Ask, page: Page, changes: Sequence[tuple[Finding, str]]) -> Judgement:
    """`changes` pairs each outdated ref with the diff of its code."""
    text = "\n\n".join(
        f"[{number}] {f'({s.heading}) ' if s.heading else ''}{strip_citations(s.text)}"
        for number, s in enumerate(page.statements, 1)
    )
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
    """Statements that the model did not name stay as they are, with their citations."""
    page = parse_page("", data)
    rows = page.text.split("\n")
    for index, text in sorted(judgement.edits, reverse=True):
        old = page.statements[index]
        start, end = old.start_line - 1, old.end_line
        if text and old.text.startswith("- ") and not text.startswith("- "):
            text = f"- {text}"
        leaves_gap = not text and not rows[start - 1] and rows[end : end + 1] == [""]
        rows[start : end + leaves_gap] = text.split("\n") if text else []
    data = set_body(data, "\n".join(rows[page.body_line - 1 :]))
    headings = {"title": judgement.title, "summary": judgement.summary}
    return set_meta(data, {key: text for key, text in headings.items() if text})


def _check(page: Page, answer: Answer) -> None:
    numbers = [edit["statement"] for edit in answer["edits"]]
    if not answer["reason"].strip():
        raise BadAnswer("`reason` is empty")
    if answer["verdict"] == CONFIRM and numbers:
        raise BadAnswer("a page that needs edits is a `rewrite`, not a `confirm`")
    if answer["verdict"] != REWRITE:
        return
    kept = [("title", page.title), ("summary", page.summary)]
    if not numbers and all(answer[key].strip() in ("", text) for key, text in kept):
        raise BadAnswer("a rewrite must edit a statement, the title or the summary")
    if len(set(numbers)) < len(numbers) or not all(0 < n <= len(page.statements) for n in numbers):
        raise BadAnswer(f"each edit must name a different statement, 1 to {len(page.statements)}")
    if len(numbers) == len(page.statements) > 0 and not any(e["text"] for e in answer["edits"]):
        raise BadAnswer("a page with no statement left is a `retire`")


def _unfenced(text: str) -> str:
    lines = strip_citations(text).strip().split("\n")
    is_wrapped = lines[0] in ("```markdown", "```md") and lines[-1] == "```"
    return "\n".join(lines[1:-1] if is_wrapped else lines)


def _clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}\n[{len(text) - limit} characters cut]"
