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
    if len(word) <= 3 or word in ("https", "news", "windows", "rails", "canvas"):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return re.sub(r"(?<![sjui])s$|(?<=api)s$", "", word)


_USUAL = {
    _singular(word): group.partition("/")[0]
    for group in _SYNONYMS.split()
    for word in group.split("/")
}


def find_tag_variants(survey: Survey, in_packs: Collection[str]) -> Iterator[Step]:
    """Yield a step to replace each rarer spelling of a tag with the usual one.

    A tag that a pack selects by is never renamed, or the pack would lose its pages.
    """
    pages: dict[str, list[str]] = {}
    for page in survey.pages:
        for tag in dict.fromkeys(page.tags):
            pages.setdefault(tag, []).append(page.path)

    def preference(tag: str) -> tuple[bool, bool, int, bool, int, str]:
        """Prefer a pack's tag, then one with a namespace, the most used, lower case, and short."""
        uses = len(pages[tag])
        return tag not in in_packs, "/" not in tag, -uses, tag != fold(tag), len(tag), tag

    for spellings in _group_spellings(pages):
        usual, *others = sorted(spellings, key=preference)
        for tag in others:
            if tag in in_packs:
                continue
            reason = f"Retag {counted(len(pages[tag]), 'page')}: {tag} is a spelling of {usual}"
            key = page_key(TAG, " ".join(sorted((tag, usual))))
            yield Step(TAG, tuple(pages[tag]), reason, key, {"old": tag, "new": usual})


def _group_spellings(tags: Collection[str]) -> list[list[str]]:
    groups: dict[tuple[str, str], list[str]] = {}
    for tag in tags:
        groups.setdefault(_form(tag), []).append(tag)
    # A bare tag joins a namespace only if there is just one that it could mean.
    namespaces = Counter(name for namespace, name in groups if namespace)
    for namespace, name in list(groups):
        if namespace and namespaces[name] == 1:
            groups[namespace, name] += groups.pop(("", name), [])
    return list(groups.values())


def retag(editor: StepEditor, step: Step) -> None:
    old, new = step.details["old"], step.details["new"]
    for path in map(editor.current_path, step.pages):
        for each in (path, *editor.parts.get(path, ())):
            if old in (tags := editor.page(each).tags):
                renamed = dict.fromkeys(new if tag == old else tag for tag in tags)
                editor.put(each, set_meta(editor.read(each), {"tags": list(renamed)}))


def _form(tag: str) -> tuple[str, str]:
    """Return the tag's namespace and name, in the form that all its spellings share."""
    space, _, name = _SEPARATOR.sub("", fold(tag)).rpartition("/")
    return _singular(space), _USUAL.get(_singular(name), _singular(name))
