"""Markdown and plain text, with the habits of Notion, Google Docs and the Web Clipper."""

import re

from kbgit.features.ingest.readers.cleaning import clean_text
from kbgit.features.ingest.readers.document import Blob, Document
from kbgit.wiki.page import Page, parse_page

_NOTION_ID = re.compile(r"\s+[0-9a-f]{32}(_all)?$")
# Google Docs exports its pictures inline, megabytes at a time.
_INLINE_DATA = re.compile(r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=]+")
_HEADING = re.compile(
    # reStructuredText may put labels, and a rule, above the title.
    r"\A\s*(?:\.\. .*\s+|={3,}\s+)*(?:#{1,2} +(.+?)[ #]*$|(\S.*)\n={3,} *$)",
    re.MULTILINE,
)


def read_markdown(blob: Blob) -> list[Document]:
    text = _INLINE_DATA.sub("", clean_text(blob.data, blob.charset))
    page = parse_page("source.md", text.encode())
    body = text if page.problem else page.body
    clipped = any(page.value(key).startswith(("http://", "https://")) for key in ("source", "url"))
    title = page.value("title") or title_of(body, blob)
    # The other properties are part of what the document says.
    properties = [
        _property_line(page, key) for key, value in page.meta.items() if key != "title" and value
    ]
    if properties and body.strip():
        body = f"{body.rstrip()}\n\n```yaml\n{''.join(properties)}```"
    return [Document(title, body, blob.origin, "markdown", from_web=clipped)]


def _property_line(page: Page, key: str) -> str:
    value = page.meta[key]
    if isinstance(value, list):
        value = ", ".join(page.values(key))
    return f"{key}: {value}  \n"


def read_text(blob: Blob) -> list[Document]:
    text = clean_text(blob.data, blob.charset)
    return [Document(title_of(text, blob), text, blob.origin, "text")]


def title_of(text: str, blob: Blob) -> str:
    """The opening heading, else the file's name, else the first words."""
    if heading := _HEADING.match(text):
        return re.sub(r"[*`\\]|!?\[|\]\([^)]*\)", "", heading[1] or heading[2]).strip()
    return _NOTION_ID.sub("", blob.stem) or " ".join(text.split()[:8])[:80].rstrip(".,:;")
