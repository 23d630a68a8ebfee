"""The choices that one file makes and that others may repeat."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kbgit.code.syntax.symbols import Definition, Source, text_of
from kbgit.privacy.redact import redact

# (kind, subject, symbol, example). A plain tuple, since the outline cache stores only those.
Habit = tuple[str, str, str, str]

_MARKERS = ("decorator", "attribute_item", "annotation", "marker_annotation", "attribute_list")
_HERITAGE = ("class_heritage", "superclass", "super_interfaces", "base_list", "base_class_clause")
# What the language asks for says nothing about the project.
_COMMONPLACE = frozenset(
    """property staticmethod classmethod overload abstractmethod Override object Generic ABC cfg
    derive allow inline doc test Default From Debug Display Clone Iterator Drop Error self cls
    extends implements public private protected virtual metaclass Exception Enum
    setter macro_use macro_export FromStr""".split()
)
_RAISED = re.compile(r"\b(?:raise|throw new) ([A-Z]\w+)\b.*")
_CALL_ASSIGNED = re.compile(r"(?!.*\b(?:TypeVar|ParamSpec))[\w :<>]+:?= *[\w.:]+\(.*\);?")


class _Choice(NamedTuple):
    kind: str
    subject: str
    example: str


def habits(source: Source) -> Iterator[Habit]:
    """Yield the markers, base types, errors and the like that each definition chooses."""
    for found in source.definitions:
        head = text_of(found.node).partition("\n")[0].strip(" {:")[:160]
        for choice in dict.fromkeys(_choices(found, head)):
            if choice.subject.rpartition(".")[2] not in _COMMONPLACE:
                yield choice.kind, redact(choice.subject), found.name, redact(choice.example)


def _choices(found: Definition, head: str) -> Iterator[_Choice]:
    """`head` is the definition's first line."""
    yield from _markers(found, head)
    yield from _bases(found, head)
    if found.kind == "function":
        yield from _function_choices(found, head)
    elif found.kind == "variable" and "." not in found.name and _CALL_ASSIGNED.fullmatch(head):
        yield _Choice("statement", head, head)


def _markers(found: Definition, head: str) -> Iterator[_Choice]:
    """Yield its decorators, attributes and annotations."""
    around = [*found.extent, *found.extent[-1].named_children]
    for child in found.node.named_children:
        if child.type == "modifiers":
            around += child.named_children
    for marker in (text_of(part) for part in around if part.type in _MARKERS):
        if name := re.search(r"[\w.:]+", marker):
            example = f"{' '.join(marker.split())[:100]} {head}"
            yield _Choice("marker", name[0].rpartition(".")[2], example)


def _bases(found: Definition, head: str) -> Iterator[_Choice]:
    """Yield the classes, traits and interfaces that it builds on."""
    parents = [found.node.child_by_field_name(field) for field in ("superclasses", "trait")]
    parents += [child for child in found.node.named_children if child.type in _HERITAGE]
    for parent in filter(None, parents):
        bare = re.sub(r"\[.*\]|(?<=\w)<.*>|\w+=\S+", "", text_of(parent), flags=re.DOTALL)
        for base in re.findall(r"\w[\w.]*", bare.replace("::", ".")):
            yield _Choice("base", base.rpartition(".")[2], head)


def _function_choices(found: Definition, head: str) -> Iterator[_Choice]:
    """Yield the errors that it raises, and a context that it takes first."""
    for match in _RAISED.finditer(text_of(found.node)):
        yield _Choice("raises", match[1], match[0][:160])
    parameters = found.node.child_by_field_name("parameters")
    if parameters and parameters.named_children:
        first = text_of(parameters.named_children[0])
        if re.search(r"\b(ctx|cx|context)\b", first):
            yield _Choice("parameter", " ".join(first.split()), head)
