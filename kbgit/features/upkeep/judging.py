"""Asks a model about one candidate, showing it only that candidate's pages."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from kbgit.base.wrapper import one_line
from kbgit.features.compile.checks.grounding import is_borne_out, is_harmless, plain_line
from kbgit.features.compile.checks.vetting import summary_from
from kbgit.features.compile.language.sameness import differ, essence, said
from kbgit.features.upkeep.comparing.wording import claims, clash, covers, without_links
from kbgit.features.upkeep.fixes.merging import statement_id
from kbgit.features.upkeep.fixes.outdated import can_supersede, superseding
from kbgit.features.upkeep.fixes.overloaded import units
from kbgit.features.upkeep.steps import MERGE, Step
from kbgit.wiki.evidence import cited_ids
from kbgit.wiki.limits import LONGEST_TITLE
from kbgit.wiki.markdown import Statement
from kbgit.wiki.model import TEXT, Answer, Ask, BadAnswer, list_of, one_of, record
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import inert

_PROMPT_CHARS = 24_000
_NUMBERS = list_of({"type": "integer"})
_SPLIT = record(reason=TEXT, parts=list_of(record(title=TEXT, summary=TEXT, units=_NUMBERS)))


def judge(ask: Ask, snapshot: Snapshot, step: Step) -> Step | None:
    """Return the step to propose, or None if the model would leave the pages as they are."""
    pages = [snapshot.page(path) for path in step.pages]
    return _judge_pair(ask, step, *pages) if step.kind == MERGE else _judge_split(ask, step, *pages)


def sparing_persons(snapshot: Snapshot, step: Step) -> Step:
    """Return the step without any joining of statements that would lose a person's own words."""
    by_id = {statement_id(s): s for path in step.pages for s in claims(snapshot.page(path))}

    def is_safe(group: dict[str, Any]) -> bool:
        members = [by_id[found] for found in group["ids"]]
        result = [without_links(group["text"] or members[0].text)]
        return all(cited_ids(s.text) or covers(result, s.text) for s in members)

    if "same" not in step.details:
        return step
    return replace(step, details={**step.details, "same": [*filter(is_safe, step.details["same"])]})


def _judge_pair(ask: Ask, step: Step, extra: Page, keeper: Page) -> Step | None:
    first, second = claims(keeper), claims(extra)
    verdicts = ["distinct"]
    if not step.details["conflict"]:
        verdicts.append("merge")
    if can_supersede(extra, keeper):
        verdicts.append("a_is_outdated")
    if can_supersede(keeper, extra):
        verdicts.append("b_is_outdated")
    prompt = json.dumps(
        {"a": _described(keeper, first), "b": _described(extra, second), "verdicts": verdicts},
        ensure_ascii=False,
        indent=1,
    )
    if len(verdicts) == 1 or len(prompt) > 4 * _PROMPT_CHARS:
        return None
    same = list_of(record(a={"type": "integer"}, b={"type": "integer"}, text=TEXT))
    schema = record(reason=TEXT, verdict=one_of(*verdicts), same=same, title=TEXT, summary=TEXT)
    answer = ask("reorganize-pair", prompt, schema, lambda a: _check_pair(a, first, second))
    why = _reason(answer)
    if answer["verdict"] == "distinct":
        return None
    if answer["verdict"] == "a_is_outdated":
        return superseding(keeper, extra, why)
    if answer["verdict"] == "b_is_outdated":
        return superseding(extra, keeper, why)
    # Another's words must not reach a person's statement, title or summary.
    may_reword = keeper.is_trusted == extra.is_trusted
    details: dict[str, Any] = {"same": list(_groups(answer, first, second, may_reword))}
    if may_reword:
        details |= _labels(answer, f"{keeper.text} {extra.text}")
    return Step(
        MERGE, step.pages, f"Merge {extra.name} into {keeper.name}: {why}", step.key, details
    )


def _described(page: Page, statements: list[Statement]) -> dict[str, Any]:
    shown = {
        "title": page.title,
        "type": page.type,
        "summary": page.summary,
        "written": page.created[:10],
        "stated_by": page.stated_by or "user",
        "code": page.refs[:10],
        "statements": [_numbered(number, each) for number, each in enumerate(statements, 1)],
    }
    return {key: value for key, value in shown.items() if value}


