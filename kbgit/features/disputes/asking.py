"""Asks a model, in one request, which of several pairs of pages contradict each other."""

import json
from collections.abc import Sequence
from typing import Any

from kbgit.base.wrapper import one_line
from kbgit.privacy.screen import screened
from kbgit.vault.related.scoring import Pair
from kbgit.wiki.contradictions import Claim, Contradiction, claims_of
from kbgit.wiki.model import TEXT, Answer, Ask, BadAnswer, list_of, record
from kbgit.wiki.page import Page

PAIRS_AT_ONCE = 20
_MOST_CLAIMS = 8
_CLAIM_CHARS = 300
_SCHEMA = record(contradictions=list_of(record(why=TEXT, first=TEXT, second=TEXT)))


def contradictions_among(ask: Ask, pairs: Sequence[Pair]) -> list[Contradiction]:
    """Return the claims that the model finds to contradict each other, for these pairs only."""
    pages = {page.path: page for pair in pairs for page in (pair.one, pair.other)}
    labels = {path: f"p{number}" for number, path in enumerate(pages, 1)}
    claims = {
        f"{labels[path]}.{number}": claim
        for path, page in pages.items()
        for number, claim in enumerate(claims_of(page)[:_MOST_CLAIMS], 1)
    }
    prompt = {
        "pages": {labels[path]: _described(page, claims) for path, page in pages.items()},
        "pairs": [f"{labels[pair.one.path]} {labels[pair.other.path]}" for pair in pairs],
    }

    def check(answer: Answer) -> None:
        for found in answer["contradictions"]:
            if found["first"] not in claims or found["second"] not in claims:
                raise BadAnswer("`first` and `second` must be the ids of claims, such as p1.1")

    answer = ask("contradictions", json.dumps(prompt, ensure_ascii=False), _SCHEMA, check)
    asked = {frozenset((pair.one.path, pair.other.path)) for pair in pairs}
    given = ((claims[each["first"]], claims[each["second"]]) for each in answer["contradictions"])
    return [(one, other) for one, other in given if {one.page.path, other.page.path} in asked]


def _described(page: Page, claims: dict[str, Claim]) -> dict[str, Any]:
    shown = {"title": page.title, "type": page.type, "code": page.refs[:3]}
    shown |= {label: _text(claim) for label, claim in claims.items() if claim.page is page}
    return {key: value for key, value in shown.items() if value}


def _text(claim: Claim) -> str:
    heading = f"[{claim.statement.heading}] " if claim.statement and claim.statement.heading else ""
    parts = dict.fromkeys(filter(None, (claim.text, claim.detail)))
    return heading + " ".join(one_line(screened(part), _CLAIM_CHARS) for part in parts)
