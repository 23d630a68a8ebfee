"""Finds the named definitions in a source file."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kbgit.base.code_files import unix_lines
from kbgit.code.syntax.languages import Language, language_of, parser_for
from kbgit.wiki.refs import dotted

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

# Larger files are generated or bundled, and compare by content.
MAX_PARSED_BYTES = 2_000_000

_NAME_FIELDS = ("name", "declarator", "left", "property", "key")
_NAME = re.compile(r"[\w$~#.?!=]+|(?:[\w.]+\.)?(?:operator\S+|[-+*/%<>=!&|^\[\]]+)")
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>|\[[\w, ]+\]")
_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function", "lambda")
_PREFIXES = ("attribute_item", "decorator")
_COMMENT_MARKS = re.compile(r"^\s*(?:/\*+|\*+/|\*|//[/!]?|#)\s?|\s*\*/\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Symbol:
    name: str
    kind: str
    start_line: int
    end_line: int
    signature: str
    doc: str


@dataclass(frozen=True)
class Definition:
    name: str
    kind: str
    node: Node
    # The node with its decorators, attributes, modifiers and `export`.
    extent: tuple[Node, ...]

    @property
    def lines(self) -> tuple[int, int]:
        row, column = self.extent[-1].end_point
        return self.extent[0].start_point[0] + 1, row + bool(column)


class Source:
    """A parsed file. Its definitions are looked for when asked for, and no deeper than needed."""

    def __init__(self, language: Language, data: bytes, tree: Tree) -> None:
        self.language = language
        self.data = data
        self.tree = tree
        self.root = tree.root_node
        self._by_depth: dict[float, tuple[Definition, ...]] = {}

    @property
    def definitions(self) -> tuple[Definition, ...]:
        return self._down_to(float("inf"))

    def find(self, symbol: str) -> list[Definition]:
        """Every definition of the name, overloads included. Outer scopes may be left out."""
        name = dotted(symbol)
        exact = [found for found in self._down_to(name.count(".")) if found.name == name]
        return exact or [found for found in self.definitions if found.name.endswith(f".{name}")]

    def _down_to(self, depth: float) -> tuple[Definition, ...]:
        if depth not in self._by_depth:
            self._by_depth[depth] = tuple(_definitions(self.language, self.root, depth))
        return self._by_depth[depth]


def parse(path: str, data: bytes) -> Source | None:
    """None if there is no grammar for the file, or it is not source code."""
    language, data = language_of(path), plain_text(data)
    if language is None or not is_source(data):
        return None
    return Source(language, data, parser_for(language).parse(data))


def is_source(text: bytes) -> bool:
    return len(text) <= MAX_PARSED_BYTES and b"\0" not in text[:8000]


def plain_text(data: bytes) -> bytes:
    """The file with no byte-order mark and with LF line ends, however it was saved."""
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        data = data.decode("utf-16", "replace").encode()
    data = unix_lines(data).removeprefix(b"\xef\xbb\xbf")
    return data if b"\n" in data else data.replace(b"\r", b"\n")


def symbols(path: str, data: bytes) -> list[Symbol]:
    """The file's definitions in order, under dotted names such as `Store.get`."""
    source = parse(path, data)
    return [
        Symbol(found.name, found.kind, *found.lines, _signature(found.node), _doc(found))
        for found in (source.definitions if source else ())
    ]


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def docstring_of(block: Node) -> Node | None:
    """The statement that is the docstring of a Python module, class or function."""
    first = next((child for child in block.named_children if not child.is_extra), None)
    if first is None or first.type != "expression_statement" or first.child_count != 1:
        return None
    value = first.children[0]
    is_plain = text_of(value).lstrip("rRuU")[:1] in ("'", '"')
    return first if value.type in ("string", "concatenated_string") and is_plain else None


