"""Writes pages. Whatever an edit does not concern stays byte for byte."""

import codecs
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from kbgit.base.errors import KbError
from kbgit.wiki import frontmatter
from kbgit.wiki.decoding import decode
from kbgit.wiki.links import find_section
from kbgit.wiki.page import parse_page

_DATE_KEYS = ("created", "updated", "verified", "accepted", "date")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?")
# Text that some YAML reader would take for a number, a truth value or a date.
_LOOKS_TYPED = re.compile(
    r"[-+.]?\d[\w.:+-]*|y|n|yes|no|on|off|true|false|null|~|\.inf|\.nan|=|<<", re.IGNORECASE
)
_PLAIN = re.compile(r"[A-Za-z][\w ,./()'-]{0,120}(?<! )", re.ASCII)
_CODE_OR_MARKUP = re.compile(r"(`+)[^`]+\1|\[\[|\]\(|<(?=[A-Za-z!/?])|(?<=\s)\^(?=[\w-]+$)|%%")


def new_page(meta: Mapping[str, Any], body: str) -> bytes:
    """Return a page with these properties, leaving out the empty ones."""
    lines = "".join(_dump(key, value) for key, value in meta.items() if not _is_empty(value))
    return f"---\n{lines}---\n{body.strip(chr(10))}\n".encode("utf-8", "replace")


def set_meta(data: bytes, updates: Mapping[str, Any]) -> bytes:
    """Set properties; None or an empty list removes one."""
    source, body = frontmatter.split(decode(data))
    source = source or ""
    meta, problem = frontmatter.load(source)
    if problem:
        raise KbError(
            f"cannot edit properties: {problem.message} on line {problem.line}",
            "`kb lint` names the page; correct that line",
        )
    updates = {key: value for key, value in updates.items() if not _same(meta.get(key), value)}
    if not updates:
        return data
    if source.lstrip().startswith("{"):
        source = "".join(_dump(key, value) for key, value in meta.items())
    for key, value in updates.items():
        source = _replace_property(source, key, value)
    return encode_like(data, f"---\n{source}---\n{body}")


def set_body(data: bytes, body: str) -> bytes:
    text = decode(data)
    head = text[: len(text) - len(frontmatter.split(text)[1])]
    if head and not head.endswith("\n"):
        head += "\n"
    return encode_like(data, head + body.rstrip("\n") + "\n")


def append_to_section(data: bytes, heading: str, lines: Iterable[str]) -> bytes:
    """Add lines at the end of a section, made if needed. "" is the text before any heading."""
    page = parse_page("", data)
    added = list(lines)
    if not added:
        return data
    rows = page.text.rstrip("\n").split("\n")
    index = None
    if heading:
        index = find_section(page, heading)
    elif page.sections and not page.sections[0].level:
        index = 0
    if index is not None:
        at = page.sections[index].end_line
        is_one_list = all(re.match(r"\s*[-*+] ", row) for row in (rows[at - 1], added[0]))
        rows[at:at] = added if is_one_list else ["", *added]
    elif heading:
        rows += ["", f"## {heading}", "", *added]
    else:
        rows[page.body_line - 1 : page.body_line - 1] = [*added, ""]
    return encode_like(data, "\n".join(rows).rstrip("\n") + "\n")


def inert(text: str) -> str:
    """Return the text on one line, escaped so that it forms no link, tag, comment or block id."""
    escapes = {"[[": r"\[\[", "](": r"]\(", "<": r"\<", "^": r"\^", "%%": r"\%\%"}
    return _CODE_OR_MARKUP.sub(lambda m: escapes.get(m[0], m[0]), " ".join(text.split()))


def unescape(text: str) -> str:
    """Undo `inert`."""
    pattern = r"(`+)[^`]+\1|\\\[\\\[|\]\\\(|\\<(?=[A-Za-z!/?])|(?<=\s)\\\^(?=[\w-]+$)|\\%\\%"

    def without_backslashes(match: re.Match[str]) -> str:
        is_code = match[1] is not None
        return match[0] if is_code else match[0].replace("\\", "")

    return re.sub(pattern, without_backslashes, text)


