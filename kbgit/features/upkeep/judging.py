"""Asks a model about candidates, showing it only their pages."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from kbgit.base.wrapper import one_line
from kbgit.features.compile.checks.grounding import is_borne_out, is_harmless, plain_line
from kbgit.features.compile.checks.vetting import summary_from
from kbgit.features.compile.language.sameness import differ, essence, said
from kbgit.features.disputes.noticing import can_be_disputed
from kbgit.features.upkeep.comparing.wording import claims, clash, covers, without_links
from kbgit.features.upkeep.fixes.merging import statement_id
from kbgit.features.upkeep.fixes.outdated import can_supersede, superseding
from kbgit.features.upkeep.fixes.overloaded import units
from kbgit.features.upkeep.fixes.rivals import disputing
from kbgit.features.upkeep.steps import MERGE, Step
from kbgit.wiki.contradictions import Claim, claims_of
from kbgit.wiki.evidence import cited_ids
from kbgit.wiki.limits import LONGEST_TITLE
from kbgit.wiki.markdown import Statement
from kbgit.wiki.model import TEXT, Answer, Ask, BadAnswer, list_of, one_of, record
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import inert

_PROMPT_CHARS = 24_000
_PAIRS_AT_ONCE = 15
_NUMBERS = list_of({"type": "integer"})
_SPLIT = record(reason=TEXT, parts=list_of(record(title=TEXT, summary=TEXT, units=_NUMBERS)))
_NUMBER = {"type": "integer"}
_VERDICTS = one_of("distinct", "merge", "contradict", "a_is_outdated", "b_is_outdated")
_SAME = list_of(record(a=_NUMBER, b=_NUMBER, text=TEXT))
_PAIR = record(number=_NUMBER, reason=TEXT, verdict=_VERDICTS, same=_SAME, title=TEXT, summary=TEXT)


def batches(snapshot: Snapshot, steps: Sequence[Step]) -> Iterator[list[Step]]:
    """Yield the candidates in groups that each make one request. A split is asked alone."""
    batch: list[Step] = []
    size = 0
    for step in (step for step in steps if step.kind == MERGE):
        length = sum(len(snapshot.page(path).body) for path in step.pages)
        if batch and (len(batch) == _PAIRS_AT_ONCE or size + length > _PROMPT_CHARS):
            yield batch
            batch, size = [], 0
        batch.append(step)
        size += length
    if batch:
        yield batch
    yield from ([step] for step in steps if step.kind != MERGE)


def judge(ask: Ask, snapshot: Snapshot, batch: Sequence[Step]) -> list[Step | None]:
    """Return for each candidate the step to take, or None if its pages should stay as they are."""
    if batch[0].kind != MERGE:
        return [_judge_split(ask, step, snapshot.page(step.pages[0])) for step in batch]
    questions = {number: _question(snapshot, step) for number, step in enumerate(batch, 1)}
    pairs = [{"number": number, **question} for number, question in questions.items()]
    prompt = json.dumps({"pairs": pairs}, ensure_ascii=False, indent=1)
    if len(prompt) > 4 * _PROMPT_CHARS:
        return [None for _ in batch]

    def check(answer: Answer) -> None:
        if sorted(each["number"] for each in answer["pairs"]) != list(questions):
            raise BadAnswer(f"answer once for each pair, numbered 1 to {len(questions)}")
        for each in answer["pairs"]:
            _check_pair(each, questions[each["number"]])

    answer = ask("reorganize-pair", prompt, record(pairs=list_of(_PAIR)), check)
    answers = sorted(answer["pairs"], key=lambda each: each["number"])
    return [_step_for(snapshot, step, each) for step, each in zip(batch, answers, strict=True)]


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


def _question(snapshot: Snapshot, step: Step) -> dict[str, Any]:
    extra, keeper = map(snapshot.page, step.pages)
    allowed = {
        "distinct": True,
        "merge": not step.details["conflict"],
        "contradict": can_be_disputed(snapshot, keeper, extra),
        "a_is_outdated": can_supersede(extra, keeper),
        "b_is_outdated": can_supersede(keeper, extra),
    }
    return {
        "a": _described(keeper, claims(keeper)),
        "b": _described(extra, claims(extra)),
        "verdicts": [verdict for verdict, is_allowed in allowed.items() if is_allowed],
    }


def _step_for(snapshot: Snapshot, step: Step, answer: Answer) -> Step | None:
    extra, keeper = map(snapshot.page, step.pages)
    first, second = claims(keeper), claims(extra)
    why = _reason(answer)
    if answer["verdict"] == "distinct":
        return None
    if answer["verdict"] == "contradict":
        clashing = next(iter(answer["same"]), {"a": 0, "b": 0})
        return disputing((_claim(keeper, clashing["a"]), _claim(extra, clashing["b"])))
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


def _claim(page: Page, number: int) -> Claim:
    """Return the claim for a statement's number. Number 0 is the title and the summary."""
    main, *further = claims_of(page)
    named = claims(page)[number - 1 : number] if number else []
    return next((claim for claim in further if claim.statement in named), main)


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


def _check_pair(answer: Answer, question: dict[str, Any]) -> None:
    pair = f"pair {answer['number']}"
    if not answer["reason"].strip():
        raise BadAnswer(f"the `reason` of {pair} is empty")
    if answer["verdict"] not in question["verdicts"]:
        raise BadAnswer(f"the verdict on {pair} must be one of its `verdicts`")
    lowest = 1 if answer["verdict"] == "merge" else 0
    for side in ("a", "b"):
        count = len(question[side].get("statements", ()))
        if not all(lowest <= group[side] <= count for group in answer["same"]):
            raise BadAnswer(f"in {pair}, the statements of `{side}` are numbered 1 to {count}")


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
