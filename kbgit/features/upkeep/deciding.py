"""Chooses which candidates become steps, with the model's verdicts on the doubtful ones."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from kbgit.features.upkeep.asking import Asker
from kbgit.features.upkeep.judging import batches, judge
from kbgit.features.upkeep.steps import (
    CONNECT,
    DISPUTE,
    LINK,
    MERGE,
    RETIRE,
    SPLIT,
    Step,
    stamped,
)
from kbgit.vault.progress import OnStep
from kbgit.wiki.change import counted
from kbgit.wiki.page import page_name
from kbgit.wiki.snapshot import Snapshot

# More links than this would bury the items that need thought.
_MOST_LINKS = 25


def is_for_a_model(step: Step) -> bool:
    return not step.is_sure or step.kind == SPLIT


def question_key(snapshot: Snapshot, step: Step) -> str:
    return f"{step.key} {stamped(snapshot, step).seen}"


def decided(
    base: Snapshot, found: Sequence[Step], waiting: Sequence[Step], asker: Asker, on_step: OnStep
) -> tuple[list[Step], list[Step]]:
    """Return the steps to take, and the candidates that nobody has judged."""
    on_step("Judging candidates", 0, len(found))
    verdicts = _verdicts(base, [s for s in found if is_for_a_model(s)], waiting, asker, on_step)
    steps: dict[str, Step] = {}
    undecided = []
    # A model's answer is about pages as they are, so each page gets one such change in a run.
    changing: set[str] = set()
    for candidate in found:
        step = verdicts.get(candidate.key)
        if not is_for_a_model(candidate):
            steps.setdefault(candidate.key, candidate)
        elif step and step.kind == DISPUTE:
            steps.setdefault(step.key, step)
        elif step and changing.isdisjoint(step.pages):
            changing.update(step.pages)
            steps.setdefault(step.key, step)
        elif not step and not asker.has_declined(question_key(base, candidate)):
            undecided.append(candidate)
    unjudged = {candidate.key for candidate in undecided}
    ready = [s for s in steps.values() if not (s.details.get("if_distinct") and s.key in unjudged)]
    return _without_needless(ready), undecided


def _verdicts(
    base: Snapshot, doubtful: list[Step], waiting: Sequence[Step], asker: Asker, on_step: OnStep
) -> dict[str, Step]:
    """Return, by key, an earlier run's answer, or the model's, or the candidate if code is sure."""
    earlier = {step.key: step for step in waiting if step.kind in (MERGE, SPLIT, RETIRE)}
    verdicts = {
        step.key: earlier[step.key]
        for step in doubtful
        if step.key in earlier and (asker.model or not step.is_sure)
    }
    unanswered = [step for step in doubtful if step.key not in verdicts]
    # There are few splits, and they must not wait behind every pair.
    unanswered.sort(key=lambda step: step.kind != SPLIT)
    answers = _ask(base, unanswered[: asker.left], asker, on_step)
    for step in unanswered:
        if answer := answers.get(step.key):
            verdicts[step.key] = answer
        elif step.is_sure and step.key not in answers:
            verdicts[step.key] = step
    return verdicts


def _ask(
    base: Snapshot, candidates: list[Step], asker: Asker, on_step: OnStep
) -> dict[str, Step | None]:
    """Return the model's answer, or None, for each candidate that it was asked about."""
    groups = list(batches(base, candidates))
    answers: dict[str, Step | None] = {}
    for number, batch in enumerate(groups):
        if not asker.can_ask:
            break
        on_step("Judging candidates", number, len(groups))
        keys = [question_key(base, step) for step in batch]
        given = asker.ask_together(keys, _named(batch), partial(judge, snapshot=base, batch=batch))
        answers.update(zip((step.key for step in batch), given, strict=True))
    return answers


def _named(batch: Sequence[Step]) -> str:
    first = " and ".join(map(page_name, reversed(batch[0].pages)))
    return f"{first}, and {counted(len(batch) - 1, 'other pair')}" if batch[1:] else first


def _without_needless(steps: list[Step]) -> list[Step]:
    """Return the steps without links that are too many or to pages that go, or unsafe merges."""
    leaving = {step.pages[0] for step in steps if step.kind in (RETIRE, MERGE)}
    disputed = {path for step in steps if step.kind == DISPUTE for path in step.pages}
    counts: Counter[str] = Counter()
    kept = []
    for step in steps:
        if step.kind in (LINK, CONNECT):
            counts[step.kind] += 1
            if counts[step.kind] > _MOST_LINKS or not (leaving | disputed).isdisjoint(step.pages):
                continue
        # A person must first say which side is right.
        if step.kind != MERGE or disputed.isdisjoint(step.pages):
            kept.append(step)
    return kept
