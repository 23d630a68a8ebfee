"""Has a model say which facts the pages hold, and which pages are worth keeping."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.judging import verdicts_on
from kbgit.wiki.model import TEXT, list_of, one_of, record
from kbgit.wiki.page import Page

_WORTH = """\
These pages are a software project's memory, written from its coding sessions. Give a verdict on
each. A page is worth keeping if a developer or a coding agent who works on this project a month
later would act better for knowing it. It is not if it only reports work that was done, is general
knowledge, holds for one task alone, can't be understood by itself, or repeats another page.
"""
_FACTS = """
Also list in `facts` the ids of the facts below that the page holds. It holds a fact if a reader
would learn the fact's main point from it. The wording may differ, and a minor detail may be
missing. A page that merely touches the subject does not hold it.

"""
_SCHEMA = record(
    pages=list_of(record(name=TEXT, reason=TEXT, keep=one_of("yes", "no"), facts=list_of(TEXT)))
)


def judge(
    pages: Mapping[str, Page], facts: Sequence[Mapping[str, str]], command: str
) -> list[dict[str, Any]] | None:
    """A verdict for each page, or None if `command` has no answer."""
    listed = "\n".join(json.dumps({"id": fact["id"], "fact": fact["fact"]}) for fact in facts)
    system = _WORTH + (_FACTS + listed if facts else "Leave `facts` empty.")
    return verdicts_on(pages, system, _SCHEMA, command)
