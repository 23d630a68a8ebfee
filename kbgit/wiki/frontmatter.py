"""Reads YAML properties with every scalar as text, so `1.10` and `no` stay as written."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from kbgit.wiki import limits

# The library's own pattern takes a longer rule for a fence, and swallows blank lines after one.
_FENCE = re.compile(r"^---[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
_VALUE_LINE = re.compile(r"( *(?:- +|[\w][\w .-]*: +))(\S.*)")
_LINK_LIST = re.compile(r"\[\[[^\[\]]+\]\](?:[, ]+\[\[[^\[\]]+\]\])+")
_TOP_KEY = re.compile(r"^(\w[\w .-]*):(?=\s)", re.MULTILINE)
_MOST_REPAIRS = 20


@dataclass(frozen=True)
class Problem:
    """Why a file's properties could not be read."""

    line: int
    message: str


def split(text: str) -> tuple[str | None, str]:
    """Return the YAML between the fences, or None if there are none, and the body."""
    if not text.startswith("---"):
        return None, text  # Spares the import of YAML.
    from frontmatter.default_handlers import YAMLHandler

    handler = YAMLHandler(fm_boundary=_FENCE)
    if not handler.detect(text):
        return None, text
    try:
        source, body = handler.split(text)
    except ValueError:  # The fence is never closed.
        return None, text
    return source, body


@cache
def _reader() -> Callable[[str], object]:
    """Imported on first use, because YAML takes longer to import than a search takes to run."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    def plain(node: Any) -> object:
        if node.id == "scalar":
            return node.value
        if node.id == "sequence":
            return [plain(item) for item in node.value]
        for key, _ in node.value:
            if key.id != "scalar":
                raise yaml.MarkedYAMLError(None, None, "a key is not text", key.start_mark)
        return {key.value: plain(value) for key, value in node.value}

    # With no types to construct, a walk of the nodes is twice as fast as the library's.
    base = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    loader = type("TextLoader", (base,), {"construct_document": staticmethod(plain)})
    return partial(YAMLHandler().load, Loader=loader)


def load(source: str, first_line: int = 2) -> tuple[dict[str, Any], Problem | None]:
    """Parse `source`, which starts on `first_line` of its file."""
    import yaml

    if len(source) > limits.YAML_BYTES:
        return {}, Problem(first_line, f"the YAML is over {limits.YAML_BYTES // 1024} KB")
    try:
        if _may_be_excessive(source) and (excess := _excess(source)):
            return {}, Problem(first_line, excess)
        meta = _reader()(source)
    except (yaml.YAMLError, ValueError) as error:
        return {}, _problem_of(error, first_line)
    if meta is None:
        return {}, None
    if not isinstance(meta, dict):
        return {}, Problem(first_line, "the YAML is not a list of `key: value` lines")
    return meta, None


def _problem_of(error: Exception, first_line: int) -> Problem:
    """Return the parser's error, placed on the line that a person should correct."""
    mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
    if str(getattr(error, "context", "")).startswith("while parsing a block"):
        mark = getattr(error, "problem_mark", mark)  # The context is only where the block starts.
    reason = getattr(error, "problem", None) or str(error).partition("\n")[0]
    line = first_line
    if mark:
        line += mark.line
    return Problem(line, f"invalid YAML: {reason}")


def _may_be_excessive(source: str) -> bool:
    """Each level of nesting takes one of these marks, and each alias a star."""
    marks = ("[", "{", "- ", "-\n", "-\t", ":", "?")
    return "*" in source or sum(map(source.count, marks)) > limits.YAML_DEPTH


def _excess(source: str) -> str:
    """Measure nesting and alias expansion on the event stream, which cannot overflow a stack."""
    import yaml

    nodes = 0
    open_nodes: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in yaml.parse(source, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(event, yaml.AliasEvent) and event.anchor in dict(open_nodes):
            return "the YAML holds itself"
        nodes += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            sizes[anchor] = nodes - start
        if len(open_nodes) > limits.YAML_DEPTH:
            return f"the YAML nests deeper than {limits.YAML_DEPTH} levels"
        if nodes > limits.YAML_NODES:
            return f"the YAML holds over {limits.YAML_NODES} values"
    return ""


def as_list(value: object, *, commas: bool = False) -> tuple[str, ...]:
    """Return a property as a list, however it was typed. With `commas`, text is split at them."""
    if isinstance(value, list):
        return tuple(item for entry in value for item in as_list(entry))
    if not isinstance(value, str) or value.strip() in ("", "null", "~"):
        return ()
    if commas:
        return _split_at_commas(value.strip())
    return (value.strip(),)


def _split_at_commas(text: str) -> tuple[str, ...]:
    if text.startswith("[") and not text.startswith("[["):  # A YAML list that was put in quotes.
        inner, problem = load(f"list: {text}")
        if not problem:
            return as_list(inner["list"])
    return tuple(part.strip() for part in text.split(",") if part.strip())


def key_line(source: str, key: str) -> int:
    """The file line on which a top-level property starts, or 1."""
    match = re.search(rf"^[\"']?{re.escape(key)}[\"']?[ \t]*:", source, re.MULTILINE)
    return source.count("\n", 0, match.start()) + 2 if match else 1


def written_value(source: str, key: str) -> str:
    """What follows a property's colon. YAML reads `title: #1 cause` as empty, and a comment."""
    line = key_line(source, key)
    return source.split("\n")[line - 2].partition(":")[2].strip() if line > 1 else ""


def repeated_key(source: str) -> Problem | None:
    """Return the first key that is set twice. YAML keeps the last, and Obsidian reads neither."""
    keys = _TOP_KEY.findall(source)
    if len(keys) == len(set(keys)):
        return None
    seen = set()
    for match in _TOP_KEY.finditer(source):
        if match[1] in seen:
            return Problem(source.count("\n", 0, match.start()) + 2, f"`{match[1]}` is set twice")
        seen.add(match[1])
    return None


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def repaired_lines(source: str) -> dict[int, str]:
    """Return, by file line, the lines that make `source` readable by quoting values.

    Returns none if quotes are not enough.
    """
    rows = source.split("\n")
    repaired: dict[int, str] = {}
    while problem := load("\n".join(rows))[1]:
        at = problem.line - 2
        match = _VALUE_LINE.fullmatch(rows[at]) if at < len(rows) else None
        if not match or problem.line in repaired or len(repaired) == _MOST_REPAIRS:
            return {}
        value = _with_quotes(match[2].rstrip())
        if value is None:
            return {}
        rows[at] = repaired[problem.line] = match[1] + value
    return repaired


def _with_quotes(value: str) -> str | None:
    """Return the value quoted, or None if quotes would change what its writer meant."""
    if _LINK_LIST.fullmatch(value):
        return "[" + ", ".join(map(quoted, re.findall(r"\[\[.*?\]\]", value))) + "]"
    # An unclosed list or quote meant something else, and so did a list with one bad item.
    is_cut = value.count("[") != value.count("]") or value.count('"') % 2 == 1
    is_collection = value[0] + value[-1] in ("[]", "{}") and not value.startswith("{{")
    if is_cut or is_collection:
        return None
    return quoted(value)
