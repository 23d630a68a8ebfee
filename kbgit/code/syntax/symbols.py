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
# Kotlin's and PHP's grammars do not mark the names of these.
_NAMED_WITHOUT_FIELD = ("property_declaration", "enum_entry", "type_alias", "const_element")
_NAME_NODES = ("identifier", "name", "variable_declaration")
_NAME = re.compile(r"[\w$~#.?!=]+|(?:[\w.]+\.)?(?:operator\S+|[-+*/%<>=!&|^\[\]]+)")
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>|\[[\w, ]+\]")
_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function", "lambda")
_PREFIXES = ("attribute_item", "decorator")
_COMMENT_MARKS = re.compile(r"^\s*(?:/\*+|\*+/|\*|//[/!]?|#)\s?|\s*\*/\s*$", re.MULTILINE)
_LONGEST_SIGNATURE = 3000


@dataclass(frozen=True)
class Symbol:
    """A definition as plain values, for an outline of its file."""

    name: str
    kind: str
    start_line: int
    end_line: int
    signature: str
    doc: str


@dataclass(frozen=True)
class Definition:
    """A definition with its syntax nodes. Its name is dotted, as in `Store.get`."""

    name: str
    kind: str
    node: Node
    # The node with its decorators, attributes, modifiers and `export`.
    extent: tuple[Node, ...]

    @property
    def lines(self) -> tuple[int, int]:
        """The numbers of its first and last lines, counted from 1."""
        start_row, _ = self.extent[0].start_point
        end_row, end_column = self.extent[-1].end_point
        if end_column == 0:  # A node that includes its newline ends at the start of the next row.
            end_row -= 1
        return start_row + 1, end_row + 1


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
    """Return the parsed file, or None if it has no grammar or is not source code."""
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
    """Return the file's definitions in order, under dotted names such as `Store.get`."""
    source = parse(path, data)
    if source is None:
        return []
    return [
        Symbol(found.name, found.kind, *found.lines, _signature(found.node), _doc(found))
        for found in source.definitions
    ]


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def docstring_of(block: Node) -> Node | None:
    """The statement that is the docstring of a Python module, class or function."""
    first = next((child for child in block.named_children if not child.is_extra), None)
    if first is None or first.type != "expression_statement" or first.child_count != 1:
        return None
    value = first.children[0]
    if value.type not in ("string", "concatenated_string"):
        return None
    if not text_of(value).lstrip("rRuU").startswith(("'", '"')):
        return None  # An f-string or a bytes literal is no docstring.
    return first


def _definitions(language: Language, root: Node, depth: float) -> Iterator[Definition]:
    """Yield, in order, the definitions that lie within at most `depth` named scopes."""
    stack = [(child, "", False) for child in reversed(root.named_children)]
    while stack:
        node, scope, in_function = stack.pop()
        kind = _kind_defined(language, node)
        if _is_passed_over(language, node, kind, in_function):
            continue
        if kind:
            name = _name(node)
            if name and not _is_mention(node):
                yield Definition(scope + name, kind, node, _extent(language, node))
            if name and _is_scope(node):
                scope += f"{name}."
                if scope.count(".") > depth:
                    continue
            in_function = kind == "function"
        stack.extend((child, scope, in_function) for child in reversed(node.named_children))


def _is_passed_over(language: Language, node: Node, kind: str, in_function: bool) -> bool:
    """Return True for a local variable, and for a node in which no definition can be."""
    if kind:
        return kind == "variable" and in_function
    return node.type not in language.containers and node.type != "ERROR"


def _is_scope(node: Node) -> bool:
    """Return whether names defined inside the node are its members.

    They are not in `struct a { ... } b;` or in `b = a = 1`, where `a` is no member of `b`.
    """
    if node.type in ("declaration", "field_declaration", "type_definition"):
        return False
    value = node.child_by_field_name("right")
    return value is None or value.type != node.type


def _kind_defined(language: Language, node: Node) -> str:
    """Return what the node defines, or "". A variable that holds a function is a function."""
    kind = language.definitions.get(node.type, "")
    if kind != "variable":
        return kind
    for field in ("value", "right", "declarator"):
        child = node.child_by_field_name(field)
        if child and child.type in (*_FUNCTION_VALUES, "function_declarator"):
            return "function"
    return kind


def _is_mention(node: Node) -> bool:
    """Return whether the node only uses a type: C writes `struct a` to define it, too."""
    return node.type.endswith("_specifier") and not node.child_by_field_name("body")


def _name(node: Node) -> str:
    """Return the name that a definition gives, or "" if it is no plain name."""
    if node.type == "impl_item":
        return _type_name(node.child_by_field_name("type"))
    named = _name_node(node)
    if named is None:
        return ""
    if named.type == "word":  # The name of a shell function may have hyphens.
        return _plain(text_of(named))
    if named.type == "variable_name":
        return text_of(named).removeprefix("$")
    name = _plain(text_of(named)).replace(".prototype.", ".").strip("'\"")
    receiver = node.child_by_field_name("receiver")
    if receiver and receiver.named_child_count:  # A Go method belongs to its receiver's type.
        owner = _type_name(receiver.named_children[0].child_by_field_name("type"))
        name = f"{owner}.{name}"
    return name.lstrip("#") if _NAME.fullmatch(name) else ""


def _name_node(definition: Node) -> Node | None:
    node = None
    for field in _NAME_FIELDS:
        if node := definition.child_by_field_name(field):
            break
    if node is None and definition.type in _NAMED_WITHOUT_FIELD:
        node = next((each for each in definition.children if each.type in _NAME_NODES), None)
    if node and node.type == "variable_declaration":
        node = next((each for each in node.children if each.type == "identifier"), None)
    # C wraps a name in declarators, as in `*name(void)`.
    while node and node.type.endswith("declarator"):
        if inner := node.child_by_field_name("declarator"):
            node = inner
        elif node.named_child_count:
            node = node.named_children[-1]
        else:
            return None
    return node


def _type_name(node: Node | None) -> str:
    """Return the last word of a type, such as `Store` for `*db.Store[T]`."""
    if node is None:
        return ""
    words = re.findall(r"\w+", _plain(text_of(node)))
    return words[-1] if words else ""


def _plain(name: str) -> str:
    """Return the name without type arguments, and with dots for `::`."""
    count = 1
    while count:
        name, count = _TYPE_ARGUMENTS.subn("", name)
    return name.replace("::", ".").strip(".")


def _extent(language: Language, node: Node) -> tuple[Node, ...]:
    """Return the nodes that make up a definition: itself in its wrappers, and its decorators."""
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
    return " ".join(head.split()).rstrip(":")[:_LONGEST_SIGNATURE]


def _doc(found: Definition) -> str:
    """Return the definition's docstring, or else the comment just above it."""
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
