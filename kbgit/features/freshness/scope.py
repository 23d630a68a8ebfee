"""Tells the code that a page governs, its scope, from the code that it rests on, its evidence.

Obeying a rule changes the files that it governs, and must not make the rule stale. This applies
only to refs that kb or a model chose. A ref that a person gives stays as given.
"""

import re
from collections.abc import Collection, Iterable

from kbgit.code.file_kinds import is_ever_changing
from kbgit.wiki.page import Page
from kbgit.wiki.refs import Ref, named_refs, parse_anchor, parse_ref, parse_refs, sentences

_RULE_TYPES = ("tenet", "anti-pattern")
# A sentence that says what to do, and not how things are.
_INSTRUCTION = re.compile(
    r"""^[\W\d]*(?:(?:when|whenever|if|before|after|for)\b[^,]*,\s*)?(?:please\s|we\s)?
        (?:always|never|do\snot|don['\u2019]t|avoid|prefer|add|put|keep|update|register|bump|append
          |place|define|declare|document|write|edit|make\ssure|remember\sto)\s
      | \b(?:must|should|belongs?\sin|go(?:es)?\sin(?:to)?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_STATED_VALUE = re.compile(r"(?<![\w./-])\d|\b(?:set|defaults?) to\b|\s=\s")
_SPECIAL_IN_PATTERN = re.compile(r"[*?\[\]]|^[#!]")


def is_scope(page: Page, ref: Ref, *, is_from_model: bool = False) -> bool:
    """Return True if a change to this code would be no reason to doubt the page.

    A model is asked to tell the two apart, so for a decision its choice stands.
    """
    if page.type in _RULE_TYPES:
        return True
    if not ref.symbol and is_ever_changing(ref.path):
        return True
    if ref.symbol or is_from_model:
        return False
    naming = [text for text in sentences(page.body) if ref.path in text]
    if page.type == "decision":
        # A decision that says what value the file holds is wrong once that changes.
        return not any(map(_STATED_VALUE.search, naming or sentences(page.body)[:1]))
    return bool(naming) and all(map(_INSTRUCTION.search, naming))


def widened_scope(page: Page, governed: Iterable[Ref]) -> list[str]:
    """Return the page's `applies_to` or, if it has none, a pattern for each governed file.

    A written page gets none if it has a statement about no such file, which holds anywhere.
    """
    names = [ref.path for ref in governed]
    is_all_about_them = all(any(name in each.text for name in names) for each in page.statements)
    if page.applies_to or not (is_all_about_them or page.value("made_by")):
        return list(page.applies_to)
    if page.flag("guard"):  # Only a person decides what a guard stops.
        return list(page.applies_to)
    patterns = (_SPECIAL_IN_PATTERN.sub(r"\\\g<0>", name) for name in names)
    return list(dict.fromkeys(patterns))


def conversion(page: Page) -> dict[str, list[str]]:
    """Return the properties that move an older page's scope from `refs` to `applies_to`.

    The result is for `set_meta`, and is empty if the page needs no change. A page does not record
    who chose a ref: those of a compiled page count as kb's, and so do those that its text names.
    """
    is_compiled = bool(page.value("made_by"))
    named_paths = {ref.path for ref in named_refs(page.body)}
    governed = [
        ref
        for ref in parse_refs(page.refs)
        if (is_compiled or ref.path in named_paths) and is_scope(page, ref)
    ]
    if not governed or page.flag("guard"):
        return {}
    return {
        "refs": [text for text in page.refs if parse_ref(text) not in governed],
        "anchors": [text for text in page.anchors if not _is_anchor_of(text, governed)],
        "applies_to": widened_scope(page, governed),
    }


def _is_anchor_of(text: str, refs: Collection[Ref]) -> bool:
    anchor = parse_anchor(text)
    return anchor is not None and anchor.ref in refs
