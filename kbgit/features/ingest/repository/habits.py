"""The choices that one file makes and that others may repeat."""

import re
from collections.abc import Iterator

from kbgit.code.syntax.symbols import Definition, Source, text_of
from kbgit.privacy.redact import redact

Habit = tuple[str, str, str, str]  # (kind, subject, symbol, example)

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


def habits(source: Source) -> Iterator[Habit]:
    for found in source.definitions:
        head = text_of(found.node).partition("\n")[0].strip(" {:")[:160]
        for kind, subject, example in dict.fromkeys(_choices(found, head)):
            if subject.rpartition(".")[2] not in _COMMONPLACE:
                yield kind, redact(subject), found.name, redact(example)


def _choices(found: Definition, head: str) -> Iterator[tuple[str, str, str]]:
    node = found.node
    around = [*found.extent, *found.extent[-1].named_children]
    around += [c for n in node.named_children if n.type == "modifiers" for c in n.named_children]
    for marker in (text_of(part) for part in around if part.type in _MARKERS):
        if name := re.search(r"[\w.:]+", marker):
            yield "marker", name[0].rpartition(".")[2], f"{' '.join(marker.split())[:100]} {head}"
    parents = [node.child_by_field_name(field) for field in ("superclasses", "trait")]
    for parent in filter(None, parents + [n for n in node.named_children if n.type in _HERITAGE]):
        bare = re.sub(r"\[.*\]|(?<=\w)<.*>|\w+=\S+", "", text_of(parent), flags=re.DOTALL)
        for base in re.findall(r"\w[\w.]*", bare.replace("::", ".")):
            yield "base", base.rpartition(".")[2], head
    if found.kind == "function":
        for match in _RAISED.finditer(text_of(node)):
            yield "raises", match[1], match[0][:160]
        parameters = node.child_by_field_name("parameters")
        first = parameters.named_children[0] if parameters and parameters.named_children else None
        if first and re.search(r"\b(ctx|cx|context)\b", text_of(first)):
            yield "parameter", " ".join(text_of(first).split()), head
    elif found.kind == "variable" and "." not in found.name and _CALL_ASSIGNED.fullmatch(head):
        yield "statement", head, head
