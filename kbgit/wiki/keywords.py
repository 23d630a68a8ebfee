"""The words of a page by which to tell whether a change to its code bears on what it says."""

import re
from collections.abc import Iterable

from kbgit.rank.english import STOP_WORDS
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.page import Page
from kbgit.wiki.refs import AUTOMATIC_MARK, code_names, sentences

_QUOTED = re.compile(r"`([^`]+)`")
# A file's name says where the code is, and nothing of what it does.
_FILE = re.compile(r"[\w./@-]*/[\w.-]+\.\w+|(?<![\w.])[\w-]+\.[a-z]{1,4}(?![\w.(])")
_NUMBER = re.compile(r"(?<![\w.])\d+")
_NUMBER_WORDS = "two three four five six seven eight nine ten".split()

# What a page writes as code, and its numbers.
Keywords = tuple[str, ...]


def needs_keywords(anchors: Iterable[str]) -> bool:
    """Return True if kb chose any of the refs that have these anchors."""
    return any(AUTOMATIC_MARK in anchor for anchor in anchors)


def keywords_of(page: Page) -> Keywords | None:
    """Return the page's keywords, or None if none of its refs needs them."""
    if not needs_keywords(page.anchors):
        return None
    text = _FILE.sub(" ", f"{page.title}\n\n{page.summary}\n\n{strip_citations(page.body)}")
    names = {name for sentence in sentences(text) for name in _names_in(sentence)}
    return tuple(sorted(names))


def _names_in(sentence: str) -> set[str]:
    code = " ".join([*_QUOTED.findall(sentence), *code_names(sentence)])
    names = {word for word in re.findall(r"\w+", code) if word not in STOP_WORDS}
    names = {name for name in names if len(name) > 1}
    words = re.findall(r"\w+", sentence.lower())
    spelled = {str(number) for number, word in enumerate(_NUMBER_WORDS, 2) if word in words}
    return names | spelled | set(_NUMBER.findall(sentence))