def encode_like(original: bytes, text: str) -> bytes:
    """Encode `text` with the byte-order mark and line ends of the file that it replaces."""
    if original.count(b"\r\n") * 2 > original.count(b"\n"):
        text = text.replace("\n", "\r\n")
    mark = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    return mark + text.encode("utf-8", "replace")


def _is_empty(value: object) -> bool:
    return value is None or value in ("", [], (), {})


def _same(stored: object, value: object) -> bool:
    if _is_empty(value):
        return stored is None
    if isinstance(value, bool):
        return stored == str(value).lower()
    return stored == (list(value) if isinstance(value, tuple) else value)


def _replace_property(source: str, key: str, value: object) -> str:
    """Splice one property's lines: a round trip of the whole block would reflow the others."""
    rows = [row + "\n" for row in source.split("\n")[:-1]]
    properties = _property_rows(source, rows)
    new = ""
    if not _is_empty(value):
        first = rows[properties[0].start] if properties else ""  # Others are indented like it.
        indent = first[: len(first) - len(first.lstrip(" "))]
        new = "".join(f"{indent}{row}\n" for row in _dump(key, value).split("\n")[:-1])
    # Where a key is repeated, the last one gets the value and the others go.
    for name, start, stop in reversed(properties):
        if name == key:
            rows[start:stop] = [_extended(rows[start:stop], new) or new]
            new = ""
    return "".join(rows) + new


class _PropertyRows(NamedTuple):
    key: str
    start: int
    stop: int


def _property_rows(source: str, rows: list[str]) -> list[_PropertyRows]:
    """Return the rows of each top-level key, without the blank lines and comments after it."""
    import yaml

    root = yaml.compose(source, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    if not root:
        return []
    keys = [key for key, _ in root.value]
    starts = [source.count("\n", 0, key.start_mark.index) for key in keys]
    found = []
    for key, start, stop in zip(keys, starts, [*starts[1:], len(rows)], strict=False):
        while stop > start + 1 and (not rows[stop - 1].strip() or rows[stop - 1].startswith("#")):
            stop -= 1
        found.append(_PropertyRows(key.value, start, stop))
    return found


def _extended(old_rows: list[str], new: str) -> str:
    """Return the old lines of a block list with the new items after them, or "" unless it grew."""
    old = "".join(old_rows)
    before, after = _only_value(old), _only_value(new)
    item = re.search(r"^( *)- ", old, re.MULTILINE)
    new_items = new.split("\n")[1:-1]
    if not (item and isinstance(before, list) and isinstance(after, list)):
        return ""
    if after[: len(before)] != before or len(new_items) != len(after):
        return ""
    return old + "".join(f"{item[1]}{row.lstrip()}\n" for row in new_items[len(before) :])


def _only_value(source: str) -> object:
    """Return the value of the one property in `source`, or None if there is none."""
    meta, _ = frontmatter.load(source)
    return next(iter(meta.values()), None)


def _dump(key: str, value: object) -> str:
    if _is_plain(key) and (_is_plain(value) or (key in _DATE_KEYS and _DATE.fullmatch(str(value)))):
        return f"{key}: {value}\n"  # As ruamel would write it, without the time to load that.
    from ruamel.yaml import YAML

    writer = YAML()
    writer.width = 1 << 20
    writer.indent(mapping=2, sequence=4, offset=2)
    stream = io.StringIO()
    writer.dump({key: _styled(value)}, stream)
    return stream.getvalue()


def _is_plain(value: object) -> bool:
    return (
        isinstance(value, str)
        and bool(_PLAIN.fullmatch(value))
        and not _LOOKS_TYPED.fullmatch(value)
    )


def _styled(value: object) -> object:
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    if isinstance(value, list | tuple):
        return [_styled(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _styled(item) for key, item in value.items()}
    if isinstance(value, str) and (
        _LOOKS_TYPED.fullmatch(value) or value.startswith("[[") or not value.isprintable()
    ):
        return DoubleQuotedScalarString(value)
    return value
