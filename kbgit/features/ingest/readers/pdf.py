"""The text layer of a PDF, in reading order, with paragraphs and headings restored."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, product

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LAParams, LTChar, LTFigure, LTImage, LTPage, LTTextBox, LTTextLine
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage

from kbgit.features.ingest.readers.cleaning import clean
from kbgit.features.ingest.readers.document import Blob, Document, Unreadable
from kbgit.features.ingest.readers.pdf_directions import by_direction
from kbgit.features.ingest.readers.pdf_tables import Table, find_tables
from kbgit.features.ingest.readers.plain import title_of
from kbgit.wiki.change import counted

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_NEARBY = tuple(product((0, -1, 1), repeat=2))
_NO_TITLE = re.compile(r"(1\.? |chapter 1\b).*|(table of )?contents|abstract|introduction", re.I)
_UNMAPPED_GLYPH = re.compile(r"\(cid:\d+\)")
_LAYOUT = LAParams(all_texts=True)
_STAMP_LETTERS = 20  # A scan may still carry a stamp or a page number as text.


@dataclass(frozen=True)
class _Block:
    text: str
    size: float
    in_margin: bool
    is_table: bool = False
    is_aside: bool = False  # It stands sideways to the rest of its page.


def read(blob: Blob) -> list[Document]:
    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)  # It logs each flaw that it survives.
    pages: list[list[_Block]] = []
    scanned = 0
    try:
        for page in _drawn_pages(blob.data):
            has_pictures = any(isinstance(item, LTFigure | LTImage) for item in page)
            pages.append(_page_blocks(page))
            if has_pictures and _letters(pages[-1]) < _STAMP_LETTERS:
                scanned += 1
    except PDFEncryptionError:
        raise Unreadable("the PDF is encrypted", "save a copy without a password") from None
    blocks = _without_running_lines(pages)
    if not _letters(blocks) or (scanned and _letters(blocks) < _STAMP_LETTERS * len(pages)):
        raise Unreadable(
            "the PDF has no text layer: it is scanned or blank",
            "run it through OCR, for example `ocrmypdf`, and ingest the result",
        )
    text = _markdown(blocks)
    title = title_of(text, blob)
    if blob.stem and _NO_TITLE.fullmatch(title):
        title = blob.stem
    warnings = []
    if scanned:
        warnings.append(f"{counted(scanned, 'page')} of {len(pages)} had only pictures, not read.")
    return [Document(title, text, blob.origin, "pdf", warnings=tuple(warnings))]


def _letters(blocks: list[_Block]) -> int:
    return sum(map(str.isalnum, "".join(block.text for block in blocks)))


def _drawn_pages(data: bytes) -> Iterator[LTPage]:
    """Yield each page as loose letters and figures, not yet grouped into lines."""
    resources = PDFResourceManager()
    device = PDFPageAggregator(resources)
    interpreter = PDFPageInterpreter(resources, device)
    for page in PDFPage.get_pages(io.BytesIO(data)):
        interpreter.process_page(page)
        yield device.get_result()


def _page_blocks(page: LTPage) -> list[_Block]:
    """Return a page's blocks: first those in its main direction of writing, then the others."""
    layers = []
    for layer in by_direction(page):
        layer.analyze(_LAYOUT)
        layers.append(_blocks(layer, layer))
    main, *others = sorted(layers, key=_letters, reverse=True)
    return main + [replace(block, is_aside=True) for blocks in others for block in blocks]


def _blocks(container: LTPage | LTFigure, page: LTPage) -> list[_Block]:
    """Return the paragraphs and tables. A table stands where its first cell would be read."""
    tables = find_tables([item for item in container if isinstance(item, LTTextBox)], page.width)
    table_of = {line: table for table in tables for line in table.lines}
    blocks = []
    for item in container:
        if isinstance(item, LTFigure):
            blocks += _blocks(item, page)
        elif isinstance(item, LTTextBox):
            for table, run in groupby(item, table_of.get):
                lines = list(run)
                if table and table in tables:
                    tables.remove(table)
                    blocks.append(_Block(_table_text(table), _size(table.lines), False, True))
                elif table is None and (text := _unwrap(_text_of(lines))):
                    in_margin = item.y1 < 0.1 * page.height or item.y0 > 0.9 * page.height
                    blocks.append(_Block(text, _size(lines), in_margin))
    return blocks


def _size(lines: list[LTTextLine]) -> int:
    sizes = sorted(c.size for line in lines for c in line if isinstance(c, LTChar))
    return round(sizes[len(sizes) // 2])


def _table_text(table: Table) -> str:
    def cell_text(lines: list[LTTextLine]) -> str:
        return " ".join(_unwrap(_text_of(lines)).split()).replace("|", r"\|")

    header, *body = ([cell_text(cell) for cell in row] for row in table.rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def _text_of(lines: Iterable[LTTextLine]) -> str:
    """A letter that is printed over itself, to look bold, is read once."""
    seen: set[tuple[str, int, int]] = set()
    letters = []
    for item in (item for line in lines for item in line):
        if isinstance(item, LTChar):
            letter, x, y = item.get_text(), round(item.x0), round(item.y0)
            is_wide = item.width > 2.5  # Narrower letters stand that close to their neighbours.
            if is_wide and any((letter, x + i, y + j) in seen for i, j in _NEARBY):
                continue
            seen.add((letter, x, y))
        letters.append(item.get_text())
    return "".join(letters)


def _unwrap(text: str) -> str:
    text = clean(_UNMAPPED_GLYPH.sub("", text)).translate(_LIGATURES)
    text = re.sub(r"(?<=[a-z])[-\xad]\n(?=[a-z])", "", text)
    return " ".join(text.split()).replace("• ", "\n- ").strip()


def _without_running_lines(pages: list[list[_Block]]) -> list[_Block]:
    """Drop page numbers, and the headers and footers that recur."""

    def shape(block: _Block) -> str:
        return re.sub(r"\d+", "", block.text).strip()

    seen = Counter(shape(block) for page in pages for block in page if block.in_margin)
    return [
        block
        for page in pages
        for block in page
        if not block.in_margin or (shape(block) and seen[shape(block)] < 3)
    ]


def _runs_on(previous: str, text: str) -> bool:
    """Return True if a sentence of `previous` goes on in `text`, in the next column or page."""
    is_unfinished = not previous.startswith("#") and bool(re.search(r"[a-z,]$", previous))
    return is_unfinished and text[0].islower()


def _markdown(blocks: list[_Block]) -> str:
    weights: Counter[float] = Counter()
    for block in blocks:
        weights[block.size] += len(block.text)
    body_size = weights.most_common(1)[0][0]
    paragraphs: list[str] = []
    asides: list[str] = []  # They wait, so as not to break a sentence that runs over the page.
    for block in blocks:
        is_heading = block.size >= 1.15 * body_size and len(block.text) < 150
        if block.is_aside:
            asides.append(block.text)
        elif block.is_table:
            paragraphs.append(block.text)
        elif is_heading and block.size == blocks[0].size and len(paragraphs) == 1:
            paragraphs[0] += f" {block.text}"  # The title's next line.
        elif is_heading:
            marks = "##" if paragraphs else "#"
            paragraphs.append(f"{marks} {block.text}")
        elif paragraphs and _runs_on(paragraphs[-1], block.text):
            paragraphs[-1] += f" {block.text}"
        else:
            paragraphs.append(block.text)
    return "\n\n".join([*paragraphs, *asides])
