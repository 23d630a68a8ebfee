"""Recognises a symbol, a key, a target or a heading that was renamed with its body intact."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from kbgit.code.syntax.documents import parts
from kbgit.code.syntax.fingerprints import digest, fingerprint
from kbgit.code.syntax.symbols import Source, parse
from kbgit.code.trees import Tree
from kbgit.code.versions import Version, Versions
from kbgit.wiki.refs import Anchor, Ref, dotted

# The file is parsed again for each.
_MAX_CANDIDATES = 30


def find_renamed(
    tree: Tree, versions: Versions, ref: Ref, anchors: Collection[Anchor], old: bytes
) -> tuple[Ref, Version] | None:
    """Return the one new name in the ref's file that has the anchored code, or None.

    `old` is the file as it was: a twin that was always there is no rename. The version that is
    returned has the anchor's fingerprint.
    """
    accepted = {anchor.code: anchor for anchor in anchors}
    data = tree.read(ref.path) or b""
    if source := versions.source(ref.path, tree.blob(ref.path), data):
        candidates = _new_symbols(ref, source, old)
    else:
        candidates = _new_parts(ref, data, old)
    matches = {name: accepted[code] for name, code in candidates if code in accepted}
    if len(matches) != 1:
        return None
    name, anchor = matches.popitem()
    place = Ref(ref.path, name)
    version = versions.of(place, tree)
    if version is None:
        return None
    return (place, replace(version, code=anchor.code, untyped=anchor.untyped))


def _new_parts(ref: Ref, data: bytes, old: bytes) -> Iterator[tuple[str, str]]:
    """Yield the name and the fingerprint of each new part."""
    known = {part.name for part in parts(ref.path, old) or ()}
    for part in parts(ref.path, data) or ():
        if part.name not in known and part.content:
            yield part.name, digest(part.content.encode(errors="replace"))


def _new_symbols(ref: Ref, source: Source, old: bytes) -> Iterator[tuple[str, str]]:
    """Yield each new symbol's name, and the fingerprints that it would have under the old name."""
    then = parse(ref.path, old)
    was = then.find(ref.symbol) if then else []
    if not (then and was):
        return
    known = {each.name for each in then.definitions}
    scope = was[0].name.rpartition(".")[0]
    added = [each.name for each in source.definitions if each.name not in known]
    siblings = [name for name in dict.fromkeys(added) if name.rpartition(".")[0] == scope]
    for name in siblings[:_MAX_CANDIDATES]:
        for data in _named_back(source, name, dotted(ref.symbol).rpartition(".")[2]):
            restored = parse(ref.path, data)
            if restored and (found := restored.find(was[0].name)):
                nodes = (node for definition in found for node in definition.extent)
                yield name, fingerprint(source.language, nodes)[0]


def _named_back(source: Source, name: str, old_word: str) -> set[bytes]:
    """Return the file with the old name put back: everywhere, and in the definition alone.

    The body may call itself, or may use the new word for something else.
    """
    word = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(name.rpartition(".")[2].encode()))
    old, data = old_word.encode().replace(b"\\", b""), source.data
    start = source.find(name)[0].node.start_byte
    return {word.sub(old, data), data[:start] + word.sub(old, data[start:], count=1)}
