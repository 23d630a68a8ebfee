"""Finds pages that say the same. Code is sure only where the words are the same."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from kbgit.features.compile.editing.statements import RELATED
from kbgit.features.compile.language.sameness import differ, essence
from kbgit.features.upkeep.comparing.wording import claims, clash, is_twin
from kbgit.features.upkeep.steps import MERGE, Step, pair_key
from kbgit.features.upkeep.survey import Survey
from kbgit.wiki.names import slug
from kbgit.wiki.page import Page

LEAST_ALIKE = 0.25
# Less than this is a placeholder, such as "To be written".
_FEWEST_WORDS = 3
# The same words mean something else on a page of one of these types.
_NEVER_MIXED = ("anti-pattern", "hypothesis", "false-belief", "qa")
_RULES = ("tenet", "anti-pattern")
_NUMBERED = re.compile(r"\s*\d+[.)] ")
_MOST_PAIRS = 40_000
# Pages made from one template are all alike, and would use up the model's calls.
_MOST_DOUBTS = 2


def find_duplicates(survey: Survey, outdated: Collection[str]) -> Iterator[Step]:
    """Sure steps first, then the most alike. No page is both kept and merged away."""
    merged: set[str] = set(outdated)
    kept: set[str] = set()
    doubtful: dict[str, Step] = {}
    for one, other, score in (*_same_prose(survey), *survey.neighbours):
        if one.path in merged or other.path in merged or not _can_mix(survey, one, other):
            continue
        if score < LEAST_ALIKE and one.title.casefold() != other.title.casefold():
            continue
        keeper, extra = sorted((one, other), key=lambda p: (p.path not in kept, _precedence(p)))
        pages, key = (extra.path, keeper.path), pair_key(one.path, other.path)
        conflict = disagreement(keeper, extra)
        if not conflict and extra.path not in kept and (why := _plainly_same(keeper, extra)):
            merged.add(extra.path)
            kept.add(keeper.path)
            yield Step(MERGE, pages, f"Merge {extra.name} into {keeper.name}: {why}", key)
        elif one.stated_by == other.stated_by or "web" not in (one.stated_by, other.stated_by):
            why = f"are alike, but {conflict}" if conflict else "may say the same"
            reason = f"{keeper.name} and {extra.name} {why}"
            doubtful[key] = Step(MERGE, pages, reason, key, {"conflict": conflict}, is_sure=False)
    doubts: Counter[str] = Counter()
    for step in doubtful.values():
        if (
            merged.isdisjoint(step.pages)
            and max(map(doubts.__getitem__, step.pages)) < _MOST_DOUBTS
        ):
            doubts.update(step.pages)
            yield step


def disagreement(one: Page, other: Page) -> str:
    """Why the two must never be merged, or ""."""
    first, second = claims(one), claims(other)
    if [s.text for s in first] != [s.text for s in second]:
        known = [{(s.heading, essence(s.text)) for s in each} for each in (first, second)]
        first = [s for s in first if (s.heading, essence(s.text)) not in known[1]] or first
        second = [s for s in second if (s.heading, essence(s.text)) not in known[0]] or second
    if len(first) * len(second) > _MOST_PAIRS:
        return "they are too long to compare"
    for statement in first:
        if not any(is_twin(statement, s) for s in second):
            for why in filter(None, (clash(statement, s) for s in second)):
                return why
    # A number in a title may only count copies, and "Never X" may title the same as "Y".
    why = differ(*(re.sub(r"\b\d\b", "", page.title) for page in (one, other)))
    return "" if "denies" in why else why


def _same_prose(survey: Survey) -> Iterator[tuple[Page, Page, float]]:
    """Found by hashing, so neither common words nor many copies can hide them."""
    groups: dict[str, list[Page]] = {}
    for page in survey.pages:
        text = " ".join(survey.prose[page.path].replace("()", "").split()).casefold()
        groups.setdefault(text, []).append(page)
    for group in groups.values():
        if len(group) > 1 and claims(group[0]):
            first, *others = sorted(group, key=_precedence)
            yield from ((first, other, 1.0) for other in others)


def _can_mix(survey: Survey, one: Page, other: Page) -> bool:
    if (one.status == "confirmed") != (other.status == "confirmed"):
        return False
    is_special = one.type in _NEVER_MIXED or other.type in _NEVER_MIXED
    is_ban = {one.type, other.type} <= {*_RULES}
    resolve = survey.snapshot.resolver.resolve
    is_typed_link = any(
        link.type in survey.snapshot.schema.links and resolve(link.target, page.path) == to.path
        for page, to in ((one, other), (other, one))
        for link in page.links
    )
    return (one.type == other.type or is_ban or not is_special) and not is_typed_link


def _precedence(page: Page) -> tuple[tuple[bool, ...], str, bool, int, str]:
    """The page that stays is a person's, then a rule, and then the first that was written."""
    lesser = (not page.is_trusted, not page.pinned, page.type not in _RULES, "made_by" in page.meta)
    return lesser, page.created or "9", page.name != slug(page.title), len(page.path), page.path


def _plainly_same(keeper: Page, extra: Page) -> str:
    first, second = claims(keeper), claims(extra)
    shared = [s for s in second if any(is_twin(s, known) for known in first)]
    size = sum(len(essence(s.text)) if s.text.isascii() else len(s.text) // 2 for s in shared)
    if size < _FEWEST_WORDS and "`" not in "".join(s.text for s in shared):
        return ""
    # "Billing" and "Search" may head the same words. A top heading only repeats the title.
    headings = [
        {essence(s.heading) for s in page.sections if s.level > 1 and s.heading != RELATED}
        for page in (keeper, extra)
    ]
    if not (headings[0] <= headings[1] or headings[1] <= headings[0]):
        return ""
    if len(first) == len(second) and all(map(is_twin, first, second)):
        return "they have the same text"
    # Steps in another order are another process, and an agent's words are not a person's.
    if any(_NUMBERED.match(s.text) for s in second) or keeper.is_trusted != extra.is_trusted:
        return ""
    fewer, more = sorted((len(first), len(second)))
    # Pages made from one template share all but the statement that each of them adds.
    if len(shared) >= fewer and (2 * fewer >= more or keeper.title == extra.title):
        return "one has every statement of the other"
    return ""