def _numbered(number: int, statement: Statement) -> str:
    if statement.heading:
        return f"{number}. [{statement.heading}] {said(statement.text)}"
    return f"{number}. {said(statement.text)}"


def _check_pair(answer: Answer, first: list[Statement], second: list[Statement]) -> None:
    if not answer["reason"].strip():
        raise BadAnswer("`reason` is empty")
    for side, statements in (("a", first), ("b", second)):
        if not all(0 < group[side] <= len(statements) for group in answer["same"]):
            raise BadAnswer(f"the statements of `{side}` are numbered 1 to {len(statements)}")


def _groups(
    answer: Answer, first: list[Statement], second: list[Statement], may_reword: bool
) -> Iterator[dict[str, Any]]:
    """Yield the pairs of statements to join. Two that clash both stay, whatever the model says."""
    for group in answer["same"]:
        kept, dropped = first[group["a"] - 1], second[group["b"] - 1]
        if clash(kept, dropped) or "numbers" in differ(kept.text, dropped.text):
            continue
        is_shared = sum(other["a"] == group["a"] for other in answer["same"]) > 1
        text = plain_line(group["text"]) if may_reword and not is_shared else ""
        if text and not _is_faithful(text, kept, dropped):
            continue
        yield {"ids": [statement_id(kept), statement_id(dropped)], "text": inert(text)}


def _is_faithful(text: str, kept: Statement, dropped: Statement) -> bool:
    """Return True if the model's `text` can stand for both statements."""
    both = f"{said(kept.text)} {said(dropped.text)}"
    is_prose = "\n" not in kept.text.strip() or kept.text.lstrip()[0] not in "`~|>"
    if not is_prose or "[[" in both or _numbers(text) != _numbers(both):
        return False
    if differ(text, kept.text) and differ(text, dropped.text):
        return False
    return is_borne_out(text, both, 0.7)


def _numbers(text: str) -> set[str]:
    return {word for word in essence(text) if word[0].isdigit()}


def _judge_split(ask: Ask, step: Step, page: Page) -> Step | None:
    found = units(page)
    share = max(_PROMPT_CHARS // len(found), 60)
    shown = [f"{n}. {one_line(said(unit.text), share)}" for n, unit in enumerate(found[:400], 1)]
    prompt = {"title": page.title, "type": page.type, "characters": len(page.body), "units": shown}
    answer = ask(
        "reorganize-split",
        json.dumps(prompt, ensure_ascii=False, indent=1),
        _SPLIT,
        lambda given: _check_split(given, page, len(shown), len(found)),
    )
    if not answer["parts"]:
        return None
    parts = [
        {**_labels(part, page.text), "units": sorted(number - 1 for number in part["units"])}
        for part in answer["parts"]
    ]
    reason = f"Split {page.name}: {_reason(answer)}"
    return replace(step, reason=reason, details={"parts": parts}, is_sure=True)


def _check_split(answer: Answer, page: Page, units_shown: int, units_in_all: int) -> None:
    numbers = [number for part in answer["parts"] for number in part["units"]]
    if len(set(numbers)) < len(numbers) or not all(0 < n <= units_shown for n in numbers):
        raise BadAnswer(f"each unit, 1 to {units_shown}, can be in one part at most")
    if not all(part["units"] and _labels(part, page.text)["title"] for part in answer["parts"]):
        raise BadAnswer("each part needs a unit, and a title in the page's own terms")
    if len(answer["parts"]) == 1 and len(numbers) == units_in_all:
        raise BadAnswer("one part with every unit is no split: give no parts")


def _reason(answer: Answer) -> str:
    return one_line(plain_line(answer["reason"]), 240)


def _labels(answer: Answer, text: str) -> dict[str, str]:
    """Return the answer's title and summary. Each is "" unless the text bears it out."""
    title = summary_from(answer["title"])[:LONGEST_TITLE]
    if not is_harmless(title, text):
        title = ""
    summary = summary_from(answer["summary"])
    if not is_borne_out(summary, text, 0.5) or not _numbers(summary) <= _numbers(text):
        summary = ""
    return {"title": title, "summary": summary}
