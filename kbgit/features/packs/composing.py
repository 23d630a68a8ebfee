"""Gathers a pack's entries: its own, then those of the packs that it extends and includes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from kbgit.base.errors import NotFound, UsageError
from kbgit.features.packs.entries import Entry, arrange, select
from kbgit.features.packs.scope import DAYS, Scope
from kbgit.features.packs.sections import section_for_page
from kbgit.features.packs.versions import PACKS
from kbgit.wiki.snapshot import Snapshot

# The paths worth reading for a scope, so that a large vault is not parsed whole.
Shortlist = Callable[[Scope], Iterable[str]]


def window_start(kind: str) -> str:
    """Return the first day that a pack of this kind covers, or "" if it has no time limit."""
    if kind not in DAYS:
        return ""
    return (datetime.now(UTC) - timedelta(days=DAYS[kind])).strftime("%Y-%m-%d")


def compose(
    snapshot: Snapshot, name: str, scopes: Mapping[str, Scope], shortlist: Shortlist
) -> list[Entry]:
    """Return the entries of the pack `name`, arranged in its sections."""

    def gather(pack: str, within: tuple[str, ...]) -> Iterator[Entry]:
        if pack in within:
            circle = " -> ".join((*within, pack))
            raise UsageError(f"packs include each other: {circle}", "build one of them without it")
        if pack not in scopes:
            raise NotFound(f"{within[-1]} needs the pack {pack}", "build or install that one first")
        scope = _inherited(scopes[pack], scopes)
        if scope.kind == "installed":
            paths: Iterable[str] = snapshot.page_paths(f"{PACKS}{pack}/")
        else:
            paths = (path for path in shortlist(scope) if path in snapshot)
        if scope.tags or scope.kind != "domain":
            for entry in select(map(snapshot.page, paths), scope, window_start(scope.kind)):
                # A page's section is chosen by the pack that shows it.
                section = section_for_page(snapshot.page(entry.path), scopes[name].kind)
                yield replace(entry, section=section)
        for other in filter(None, (scope.extends, *scope.includes)):
            yield from gather(other, (*within, pack))

    return arrange(gather(name, ()), scopes[name].kind)


def _inherited(scope: Scope, scopes: Mapping[str, Scope]) -> Scope:
    """Return the scope with the tags and activity that it leaves out taken from its parent."""
    parent = scopes.get(scope.extends)
    if parent is not None:
        return replace(
            scope, tags=scope.tags or parent.tags, activity=scope.activity or parent.activity
        )
    if scope.kind == "domain" and not (scope.tags or scope.includes):
        return replace(scope, tags=("domain",))
    return scope
