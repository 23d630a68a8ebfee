"""Hashes a syntax tree so that only a change of meaning shows.

Comments, docstrings, layout, quote style, redundant parentheses and trailing commas are left
out. Any change to the result needs a new `ANCHOR_VERSION`.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from kbgit.base.code_files import ID_LENGTH
from kbgit.code.syntax.languages import LATER_LANGUAGES, Language
from kbgit.code.syntax.literals import string_parts
from kbgit.code.syntax.symbols import docstring_of

if TYPE_CHECKING:
    from tree_sitter import Node

_CLOSE = b"\1"
_START_TYPE, _END_TYPE = b"\2<", b"\2>"
_CLOSERS = (")", "]", "}", ">", "|")
_NUMBERS = ("integer", "float", "number")
_STRINGS = ("string", "concatenated_string")
# The leaves that do not count exactly as they are written.
_RESPELLED = frozenset((*_NUMBERS, *_STRINGS, "jsx_text", "preproc_arg"))
_IGNORED = ("comment", "line_continuation")
# These differ only in the brackets around them.
_SAME_AS = {"expression_list": "tuple", "pattern_list": "tuple", "tuple_pattern": "tuple"}
# With one item, a trailing comma here makes a tuple.
_TUPLE_BY_COMMA = ("subscript", "tuple_type", "tuple_pattern", "pattern_list")
# What a formatter may wrap a single child in.
_TRANSPARENT = ("parenthesized_expression", "parenthesized_type", "required_parameter")
_FLATTENED = ("typed_parameter", "formal_parameters", "required_parameter")
_VERBATIM = ("heredoc_body", "format_specifier", "regex", "char_literal")
# In `for (;;)`, only the semicolons tell the three parts apart.
_KEEPS_ALL_TOKENS = ("for_clause", "for_statement", "ERROR")
# A kind that gets a rule in `_expand`, in what that calls, or in `_is_annotated`, is listed here.
_WITH_RULES = _RESPELLED.union(
    (*_SAME_AS, *_TRANSPARENT, *_FLATTENED, *_VERBATIM, "union_type", "pair", "argument_list"),
    ("method_parameters", "function_definition", "assignment"),
)
_PREFIXES_WITH_RULES = ("token_repetition", "typed_")
_TYPESCRIPT_TYPES = (
    "type_annotation",
    "type_arguments",
    "type_parameters",
    "type_predicate_annotation",
    "asserts_annotation",
)
_WORD = re.compile(rb"""\w+|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[-+*/%&|^<>=!#]+|[^\s\\]""")


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:ID_LENGTH]


def fingerprint(language: Language, nodes: Iterable[Node]) -> tuple[str, str]:
    """Return the hash of the code, and the hash of the code without its type annotations."""
    code: list[bytes] = []
    untyped: list[bytes] = []
    depth = 0
    # A loop, not recursion: generated code can nest deeper than Python's stack.
    stack: list[bytes | Node] = [*reversed(list(nodes))]
    while stack:
        item = stack.pop()
        if not isinstance(item, bytes):
            if item.child_count or item.type in _RESPELLED:
                stack += _expand(language, item)[::-1]
                continue
            item = item.text or b""
        elif item is _START_TYPE or item is _END_TYPE:
            depth += 1 if item is _START_TYPE else -1
            continue
        code.append(item)
        if not depth:
            untyped.append(item)
    return digest(b"\0".join(code)), digest(b"\0".join(untyped))


def _expand(language: Language, node: Node) -> Sequence[bytes | Node]:
    """Return what stands for the node in the hash: bytes, and nodes to expand in their turn."""
    kind = node.type
    if label := _plain_label(language.name, kind):
        if language in LATER_LANGUAGES:
            label += _hidden_tokens(node)
        return [label, *_meaningful(language, node, kind), _CLOSE]
    if kind in _STRINGS and node.is_named:
        parts = string_parts(language.name, node)
        if parts is not None:
            return [b"string", *parts, _CLOSE]
    if not node.child_count:
        return _leaf(node)
    if "string" in kind or kind in _VERBATIM:
        return [kind.encode(), node.text or b""]
    if kind.startswith("token_repetition"):  # The grammar hides the separator in `$(a),*`.
        return _WORD.findall(node.text or b"")
    return _expand_children(language, node, kind)


def _hidden_tokens(node: Node) -> bytes:
    """Return the text between a node's children: some grammars give an operator no node."""
    text, start, offset = node.text or b"", node.start_byte, 0
    gaps = []
    for child in node.children:
        gaps.append(text[offset : child.start_byte - start])
        offset = child.end_byte - start
    gaps.append(text[offset:])
    hidden = b"".join(gaps)
    return hidden if node.type.startswith("heredoc") else hidden.translate(None, b" \t\n;\\")


