"""Finds the links that text or shared code implies, and neighbours for pages that have none."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from kbgit.features.compile.editing.statements import RELATED, add_statement
from kbgit.features.upkeep.step_editor import StepEditor
from kbgit.features.upkeep.steps import CONNECT, LINK, Step, pair_key
from kbgit.features.upkeep.survey import Survey
from kbgit.wiki.links import fold
from kbgit.wiki.page import Page

# Code that more pages than this describe, or a name that more use, says little about any two.
_MOST_SHARING = 5
_MOST_MENTIONS = 10
_MOST_NEIGHBOURS = 3
_LEAST_RELATED = 0.22
_CODE = re.compile(r"```.*?```|`[^`\n]*/[^`\n]*`", re.DOTALL)


def find_links(survey: Survey, leaving: Collection[str], taken: Collection[str]) -> Iterator[Step]:
    """Not for pages that are `leaving`, nor for pairs whose keys other steps have `taken`."""
    keys = set(taken)
    connected = {path for link in survey.links for path in link}

    def step(kind: str, source: Page, target: Page, why: str) -> Iterator[Step]:
        pages, key = (source.path, target.path), pair_key(source.path, target.path)
        is_free = source.path not in leaving and target.path not in leaving and key not in keys
        if is_free and not survey.are_linked(source, target):
            keys.add(key)
            connected.update(pages)
            yield Step(kind, pages, f"Link {source.name} to {target.name}: {why}", key)

    for source, target, why in (*_mentions(survey), *_shared_code(survey)):
        yield from step(LINK, source, target, why)
    given: Counter[str] = Counter()
    for one, other, score in survey.neighbours:
        source, target = (other, one) if other.path in connected else (one, other)
        if (
            score >= _LEAST_RELATED
            and target.path not in connected
            and given[source.path] < _MOST_NEIGHBOURS
        ):
            given[source.path] += 1
            yield from step(
                CONNECT, source, target, "that page has no links, and this is its nearest"
            )


def link(editor: StepEditor, step: Step) -> None:
    source, target = (editor.merged_into.get(path, path) for path in step.pages)
    if editor.has(source) and editor.has(target):
        add_link(editor, source, target)


def add_link(editor: StepEditor, source: str, target: str) -> None:
    known = (editor.target(link, source) for link in editor.page(source).links)
    if target != source and target not in known:
        text = f"[[{editor.link_target(target, source)}]]"
        editor.put(source, add_statement(editor.read(source), RELATED, text))


def _mentions(survey: Survey) -> Iterator[tuple[Page, Page, str]]:
    """Each name is filed under its rarest word, and looked for only on pages with that word."""
    counts = survey.likeness.counts
    names: dict[str, dict[str, list[Page]]] = {}
    for page in survey.pages:
        for name in dict.fromkeys(map(fold, (page.title, *page.aliases))):
            terms = survey.analyzer.query_terms(name)
            is_distinct = len(terms) > 1 or (page.type == "entity" and len(name) > 3)
            if terms and is_distinct:
                rarest = min(terms, key=counts.__getitem__)
                names.setdefault(rarest, {}).setdefault(name, []).append(page)
    found: dict[str, list[tuple[Page, Page, str]]] = {}
    filed = frozenset(names)
    for page, own in zip(survey.pages, survey.terms, strict=True):
        text = fold(survey.prose[page.path])
        for term in sorted(own & filed):
            for name, (target, *namesakes) in names[term].items():
                if target is not page and not namesakes and name in text and _says(text, name):
                    found.setdefault(name, []).append((page, target, f"its text names “{name}”"))
    return (each for group in found.values() if len(group) <= _MOST_MENTIONS for each in group)


def _says(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![a-z\d_]){re.escape(name)}(?![a-z\d_])", _CODE.sub("", text)))


def _shared_code(survey: Survey) -> Iterator[tuple[Page, Page, str]]:
    sharing: dict[str, list[Page]] = {}
    for page in survey.pages:
        for ref in dict.fromkeys(page.refs):
            sharing.setdefault(ref, []).append(page)
    for ref, (first, *others) in sharing.items():
        if len(others) < _MOST_SHARING:
            yield from ((other, first, f"both describe {ref}") for other in others)
