"""Finds pages that say the same. Code is sure only where the words are the same."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from kbgit.features.compile.editing.statements import RELATED
from kbgit.features.compile.language.sameness import differ, essence
from kbgit.features.upkeep.comparing.wording import claims, clash, is_twin
from kbgit.features.upkeep.steps import MERGE, Step, pair_key
from kbgit.features.upkeep.survey import Survey
from kbgit.vault.related.scoring import LIKELY
from kbgit.wiki.markdown import Statement
from kbgit.wiki.names import slug
from kbgit.wiki.page import Page
from kbgit.wiki.triggers import share_scope

# Less than this is a placeholder, such as "To be written".
_FEWEST_WORDS = 3
# The same words mean something else on a page of one of these types.
_NEVER_MIXED = ("hypothesis", "false-belief", "qa")
_RULES = ("tenet", "anti-pattern")
_NUMBERED = re.compile(r"\s*\d+[.)] ")
_MOST_PAIRS = 40_000
# Pages made from one template are all alike, and would use up the model's calls.
_MOST_DOUBTS = 3


def find_duplicates(survey: Survey, outdated: Collection[str]) -> Iterator[Step]:
    """Yield merges that code is sure of, then doubtful ones with the most alike first.

    No page is both kept and merged away.
    """
    merged: set[str] = set(outdated)
    kept: set[str] = set()
    doubtful: dict[str, Step] = {}
    for one, other in _alike_pairs(survey):
        if one.path in merged or other.path in merged:
            continue
        keeper, extra = sorted((one, other), key=lambda p: (p.path not in kept, _precedence(p)))
        step = _merge_step(keeper, extra, may_be_sure=extra.path not in kept)
        if step.is_sure:
            merged.add(extra.path)
            kept.add(keeper.path)
            yield step
        elif one.stated_by == other.stated_by or "web" not in (one.stated_by, other.stated_by):
            doubtful[step.key] = step
    yield from _few_for_each_page(s for s in doubtful.values() if merged.isdisjoint(s.pages))


def _alike_pairs(survey: Survey) -> Iterator[tuple[Page, Page]]:
    likely = [(pair.one, pair.other) for pair in survey.neighbours if pair.score >= LIKELY]
    for one, other in (*_same_prose(survey), *likely):
        if one.flag("disputed") or other.flag("disputed"):
            continue
        if share_scope(one, other) and not _are_told_apart(survey, one, other):
            yield one, other


def _merge_step(keeper: Page, extra: Page, *, may_be_sure: bool) -> Step:
    pages = (extra.path, keeper.path)
    key = pair_key(*pages)
    conflict = disagreement(keeper, extra)
    if (
        may_be_sure
        and _can_mix(keeper, extra)
        and not conflict
        and (why := _plainly_same(keeper, extra))
    ):
        return Step(MERGE, pages, f"Merge {extra.name} into {keeper.name}: {why}", key)
    why = f"are alike, but {conflict}" if conflict else "may say the same"
    reason = f"{keeper.name} and {extra.name} {why}"
    return Step(MERGE, pages, reason, key, {"conflict": conflict}, is_sure=False)


def _few_for_each_page(steps: Iterable[Step]) -> Iterator[Step]:
    counts: Counter[str] = Counter()
    for step in steps:
        if all(counts[path] < _MOST_DOUBTS for path in step.pages):
            counts.update(step.pages)
            yield step


def disagreement(one: Page, other: Page) -> str:
    """Return why the two pages must never be merged, or ""."""
    first, second = claims(one), claims(other)
    if [s.text for s in first] != [s.text for s in second]:
        first, second = _unshared(first, second), _unshared(second, first)
    if len(first) * len(second) > _MOST_PAIRS:
        return "they are too long to compare"
    return _first_clash(first, second) or _title_clash(one, other)


def _unshared(statements: list[Statement], others: list[Statement]) -> list[Statement]:
    """Return the statements that `others` lack, or all of them if they lack none."""
    known = {(s.heading, essence(s.text)) for s in others}
    return [s for s in statements if (s.heading, essence(s.text)) not in known] or statements


def _first_clash(first: list[Statement], second: list[Statement]) -> str:
    for statement in first:
        if any(is_twin(statement, other) for other in second):
            continue
        for other in second:
            if why := clash(statement, other):
                return why
    return ""


def _title_clash(one: Page, other: Page) -> str:
    # A number in a title may only count copies, and "Never X" may title the same as "Y".
    why = differ(*(re.sub(r"\b\d\b", "", page.title) for page in (one, other)))
    return "" if "denies" in why else why


def _same_prose(survey: Survey) -> Iterator[tuple[Page, Page]]:
    """Yield pages with the same text. Hashing finds them even among many copies."""
    groups: dict[str, list[Page]] = {}
    for page in survey.pages:
        text = " ".join(survey.prose[page.path].replace("()", "").split()).casefold()
        groups.setdefault(text, []).append(page)
    for group in groups.values():
        if len(group) > 1 and claims(group[0]):
            first, *others = sorted(group, key=_precedence)
            yield from ((first, other) for other in others)


def _are_told_apart(survey: Survey, one: Page, other: Page) -> bool:
    """Return True if the pages' status, types or a typed link say that they are distinct."""
    if (one.status == "confirmed") != (other.status == "confirmed"):
        return True
    if one.type != other.type and (one.type in _NEVER_MIXED or other.type in _NEVER_MIXED):
        return True
    resolve = survey.snapshot.resolver.resolve
    return any(
        link.type in survey.snapshot.schema.links and resolve(link.target, page.path) == to.path
        for page, to in ((one, other), (other, one))
        for link in page.links
    )


