"""Names the pulled changes that will alter what agents are told, and who made each."""

from collections.abc import Iterable, Sequence

from kbgit.base.wrapper import one_line
from kbgit.store.history import walk
from kbgit.store.repository import Store
from kbgit.wiki.contradictions import rivals_of
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Snapshot


def authors_of(store: Store, ours: str, tip: str, paths: Sequence[str]) -> dict[str, str]:
    """Return, for each of the paths, who changed it in the commits that `ours` lacks."""
    if not paths:
        return {}
    names: dict[str, dict[str, None]] = {path: {} for path in paths}
    for revision in walk(store, "--no-merges", tip, f"^{ours}", "--"):
        for file in revision.files:
            for path in names.keys() & {file.path, file.old_path}:
                names[path][one_line(revision.author, 80)] = None
    return {path: ", ".join(found) for path, found in names.items() if found}


def arrived_disputes(
    before: Snapshot, after: Snapshot, changed: Iterable[str]
) -> dict[str, tuple[str, ...]]:
    """Return the disputes that another clone raised, by page. A contradiction is named once."""
    found: dict[str, tuple[str, ...]] = {}
    named: set[str] = set()
    # A new page comes first, so that a contradiction is put down to its author.
    for path in sorted(filter(is_page, changed), key=lambda path: (path in before, path)):
        if path in named or not _is_disputed(after, path) or _is_disputed(before, path):
            continue
        rivals = rivals_of(after, after.page(path))
        named.update(rivals)
        reasons = tuple(f"it contradicts {rival}" for rival in rivals)
        found[path] = reasons or ("it came with an open dispute",)
    return found


def _is_disputed(snapshot: Snapshot, path: str) -> bool:
    return path in snapshot and snapshot.page(path).flag("disputed")


def describe_rule(before: Snapshot, after: Snapshot, path: str) -> str:
    """Return such as `new decision "Use Postgres" (wiki/use-postgres.md)`."""
    if path not in before:
        verb, page = "new", after.page(path)
    elif path not in after:
        verb, page = "removed", before.page(path)
    else:
        verb, page = "changed", after.page(path)
    if not is_page(path):
        return f"changed rules or prompts: {path}"
    kind = "guard" if page.flag("guard") else one_line(page.type, 40) or "page"
    return f'{verb} {kind} "{one_line(page.title, 100)}" ({path})'
