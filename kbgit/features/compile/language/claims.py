"""Takes a sentence apart: its telling words, its claim without the reason, and its negation."""

import re
from functools import lru_cache

from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.page import Page
from kbgit.wiki.stems import stems
from kbgit.wiki.writing import unescape

NEGATION = re.compile(
    r"\b(?:not|never|no longer|avoid|stop|cannot|dont)\b|n['’]t\b|不要|不再|禁止|不能|别", re.I
)
_REASON = re.compile(
    r"(,? (?:because|since|so that|so (?:we|it|they) can|as it|as they|otherwise|due to)\b"
    r"|，?因为)|, (?:which|it)\b|[;—]| - | -- |(?<=\w[a-z\d`)][.!?])(?<!vs\.) "
    r"|, that['’]?s\b",
)
# The option that a choice is made against.
PASSED_OVER = re.compile(
    r"(?:\b(?:instead of|rather than|in place of)|(?:,| and| but) (?:not|never))"
    r" (?:the |an? )?(\S+)",
    re.I,
)
# Words that frame a statement and say nothing about its subject.
_FRAMING = """
    actually agree agreed already also always anymore avoid cannot choose chose decide decided
    decision forward go going important keep let lets longer make must need never note now ok okay
    please project remember reminder repo rule should stick stop sure use used using want well
    will yes
"""
_MARKUP = re.compile(r"^\s*(?:[-*+]|\d+\.) +(?:According to [\w ]+: )?|^According to [\w ]+: ")


@lru_cache(maxsize=4096)
def words(text: str) -> frozenset[str]:
    """Return the stems of the text, without those that only frame a statement."""
    return frozenset(stems(text)).difference(stems(_FRAMING))


def coverage(text: str, by: str) -> float:
    """Return the share of the words of `text` that `by` has too."""
    wanted = words(text)
    if not wanted:
        return 0.0
    return len(wanted & words(by)) / len(wanted)


@lru_cache(maxsize=4096)
def without_reason(text: str) -> str:
    """Return the text up to where it starts to give a reason or a comment."""
    for match in _REASON.finditer(text):
        claim = text[: match.start()]
        # A word or two before a dash is a label, not a claim.
        if words(claim) and (match[1] or len(claim.split()) > 2 or not claim.isascii()):
            return claim
    return text


def is_negative(text: str) -> bool:
    """Return True if the main clause forbids or denies. "Use tabs, not spaces" does neither."""
    return bool(NEGATION.search(PASSED_OVER.split(text)[0]))


def plain(statement: str) -> str:
    """Return a page's statement as it was said, without bullet, attribution or citations."""
    return " ".join(unescape(_MARKUP.sub("", strip_citations(statement))).split())


def main_claim(page: Page) -> str:
    """Return the page's first statement, or its title if it has none."""
    if not page.statements:
        return page.title
    return plain(page.statements[0].text)[:600]
