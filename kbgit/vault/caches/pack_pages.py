"""Finds the pages that an installed or composed pack brings to the brief."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kbgit.index.index import Index

if TYPE_CHECKING:
    from kbgit.rank.card import Card

# More than fit in the brief.
_MOST_PER_PACK = 30


def pack_cards(index: Index, vault: str) -> "dict[str, list[Card]]":
    """Return the current pages of each installed or composed pack, in the pack's own order."""
    packs = {}
    for file in sorted(Path(vault).glob("packs/*/*.json")):
        cards = filter(None, map(index.card, _members(file)[:_MOST_PER_PACK]))
        if current := [card for card in cards if card["is_current"] and card["injectable"]]:
            packs[file.parent.name] = current
    return packs


def _members(version_file: Path) -> list[str]:
    """Return the version's pages, or none for a pack that is only a view of the vault."""
    # The file may have come with any pull.
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        version = json.loads(version_file.read_bytes())
        scope = version["scope"]
        if scope["kind"] == "installed" or scope["extends"] or scope["includes"]:
            return [str(path) for path in version["items"]]
    return []
