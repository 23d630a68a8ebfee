"""Sorts a PDF page's letters by the way that they run, as in a margin's stamp or a wide table.

pdfminer groups letters from left to right only. It would make a line of each sideways letter, and
mix those into the text beside them.
"""

from collections.abc import Iterator

from pdfminer.layout import LTChar, LTComponent, LTFigure, LTPage
from pdfminer.utils import Matrix, apply_matrix_rect


def by_direction(page: LTPage) -> list[LTPage]:
    """Return the page without its sideways letters, and an upright page for each way they ran."""
    box = (0, 0, page.height, page.width)
    rising, falling = LTPage(page.pageid, box), LTPage(page.pageid, box)
    for letter in list(_take_sideways(page)):
        if letter.matrix[1] > 0:
            rising.add(_turned(letter, (0, -1, 1, 0, 0, page.width)))
        else:
            falling.add(_turned(letter, (0, 1, -1, 0, page.height, 0)))
    return [page, rising, falling]


def _take_sideways(container: LTPage | LTFigure) -> Iterator[LTChar]:
    staying: list[LTComponent] = []
    for item in container:
        if isinstance(item, LTFigure):
            yield from _take_sideways(item)
        if isinstance(item, LTChar) and abs(item.matrix[1]) > abs(item.matrix[0]):
            yield item
        else:
            staying.append(item)
    container._objs = staying  # The library has no other way to take an item out.


def _turned(letter: LTChar, turn: Matrix) -> LTChar:
    letter.set_bbox(apply_matrix_rect(turn, letter.bbox))
    letter.size = letter.height
    return letter
