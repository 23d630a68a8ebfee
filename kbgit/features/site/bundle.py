"""The site's files. Data travels as scripts, since a page opened from disk cannot fetch."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice
from pathlib import Path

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
    """`images` may fill as the lists are read."""
    files = dict([_script("index", {**index, "part": _PART}), _script("words", words)])
    for name, items in lists.items():
        files.update(_parts(name, iter(items)))
    for asset in sorted((*_STATIC.glob("*.js"), *_STATIC.glob("*.css"))):
        files[f"assets/{asset.name}"] = asset.read_bytes()
    # A host's cache must not mix the files of two builds.
    digests = (hashlib.sha256(data).digest() for data in files.values())
    build = hashlib.sha256(b"".join(digests)).hexdigest()[:12].encode()
    return {**files, **images, INDEX: (_STATIC / INDEX).read_bytes().replace(b"__BUILD__", build)}


def _parts(name: str, items: Iterator[object]) -> Iterator[tuple[str, bytes]]:
    for number in count():
        if not (part := list(islice(items, _PART))):
            return
        yield _script(f"{name}-{number}", part)


def _script(name: str, value: object) -> tuple[str, bytes]:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return f"data/{name}.js", f'Parts.receive("{name}",{text});\n'.encode("utf-8", "replace")