def _expand_children(language: Language, node: Node, kind: str) -> Sequence[bytes | Node]:
    """Expand a node that counts by its children, so that equivalent spellings come out alike."""
    children = _meaningful(language, node, kind)
    unwrapped = _unwrap(node, kind, children)
    if unwrapped is not None:
        return unwrapped
    if kind == "pair" and language.name != "python" and children[0].type == "string":
        unquoted_key = (children[0].text or b"")[1:-1]
        return [b"pair", unquoted_key, *children[1:], _CLOSE]
    items = _mark_types(language, node, children)
    if kind in _FLATTENED and language.name != "java":
        return items
    label = _SAME_AS.get(kind, kind.removeprefix("typed_"))
    return [label.encode(), *items, _CLOSE]


def _unwrap(node: Node, kind: str, children: list[Node]) -> list[Node] | None:
    """Return the content of a node that adds only brackets, or None if the node itself counts."""
    if kind in _TRANSPARENT and node.named_child_count == 1:
        return [child for child in children if child.type not in ("(", ")")]
    if kind in ("parenthesized_expression", "union_type") and len(children) == 1:
        return children
    if kind in ("argument_list", "method_parameters") and not children:
        return []
    return None


@cache
def _plain_label(language: str, kind: str) -> bytes:
    """Return the label of a node to which no special rule can apply, as for most, or else b""."""
    has_rule = kind in _WITH_RULES or "string" in kind or kind.startswith(_PREFIXES_WITH_RULES)
    if has_rule or language == "typescript":  # There, any node may hold a type annotation.
        return b""
    return kind.encode()


def _leaf(node: Node) -> list[bytes]:
    kind, text = node.type, node.text or b""
    if kind in _NUMBERS:
        return [text.lower()]
    if kind == "jsx_text":
        return text.split()
    if kind == "preproc_arg":
        return _WORD.findall(text)
    return [text]


def _meaningful(language: Language, node: Node, kind: str) -> list[Node]:
    """Return the node's children without comments, docstring and optional punctuation."""
    children = node.children
    kinds = tuple([child.type for child in children])
    if kind not in ("block", "module") and _all_count(language, kinds):
        return children
    children = [child for child in children if not child.type.endswith(_IGNORED)]
    if language.name == "python" and _can_have_docstring(node, kind):
        docstring = docstring_of(node)
        children = [child for child in children if child != docstring]
    children = _without_trailing_comma(children, kind)
    return _without_optional_tokens(language, children, kind)


def _can_have_docstring(node: Node, kind: str) -> bool:
    if kind == "block":
        return node.parent is not None and node.parent.type.endswith("_definition")
    return kind == "module"


def _without_trailing_comma(children: list[Node], kind: str) -> list[Node]:
    last = len(children) - 1
    if children and children[last].type in _CLOSERS:
        last -= 1
    if last <= 0 or children[last].type != ",":
        return children
    if kind in _TUPLE_BY_COMMA and [child.type for child in children].count(",") == 1:
        return children
    return children[:last] + children[last + 1 :]


def _without_optional_tokens(language: Language, children: list[Node], kind: str) -> list[Node]:
    if kind in _KEEPS_ALL_TOKENS:
        return children
    optional = language.optional_tokens
    if kind in ("interface_body", "object_type"):
        optional |= {","}
    elif kind in ("union_type", "intersection_type"):
        optional |= {"|", "&"}
    children = [child for child in children if child.type != "empty_statement"]
    return [child for child in children if child.is_named or child.type not in optional]


@lru_cache(maxsize=4096)
def _all_count(language: Language, kinds: tuple[str, ...]) -> bool:
    """Whether `_meaningful` would keep children of these kinds, whatever their parent."""
    doubtful = language.optional_tokens | {",", "|", "&", "empty_statement"}
    return not any(kind in doubtful or kind.endswith(_IGNORED) for kind in kinds)


def _mark_types(language: Language, node: Node, children: list[Node]) -> Sequence[bytes | Node]:
    """Return the children with marks around annotations, in languages where those are optional."""
    if language.name == "python" and _is_annotated(node):
        return _mark_python_types(children)
    if language.name == "typescript":
        return _mark_typescript_types(node, children)
    return children


def _mark_python_types(children: list[Node]) -> list[bytes | Node]:
    items: list[bytes | Node] = []
    for child in children:
        if child.type == "type":
            # The `:` or `->` before it goes with it.
            items[-1:] = (_START_TYPE, *items[-1:], child, _END_TYPE)
        else:
            items.append(child)
    return items


def _mark_typescript_types(node: Node, children: list[Node]) -> list[bytes | Node]:
    items: list[bytes | Node] = []
    for child in children:
        # In an interface or a type alias, the types are the code.
        if child.type in _TYPESCRIPT_TYPES and not _declares_type(node):
            items += (_START_TYPE, child, _END_TYPE)
        else:
            items.append(child)
    return items


def _is_annotated(node: Node) -> bool:
    return node.type.startswith("typed_") or node.type in ("function_definition", "assignment")


def _declares_type(node: Node | None) -> bool:
    while node and node.type not in ("interface_declaration", "type_alias_declaration"):
        node = node.parent
    return node is not None
