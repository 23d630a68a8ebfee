"""What a filed answer rests on, in a form that shows when any of it has changed.

An answer's `basis` property holds the gist of each page that it cites. A gist depends on no
name, so a rename, a new citation or a new link leaves the answer standing.
"""

import hashlib
import re

from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.page import Page, is_page

BASIS = "basis"

# An archived page is unused, not wrong.
_OVERTURNED = ("superseded", "retired", "deprecated", "refuted", "rejected")
_HEADING_OR_BULLET = re.compile(r"\n(?:#{1,6} .*|\s*[-*+] )")
_LINK = re.compile(r"\[\[[^\[\]\n]*\]\]")


def is_filed_answer(page: Page) -> bool:
    """Return whether a model or an agent wrote this page as an answer, from other pages."""
    is_generated = bool(page.value("made_by")) or page.stated_by in ("assistant", "web")
    # One that was compiled from a source rests on that source's quotes instead.
    return page.type == "qa" and is_generated and is_page(page.path) and not page.sources


def is_from_repository(page: Page) -> bool:
    """Return whether `kb ingest` generated this page from a repository's files."""
    # The only other generated pages are the summaries of documents.
    return bool(page.value("generated")) and page.type != "source-summary"


def follows_its_pages(page: Page) -> bool:
    """Return whether this is an answer that holds only while its pages do."""
    return is_filed_answer(page) and page.is_current and not page.pinned


def gist(page: Page) -> str:
    """Return a digest of what the page says, or "" if it no longer holds."""
    if page.status in _OVERTURNED or page.flag("disputed"):
        return ""
    lines = strip_citations(f"\n{page.summary}\n{page.body}")
    said = _LINK.sub("", _HEADING_OR_BULLET.sub("\n", lines))
    words = " ".join([page.value("title"), *said.split()])
    return "g" + hashlib.sha256(words.encode("utf-8", "replace")).hexdigest()[:8]
