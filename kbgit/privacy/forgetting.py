"""What is to be forgotten, and how another clone works that out without being told the text.

A forgetting leaves a ledger record that pairs each old commit with its replacement. It holds
digests only, as a host still serves a dropped commit to anyone who knows its id. A clone that
has the old commits compares each pair, and so learns the text from its own copy.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from kbgit.wiki.ledger import GENERATED, LEDGER
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import inert

# A bare word, so that it is valid wherever the text stood: in YAML, JSON, a link or a file name.
MASK = "REDACTED"
SHORTEST = 4
RECORDS = f"{LEDGER}forgotten/"
_MASK = MASK.encode()


def digest(name: str) -> str:
    return hashlib.sha256(name.encode("utf-8", "surrogateescape")).hexdigest()[:16]


@dataclass(frozen=True)
class Forgetting:
    texts: frozenset[str] = frozenset()  # each within one line; matched in any case
    paths: frozenset[str] = frozenset()  # digests

    @cached_property
    def _needles(self) -> list[bytes]:
        forms = (
            form
            for text in self.texts
            for form in (
                text,
                inert(text),
                json.dumps(text)[1:-1],
                json.dumps(text, ensure_ascii=False)[1:-1],
                text.replace("'", "''"),
            )
        )
        needles = {form.encode("utf-8", "surrogateescape").lower() for form in forms}
        return sorted((n for n in needles if n not in _MASK.lower()), key=lambda n: (-len(n), n))

    def scrub(self, path: str, data: bytes) -> bytes:
        lowered = data.lower()
        found = [needle for needle in self._needles if needle in lowered]
        if not found or path.startswith(RECORDS):
            return data
        return re.sub(b"|".join(map(re.escape, found)), _MASK, data, flags=re.IGNORECASE)

    def rename(self, path: str) -> str | None:
        """The last part of the path, without the text; None if the file is to go."""
        name = path.rpartition("/")[2]
        if self.paths and digest(path) in self.paths:
            return None
        if f"{path}/".startswith(LEDGER) and not path.startswith(GENERATED):
            return name  # A digest.
        clean = self.scrub(path, name.encode("utf-8", "surrogateescape"))
        return clean.decode("utf-8", "surrogateescape")

    def new_path(self, path: str) -> str | None:
        parts = path.split("/")
        names = [self.rename("/".join(parts[: at + 1])) for at in range(len(parts))]
        return None if None in names else "/".join(filter(None, names))


@dataclass(frozen=True)
class Record:
    replaced: Mapping[str, str]  # an old commit's digest: the new one's
    paths: frozenset[str]


def make_record(commits: Mapping[str, str], paths: Iterable[str]) -> dict[str, bytes | None]:
    rows = [f"{digest(old)} {digest(new)}" for old, new in commits.items() if old != new]
    text = "".join(f"{row}\n" for row in (*sorted(paths), *sorted(rows)))
    return {RECORDS + digest(text): text.encode()}


def read_records(snapshot: Snapshot) -> dict[str, Record]:
    records = {}
    for path in snapshot.paths:
        if path.startswith(RECORDS):
            text = (snapshot.read(path) or b"").decode(errors="replace")
            rows = [row.split() for row in text.splitlines()]
            replaced = {row[0]: row[1] for row in rows if len(row) == 2}
            records[path] = Record(replaced, frozenset(row[0] for row in rows if len(row) == 1))
    return records


def versions_of_one_commit(records: Iterable[Record], commits: Iterable[str]) -> list[list[str]]:
    """Those of `commits` that are rewritings of each other, through any number of records."""
    leader: dict[str, str] = {}

    def find(name: str) -> str:
        while name in leader:
            name = leader[name]
        return name

    for record in records:
        for old, new in record.replaced.items():
            if find(old) != find(new):
                leader[find(old)] = find(new)
    groups: dict[str, list[str]] = {}
    for commit in commits:
        groups.setdefault(find(digest(commit)), []).append(commit)
    return [group for group in groups.values() if len(group) > 1]


def masked_texts(old: bytes, new: bytes) -> Iterator[str]:
    """What stood in `old` where `new` has a mask."""
    for was, now in zip(old.split(b"\n"), new.split(b"\n"), strict=False):
        if was != now and _MASK in now:
            texts = (text for text in _gaps(was, now.split(_MASK)) if len(text) >= SHORTEST)
            yield from (text.decode("utf-8", "surrogateescape") for text in texts if text != _MASK)


def _gaps(line: bytes, parts: list[bytes]) -> list[bytes]:
    """What lies between `parts` in `line`; nothing unless they all fit."""
    if not (line.startswith(parts[0]) and line.endswith(parts[-1])):
        return []
    at, end, gaps = len(parts[0]), len(line) - len(parts[-1]), []
    for part in filter(None, parts[1:-1]):
        found = line.find(part, at + SHORTEST, end)
        if found < 0:
            return []
        gaps.append(line[at:found])
        at = found + len(part)
    return [*gaps, line[at:end]]
