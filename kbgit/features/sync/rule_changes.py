"""Names the pulled changes that will alter what agents are told, and who made each."""

from collections.abc import Sequence

from kbgit.base.wrapper import one_line
from kbgit.store.history import walk
from kbgit.store.repository import Store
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
