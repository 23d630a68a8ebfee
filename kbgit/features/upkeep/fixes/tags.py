"""Finds tags that are spellings of one another, and gives their pages the same one."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from kbgit.features.upkeep.step_editor import StepEditor
from kbgit.features.upkeep.steps import TAG, Step, page_key
from kbgit.features.upkeep.survey import Survey
from kbgit.wiki.change import counted
from kbgit.wiki.links import fold
from kbgit.wiki.writing import set_meta

_SYNONYMS = """
    auth/authentication/authn cache/caching config/configuration db/database deploy/deployment
    dep/dependency doc/documentation go/golang javascript/js kubernetes/k8s log/logging
    mongo/mongodb node/nodejs perf/performance postgres/postgresql test/testing typescript/ts
"""
_SEPARATOR = re.compile(r"(?<!\d)[-_. ]|[-_. ](?!\d)")


def _singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    is_plural = len(word) > 3 and word not in ("https", "news", "windows", "rails", "canvas")
    return re.sub(r"(?<![sjui])s$|(?<=api)s$", "", word) if is_plural else word


_USUAL = {
    _singular(word): group.partition("/")[0]
    for group in _SYNONYMS.split()
    for word in group.split("/")
}


def find_tag_variants(survey: Survey, in_packs: Collection[str]) -> Iterator[Step]:
    """A tag that a pack selects by is never renamed, or the pack would lose its pages."""
    pages: dict[str, list[str]] = {}
    for page in survey.pages:
        for tag in dict.fromkeys(page.tags):
            pages.setdefault(tag, []).append(page.path)
    groups: dict[tuple[str, str], list[str]] = {}
    for tag in pages:
        groups.setdefault(_form(tag), []).append(tag)
    # A bare tag joins a namespace only if there is just one that it could mean.
    spaces = Counter(name for space, name in groups if space)
    for space, name in [*groups]:
        if space and spaces[name] == 1:
            groups[space, name] += groups.pop(("", name), [])
    for group in groups.values():
        usual, *others = sorted(
            group,
            key=lambda t: (
                t not in in_packs,
                "/" not in t,
                -len(pages[t]),
                t != fold(t),
                len(t),
                t,
            ),
        )
        for tag in (tag for tag in others if tag not in in_packs):
            reason = f"Retag {counted(len(pages[tag]), 'page')}: {tag} is a spelling of {usual}"
            key = page_key(TAG, " ".join(sorted((tag, usual))))
            yield Step(TAG, tuple(pages[tag]), reason, key, {"old": tag, "new": usual})


def retag(editor: StepEditor, step: Step) -> None:
    old, new = step.details["old"], step.details["new"]
    for path in (editor.merged_into.get(path, path) for path in step.pages):
        for each in (path, *editor.parts.get(path, ())):
            if old in (tags := editor.page(each).tags):
                renamed = dict.fromkeys(new if tag == old else tag for tag in tags)
                editor.put(each, set_meta(editor.read(each), {"tags": list(renamed)}))


def _form(tag: str) -> tuple[str, str]:
    space, _, name = _SEPARATOR.sub("", fold(tag)).rpartition("/")
    return _singular(space), _USUAL.get(_singular(name), _singular(name))
