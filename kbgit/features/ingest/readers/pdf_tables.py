"""Finds the tables on a PDF page, which has only lines of text and their places."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from pdfminer.layout import LTTextBox, LTTextLine

Row = list[LTTextLine]

_SHORT_CELL = 24
_LEAST_CELLS = 6
_WIDEST_ROW_GAP = 3.5  # in line heights
_WRAPPED_LINE_GAP = 1.4
_LIST_MARK = re.compile(r"\W|\(cid:\d+\)|[(\[]?\w{1,2}[.)\]]")


@dataclass(frozen=True)
class Table:
    rows: list[list[Row]]  # each cell is the lines that it is made of

    @property
    def lines(self) -> list[LTTextLine]:
        return [line for row in self.rows for cell in row for line in cell]


def find_tables(boxes: Iterable[LTTextBox]) -> list[Table]:
    """Return the runs of lines that stand side by side, in columns."""
    rows = _side_by_side(line for box in boxes if not _is_prose(box) for line in box)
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
    """Return True for a paragraph: long lines, whose sentences run on from one to the next."""
    texts = [_text(line) for line in box]
    if len(texts) < 3 or median(map(len, texts)) <= _SHORT_CELL:
        return False
    return texts[0][:1].isupper() and 2 * sum(text[:1].islower() for text in texts) >= len(texts)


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
        if not cells[0] and gap < _WRAPPED_LINE_GAP:
            found[-1] = [above + below for above, below in zip(found[-1], cells, strict=True)]
        elif len(row) > 1:
            found.append(cells)
        else:
            break
        end += 1
    return Table(found), end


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
