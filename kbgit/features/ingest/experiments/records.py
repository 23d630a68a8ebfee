"""Finds the rows of an experiment log, whether it is a table, JSON or free text."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import groupby

from kbgit.features.ingest.readers.document import Unreadable

Record = dict[str, str]

_OPENING = re.compile(
    r"^[\s#*=\[-]*(?:[\d:T.,Z -]{8,}\]?\s*(?:INFO\s*)?)?"
    r"((?:experiment|exp|run|trial|attempt|iteration)[ #_-]*\d+|baseline)\b[\s*:.=\]–—-]*(.*)",
    re.IGNORECASE,
)
_FIELD = re.compile(r"^[\s*-]*([A-Za-z][\w ]{0,24}?)\**\s*[:=]\**\s*(.+)")
_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|mean|average|avg|median|std):?", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].*[)\]]|[^\d\s]{1,2}|sec|min|units?")
_NUMBER = r"[-+]?(?:\d*\.?\d+(?:e[-+]?\d+)?|nan)"
_PAIR_UNIT = r"(?: ?(?:%|[kmgt]i?b|[mµun]?s|secs?|seconds|mins?|minutes|h|hours)|[a-z]{1,3})"
_PAIR = re.compile(
    rf"([A-Za-z][\w/@.]*)\s*[:=]\s*((?:\d+[hm])*{_NUMBER}{_PAIR_UNIT}?(?:/s)?)(?![\w-]|\.\d)",
    re.IGNORECASE,
)
_MISHAP = r"(?:fail(?:ed|ures?|s)?|errors?|errored|crash(?:ed|es)?|timed out|time-?outs?|aborted)"
_ZERO_COUNT = re.compile(
    rf"(?<![\w.=])(?:0|no|none|zero|nothing|without|never|not) (?:\w+ )?{_MISHAP}\b"
    rf"|\b{_MISHAP} ?[:=] ?(?:0|none|false)\b(?!\.\d)",
    re.IGNORECASE,
)
_FAILED = re.compile(
    r"(?i:\b(failed|crashed|diverged|timed out)\b)|\wError\b(?! ?[:=] ?-?[\d.]+(?!\S))"
)


def without_zero_counts(text: str) -> str:
    """Return the text without phrases such as "0 failed", which report no failure."""
    return _ZERO_COUNT.sub("", text)


def structured(text: str, suffix: str) -> list[Record] | None:
    """The rows of a file that is all data; None for prose."""
    stripped = text.strip()
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'(\[\s*)?\{\s*"', stripped):
        try:
            return [dict(_flatten(row)) for row in _json_rows(stripped)]
        except RecursionError:
            hint = "give each run as a flat object, then ingest the log again"
            raise Unreadable("its JSON is nested too deeply", hint) from None
    if suffix in (".csv", ".tsv"):
        return _delimited(stripped)
    widths = {len(re.findall("[,;\t]", line)) for line in stripped.split("\n")[:20]}
    if not suffix and len(widths) == 1 and widths != {0}:
        return _delimited(stripped)
    return None


def in_prose(text: str) -> list[Record]:
    """Rows of markdown tables, or else blocks that open with a line like "Run 3: ..."."""
    lines = text.split("\n")
    records: list[Record] = []
    for is_table, rows in groupby(lines, lambda line: line.lstrip().startswith("|")):
        if is_table:
            records += _table([r.strip().strip("|").split("|") for r in rows if r.strip("|-: ")])
    return records or list(_blocks(lines))


def _blocks(lines: list[str]) -> Iterator[Record]:
    found: dict[str, Record] = {}
    current: Record = {}
    for line in lines:
        if opening := _OPENING.match(line):
            current = found.setdefault(opening[1].lower(), {"name": opening[1]})
            line = opening[2]
            if words := re.split(r"\s*(?:->|→|\|)", _PAIR.sub("", line))[0].strip(" ,;=*.-"):
                current.setdefault("description", words)
        elif (field := _FIELD.match(line)) and not _PAIR.match(line.lstrip(" *-")):
            current[field[1]] = field[2].strip()
        if _FAILED.search(without_zero_counts(line)):
            current["error"] = line.strip(" -*")
        current.update(_PAIR.findall(line))
    yield from found.values()


def _json_rows(text: str) -> list[dict[str, object]]:
    try:
        value = json.loads(text)
    except ValueError as whole:
        value = _json_lines(text, whole)
    if isinstance(value, dict):
        value = max(filter(_is_list_of_rows, value.values()), key=len, default=[value])
    if not isinstance(value, list):
        return []
    return [row for row in value if isinstance(row, dict)]


def _is_list_of_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _json_lines(text: str, whole: ValueError) -> list[object]:
    rows = []
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                rows.append(json.loads(line))
        except ValueError:
            if number == len(lines) and rows and line.count("{") > line.count("}"):
                break  # The run is still writing it.
            reason = f"line {number} is not JSON" if rows else f"it is not valid JSON: {whole}"
            raise Unreadable(reason, "correct it, then ingest the log again") from None
    return rows


def _flatten(value: object, prefix: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flatten(item, f"{prefix}.{key}" if prefix else key)
    elif isinstance(value, str):
        yield prefix, value
    elif value is not None:
        yield prefix, json.dumps(value)


def _delimited(text: str) -> list[Record]:
    def rows(delimiter: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))

    def regularity(delimiter: str) -> int:
        widths = [len(row) for row in rows(delimiter) if len(row) > 1]
        return max((widths.count(width) * width for width in set(widths)), default=0)

    text = re.sub(r"\Asep=.\n|^#(?![,;\t]).*\n?", "", text, flags=re.MULTILINE)
    try:
        return _table(rows(max("\t;,|", key=regularity)))
    except csv.Error as error:
        raise Unreadable(
            f"it is not a valid table: {error}", "look for an unclosed quote"
        ) from None


def _table(rows: list[list[str]]) -> list[Record]:
    cells = [[cell.strip().strip("*`") for cell in row] for row in rows]
    start = _header_position(cells)
    if start is None:
        return []
    header = cells[start]
    return [_record(header, row) for row in cells[start + 1 :] if row != header and _is_run(row)]


def _header_position(rows: list[list[str]]) -> int | None:
    """Return the header's row number. A title above the table fills fewer cells than it does."""
    filled = [sum(map(bool, row)) for row in rows]
    enough = max(max(filled, default=0) - 1, 2)
    return next((at for at, count in enumerate(filled) if count >= enough), None)


def _record(header: list[str], row: list[str]) -> Record:
    return {name: cell for name, cell in zip(header, row, strict=False) if name and cell}


def _is_run(row: list[str]) -> bool:
    """Spreadsheets also have rows of totals and of units."""
    filled = list(filter(None, row))
    if len(filled) < 2:
        return False
    return not _TOTAL.fullmatch(filled[0]) and not all(map(_UNIT.fullmatch, filled))
