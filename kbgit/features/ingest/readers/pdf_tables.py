"""Finds the tables on a PDF page, which has only lines of text and their places."""

import re
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from pdfminer.layout import LTTextBox, LTTextLine

Row = list[LTTextLine]

_SHORT_CELL = 24
_LEAST_CELLS = 6
_WIDEST_ROW_GAP = 3.5  # in line heights
_WRAPPED_LINE_GAP = 1.4
_LONG_PARAGRAPH = 6  # lines
_FULL_LINE = 0.8  # of a column's width
_NUMBER = re.compile(r"[^\w\s]?\d[\d.,]*%?")
_LIST_MARK = re.compile(r"\W|\(cid:\d+\)|[(\[]?\w{1,2}[.)\]]")


class _Column(NamedTuple):
    left: float
    right: float


@dataclass(frozen=True)
class Table:
    rows: list[list[Row]]  # each cell is the lines that it is made of

    @property
    def lines(self) -> list[LTTextLine]:
        return [line for row in self.rows for cell in row for line in cell]


def find_tables(boxes: list[LTTextBox], page_width: float) -> list[Table]:
    """Return the runs of lines that stand side by side, in columns.

    On a page of several columns a table may span them all, but the text beside one is not in it.
    """
    lines = [line for box in boxes if not _is_prose(box) for line in box]
    columns = _text_columns(boxes, page_width)
    wide = [table for table in _tables_in(lines) if not _takes_in_text(table, columns)]
    taken = {line for table in wide for line in table.lines}
    edges = [edge for column in columns for edge in column]
    by_column: dict[int, Row] = {}
    for line in lines:
        if edges and line not in taken:
            by_column.setdefault(bisect(edges, (line.x0 + line.x1) / 2), []).append(line)
    return wide + [table for column in by_column.values() for table in _tables_in(column)]


def _text_columns(boxes: list[LTTextBox], page_width: float) -> list[_Column]:
    """Return the columns that the page's running text is set in, from the left."""
    narrow = [box for box in boxes if page_width / 5 < box.width < page_width / 2]
    long_ones = [box for box in narrow if len(box) >= _LONG_PARAGRAPH and _runs_on(box)]
    if sum(map(len, long_ones)) < 2 * _LONG_PARAGRAPH:
        return []  # That much could be one cell of a table.
    columns: list[_Column] = []
    for box in sorted(long_ones, key=lambda box: box.x0):
        if columns and box.x0 < columns[-1].right:
            columns[-1] = _Column(columns[-1].left, max(columns[-1].right, box.x1))
        else:
            columns.append(_Column(box.x0, box.x1))
    return columns


def _takes_in_text(table: Table, columns: list[_Column]) -> bool:
    """Return True if one of the table's lines fills a column of the page, as running text does."""
    return any(
        left - line.height < line.x0 and line.x1 < right + line.height
        for left, right in columns
        for line in table.lines
        if line.width > _FULL_LINE * (right - left)
    )


def _tables_in(lines: Iterable[LTTextLine]) -> list[Table]:
    rows = _side_by_side(lines)
    tables, at = [], 0
    while at < len(rows):
        table, end = _table_from(rows, at)
        if _is_table(table):
            tables.append(table)
            at = end
        else:
            at += 1
    return tables


def _text(line: LTTextLine) -> str:
    return line.get_text().strip()


def _is_prose(box: LTTextBox) -> bool:
    """Return True for a whole paragraph."""
    return _runs_on(box) and _text(next(iter(box)))[:1].isupper()


def _runs_on(box: LTTextBox) -> bool:
    """Return True for long lines, whose sentences run on from one to the next."""
    texts = [_text(line) for line in box]
    if len(texts) < 3 or median(map(len, texts)) <= _SHORT_CELL:
        return False
    return 2 * sum(text[:1].islower() for text in texts) >= len(texts)


def _side_by_side(lines: Iterable[LTTextLine]) -> list[Row]:
    """Return the lines grouped by their height on the page, from the top left."""
    rows: list[Row] = []
    for line in sorted(filter(_text, lines), key=lambda line: -line.y0):
        if rows and rows[-1][0].y0 - line.y0 < line.height / 3:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.x0) for row in rows]


def _table_from(rows: list[Row], start: int) -> tuple[Table, int]:
    """Return the rows that line up under the one at `start`, and the place of the next."""
    header = rows[start]
    found = [[[line] for line in header]]
    end = start + 1
    while len(header) > 1 and end < len(rows):
        row = rows[end]
        gap = (rows[end - 1][0].y0 - row[0].y0) / max(row[0].height, 1)
        cells = _under(header, row)
        if not cells or gap > _WIDEST_ROW_GAP:
            break
        if gap < _WRAPPED_LINE_GAP and _may_go_on(found[-1], cells):
            found[-1] = [above + below for above, below in zip(found[-1], cells, strict=True)]
        elif len(row) > 1:
            found.append(cells)
        else:
            break
        end += 1
    return Table(found), end


def _may_go_on(above: list[Row], below: list[Row]) -> bool:
    """Return True if `below` can be the next line of the cells above. A number has none."""
    has_two_numbers = any(
        _NUMBER.fullmatch(_text(upper[-1])) and _NUMBER.fullmatch(_text(lower[0]))
        for upper, lower in zip(above, below, strict=True)
        if upper and lower
    )
    return not below[0] and not has_two_numbers


def _under(header: Row, row: Row) -> list[Row]:
    """Return the row's lines by the header's columns, or [] if they do not fit those."""
    cells: list[Row] = [[] for _ in header]
    for line in row:
        overlaps = [min(line.x1, head.x1) - max(line.x0, head.x0) for head in header]
        column = overlaps.index(max(overlaps))
        if cells[column] or sum(overlap > 0 for overlap in overlaps) > 1:
            return []
        cells[column].append(line)
    return cells


def _is_table(table: Table) -> bool:
    """Return False for columns of prose, and for a list whose marks stand apart."""
    if len(table.rows) < 2 or len(table.lines) < _LEAST_CELLS:
        return False
    columns = [
        [_text(line) for cell in column for line in cell]
        for column in zip(*table.rows, strict=True)
    ]
    if all(map(_LIST_MARK.fullmatch, columns[0])):
        return False
    return any(len(texts) > 1 and median(map(len, texts)) <= _SHORT_CELL for texts in columns)
