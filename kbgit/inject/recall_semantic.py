"""Embeddings for the prompt hook, if the user opted in. They run in a child, with a time limit."""

import marshal
import os
import sys

from kbgit.base import local_files
from kbgit.base.files import read_cache, write_cache
from kbgit.base.paths import Places
from kbgit.inject.inject_settings import settings_files
from kbgit.inject.recall_vault import OpenVault
from kbgit.rank import store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.rank.card import Recalled

_SECONDS = 4
_CLOSE, _VERY_CLOSE = 0.45, 0.6


def with_meaning(vault: OpenVault, found: "list[Recalled]", prompt: str) -> "list[Recalled]":
    """Return `found` rescored, and the pages that are close in meaning but not in words."""
    scale = max([page["score"] for page in found], default=1.0)
    own = {page["path"]: page for page in found if page["vault"] == vault.label}
    for path, (similarity, passage) in _nearest(vault.places, prompt).items():
        if path not in own and similarity >= _CLOSE:
            cards = store.select_cards(vault.db, "WHERE path = ?", path)
            for card in [card for card in cards if vault.offers(card) and not card["generated"]]:
                passages = store.page_passages(vault.db, path)
                own[path] = vault.recalled(card, passages, min(passage, len(passages) - 1))
                own[path]["sure"] = similarity >= _VERY_CLOSE
                found.append(own[path])
        if path in own:
            own[path]["score"] += scale * similarity
    return found


def _nearest(places: Places, prompt: str) -> dict[str, tuple[float, int]]:
    """Return, for the pages nearest in meaning, the similarity and the nearest passage's number."""
    files = settings_files(places)
    # The settings under which the child last found that the user has not opted in.
    declined = places.in_cache(local_files.SEARCH, "no-semantic-hook")
    if read_cache(declined) == files:
        return {}
    import subprocess

    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "kbgit.features.query.search_semantic"],
            input=marshal.dumps((places.vault, prompt.encode("utf-8", "replace").decode())),
            capture_output=True,
            env={**os.environ, "HF_HUB_OFFLINE": "1"},  # The worker or a search fetches the model.
            timeout=_SECONDS,
        )
        if (pages := marshal.loads(done.stdout)) is None:
            write_cache(declined, files)
    except (OSError, EOFError, ValueError, subprocess.TimeoutExpired):
        return {}
    return {path: (similarity, passage) for path, similarity, passage in pages or ()}
