"""What every writing operation returns, and how it is put into words."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Edits, Snapshot

ADDED, REMOVED, CHANGED = "+", "-", "~"


@dataclass(frozen=True)
class Item:
    """A part of a proposal that can be accepted alone. Items share no path."""

    reason: str
    paths: tuple[str, ...]
    key: str = ""  # the same whenever the same thing is proposed, so that a rejection lasts
    number: int = 0  # set once others have been settled; until then, it is the item's position


@dataclass(frozen=True)
class Change:
    op: str  # the command's name
    reason: str  # the commit's subject; further lines become its body
    base: str  # the commit that `edits` were worked out against
    edits: Edits
    sources: tuple[str, ...] = ()
    model: str = ""
    cost: float = 0.0
    approval: str = ""  # why a person must accept it first, if one must
    items: tuple[Item, ...] = ()
    trailers: tuple[tuple[str, str], ...] = ()  # more of them, such as ("Kb-Reverts", id)
    merges: str = ""  # a second parent
    tolerates: tuple[str, ...] = ()  # lint rules that may fail, for text that came with faults


@dataclass(frozen=True)
class PageChange:
    path: str
    kind: str  # ADDED, REMOVED or CHANGED
    type: str
    title: str = ""  # if known, it shows that a page was only renamed


def numbered_items(items: Iterable[Item]) -> tuple[Item, ...]:
    """Return `items`, each with the number that a person chooses it by."""
    return tuple(replace(item, number=item.number or place) for place, item in enumerate(items, 1))


def change_kind(
    before: Snapshot, after: Snapshot, old_path: str, path: str
) -> tuple[str, Snapshot]:
    """Return ADDED, CHANGED or REMOVED, and the snapshot that has the file's latest version."""
    if old_path not in before:
        return ADDED, after
    if path in after:
        return CHANGED, after
    return REMOVED, before


def page_changes(before: Snapshot, after: Snapshot, paths: Iterable[str]) -> list[PageChange]:
    changes = []
    for path in sorted(filter(is_page, paths)):
        if before.blob_id(path) != after.blob_id(path):
            kind, latest = change_kind(before, after, path, path)
            page = latest.page(path)
            changes.append(PageChange(path, kind, page.type or "page", page.value("title")))
    return changes


def summarize(changes: Iterable[PageChange]) -> str:
    """Return words such as "+3 patterns, -1 decision". A renamed page counts as changed."""
    changes = list(changes)
    counts = Counter((change.kind, change.type) for change in changes)
    added, removed = (
        Counter((c.type, c.title) for c in changes if c.title and c.kind == kind)
        for kind in (ADDED, REMOVED)
    )
    for name, _ in (added & removed).elements():
        counts -= Counter([(ADDED, name), (REMOVED, name)])
        counts[CHANGED, name] += 1
    parts = []
    for kind in (ADDED, REMOVED, CHANGED):
        numbers = {name: number for (each, name), number in counts.items() if each == kind}
        for name in sorted(numbers, key=lambda name: (-numbers[name], name)):
            parts.append(kind + counted(numbers[name], name))
    return ", ".join(parts)


def counted(number: int, noun: str) -> str:
    """Return the number with the noun in its singular or plural, such as "2 hypotheses"."""
    if number == 1 or noun == "qa":
        return f"{number} {noun}"
    if noun.endswith("is"):
        return f"{number} {noun[:-2]}es"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{number} {noun[:-1]}ies"
    if noun.endswith(("s", "x", "ch", "sh")):
        return f"{number} {noun}es"
    return f"{number} {noun}s"
