"""Finds the page that a person or an agent means by a path, file name, title or alias."""

import difflib
import os
import unicodedata

from kbgit.base.errors import NotFound, UsageError
from kbgit.index.index import SOURCE_FOLDERS, Index
from kbgit.index.scan import file_status, scan
from kbgit.vault.index import open_index
from kbgit.vault.workspace import Workspace
from kbgit.wiki.links import fold
from kbgit.wiki.names import slug
from kbgit.wiki.page import page_name

_LONGEST_NAME = 1000


def find_page(ws: Workspace, name: str) -> str:
    """Return the vault-relative path of the page, note or source that `name` means."""
    with open_index(ws) as index:
        if path := match_page(index, name):
            return path
        raise not_found(index, name)


def match_page(index: Index, name: str) -> str:
    """Return the path that `name` means, or "" if there is no such page."""
    name = _checked(bare_name(name))
    path = _as_vault_path(index.vault, name)
    if "/" in path and (exact := _existing(index.vault, path)):
        return exact
    if pages := index.named(name) or _by_ending(index, path):
        return _only(index, name, pages)
    if exact := _existing(index.vault, path):
        return exact
    if others := _sources_or_slug(index, name, path):
        return _only(index, name, others)
    return ""


def _checked(name: str) -> str:
    if not name:
        raise UsageError("no page was named", "give a path, file name, title or alias")
    if len(name) > _LONGEST_NAME:
        raise UsageError(f"a page's name cannot be {len(name):,} characters", "try `kb search`")
    return name


def _sources_or_slug(index: Index, name: str, path: str) -> list[str]:
    """Return the sources whose path ends in `path`, or else the pages named by `name`'s slug."""
    sources = [source for source in scan(index.vault, SOURCE_FOLDERS) if _ends_with(source, path)]
    if not sources and "/" not in path and any(char.isalnum() for char in name):
        return index.named(slug(name))
    return sources


def bare_name(name: str) -> str:
    """Return the name without the brackets and label of a wikilink."""
    name = name.strip()
    if name.startswith("[[") and name.endswith("]]"):
        return name[2:-2].partition("|")[0].strip()
    return name


def _as_vault_path(vault: str, name: str) -> str:
    """Return `name` as a vault path, also when a shell completed it from the working folder."""
    if "\0" not in name and (os.path.isabs(name) or os.path.lexists(name)):
        folder, file = os.path.split(os.path.abspath(name))
        real, root = os.path.join(os.path.realpath(folder), file), os.path.realpath(vault) + os.sep
        if real.startswith(root):
            name = real.removeprefix(root)
    return name.replace("\\", "/").removeprefix("./").removeprefix(".kb/")


def _existing(vault: str, path: str) -> str:
    """Return `path`, with `.md` if need be, if a file has just that spelling, or else "".

    A disk that ignores case would also open `Raw/a.md`, which would then not count as a source.
    """
    for option in (path, path + ".md"):
        if file_status(vault, option):
            folder, _, file = option.rpartition("/")
            names = os.listdir(os.path.join(vault, folder))
            if {file, unicodedata.normalize("NFD", file)}.isdisjoint(names):
                continue
            if option.partition("/")[0] in os.listdir(vault):
                return option
    return ""


def _by_ending(index: Index, path: str) -> list[str]:
    """Return the pages whose path ends in `path`, if that has a folder."""
    if "/" not in path:
        return []
    return [page for page in index.named(page_name(path)) if _ends_with(page, path)]


def _ends_with(path: str, ending: str) -> bool:
    return fold("/" + path).endswith("/" + fold(ending).removesuffix(".md") + ".md")


def _only(index: Index, name: str, paths: list[str]) -> str:
    """Return the one page meant. The vault's own beat a pack's, and current ones beat the rest."""
    own = [path for path in paths if path.startswith("wiki/")] or paths
    best = [path for path in own if (card := index.card(path)) and card["is_current"]] or own
    if len(best) > 1:
        listed = ", ".join(sorted(best)[:8])
        raise UsageError(f"{name!r} names {len(best)} pages", f"give one path: {listed}")
    return best[0]


def not_found(index: Index, name: str) -> NotFound:
    names = index.names()
    close = difflib.get_close_matches(fold(page_name(bare_name(name))), names, n=1, cutoff=0.7)
    guesses = [names[key] for key in close] or [card["path"] for card in index.related(name, 1)]
    hint = "`kb map` lists the pages"
    if guesses:
        hint = f"did you mean {page_name(guesses[0])}?"
    return NotFound(f"no page is named {name!r}", hint)
