"""What one source file defines, imports and warns of, from its syntax tree."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from kbgit.code.syntax import symbols as syntax
from kbgit.code.syntax.languages import LATER_LANGUAGES
from kbgit.features.ingest.readers.cleaning import clean_text
from kbgit.features.ingest.repository.habits import habits
from kbgit.features.ingest.repository.imports import imported
from kbgit.features.ingest.repository.tree import OTHER_CODE
from kbgit.privacy.redact import redact

if TYPE_CHECKING:
    from tree_sitter import Node

VERSION = 4  # Of the cached form.

_COMMENT_MARKS = re.compile(r"^\s*(?:/\*+!?|\*+/|\*|//[/!]?|#:?)\s?|\s*\*/\s*$", re.MULTILINE)
_COMMENT_BLOCK = re.compile(r"^(?:(?:#+|//+|--)(?: .*)?\n)+|^/\*(?s:.*?)\*/", re.MULTILINE)
_BLOCK_MARKS = re.compile(r"^[ \t]*(?:#+|//+|--|/\*+|\*+/?) ?|\*/$", re.MULTILINE)
_BOILERPLATE = re.compile(
    r"copyright|licen[sc]e|spdx|^!|coding[:=]|mypy:|noqa|pylint|ruff:|eslint|shellcheck"
    r"|@ts-|type: ignore|go:build|\+build|frozen_string|<reference",
    re.IGNORECASE,
)
_CAVEAT = re.compile(
    r"\b(NOTE|WARNING|IMPORTANT|HACK|SAFETY|XXX|NB|[Mm]ust|[Nn]ever|[Bb]ecause|[Oo]therwise|[Ww]orkaround"
    r"|[Cc]areful|[Ii]ntentionally|on purpose|[Dd]eliberately|[Tt]o avoid)\b"
)
_VARIABLE = re.compile(
    r"""(?:environ(?:\.get\(|\[)|[gG]etenv\(|LookupEnv\(|env::var(?:_os)?\(|ENV(?:\.fetch\(|\[)"""
    r"""|GetEnvironmentVariable\(|process\.env\[?\.?)\s*["']?([A-Z][A-Z0-9_]+)\b"""
)
_RUNS = re.compile(
    r"""^if __name__ == ["']__main__|require\.main === module|import\.meta\.main|\A#!/""", re.M
)
_NOT_PROSE = re.compile(r"\s*(?:@\w|:\w|\.\. |```|>>>|Args:|TODO|FIXME|\W*$)")
_GENERATED = re.compile(r"do not edit|@generated|auto-?generated", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    start: int
    end: int
    signature: str
    doc: str
    public: bool


@dataclass(frozen=True)
class Outline:
    """All of its text is redacted."""

    language: str  # "" if there is no grammar for it
    lines: int
    doc: str = ""
    entries: tuple[Entry, ...] = ()
    imports: tuple[tuple[str, tuple[str, ...]], ...] = ()  # (module, names taken from it)
    caveats: tuple[tuple[str, str], ...] = ()  # (enclosing symbol, comment)
    variables: tuple[str, ...] = ()  # of the environment
    habits: tuple[tuple[str, str, str, str], ...] = ()  # (kind, subject, symbol, example)
    mentions: tuple[str, ...] = ()  # identifiers
    runs: bool = False
    generated: bool = False


class _Comment(NamedTuple):
    """A run of comment lines."""

    first_line: int
    last_line: int
    text: str


def from_plain(fields: dict[str, Any]) -> Outline:
    """The inverse of `dataclasses.asdict`."""
    return Outline(**{**fields, "entries": tuple(Entry(**entry) for entry in fields["entries"])})


def outline(path: str, data: bytes) -> Outline:
    """Return a file's outline. A generated file, or one with no grammar, is not parsed."""
    text = clean_text(data)
    lines = text.count("\n")
    if text and not text.endswith("\n"):
        lines += 1
    is_script = text.startswith("#!/")
    is_minified = len(text) > 2000 + 300 * lines
    if is_minified or _GENERATED.search(text[:400]):
        return Outline("", lines, runs=is_script, generated=True)
    source = syntax.parse(path, text.encode())
    if source is None or source.language in LATER_LANGUAGES:
        return Outline("", lines, _opening_comment(path, text), runs=is_script)
    return _parsed_outline(path, text, lines, source)


def _parsed_outline(path: str, text: str, lines: int, source: syntax.Source) -> Outline:
    language = source.language.name
    entries = _entries(path, text.encode(), source)
    nodes = list(_walk(source.root))
    remarks = [node for node in nodes if node.type.endswith("comment")]
    comments = _comments(remarks)
    mentions = {syntax.text_of(n) for n in nodes if n.type.endswith(("identifier", "constant"))}
    has_main = any(e.kind == "function" and re.search(r"(^|\.)[mM]ain$", e.name) for e in entries)
    return Outline(
        language,
        lines,
        _file_doc(source, comments),
        entries,
        tuple(imported(language, nodes)),
        tuple(_caveats(comments, entries)),
        tuple(sorted(set(_VARIABLE.findall(_without(remarks, text))))),
        tuple(habits(source)),
        tuple(sorted(mentions)),
        runs=bool(_RUNS.search(text)) or (has_main and language not in ("python", "ruby")),
    )


def opening(doc: str, limit: int = 300) -> str:
    """The first paragraph, cut at the end of a sentence."""
    paragraphs = re.split(r"\n\s*\n|\n(?=\s*(?:@\w|:param|Args:|```))", doc.strip())
    paragraph = next((part for part in paragraphs if not _NOT_PROSE.match(part)), "")
    text = re.sub(r":(?:\w+:)+`~?([^`<]+?)(?: ?<[^`]*)?`|``([^`]+)``", r"`\1\2`", paragraph)
    text = " ".join(re.sub(r"</?summary>|^#+ |^[=~-]{3,}$", "", text, flags=re.MULTILINE).split())
    if len(text) <= limit:
        return text
    end = text.rfind(". ", 0, limit)
    if end > 0:
        return text[: end + 1]
    return text[:limit].rpartition(" ")[0] + " …"


def _lead(doc: str) -> str:
    """The first paragraph. A terse one is followed by the sentence that explains it."""
    first = opening(doc)
    more = opening("".join(re.split(r"\n\s*\n", doc.strip(), maxsplit=2)[1:2]), 200)
    is_terse = len(first) < 60 and first.endswith(".") and more.endswith(".") and more != first
    if is_terse and more[0].isupper():
        return f"{first} {more}"
    return first


def _entries(path: str, data: bytes, source: syntax.Source) -> tuple[Entry, ...]:
    entries: dict[str, Entry] = {}
    functions: set[str] = set()
    for symbol, found in zip(syntax.symbols(path, data), source.definitions, strict=True):
        parent = symbol.name.rpartition(".")[0]
        is_local = parent in functions
        if symbol.kind == "function" or is_local:
            functions.add(symbol.name)
        if is_local or (symbol.kind == "variable" and parent in entries):
            continue
        # Of overloads, and of a Rust type and its `impl`s, the documented one stands for all.
        known = entries.get(symbol.name)
        if known and (known.doc or found.node.type == "impl_item"):
            continue
        is_public = _is_public(source.language.name, found, symbol.signature)
        entries[symbol.name] = Entry(
            symbol.name,
            symbol.kind,
            symbol.start_line,
            symbol.end_line,
            redact(symbol.signature),
            _lead(redact(symbol.doc)),
            is_public and (parent not in entries or entries[parent].public),
        )
    return tuple(entries.values())


def _is_public(language: str, found: syntax.Definition, signature: str) -> bool:
    name = found.name.rpartition(".")[2]
    if language == "go":
        return name[:1].isupper()
    if language == "rust":
        return signature.startswith(("pub", "macro_rules"))
    if language in ("javascript", "typescript") and "." not in found.name:
        in_module = found.extent[0].parent and any(
            child.type == "export_statement" for child in found.extent[0].parent.children
        )
        return not in_module or found.extent[-1].type == "export_statement"
    hidden = r"^static\b" if language in ("c", "cpp") else r"\bprivate\b"
    return not name.startswith("_") and not re.search(hidden, signature)


def _walk(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(node.named_children))


def _comments(nodes: list[Node]) -> list[_Comment]:
    """Return the comments, with those on consecutive lines joined."""
    runs: list[list[_Comment]] = []
    for node in nodes:
        raw = syntax.text_of(node).rstrip()
        if node.parent and node.parent.type.endswith("comment"):
            continue
        first = node.start_point[0] + 1
        comment = _Comment(first, first + raw.count("\n"), _COMMENT_MARKS.sub("", raw))
        if runs and runs[-1][-1].last_line == first - 1:
            runs[-1].append(comment)
        else:
            runs.append([comment])
    return [
        _Comment(run[0].first_line, run[-1].last_line, "\n".join(c.text for c in run).strip())
        for run in runs
    ]


def _without(nodes: list[Node], text: str) -> str:
    data = bytearray(text.encode())
    for node in nodes:
        data[node.start_byte : node.end_byte] = b" " * (node.end_byte - node.start_byte)
    return data.decode(errors="replace")


def _opening_comment(path: str, text: str) -> str:
    """What a script, or other code with no grammar, says of itself near its top."""
    if not (text.startswith("#!/") or OTHER_CODE.search(path)):
        return ""
    blocks = (_BLOCK_MARKS.sub("", block) for block in _COMMENT_BLOCK.findall(text[:1500]))
    return _paragraphs(next((b for b in blocks if not _BOILERPLATE.search(b)), "").strip())


def _file_doc(source: syntax.Source, comments: list[_Comment]) -> str:
    if source.language.name == "python" and (docstring := syntax.docstring_of(source.root)):
        text = inspect.cleandoc(syntax.text_of(docstring).lstrip("rRuU").strip("'\""))
    else:
        code = next((n for n in source.root.named_children if not n.is_extra), source.root)
        starts = {found.lines[0] for found in source.definitions}
        headers = (
            text
            for _, last, text in comments
            if last <= code.start_point[0] and last + 1 not in starts
        )
        text = next((text for text in headers if not _BOILERPLATE.search(text)), "")
    return _paragraphs(text)


def _paragraphs(text: str) -> str:
    paragraphs = (opening(part, 500) for part in re.split(r"\n\s*\n", redact(text))[:3])
    return "\n\n".join(p for p in paragraphs if p and not _BOILERPLATE.match(p))


def _caveats(comments: list[_Comment], entries: tuple[Entry, ...]) -> Iterator[tuple[str, str]]:
    starts = {entry.start for entry in entries if entry.doc and entry.kind != "variable"}
    for first, last, text in comments:
        if last + 1 in starts or _BOILERPLATE.search(text) or len(text.split()) < 7:
            continue
        if _CAVEAT.search(remark := opening(redact(text), 400)):
            yield _innermost(entries, first), remark


def _innermost(entries: tuple[Entry, ...], line: int) -> str:
    """Return the name of the innermost definition that holds a line, or ""."""
    return next((entry.name for entry in reversed(entries) if entry.start <= line <= entry.end), "")
