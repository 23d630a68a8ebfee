"""Edits to a page, one statement at a time. Every other line stays as it is."""

import re
from collections.abc import Callable, Iterable

from kbgit.features.compile.checks.grounding import Grounded
from kbgit.features.compile.language.claims import coverage, plain
from kbgit.features.compile.language.sameness import restates
from kbgit.wiki.evidence import Evidence, citations, cite
from kbgit.wiki.links import find_section
from kbgit.wiki.markdown import Section, Statement
from kbgit.wiki.page import Page, parse_page
from kbgit.wiki.writing import append_to_section, encode_like, inert, set_meta

RELATED = "Related"
_ATTRIBUTIONS = {
    "assistant": "the assistant",
    "tool": "tool output",
    "document": "a document",
    "web": "a web page",
}
_CODE_OR_ESCAPED_LINK = re.compile(r"(`+)[^`]+\1|!?\\\[\\\[([^\[\]|]+)(?:\|([^\[\]]*))?\]\]")
BULLET = re.compile(r"\s*(?:[-*+]|\d+\.) +")


def markup(fact: Grounded, link_target: Callable[[str], str], *, attributed: bool = False) -> str:
    """Return the fact as markdown, linking only to its quotes and to pages that exist."""

    def relink(match: re.Match[str]) -> str:
        name, label = match[2], match[3] or match[2]
        if match[1] or any(f"[[{name}" in evidence.text for evidence in fact.evidence):
            return match[0]
        target = link_target(name.partition("#")[0])
        if not target:
            return label
        if target == label:
            return f"[[{target}]]"
        return f"[[{target}|{label}]]"

    text = _CODE_OR_ESCAPED_LINK.sub(relink, inert(fact.text))
    if attributed and fact.speaker != "user":
        text = f"According to {_ATTRIBUTIONS[fact.speaker]}: {text}"
    return " ".join([text, *map(cite, fact.evidence)])


def add_statement(data: bytes, section: str, text: str) -> bytes:
    """Return the page with a new bullet under `section`, or with none a new paragraph."""
    heading = inert(section).replace("#", "").strip()
    page = parse_page("", data)
    related = find_section(page, RELATED)
    if heading and related is not None and find_section(page, heading) is None:
        # A new section goes above the links, which end the page.
        rows, at = page.text.split("\n"), page.sections[related].start_line - 1
        rows[at:at] = [f"## {heading}", "", f"- {text}", ""]
        return encode_like(data, "\n".join(rows))
    return append_to_section(data, heading, [f"- {text}" if heading else text])


def replace_statement(data: bytes, old: Statement, text: str) -> bytes:
    bullet = BULLET.match(old.text)
    return _rewrite(data, old, (bullet[0] if bullet else "") + text)


def add_citations(data: bytes, statement: Statement, evidence: Iterable[Evidence]) -> bytes:
    added = [link for link in map(cite, evidence) if link not in statement.text]
    return _rewrite(data, statement, " ".join([statement.text, *added])) if added else data


def remove_statements(data: bytes, unwanted: Iterable[Statement]) -> bytes:
    """Return the page without these statements, and without any heading that they leave empty."""
    unwanted = sorted(unwanted, key=lambda statement: -statement.start_line)
    for statement in unwanted:
        data = _rewrite(data, statement, "")
    emptied = {statement.heading for statement in unwanted}
    for section in reversed(parse_page("", data).sections):
        if section.heading in emptied and not section.text:
            data = _rewrite(data, section, "")
    return data


def statement_like(page: Page, quoted: str) -> Statement | None:
    """Return the statement that a model meant, though it copied it in part or with slips."""
    wanted = plain(quoted)
    if not wanted:
        return None
    for statement in page.statements:
        text = plain(statement.text)
        if wanted == text or min(coverage(wanted, text), coverage(text, wanted)) >= 0.8:
            return statement
    return None


def statement_saying(page: Page, fact: Grounded) -> Statement | None:
    """Return the statement that already says what the fact does, if there is one."""
    for statement in page.statements:
        text = plain(statement.text)
        if text == fact.text or restates(fact.text, text):
            return statement
    return None


def is_users(statement: Statement) -> bool:
    """Return True if the user said the statement, or a person wrote it."""
    cited = citations(statement.text)
    return not cited or any(citation.speaker == "user" for citation in cited)


def extend_lists(data: bytes, lists: dict[str, Iterable[str]]) -> bytes:
    """Add values to list properties, after those that are there."""
    page = parse_page("", data)
    updates = {}
    for key, values in lists.items():
        known = {value.lower() for value in page.values(key)}
        if added := [value for value in dict.fromkeys(values) if value.lower() not in known]:
            updates[key] = [*page.values(key), *added]
    return set_meta(data, updates) if updates else data


def _rewrite(data: bytes, part: Statement | Section, text: str) -> bytes:
    rows = parse_page("", data).text.split("\n")
    first, last = part.start_line - 1, part.end_line
    follows_gap = rows[first - 1].strip() in ("", "---")
    if not text and follows_gap and last < len(rows) and not rows[last].strip():
        last += 1
    rows[first:last] = [text] if text else []
    return encode_like(data, "\n".join(rows).rstrip("\n") + "\n")
