"""One item of upkeep, as data. Any selection of steps can be applied, whatever pages they share."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from kbgit.features.upkeep.comparing.wording import substance
from kbgit.wiki.snapshot import Snapshot

MERGE, SPLIT, RETIRE, TAG, CONNECT, LINK = "merge", "split", "retire", "tag", "connect", "link"
ARCHIVE = "archive"
DISPUTE = "dispute"  # It changes nothing that a page says, so it is committed and never proposed.
KINDS = (MERGE, SPLIT, RETIRE, TAG, CONNECT, LINK, DISPUTE)


@dataclass(frozen=True)
class Step:
    kind: str
    pages: tuple[str, ...]  # the first is the one that is merged away, split, retired or edited
    reason: str
    key: str  # the same whenever the same thing is found, so that a rejection lasts
    details: Mapping[str, Any] = field(default_factory=dict)
    is_sure: bool = True  # or else only a model or a person can tell
    seen: str = ""  # what its pages said when it was proposed


def pair_key(one: str, other: str) -> str:
    """Return the key for merging, superseding or linking two pages: refusing one refuses all."""
    return "pair " + digest(sorted((one, other)))


def page_key(kind: str, name: str) -> str:
    return f"{kind} {digest(name)}"


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def stamped(snapshot: Snapshot, step: Step) -> Step:
    """Return the step with `seen` set to a digest of what its pages say now.

    Links and tags are left out, since other steps change them.
    """
    if step.kind in (TAG, CONNECT, LINK):
        return replace(step, seen="")
    states = []
    for page in map(snapshot.page, step.pages):
        state: tuple[object, ...] = (bool(page.text), page.pinned, substance(page))
        if step.kind in (RETIRE, ARCHIVE):
            state += (page.updated, page.value("verified"))
        states.append(state)
    return replace(step, seen=digest(states))


def still_holds(snapshot: Snapshot, step: Step) -> bool:
    """Return True if the step's pages say what they said when it was proposed."""
    return stamped(snapshot, step).seen == step.seen
