"""The main content of an HTML page, as markdown."""

import re

from bs4 import BeautifulSoup, Tag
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
    for link in soup.find_all("a"):
        if not str(link.get("href", "")).startswith(("http://", "https://")):
            link.unwrap()
    converter = MarkdownConverter(
        heading_style="atx", bullets="-", escape_underscores=False, table_infer_header=True
    )
    try:
        text = converter.convert_soup(_main_content(soup))
    except RecursionError:  # Thousands of tags that were never closed.
        text = soup.get_text("\n")
    return title, re.sub(r"\n{3,}", "\n\n", clean(text)).strip()


def _main_content(soup: BeautifulSoup) -> Tag:
    size = len(soup.get_text(strip=True))
    for selector in ("main, [role=main]", "article"):
        found = soup.select(selector)
        if len(found) == 1 and len(found[0].get_text(strip=True)) > size / 4:
            return found[0]
    return soup
