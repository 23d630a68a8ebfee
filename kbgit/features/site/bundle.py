"""The site's files. Data travels as scripts, since a page opened from disk cannot fetch."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from kbgit.features.site.scripts import join_modules

INDEX = "index.html"
_STATIC = Path(__file__).with_name("static")
# The reader loads pages and diffs in parts of this many.
_PART = 100


def bundle(
    index: Mapping[str, object],
    lists: Mapping[str, Iterable[object]],
    words: object,
    images: Mapping[str, bytes],
) -> dict[str, bytes]:
    """Return the contents of each file of the site, by its path.

    Each of `lists` is split into parts. `images` is read last, since reading the lists fills it.
    """
    files = {
        # This one loads first, and makes the map that every data file adds its value to.
        "data/index.js": b"const kbData = new Map();\n" + _data("index", {**index, "part": _PART}),
        "data/words.js": _data("words", words),
    }
    for name, items in lists.items():
        for number, part in enumerate(_parts(iter(items))):
            files[f"data/{name}-{number}.js"] = _data(f"{name}-{number}", part)
    modules = {path.name: path.read_text("utf-8") for path in sorted(_STATIC.glob("*.js"))}
    files["assets/site.js"] = join_modules(modules).encode()
    for sheet in sorted(_STATIC.glob("*.css")):
        files[f"assets/{sheet.name}"] = sheet.read_bytes()
    # A host's cache must not mix the files of two builds.
    digests = (hashlib.sha256(data).digest() for data in files.values())
    build = hashlib.sha256(b"".join(digests)).hexdigest()[:12].encode()
    return {**files, **images, INDEX: (_STATIC / INDEX).read_bytes().replace(b"__BUILD__", build)}


def _parts(items: Iterator[object]) -> Iterator[list[object]]:
    while part := list(islice(items, _PART)):
        yield part


def _data(name: str, value: object) -> bytes:
    """Return a script that hands `value` to static/parts.js."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return f'kbData.set("{name}",{text});\n'.encode("utf-8", "replace")
