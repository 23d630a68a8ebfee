"""Writes the vault as a static site."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from kbgit.base.errors import UsageError
from kbgit.features.check.lint_folder import without_collection
from kbgit.features.site import changes, graph
from kbgit.features.site.articles import article
from kbgit.features.site.bundle import INDEX, bundle
from kbgit.features.site.code import read_code
from kbgit.features.site.folder import check_folder, write_site
from kbgit.features.site.origins import origins
from kbgit.features.site.pack_pages import Shelf
from kbgit.features.site.packs import packs
from kbgit.features.site.staleness import UNANCHORED
from kbgit.features.site.timeline import Timeline
from kbgit.features.site.words import word_index
from kbgit.store.locking import exclusive
from kbgit.vault.publish import begin
from kbgit.vault.workspace import PathLike, Workspace
from kbgit.wiki.clock import now
from kbgit.wiki.page import is_page


@dataclass(frozen=True)
class Site:
    folder: Path
    index: Path  # the file to open
    pages: int
    commits: int
    size: int  # in bytes
    sources: bool  # whether it holds untrusted text
    personal: bool  # whether it holds the personal vault


def view(
    ws: Workspace, out: PathLike | None = None, *, sources: bool = False, personal: bool = False
) -> Site:
    """Write the site to `out`, or else to kb's cache. The vault and the project do not change.

    `sources` adds sessions, raw documents and quotes from them; `personal` the personal vault.
    """
    folder = _folder(ws, out, personal)
    shelves = [_shelf(ws, ws, sources)]
    if personal and not ws.is_personal:
        shelves.append(_shelf(ws, ws.require_personal(), sources, prefix="personal/"))
    with without_collection():
        timeline = Timeline(shelves)
        files = _files(ws, timeline, shelves, sources)
    with exclusive(Path(ws.places.in_cache("site.lock"))):
        if out is None:
            shutil.rmtree(folder, ignore_errors=True)
        write_site(folder, files, 0o600 if out is None else 0o666)
    return Site(
        folder,
        folder / INDEX,
        pages=sum(bool(node.blob) and is_page(node.path) for node in timeline.nodes),
        commits=sum(bool(step.revision.id) for step in timeline.steps),
        size=sum(map(len, files.values())),
        sources=sources,
        personal=personal or ws.is_personal,
    )


def _folder(ws: Workspace, out: PathLike | None, personal: bool) -> Path:
    if out is None:
        return Path(ws.places.in_cache("site"))
    # Outside a project kb falls back on the personal vault, which must not be published by chance.
    if ws.is_personal and not personal:
        raise UsageError(
            f"{ws.vault} is your personal vault", "pass --personal to write it to a folder"
        )
    folder = (ws.cwd / os.path.expanduser(out)).resolve()
    check_folder(folder)
    return folder


def _shelf(ws: Workspace, vault: Workspace, sources: bool, prefix: str = "") -> Shelf:
    home = os.path.expanduser("~")
    folders = {home: "~", os.path.realpath(home): "~", str(vault.vault): ".kb"}
    if ws.checkout:
        folders |= dict.fromkeys(
            (os.path.dirname(ws.checkout.default_vault), ws.checkout.root), "."
        )
    snapshot = begin(vault, dry_run=True)
    return Shelf(vault.store, snapshot, folders, sources=sources, prefix=prefix)


def _files(
    ws: Workspace, timeline: Timeline, shelves: list[Shelf], sources: bool
) -> dict[str, bytes]:
    shelf = shelves[0]
    code = read_code(ws, timeline, shelf)
    images: dict[str, bytes] = {}
    # Made part by part, since as objects they take many times the room of their text.
    articles = (
        article(timeline, node, origins(timeline, node), code.refs.get(node, ()), images)
        for node in timeline.nodes
    )
    index = {
        "name": _name(ws),
        "built": now(),
        "sources": sources,
        "pages": [
            graph.card(node, code.states.get(node, UNANCHORED), code.past.get(node, []))
            for node in timeline.nodes
        ],
        "links": list(graph.links(timeline)),
        "commits": [changes.commit(timeline, step) for step in timeline.steps],
        "proposals": list(changes.proposals(timeline, shelf)),
        "packs": [pack for each in shelves for pack in packs(timeline, each)],
        "staleness": code.staleness,
        "checked": code.checked,
        "diffLimits": {"all": changes.DIFFS_IN_ALL, "commit": changes.DIFFS_A_COMMIT},
    }
    words = word_index((n, node.page) for n, node in enumerate(timeline.nodes) if node.blob)
    return bundle(index, {"pages": articles, "diffs": changes.diffs(timeline)}, words, images)


def _name(ws: Workspace) -> str:
    if ws.is_personal:
        return "personal"
    if ws.checkout:
        return Path(ws.checkout.root).name
    return (ws.vault.parent if ws.vault.name.startswith(".") else ws.vault).name
