"""Rewrites an import's links so that each reaches, in the flat vault, what it reached before."""

import json
import os
import posixpath
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from kbgit.features.importing.formats.entry import Bundle
from kbgit.wiki.links import Resolver
from kbgit.wiki.markdown import Link
from kbgit.wiki.names import slug
from kbgit.wiki.page import page_name
from kbgit.wiki.relink import retargeted, rewrite_links


class Relinker:
    """`places` gives each entry's path in the vault, and `vault` resolves links there."""

    def __init__(self, bundle: Bundle, places: Mapping[str, str], vault: Resolver) -> None:
        self._bundle = bundle
        self._places = places
        self._vault = vault
        self._original = Resolver([*places, *bundle.skipped])
        self.unlinked: list[tuple[str, Link]] = []  # their files exist, but were not imported

    def relinked(self, path: str, data: bytes) -> bytes:
        if path.endswith(".canvas"):
            return self._canvas(data)
        if not self._places[path].endswith(".md"):
            return data

        def inner(link: Link) -> str | None:
            return None if _holds_image(link) else self._markup(path, link)

        def outer(link: Link) -> str | None:
            return self._markup(path, link) if _holds_image(link) else None

        # A link around an image can only be rewritten once the image has been.
        data = rewrite_links(data, inner)
        if b"![" in data:
            data = rewrite_links(data, outer)
        return data

    def relinked_source(self, path: str, source: str) -> str:
        """An item of `sources`, which is a plain path."""
        return self._places.get(self._original.resolve(source, path) or "", source)

    def _markup(self, path: str, link: Link) -> str | None:
        """Return a link as it must be written in the vault, or None if it can stay as it is."""
        here, old = self._places[path], self._meant(path, link)
        if old is None or old not in self._places:
            return self._left_behind(path, link, old)
        if link.raw.endswith("]]"):
            return self._wikilink(link, here, self._places[old])
        return _markdown_link(link, here, self._places[old])

    def _wikilink(self, link: Link, here: str, new: str) -> str | None:
        if self._vault.candidates(link.target, here) == [new]:
            return None
        target = self._vault.shortest_target(new, here)
        shown = page_name(link.target) or link.heading
        if not (link.text or link.embed or link.offset < 0) and shown != target:
            link = replace(link, text=shown)
        return retargeted(link, target)

    def _meant(self, path: str, link: Link) -> str | None:
        """The original's file that a link reaches, in Obsidian or in the tool that wrote it."""
        if self._is_above_the_root(path, link):
            return None
        first, _, rest = link.target.partition("/")
        found = self._original.resolve(link.target, path)
        found = found or self._by_other_name.get(slug(link.target))
        if not found and first in self._outer_folders:
            found = self._original.resolve("/" + rest, path)
        if not link.heading:
            return found
        # The file may have been split into pages, of which one has this heading.
        whole = self._wholes.get(found or "", found)
        return self._parts.get((whole, slug(link.heading)), found)

    def _is_above_the_root(self, path: str, link: Link) -> bool:
        """Return True if the link reaches a file beyond the folder, which is a part of more."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), link.target))
        if not beside.startswith("../") or self._top == self._bundle.root:
            return False
        return os.path.exists(self._on_disk(path, link))

    def _on_disk(self, path: str, link: Link) -> str:
        """Return the file that the link's path names. `/` and `..` stop at the top folder."""
        folder = (self._bundle.root / path).parent.relative_to(self._top).as_posix()
        return f"{self._top}{posixpath.normpath(posixpath.join('/', folder, link.target))}"

    @cached_property
    def _top(self) -> Path:
        """The vault or repository that holds the imported folder, or else that folder."""
        root = self._bundle.root
        for folder in (root, *root.parents):
            if any(os.path.exists(folder / mark) for mark in (".obsidian", ".git")):
                return folder
        return root

    def _left_behind(self, path: str, link: Link, skipped: str | None) -> str | None:
        """A link that was dead stays. One to a file that is not coming would die, so it is text."""
        beside = posixpath.join(posixpath.dirname(path), link.target).lstrip("/")
        file = os.path.join(self._bundle.root, beside)
        if not os.path.exists(file) and os.path.exists(self._on_disk(path, link)):
            file = self._on_disk(path, link)
            beside = Path(file).relative_to(self._top).as_posix()
        if link.raw.endswith("]]"):
            if self._vault.resolve(link.target, self._places[path]):
                return None  # notes imported one at a time still find each other
            exists = os.path.isfile(file)
        else:
            exists = os.path.exists(file)
        if not (skipped or exists or os.path.isfile(f"{file}.md")):
            return None
        self.unlinked.append((self._places[path], link))
        return _as_text(link, skipped or beside)

    @cached_property
    def _by_other_name(self) -> dict[str, str]:
        entries = reversed(self._bundle.entries)
        return {slug(name): entry.path for entry in entries for name in entry.other_names if name}

    @cached_property
    def _outer_folders(self) -> set[str]:
        """What the folder was called in its vault: `[[knowledge/notes/a]]` may be `notes/a.md`."""
        targets = {link.target for entry in self._bundle.entries for link in entry.page.links}
        fits = Counter(
            target.partition("/")[0]
            for target in targets
            if target.count("/") > 1
            and not self._original.resolve(target, "")
            and self._original.resolve("/" + target.partition("/")[2], "")
        )
        return {self._bundle.root.name, *(name for name, count in fits.items() if count > 1)}

    @cached_property
    def _wholes(self) -> dict[str, str]:
        return {entry.path: entry.part_of for entry in self._bundle.entries if entry.part_of}

    @cached_property
    def _parts(self) -> dict[tuple[str | None, str], str]:
        return {
            (entry.part_of, slug(section.heading)): entry.path
            for entry in reversed(self._bundle.entries)
            if entry.part_of
            for section in entry.page.sections
        }

    def _canvas(self, data: bytes) -> bytes:
        """A canvas names its cards' files by their whole paths."""
        try:
            canvas = json.loads(data)
            cards = [node for node in canvas["nodes"] if node.get("file") in self._places]
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            return data
        if not cards:
            return data
        for card in cards:
            card["file"] = self._places[card["file"]]
        return json.dumps(canvas, indent="\t").encode()


def _holds_image(link: Link) -> bool:
    return "![" in link.raw[1:]


def _markdown_link(link: Link, here: str, new: str) -> str | None:
    """Return the link with a relative path, which also works on GitHub, or None if it has it."""
    if new == here and not link.target:
        return None
    target = posixpath.relpath(new, posixpath.dirname(here) or ".")
    if target in (link.target, f"{link.target}.md"):
        return None
    return retargeted(link, target)


def _as_text(link: Link, path: str) -> str:
    """The path goes in a code span, where a path into the project becomes a ref."""
    path = posixpath.normpath(path)
    if link.offset < 0:
        return path
    text = link.text.strip("`")
    if text in ("", path, link.target):
        return f"`{path}`"
    return f"{link.text} (`{path}`)"
