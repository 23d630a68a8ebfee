"""Gathers the preferences that the user stated in one project, for the person pack."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace

from kbgit.base.files import read_bytes
from kbgit.base.git import git_text
from kbgit.base.paths import OWN_CONTEXT
from kbgit.features.packs.entries import Entry, entry_of
from kbgit.features.packs.scope import PREFERENCES
from kbgit.rank.card import Card
from kbgit.store.identity import commit_identity
from kbgit.vault.index import open_index
from kbgit.vault.workspace import Workspace
from kbgit.wiki.decoding import decode
from kbgit.wiki.preferences import is_about_the_speaker

_FIRST_PERSON = re.compile(
    r"(?i)\b(?:I (?:\w+ly |always |do not |don['’]t )?(?:prefer|like|dislike|hate)"
    r"|^I (?:always|never)|my preference)\b"
)


def preferences_in(project: str, vault: Workspace) -> Iterator[Entry]:
    """Yield the preferences in the project's own-context file, then those on its pages."""
    for line in decode(read_bytes(str(vault.vault / OWN_CONTEXT)) or b"").splitlines():
        text = line.removeprefix("- ").strip()
        if _is_preference(text):
            mark = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:8]
            path = f"{project}/{OWN_CONTEXT}#{mark}"
            yield Entry(path, text, "tenet", text, text, project=project, section=PREFERENCES)
    with open_index(vault, None) as index:
        cards = index.cards()
    head = vault.head()
    for card in filter(_states_a_preference, cards):
        if card["path"] in head and _is_the_users_own(vault, card["path"]):
            entry = entry_of(head.page(card["path"]))
            yield replace(
                entry, path=f"{project}/{entry.path}", project=project, section=PREFERENCES
            )


def _is_preference(text: str) -> bool:
    return is_about_the_speaker(text) or bool(_FIRST_PERSON.search(text))


def _states_a_preference(card: Card) -> bool:
    # A page with refs is about this project's code, and may go stale with it.
    if card["refs"] or card["disputed"] or not (card["is_current"] and card["is_trusted"]):
        return False
    return _is_preference(card["title"]) or _is_preference(card["summary"])


def _is_the_users_own(vault: Workspace, path: str) -> bool:
    """Return True if only this user has written the page. A teammate's "I" is someone else."""
    log = ("log", "--no-merges", "--format=<%ae>", "--", path)
    authors = git_text(vault.vault, *log).splitlines()
    own = commit_identity(vault.store.git_dir, vault.store.project).decode("utf-8", "replace")
    return bool(authors) and all(own.endswith(author) for author in authors)