def _definitions(language: Language, root: Node, depth: float) -> Iterator[Definition]:
    """Those within at most `depth` named scopes."""
    stack = [(child, "", False) for child in reversed(root.named_children)]
    while stack:
        node, scope, in_function = stack.pop()
        kind = language.definitions.get(node.type)
        if kind:
            kind = _refined_kind(node, kind)
            if kind == "variable" and in_function:
                continue
            name = _name(node)
            if name and not _is_mention(node):
                yield Definition(scope + name, kind, node, _extent(language, node))
            if name and _is_scope(node):
                scope += f"{name}."
                if scope.count(".") > depth:
                    continue
            in_function = kind == "function"
        elif node.type not in language.containers and node.type != "ERROR":
            continue
        stack.extend((child, scope, in_function) for child in reversed(node.named_children))


def _is_scope(node: Node) -> bool:
    """Not in `struct a { ... } b;` or `b = a = 1`, where `a` is no member of `b`."""
    if node.type in ("declaration", "field_declaration", "type_definition"):
        return False
    value = node.child_by_field_name("right")
    return value is None or value.type != node.type


def _refined_kind(node: Node, kind: str) -> str:
    if kind != "variable":
        return kind
    for field in ("value", "right", "declarator"):
        child = node.child_by_field_name(field)
        if child and child.type in (*_FUNCTION_VALUES, "function_declarator"):
            return "function"
    return kind


def _is_mention(node: Node) -> bool:
    """C writes `struct a` both to define the type and to use it."""
    return node.type.endswith("_specifier") and not node.child_by_field_name("body")


def _name(node: Node) -> str:
    if node.type == "impl_item":
        return _type_name(node.child_by_field_name("type"))
    named = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
    while named and named.type.endswith("declarator"):
        inner = named.child_by_field_name("declarator")
        named = inner or (named.named_children[-1] if named.named_child_count else None)
    if named is None:
        return ""
    name = _plain(text_of(named)).replace(".prototype.", ".").strip("'\"")
    if (receiver := node.child_by_field_name("receiver")) and receiver.named_child_count:
        name = f"{_type_name(receiver.named_children[0].child_by_field_name('type'))}.{name}"
    return name.lstrip("#") if _NAME.fullmatch(name) else ""


def _type_name(node: Node | None) -> str:
    words = re.findall(r"\w+", _plain(text_of(node))) if node else []
    return words[-1] if words else ""


def _plain(name: str) -> str:
    count = 1
    while count:
        name, count = _TYPE_ARGUMENTS.subn("", name)
    return name.replace("::", ".").strip(".")


def _extent(language: Language, node: Node) -> tuple[Node, ...]:
    while (parent := node.parent) and parent.type in language.wrappers:
        node = parent
    # `private def name` in Ruby.
    if parent and parent.type == "argument_list" and parent.parent:
        node = parent.parent
    nodes, previous = [node], node.prev_named_sibling
    while previous and (previous.type in _PREFIXES or previous.is_extra):
        if not previous.is_extra:
            nodes.insert(0, previous)
        previous = previous.prev_named_sibling
    return tuple(nodes)


def _signature(node: Node) -> str:
    holder = node.child_by_field_name("value") or node
    body = holder.child_by_field_name("body")
    if body is None:
        return text_of(node).partition("\n")[0].rstrip(" {;")[:300]
    head = (node.text or b"")[: body.start_byte - node.start_byte].decode("utf-8", "replace")
    return " ".join(head.split()).rstrip(":")[:300]


def _doc(found: Definition) -> str:
    body = found.node.child_by_field_name("body")
    if body and body.type == "block" and (docstring := docstring_of(body)):
        return inspect.cleandoc(text_of(docstring).lstrip("rRuU").strip("'\""))
    node = found.extent[0]
    # A comment on the first item of a group hangs before the group.
    while not node.prev_named_sibling and node.parent:
        node = node.parent
    comments: list[str] = []
    while (previous := node.prev_named_sibling) and previous.type.endswith("comment"):
        if node.start_point[0] - previous.end_point[0] > 1:
            break
        comments.insert(0, text_of(previous).rstrip())
        node = previous
    return _COMMENT_MARKS.sub("", "\n".join(comments)).strip()
