"""A link names a heading that its page does not have.

The link still opens the page. Headings match without case and most punctuation, `#A#B` is B
below A, and a markdown link may use the anchor that GitHub gives the heading.
"""

import difflib
import re
from collections.abc import Iterator

from kbgit.lint.finding import WARNING, Finding
from kbgit.lint.scope import Rule, Scope
from kbgit.wiki.links import find_section, fold


def check(scope: Scope) -> Iterator[Finding]:
    for page, link, found in scope.links:
        if not (link.heading.strip("# ") and found and found[0].endswith(".md")):
            continue
        target = scope.snapshot.page(found[0])
        if find_section(target, link.heading) is not None:
            continue
        headings = [section.heading for section in target.sections if section.level]
        if not link.raw.endswith("]]") and _is_anchor(link.heading, headings):
            continue
        yield Finding(
            page.path,
            link.line,
            f"links to the heading “{link.heading}”, which {target.path} does not have",
            _hint(link.heading, headings),
            f"{link.target}#{link.heading}",
        )


def _hint(wanted: str, headings: list[str]) -> str:
    if close := difflib.get_close_matches(wanted, headings, n=1):
        return f"did you mean “{close[0]}”?"
    return "link to the page, or to another heading"


def _is_anchor(fragment: str, headings: list[str]) -> bool:
    anchors = {re.sub(r"[^\w -]", "", fold(heading)).replace(" ", "-") for heading in headings}
    # GitHub numbers the anchors of repeated headings.
    return bool(anchors & {fold(fragment), re.sub(r"-\d+$", "", fold(fragment))})


RULE = Rule("dead-heading", WARNING, __doc__, check, local=False)
