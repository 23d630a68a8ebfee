"""What the reader shows of a page: its text, its images and its properties."""

import base64
import hashlib
import re
from collections.abc import Sequence

from kbgit.features.site.markup import render
from kbgit.features.site.masking import Masker
from kbgit.features.site.origins import statement_origins
from kbgit.features.site.records import Record
from kbgit.features.site.timeline import Node, Timeline

# An image is recognised by its first bytes, never by its name.
_IMAGES = re.compile(
    rb"(?P<png>\x89PNG\r\n)|(?P<jpg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)",
    re.DOTALL,
)
_SVG = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<!--.*?-->|<[?!][^>]*>|\]>)*+<svg[\s>]", re.DOTALL)
_LARGEST_SVG = 1_000_000
_IMAGE_FOLDERS = ("attachments/", "wiki/")
_PROPERTIES = ("aliases", "verified", "accepted", "made_by", "origin")


def article(
    timeline: Timeline, node: Node, refs: Sequence[Record], images: dict[str, bytes]
) -> Record:
    """Return all that the reader shows of a page, and add the images that it uses to `images`."""
    page = node.page

    def locate(target: str) -> Record:
        number = timeline.find(node.vault, target, page.path)
        if number is not None:
            return {"page": number}
        address = _image_address(node, target, images)
        return {"image": address} if address else {}

    origins = statement_origins(timeline, node)
    statements = page.statements if origins else ()
    numbers_by_line = {
        statement.start_line - page.body_line: number for number, statement in enumerate(statements)
    }
    return {
        "body": render(page.body, locate, numbers_by_line),
        "origins": origins,
        "code": refs,
        "commands": page.commands,
        "errors": page.errors,
        "properties": [
            [key, ", ".join(page.values(key))] for key in _PROPERTIES if page.values(key)
        ],
    }


def _image_address(node: Node, target: str, images: dict[str, bytes]) -> str:
    """Return the address in the site of the image that a link names, or "" if it is no image."""
    snapshot = node.vault.snapshot
    path = snapshot.resolver.resolve(target, node.page.path) or ""
    data = snapshot.read(path) if path.startswith(_IMAGE_FOLDERS) else None
    if not data:
        return ""
    if len(data) <= _LARGEST_SVG and _SVG.match(data):
        return _inline_svg(data, node.vault.masker)
    kind = _IMAGES.match(data)
    if not kind:
        return ""
    address = f"files/{hashlib.sha256(data).hexdigest()[:16]}.{kind.lastgroup}"
    images[address] = data
    return address


def _inline_svg(data: bytes, masker: Masker) -> str:
    """Return an SVG as a data address. As a file it could be opened, and its scripts would run."""
    text = masker.text(data.decode("utf-8", "replace"))
    return f"data:image/svg+xml;base64,{base64.b64encode(text.encode()).decode()}"