def _can_mix(one: Page, other: Page) -> bool:
    """Return False if only one is an anti-pattern, where the same words may mean the opposite."""
    types = {one.type, other.type}
    return "anti-pattern" not in types or types <= {*_RULES}


def _precedence(page: Page) -> tuple[tuple[bool, ...], str, bool, int, str]:
    """Return a key that sorts the page to keep first: a person's, then a rule, then the oldest."""
    lesser = (not page.is_trusted, not page.pinned, page.type not in _RULES, "made_by" in page.meta)
    return lesser, page.created or "9", page.name != slug(page.title), len(page.path), page.path


def _plainly_same(keeper: Page, extra: Page) -> str:
    """Return why the pages can be merged without asking a model, or ""."""
    first, second = claims(keeper), claims(extra)
    shared = [s for s in second if any(is_twin(s, known) for known in first)]
    if _is_placeholder(shared) or not _have_matching_headings(keeper, extra):
        return ""
    if len(first) == len(second) and all(map(is_twin, first, second)):
        return "they have the same text"
    if _one_contains_the_other(keeper, extra, len(shared)):
        return "one has every statement of the other"
    return ""


def _one_contains_the_other(keeper: Page, extra: Page, shared: int) -> bool:
    # Steps in another order are another process, and an agent's words are not a person's.
    if any(_NUMBERED.match(s.text) for s in claims(extra)) or keeper.is_trusted != extra.is_trusted:
        return False
    fewer, more = sorted((len(claims(keeper)), len(claims(extra))))
    # Pages made from one template share all but the statement that each of them adds.
    return shared >= fewer and (2 * fewer >= more or keeper.title == extra.title)


def _is_placeholder(statements: list[Statement]) -> bool:
    words = 0
    for statement in statements:
        if "`" in statement.text:
            return False
        if statement.text.isascii():
            words += len(essence(statement.text))
        else:
            words += len(statement.text) // 2  # Some scripts put no spaces between words.
    return words < _FEWEST_WORDS


def _have_matching_headings(one: Page, other: Page) -> bool:
    # "Billing" and "Search" may head the same words. A top heading only repeats the title.
    first, second = (
        {essence(s.heading) for s in page.sections if s.level > 1 and s.heading != RELATED}
        for page in (one, other)
    )
    return first <= second or second <= first
