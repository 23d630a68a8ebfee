"""Finds the links that text or shared code implies, and neighbours for pages that have none."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from kbgit.features.compile.editing.statements import RELATED, add_statement
from kbgit.features.compile.language.claims import main_claim
from kbgit.features.upkeep.step_editor import StepEditor
from kbgit.features.upkeep.steps import CONNECT, LINK, Step, pair_key
from kbgit.features.upkeep.survey import Survey
from kbgit.vault.related.scoring import LIKELY
from kbgit.wiki.links import fold
from kbgit.wiki.page import Page

# Code that more pages than this describe, or a name that more use, says little about any two.
_MOST_SHARING = 5
_MOST_MENTIONS = 10
_MOST_NEIGHBOURS = 3
# Pages this close are as likely to repeat or contradict each other as to add to each other.
_TOO_CLOSE = 0.3
# A name from the code, which no two pages use by chance.
_IDENTIFIER = re.compile(r"`([\w./-]*(?:[a-z][A-Z]|\w_\w|\w[./]\w)[\w./-]*)(?:\(\))?`")
_CODE = re.compile(r"```.*?```|`[^`\n]*/[^`\n]*`", re.DOTALL)


class _ImpliedLink(NamedTuple):
    source: Page
    target: Page
    why: str
    is_only_a_term: bool = False  # which a copy or a contradiction would use as well


def find_links(survey: Survey, leaving: Collection[str], taken: Collection[str]) -> Iterator[Step]:
    """Yield a step for each implied link, then one to connect each page that still has none.

    It skips pages that are `leaving`, and pairs whose keys other steps have `taken`.
    """
    keys = set(taken)
    connected = {path for link in survey.links for path in link}
    close = {pair_key(p.one.path, p.other.path) for p in survey.neighbours if p.score >= _TOO_CLOSE}

    def step_if_free(kind: str, implied: _ImpliedLink) -> Iterator[Step]:
        source, target, why, is_only_a_term = implied
        pages, key = (source.path, target.path), pair_key(source.path, target.path)
        is_free = source.path not in leaving and target.path not in leaving and key not in keys
        if is_free and not survey.are_linked(source, target):
            keys.add(key)
            connected.update(pages)
            details = {"if_distinct": True} if is_only_a_term and key in close else {}
            yield Step(kind, pages, f"Link {source.name} to {target.name}: {why}", key, details)

    for implied in (*_mentions(survey), *_shared_code(survey)):
        yield from step_if_free(LINK, implied)
    for implied in _nearest_neighbours(survey, connected):
        yield from step_if_free(CONNECT, implied)


def _nearest_neighbours(survey: Survey, connected: set[str]) -> Iterator[_ImpliedLink]:
    """Yield links to pages that are not `connected`. The caller adds to that set as it goes.

    Shared words are no reason to give a reader, so both pages must be about one name in the code.
    """
    given: Counter[str] = Counter()
    for pair in survey.neighbours:
        source, target = pair.one, pair.other
        if target.path in connected:
            source, target = target, source
        if (
            pair.score < LIKELY
            or target.path in connected
            or given[source.path] >= _MOST_NEIGHBOURS
        ):
            continue
        if names := _subjects(source) & _subjects(target):
            given[source.path] += 1
            yield _ImpliedLink(
                source, target, f"both are about `{min(names)}`", is_only_a_term=True
            )


def _subjects(page: Page) -> set[str]:
    """Return the names from the code that the page's title or main point uses."""
    return set(_IDENTIFIER.findall(f"{page.title} {page.summary or main_claim(page)}"))


def link(editor: StepEditor, step: Step) -> None:
    source, target = map(editor.current_path, step.pages)
    if editor.has(source) and editor.has(target):
        add_link(editor, source, target)


def add_link(editor: StepEditor, source: str, target: str) -> None:
    """List `target` under the source page's Related heading, unless it links there already."""
    known = (editor.target(link, source) for link in editor.page(source).links)
    if target != source and target not in known:
        text = f"[[{editor.link_target(target, source)}]]"
        editor.put(source, add_statement(editor.read(source), RELATED, text))


def _mentions(survey: Survey) -> Iterator[_ImpliedLink]:
    """Yield a link wherever one page's text names another page."""
    names = _names_by_rarest_word(survey)
    rarest_words = frozenset(names)
    found: dict[str, list[_ImpliedLink]] = {}
    for profile in survey.profiles:
        page, terms = profile.page, profile.terms
        text = fold(survey.prose[page.path])
        for term in sorted(terms & rarest_words):
            for name, (target, *namesakes) in names[term].items():
                if target is not page and not namesakes and _says(text, name):
                    is_alias = name != fold(target.title)
                    implied = _ImpliedLink(page, target, f"its text names “{name}”", is_alias)
                    found.setdefault(name, []).append(implied)
    for links in found.values():
        if len(links) <= _MOST_MENTIONS:
            yield from links


def _names_by_rarest_word(survey: Survey) -> dict[str, dict[str, list[Page]]]:
    """Index titles and aliases, so that each is looked for only on pages with its rarest word."""
    names: dict[str, dict[str, list[Page]]] = {}
    for page in survey.pages:
        for name in dict.fromkeys(map(fold, (page.title, *page.aliases))):
            terms = survey.profiler.terms_in(name)
            is_distinct = len(terms) > 1 or (page.type == "entity" and len(name) > 3)
            if terms and is_distinct:
                rarest = min(sorted(terms), key=survey.likeness.counts.__getitem__)
                names.setdefault(rarest, {}).setdefault(name, []).append(page)
    return names


def _says(text: str, name: str) -> bool:
    """Return True if the text has the name as whole words, outside code blocks and paths."""
    if name not in text:
        return False
    return bool(re.search(rf"(?<![a-z\d_]){re.escape(name)}(?![a-z\d_])", _CODE.sub("", text)))


def _shared_code(survey: Survey) -> Iterator[_ImpliedLink]:
    sharing: dict[str, list[Page]] = {}
    for page in survey.pages:
        for ref in dict.fromkeys(page.refs):
            sharing.setdefault(ref, []).append(page)
    for ref, (first, *others) in sharing.items():
        if len(others) < _MOST_SHARING:
            yield from (_ImpliedLink(other, first, f"both describe {ref}") for other in others)
