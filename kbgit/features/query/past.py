"""Opens the vault as it was at some moment, for a search or a brief of that time."""

from collections.abc import Iterator
from contextlib import contextmanager

from kbgit.base.paths import Places
from kbgit.store.scratch import scratch_store
from kbgit.vault.merging.incoming import needs_review, unsafe_path
from kbgit.vault.past import existing_vault_at
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import UNTRUSTED_FOLDERS
from kbgit.wiki.version import SCHEMA_FILE


@contextmanager
def workspace_at(ws: Workspace, moment: str, sources: bool = False) -> Iterator[Workspace]:
    """Yield a throwaway copy of the vault at `moment`, or `ws` itself if that is "".

    The copy has no code, personal vault or local state, so every clone gets the same answer.
    It has session notes and raw sources only if `sources` is set.
    """
    if not moment:
        yield ws
        return
    then = existing_vault_at(ws.store, moment)
    left_out = {path: None for path in then.paths if not _is_read(path, sources)}
    edits = ws.store.snapshot(then.commit).edits_to(then.with_edits(left_out))
    with scratch_store(ws.store, ws.places) as store:
        commit = store.build_commit([then.commit], edits, "The vault as it was\n")
        store.swap_ref(store.head_ref(), "", commit)
        store.git("-c", "core.autocrlf=false", "read-tree", "--reset", "-u", commit)
        places = Places(str(store.vault), ws.places.id)
        places.state = str(store.vault.with_name("state"))
        places.cache = str(store.vault.with_name("cache"))
        past = Workspace(places, None, store.vault)
        past.personal = None
        yield past


def _is_read(path: str, sources: bool) -> bool:
    if unsafe_path(path) or needs_review(path):
        return False
    if path.startswith(UNTRUSTED_FOLDERS) and not sources:
        return False
    return path == SCHEMA_FILE or path.endswith(".md") or path.startswith("packs/")
