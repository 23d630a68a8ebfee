"""The main content of an HTML page, as markdown."""

import re

from bs4 import BeautifulSoup, ProcessingInstruction, Tag
from markdownify import MarkdownConverter

from kbgit.features.ingest.readers.cleaning import clean, clean_text
from kbgit.features.ingest.readers.document import Blob, Document, Unreadable
from kbgit.features.ingest.readers.plain import title_of

# Text that a reader of the page would not see is a usual place for instructions aimed at models.
_UNSEEN = (
    "head, title, script, style, noscript, template, svg, iframe, img, button, select, dialog,"
    " [hidden], [aria-hidden=true], a.headerlink"
)
_FURNITURE = "nav, footer, [role=navigation], [role=banner], [role=contentinfo], [role=search]"
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_PERMALINK_SIGNS = ("#", "¶")
_TABLE_PARTS = ("table", "thead", "tbody", "tfoot", "tr", "th", "td")


def read(blob: Blob) -> list[Document]:
    title, text = convert(clean_text(blob.data, blob.charset))
    if not text:
        raise Unreadable(
            "the page is empty: it has no text outside scripts and menus",
            "if a script draws it, save it from a browser and ingest that file",
        )
    saved = b"<!-- saved from url=" in blob.data[:2000]
    return [Document(title or title_of(text, blob), text, blob.origin, "html", from_web=saved)]


def convert(html: str) -> tuple[str, str]:
    """Return the page's title, and its main content as markdown."""
    soup = BeautifulSoup(html, "html.parser")
    title = " ".join(soup.title.get_text().split()) if soup.title else ""
    if soup.head and soup.head.body:
        soup.head.unwrap()  # The closing tag is optional, and this parser does not infer it.
    for tag in [*soup.select(f"{_UNSEEN}, {_FURNITURE}"), *soup.find_all(style=_HIDING_STYLE)]:
        tag.extract()
    for node in soup.find_all(string=lambda node: isinstance(node, ProcessingInstruction)):
        node.extract()
    for link in soup.find_all("a"):
        address = str(link.get("href", ""))
        if address.startswith("#") and link.get_text(strip=True) in _PERMALINK_SIGNS:
            link.extract()
        elif not address.startswith(("http://", "https://")):
            link.unwrap()
    _dissolve_layout_tables(soup)
    converter = MarkdownConverter(
        heading_style="atx", bullets="-", escape_underscores=False, table_infer_header=True
    )
    try:
        text = converter.convert_soup(_main_content(soup))
    except RecursionError:  # Thousands of tags that were never closed.
        text = soup.get_text("\n")
    return title, re.sub(r"\n{3,}", "\n\n", clean(text)).strip()


def _dissolve_layout_tables(soup: BeautifulSoup) -> None:
    """Make plain blocks of the tables that only arrange a page, as in mail and on older sites.

    A markdown table would put all that such a cell holds on one line.
    """
    layouts = {id(table) for table in soup.find_all("table") if _is_layout(table)}
    parts = [
        part
        for part in soup.find_all(_TABLE_PARTS)
        if id(part if part.name == "table" else part.find_parent("table")) in layouts
    ]
    for part in parts:
        part.name = "div"


def _is_layout(table: Tag) -> bool:
    if table.get("role") == "presentation" or table.find("table"):
        return True
    if table.find("th"):
        return False
    has_columns = any(len(row.find_all("td", limit=2)) == 2 for row in table.find_all("tr"))
    return not has_columns or bool(table.find(["h1", "h2", "h3", "pre"]))


def _main_content(soup: BeautifulSoup) -> Tag:
    size = len(soup.get_text(strip=True))
    for selector in ("main, [role=main]", "article"):
        found = soup.select(selector)
        if len(found) == 1 and len(found[0].get_text(strip=True)) > size / 4:
            return found[0]
    return soup
