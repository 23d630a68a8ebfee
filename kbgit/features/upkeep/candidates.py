"""Everything that code can find wrong with a vault, and its health in those terms."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from kbgit.features.upkeep.fixes.duplicates import find_duplicates
from kbgit.features.upkeep.fixes.links import find_links
from kbgit.features.upkeep.fixes.outdated import find_outdated
from kbgit.features.upkeep.fixes.overloaded import find_overloaded
from kbgit.features.upkeep.fixes.rivals import find_rivals
from kbgit.features.upkeep.fixes.tags import find_tag_variants
from kbgit.features.upkeep.steps import LINK, MERGE, RETIRE, SPLIT, TAG, Step
from kbgit.features.upkeep.survey import Survey


@dataclass(frozen=True)
class Health:
    pages: int  # the current ones
    duplicates: int
    overloaded: int
    outdated: int
    tag_variants: int
    unconnected: int
    missing_links: int


def find_candidates(survey: Survey, tags_in_packs: Collection[str] = ()) -> list[Step]:
    """Return a step for every fault that code finds, in the order in which they are applied."""
    outdated = list(find_outdated(survey))
    retiring = {step.pages[0] for step in outdated}
    disputes = [step for step in find_rivals(survey) if retiring.isdisjoint(step.pages)]
    disputed = {step.key for step in disputes}
    pairs = [step for step in find_duplicates(survey, retiring) if step.key not in disputed]
    merges = [step for step in pairs if step.is_sure]
    # A page is split only once it has stopped changing.
    busy = retiring.union(*(step.pages for step in merges))
    splits = [step for step in find_overloaded(survey) if step.pages[0] not in busy]
    leaving = retiring | {step.pages[0] for step in merges}
    # A link would make two pages that disagree look like two halves of one answer.
    rivals = [*disputes, *(step for step in pairs if step.details.get("conflict"))]
    links = find_links(survey, leaving, [step.key for step in (*outdated, *merges, *rivals)])
    tags = find_tag_variants(survey, tags_in_packs)
    return [*outdated, *disputes, *pairs, *splits, *tags, *links]


def health(survey: Survey, faults: Sequence[Step]) -> Health:
    counts = Counter(step.kind for step in faults)
    connected = {path for link in survey.links for path in link}
    return Health(
        pages=len(survey.current),
        duplicates=counts[MERGE],
        overloaded=counts[SPLIT],
        outdated=counts[RETIRE],
        tag_variants=counts[TAG],
        unconnected=len(survey.current) - len(connected),
        missing_links=counts[LINK],
    )


def describe_health(before: Health, after: Health) -> str:
    """Return a line such as "Health: pages 40 → 38, duplicates 2 → 0"."""
    parts = []
    for field, old in vars(before).items():
        name, new = field.replace("_", " "), getattr(after, field)
        if new != old:
            parts.append(f"{name} {old} → {new}")
        elif old:
            parts.append(f"{name} {old}")
    return "Health: " + ", ".join(parts)
