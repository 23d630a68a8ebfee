"""What the reader shows of a page: its text, its images and its properties."""

import base64
import hashlib
import re
from collections.abc import Sequence
from typing import Any

from kbgit.features.site.markup import render
from kbgit.features.site.screen import Screen
from kbgit.features.site.timeline import Node, Timeline

# By content, never by name.
_IMAGES = re.compile(
    rb"(?P<png>\x89PNG\r\n)|(?P<jpg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)",
    re.DOTALL,
)
_SVG = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<!--.*?-->|<[?!][^>]*>|\]>)*+<svg[\s>]", re.DOTALL)
_LARGEST_SVG = 1_000_000
_IMAGE_FOLDERS = ("attachments/", "wiki/")
_PROPERTIES = ("aliases", "verified", "accepted", "made_by", "origin")

Record = dict[str, Any]


def article(
    timeline: Timeline,
    node: Node,
    origins: Sequence[Record],
    code: Sequence[Record],
    images: dict[str, bytes],
) -> Record:
    """`origins` has an entry for each statement. The images that it uses are added to `images`."""
    page, shelf = node.page, node.shelf

    def locate(target: str) -> Record:
        if (number := timeline.find(shelf, target, page.path)) is not None:
            return {"page": number}
        path = shelf.snapshot.resolver.resolve(target, page.path) or ""
        data = shelf.snapshot.read(path) if path.startswith(_IMAGE_FOLDERS) else None
        if data and len(data) <= _LARGEST_SVG and _SVG.match(data):
            return {"image": _inline_svg(data, shelf.screen)}
        if not (data and (kind := _IMAGES.match(data))):
            return {}
        name = f"files/{hashlib.sha256(data).hexdigest()[:16]}.{kind.lastgroup}"
        images[name] = data
        return {"image": name}

    statements = page.statements if origins else ()
    marks = {s.start_line - page.body_line: number for number, s in enumerate(statements)}
    return {
        "body": render(page.body, locate, marks),
        "origins": origins,
        "code": code,
        "properties": [
            [key, ", ".join(page.values(key))] for key in _PROPERTIES if page.values(key)
        ],
        "problem": bool(page.problem),
    }


def _inline_svg(data: bytes, screen: Screen) -> str:
    """Not a file, whose script would run if it were opened. In an image it cannot."""
    text = screen.text(data.decode("utf-8", "replace"))
    return f"data:image/svg+xml;base64,{base64.b64encode(text.encode()).decode()}"
