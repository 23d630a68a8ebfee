"""Compares the statements of pages, for merging them and for finding what a merge would lose."""

import re

from kbgit.features.compile.language.claims import without_reason, words
from kbgit.features.compile.language.sameness import differ, includes, said, same_words
from kbgit.wiki.markdown import Statement
from kbgit.wiki.page import Page

_LINK = re.compile(r"(?<!!)(?:\[\[[^\[\]\n]*\]\]|\[[^\[\]\n]*\]\([^()\s:]*\))")


def without_links(text: str) -> str:
    return " ".join(_LINK.sub("", said(text)).split())


def claims(page: Page) -> list[Statement]:
    """Return the page's statements, without those that are only a link. Embeds stay."""
    return [s for s in page.statements if any(map(str.isalnum, without_links(s.text)))]


def substance(page: Page) -> tuple[str, list[str]]:
    """Return the page's status and what it says. Changing its links or tags alters neither."""
    return page.status, [without_links(statement.text) for statement in claims(page)]


def is_twin(one: Statement, other: Statement) -> bool:
    """Return True if both have the same words. A heading such as "Don't" must agree too."""
    return same_words(one.text, other.text) and not differ(one.heading, other.heading)


def clash(one: Statement, other: Statement) -> str:
    """Return how two statements that are worded much alike disagree, or ""."""
    first, second = subject(one.text), subject(other.text)
    fewer, more = sorted((len(first), len(second)))
    if not fewer or len(first & second) < max(0.7 * fewer, 0.5 * more):
        return ""
    if same_words(one.text, other.text):
        return differ(one.heading, other.heading)
    return differ(one.text, other.text)


def subject(text: str) -> set[str]:
    """Return the words of the text's claim, without the reason or any number."""
    return {word for word in words(without_reason(said(text))) if not word[0].isdigit()}


def covers(texts: list[str], statement: str) -> bool:
    """Whether one of the texts has every word and number of the statement, and agrees with it."""
    wanted = without_links(statement)
    return any(wanted == text or includes(text, wanted) for text in texts)
