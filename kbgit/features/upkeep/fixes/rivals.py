"""Finds pages that contradict each other outright."""

from collections.abc import Iterator

from kbgit.features.disputes.noticing import can_be_disputed
from kbgit.features.disputes.outright import outright_contradiction
from kbgit.features.upkeep.steps import DISPUTE, Step, pair_key
from kbgit.features.upkeep.survey import Survey
from kbgit.vault.related.scoring import LIKELY
from kbgit.wiki.contradictions import Contradiction, claims_of
from kbgit.wiki.snapshot import Snapshot


def find_rivals(survey: Survey) -> Iterator[Step]:
    for pair in survey.neighbours:
        one, other = sorted((pair.one, pair.other), key=lambda page: page.path)
        found = outright_contradiction(one, other) if pair.score >= LIKELY else None
        if found and can_be_disputed(survey.snapshot, one, other):
            yield disputing(found)


def disputing(found: Contradiction) -> Step:
    one, other = (claim.page for claim in found)
    reason = f"{one.name} and {other.name} contradict each other"
    details = {"claims": [claim.digest for claim in found]}
    return Step(DISPUTE, (one.path, other.path), reason, pair_key(one.path, other.path), details)


def contradiction_in(snapshot: Snapshot, step: Step) -> Contradiction:
    """Return the claims that a step of `disputing` names."""
    one, other = (
        next(claim for claim in claims_of(snapshot.page(path)) if claim.digest == digest)
        for path, digest in zip(step.pages, step.details["claims"], strict=True)
    )
    return one, other
