"""Confines a choice to the service in which it was made, so that it overrules no other's."""

import re
from dataclasses import replace

from kbgit.features.compile.drafts import Draft
from kbgit.features.compile.editing.working_copy import WorkingCopy
from kbgit.wiki.folders import are_apart, is_within
from kbgit.wiki.note import Note
from kbgit.wiki.page import Page

# The note's property that names the service or package in which its session was started.
FOLDER = "code_folder"

_CHOICES = ("decision", "tenet", "anti-pattern", "pattern", "concept")
_REACHES_FURTHER = re.compile(
    r"(?i)\b(?:everywhere|(?:repo|project|company)-wide|(?:all|every|each|any) (?:\w+ ){0,2}"
    r"(?:services?|packages?|apps?|modules?)|(?:whole|entire|across the) "
    r"(?:repo\w*|monorepo|project|code ?base))\b"
    # The repository has one history, wherever a session stands in it.
    r"|\b(?:git|commits?|force.push|push(?:ed|ing)? to|branch(?:es)?|rebase|squash"
    r"|pull requests?|PRs?)\b"
)


def folder_of(note: Note) -> str:
    return str(note.meta.get(FOLDER, ""))


def reaches_further(said: str) -> bool:
    """Return True if the words speak of more than the service in which they were said."""
    return bool(_REACHES_FURTHER.search(said))


def concerns(note: Note, page: Page) -> bool:
    """Return False for a page of another service, unless the note speaks of more than its own."""
    said = " ".join(quote.text for quote in note.evidence)
    is_elsewhere = folder_of(note) and are_apart([f"{folder_of(note)}/"], page.applies_to)
    return not is_elsewhere or reaches_further(said)


def confined(working: WorkingCopy, note: Note, draft: Draft) -> Draft:
    """Return the draft with its session's folder as its scope, and no power outside that."""
    folder = folder_of(note)
    cited = {found for fact in draft.facts for found in fact.evidence}
    said = " ".join(quote.text for quote in note.evidence if quote.id in cited)
    is_for_elsewhere = not all(is_within(pattern, folder) for pattern in draft.applies_to)
    if not folder or is_for_elsewhere or reaches_further(said):
        return draft

    def is_ours(name: str) -> bool:
        path = working.find(name)
        scope = working.page(path).applies_to if path else ()
        return bool(scope) and all(is_within(pattern, folder) for pattern in scope)

    if draft.type not in _CHOICES:
        return draft
    if draft.action == "update" and not is_ours(draft.page or draft.title):
        if not any(fact.replaces for fact in draft.facts):
            return replace(draft, applies_to=(f"{folder}/**",))
        # One service's exception is a page of its own.
        facts = tuple(replace(fact, replaces="") for fact in draft.facts)
        draft = replace(draft, action="create", page="", title="", facts=facts)
    return replace(
        draft,
        applies_to=draft.applies_to or (f"{folder}/**",),
        supersedes=tuple(filter(is_ours, draft.supersedes)),
    )
