"""What the brief is made from, as hooks read it. `vault.caches` writes it after each commit."""

import marshal
import os
import sys

from kbgit.base import local_files
from kbgit.base.files import modified, read_cache, read_line
from kbgit.base.paths import OWN_CONTEXT, Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    from kbgit.inject.inject_text import AnyCard

    # A key that sorts it by rank, its group, whether it is pinned, and its packed card.
    Entry = tuple[bytes, str, bool, bytes]

    class BriefData(TypedDict):
        version: int
        stamp: tuple[object, ...]  # `vault_stamp` when it was made
        time: int
        pages: int
        pinned: int
        disputed: int
        pending: int
        repositories: set[tuple[str, ...]]  # each list of marks that some page has
        top: list[Entry]  # every pinned page, and the best of each group
        near: int  # how many shards hold the entries by code path
        recent: dict[str, list[bytes]]  # by day, for the last few days
        index: list[bytes]  # only the first cards have their summary
        packs: list[bytes]  # the pages of installed and composed packs
        pack_of: dict[str, str]  # for each of those pages, the name of its pack
        triggered: set[str]  # the agent's lessons that a failure or a command brings by itself
        newest: list[tuple[float, str, str]]  # each page's time, a key to its wording, its title


VERSION = 7
RULES, AVOID, DECISIONS, LESSONS = "rules", "avoid", "decisions", "lessons"
WORKING_SETS = ("context.md", OWN_CONTEXT)
# With this before it, a folder is the key to the rules that hold in it and nowhere else.
ONLY_IN = "/only in/"
# Under the clients' own timeouts. A rebuild that takes longer finishes for the next session.
_REBUILD_SECONDS = 5


def vault_stamp(vault: str) -> tuple[object, ...]:
    """Return a value that changes with each commit, when a page is added or deleted, and when
    a working set is saved.
    """
    git_dir = os.path.join(vault, ".git")
    head = read_line(os.path.join(git_dir, "HEAD"))
    commit = read_line(os.path.join(git_dir, head.removeprefix("ref: ")))
    packed = 0
    if not commit:
        packed = modified(os.path.join(git_dir, "packed-refs"))
    saved = [modified(os.path.join(vault, name)) for name in ("wiki", *WORKING_SETS)]
    return head, commit, packed, *saved


def load_brief(places: Places) -> "BriefData | None":
    """Return the cached data, or None if it is missing, damaged or of another version."""
    data: Any = read_cache(places.in_cache(local_files.BRIEF, "main"))
    if not isinstance(data, dict) or data.get("version") != VERSION:
        return None
    return data  # type: ignore[return-value]


def is_outdated(places: Places, data: "BriefData | None") -> bool:
    return data is None or data["stamp"] != vault_stamp(places.vault)


def rebuild(places: Places, folder: str = "") -> None:
    """Run `kb context` in `folder`, which brings the caches up to date, and wait a little."""
    from kbgit.inject.child import run_briefly

    if folder:
        os.chdir(folder)  # A spawned program cannot be given a working folder of its own.
    command = [sys.executable, "-P", "-m", "kbgit", "context", "--vault-path", places.vault]
    run_briefly(command, _REBUILD_SECONDS, stop=False)


def shard_of(code_path: str, shards: int) -> int:
    return int.from_bytes(code_path.encode("utf-8", "replace"), "big") % 1_000_003 % shards


def has_entries_near(places: Places) -> bool:
    """Return True if any entry has a ref, without loading the brief."""
    return os.path.exists(places.in_cache(local_files.BRIEF, "near-0"))


def entries_near(places: Places, shards: int, code_paths: "list[str]") -> "dict[str, list[Entry]]":
    """Return, for each path, the best entries with a ref at or below it."""
    found, loaded = {}, {}
    for path in code_paths:
        shard = shard_of(path, shards)
        if shard not in loaded:
            loaded[shard] = read_cache(places.in_cache(local_files.BRIEF, f"near-{shard}"))
        if isinstance(table := loaded[shard], dict) and path in table:
            found[path] = marshal.loads(table[path])
    return found


def times_needed(places: Places) -> dict[str, int]:
    """Return how often each page has lately come with a prompt, a file or a command."""
    counts = read_cache(places.in_cache(local_files.BRIEF, "needed"))
    return counts if isinstance(counts, dict) else {}


def unpack(card: bytes, vault: str) -> "AnyCard":
    return {**marshal.loads(card), "vault": vault}
