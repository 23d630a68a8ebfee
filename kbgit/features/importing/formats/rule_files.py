"""Reads a project's rule files, and the files that they link to or include with `@path`."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kbgit.features.importing.formats.agent_files import is_model_note
from kbgit.features.importing.formats.entry import Entry, is_markdown
from kbgit.features.importing.formats.prose import without_code
from kbgit.features.importing.formats.rule_scope import RuleScope, scope_of
from kbgit.features.importing.formats.tree import Tree

_INCLUDE = re.compile(r"(?<![^\s(*])@((?:\\ |[^\s)*])+)")
_CODE_SPAN = re.compile(r"`[^`\n]*`")

RuleFile = tuple[Entry, RuleScope]


def read_rule_files(tree: Tree, paths: Iterable[str]) -> list[RuleFile]:
    """Return each file once, with its scope. An included file has that of what includes it."""
    found: dict[str, RuleFile] = {}
    waiting = []
    for path in paths:
        for entry in tree.read_text(path):
            waiting.append((entry, scope_of(tree.within + path, entry.page)))
    for entry, scope in waiting:  # It grows meanwhile, so the includes of an include are followed.
        merged = (entry, scope)
        if entry.path in found:
            merged = _merged(found[entry.path], merged)
        if found.get(entry.path) == merged:
            continue
        found[entry.path] = merged
        for included in _included(tree, entry):
            personal = included.personal or entry.personal
            waiting.append(
                (replace(included, personal=personal), _inherited(tree, included, scope))
            )
    return [(_with_speaker(tree, entry), scope) for entry, scope in found.values()]


def _with_speaker(tree: Tree, entry: Entry) -> Entry:
    """A model's note stays its claim, though a rule file includes it."""
    if is_model_note(tree.location(entry.path)):
        return replace(entry, properties={"stated_by": "assistant"})
    return entry


def _inherited(tree: Tree, included: Entry, scope: RuleScope) -> RuleScope:
    own = scope_of(tree.within + included.path, included.page)
    return own if own.patterns else scope


def _merged(one: RuleFile, other: RuleFile) -> RuleFile:
    """Return a file that is reached in two ways. It holds wherever either way does."""
    (entry, first), (again, second) = one, other
    if entry.personal != again.personal:
        return other if entry.personal else one
    if first.on_request != second.on_request:
        return other if first.on_request else one
    patterns: tuple[str, ...] = ()
    if first.patterns and second.patterns:
        patterns = tuple(dict.fromkeys(first.patterns + second.patterns))
    return entry, replace(first, patterns=patterns)


def _included(tree: Tree, entry: Entry) -> Iterator[Entry]:
    text = _CODE_SPAN.sub("", without_code(entry.page.body))
    for written in _INCLUDE.findall(text):
        name = written.replace("\\ ", " ").partition("#")[0].rstrip(".,;:。")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(entry.path), name))
        where = f"{entry.path}#@{name}"
        is_text = is_markdown(name) or name.endswith((".mdc", ".txt"))
        if path.startswith(("/", "../")) or name.startswith("~/"):
            tree.skip([where], "it is outside the folder, so it was not followed")
        elif not tree.is_file(path):
            # Any other word after an @ is a package, a person or a decorator.
            if is_text:
                tree.skip([where], "there is no such file")
        elif not is_text:
            tree.skip([where], "it is not markdown, so it was not followed")
        else:
            yield from tree.read_text(path)
