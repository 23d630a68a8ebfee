"""Secrets in a table, under a heading or beside a cell that names them.

A table is markdown, CSV, tab-separated, drawn with lines, or aligned with spaces.
"""

import re
from collections.abc import Iterator

from kbgit.privacy.detectors.names import looks_like_a_password
from kbgit.privacy.detectors.phrases import is_plain_password

_QUALIFIERS = re.compile(r"(?:[^\W_]{1,30}[ _-]){0,2}")
# A cell for each kind of table, from the most distinct separator to the least.
_CELLS = (
    ("|", r"(?:[^|\\]|\\.)++"),
    ("│", r"[^│]++"),
    ("\t", r"(?:^|(?<=\t))[^\t]*+"),
    ("  ", r"\S++(?: \S++)*+"),
    (",", r'(?:^|(?<=,))(?:"[^"]*+"|[^,]*+)'),
    (";", r'(?:^|(?<=;))(?:"[^"]*+"|[^;]*+)'),
)
_PADDING = " \t\r`*\"'"
_RULE = re.compile(r"[\s|+:=─━┼├┤╪═-]++")
_LONGEST_ROW = 2000

_Span = tuple[int, int]


def secrets_in_tables(text: str, lower: str, names: list[str]) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and kind of each secret cell."""
    read_until = 0
    for start in _lines_with(lower, names):
        line = _line_at(text, start)
        pattern = _cell_pattern(line)
        cells = _cells(line, pattern)
        columns = _named_cells(line, cells, names)
        if not columns:
            continue
        beside = _beside_name(line, cells, columns)
        yield from _placed(start, beside)
        is_first_row = "|" not in line or not _follows_a_row(text, start)
        if beside or start < read_until or not (is_first_row and _is_heading(line, cells)):
            continue
        for row_start, row, row_cells in _rows(text, start + len(line) + 1, pattern, len(cells)):
            read_until = row_start + len(row)
            yield from _placed(row_start, _under_headings(row, row_cells, columns))


def _placed(line_start: int, cells: list[_Span]) -> Iterator[tuple[int, int, str]]:
    """Yield secret cells with their place in the whole text."""
    for left, right in cells:
        yield line_start + left, line_start + right, "password"


def _under_headings(row: str, cells: list[_Span], columns: dict[int, str]) -> list[_Span]:
    return [cells[n] for n, heading in columns.items() if _is_secret(row, cells[n], heading)]


def _cell_pattern(line: str) -> str:
    """Return the pattern for a cell of the kind of table that the line may be in, or ""."""
    for separator, pattern in _CELLS:
        if separator in line.strip():
            return pattern
    return ""


def _lines_with(lower: str, names: list[str]) -> list[int]:
    """Return where each line starts that holds one of the names, in order."""
    starts = set()
    for name in names:
        found = lower.find(name)
        while found >= 0:
            start = lower.rfind("\n", 0, found) + 1
            starts.add(start)
            found = lower.find(name, start + len(_line_at(lower, start)))
    return sorted(starts)


def _line_at(text: str, start: int) -> str:
    end = text.find("\n", start)
    return text[start:] if end < 0 else text[start:end]


def _follows_a_row(text: str, start: int) -> bool:
    return start > 0 and "|" in text[text.rfind("\n", 0, start - 1) + 1 : start]


def _rows(
    text: str, start: int, pattern: str, width: int
) -> Iterator[tuple[int, str, list[_Span]]]:
    """Yield the start, text and cells of each row from `start` until the table ends."""
    while start < len(text):
        row = _line_at(text, start)
        if not _RULE.fullmatch(row):
            cells = _cells(row, pattern)
            if len(cells) != width:
                return
            yield start, row, cells
        start += len(row) + 1


def _cells(line: str, pattern: str) -> list[_Span]:
    """Return the span of each cell of a row, less its padding and quotes."""
    if not pattern or len(line) > _LONGEST_ROW:
        return []
    spans = []
    for cell in re.finditer(pattern, line.rstrip("\r ")):
        start = cell.end() - len(cell[0].lstrip(_PADDING))
        spans.append((start, start + len(cell[0].strip(_PADDING))))
    return spans


def _named_cells(line: str, cells: list[_Span], names: list[str]) -> dict[int, str]:
    """Return the cells that name a secret, by column."""
    words = {number: line[start:end].lower() for number, (start, end) in enumerate(cells)}
    return {
        number: word
        for number, word in words.items()
        for name in names
        if word.endswith(name) and _QUALIFIERS.fullmatch(word.removesuffix(name))
    }


def _is_heading(line: str, cells: list[_Span]) -> bool:
    """Return True if each cell is a few words, which a line of code with commas is not."""
    if "|" not in line and (", " in line or line.rstrip().endswith((",", ";"))):
        return False
    return len(cells) > 1 and all(re.fullmatch(r"[\w #/()-]{0,40}", line[a:b]) for a, b in cells)


def _beside_name(line: str, cells: list[_Span], columns: dict[int, str]) -> list[_Span]:
    """Return the cells that follow a name in its row, as in `| Password | ... |`."""
    following = [cells[number + 1] for number in columns if number + 1 < len(cells)]
    is_table = any(mark in line.strip() for mark in "|│\t") or len(cells) == 2
    return [cell for cell in following if is_table and _is_secret(line, cell, "")]


def _is_secret(line: str, cell: _Span, heading: str) -> bool:
    value = line[cell[0] : cell[1]]
    if looks_like_a_password(value):
        return True
    has_borders = any(mark in line for mark in "|│,")
    return heading == "password" and has_borders and is_plain_password(value)
