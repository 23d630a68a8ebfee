"""Writes the vault as a static site."""

import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from kbgit.base import local_files
from kbgit.base.errors import UsageError
from kbgit.features.check.lint_folder import without_collection
from kbgit.features.site import changes
from kbgit.features.site.articles import article
from kbgit.features.site.bundle import INDEX, bundle
from kbgit.features.site.cards import page_cards
from kbgit.features.site.folder import check_folder, write_site
from kbgit.features.site.links import link_rows
from kbgit.features.site.packs import pack_records
from kbgit.features.site.project_code import read_code
from kbgit.features.site.proposals import proposal_records
from kbgit.features.site.timeline import Timeline
from kbgit.features.site.vault_reader import VaultReader
from kbgit.features.site.words import word_index
from kbgit.index.answers import answer_cards
from kbgit.store.locking import exclusive
from kbgit.vault.index import open_index
from kbgit.vault.progress import OnStep, ignore_steps
from kbgit.vault.publish import begin
from kbgit.vault.workspace import PathLike, Workspace
from kbgit.wiki.clock import now
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_meta

_Item = TypeVar("_Item")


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
    ws: Workspace,
    out: PathLike | None = None,
    *,
    sources: bool = False,
    personal: bool = False,
    on_step: OnStep = ignore_steps,
) -> Site:
    """Write the site to `out`, or else to kb's cache. The vault and the project do not change.

    `sources` adds sessions, raw documents and quotes from them; `personal` the personal vault.
    """
    folder = _folder(ws, out, personal)
    vaults = [_open_vault(ws, ws, sources)]
    if personal and not ws.is_personal:
        vaults.append(_open_vault(ws, ws.require_personal(), sources, prefix="personal/"))
    with without_collection():
        timeline = Timeline(vaults)
        files = _site_files(ws, timeline, vaults, on_step)
    with exclusive(Path(ws.places.in_cache(local_files.SITE_LOCK))):
        if out is None:
            shutil.rmtree(folder, ignore_errors=True)
            write_site(folder, files, mode=0o600)  # The cached site is for this user alone.
        else:
            write_site(folder, files, mode=0o666)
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
    """Return the folder to write to, or raise if the site must not go there."""
    if out is None:
        return Path(ws.places.in_cache(local_files.SITE))
    # Outside a project kb falls back on the personal vault, which must not be published by chance.
    if ws.is_personal and not personal:
        raise UsageError(
            f"{ws.vault} is your personal vault", "pass --personal to write it to a folder"
        )
    folder = (ws.cwd / os.path.expanduser(out)).resolve()
    check_folder(folder)
    return folder


def _open_vault(ws: Workspace, vault: Workspace, sources: bool, prefix: str = "") -> VaultReader:
    """Return a reader of `vault` that hides the local folders of `ws`."""
    home = os.path.expanduser("~")
    stand_ins = {home: "~", os.path.realpath(home): "~", str(vault.vault): ".kb"}
    if ws.checkout:
        stand_ins[os.path.dirname(ws.checkout.default_vault)] = "."
        stand_ins[ws.checkout.root] = "."
    snapshot = _with_lapsed_answers_retired(vault, begin(vault, dry_run=True))
    return VaultReader(vault.store, snapshot, stand_ins, sources=sources, prefix=prefix)


def _with_lapsed_answers_retired(vault: Workspace, snapshot: Snapshot) -> Snapshot:
    """Retire each answer whose pages plain git or a pull has changed, as the index has."""
    with open_index(vault) as index:
        lapsed = [card["path"] for card in answer_cards(index.db) if not card["is_current"]]
    edits = {
        path: set_meta(snapshot.read(path) or b"", {"status": "retired"})
        for path in lapsed
        if path in snapshot and snapshot.page(path).is_current
    }
    return snapshot.with_edits(edits) if edits else snapshot


def _site_files(
    ws: Workspace, timeline: Timeline, vaults: list[VaultReader], on_step: OnStep
) -> dict[str, bytes]:
    """Return the contents of each file of the site, by its path. `vaults[0]` is that of `ws`."""
    own_vault = vaults[0]
    nodes, steps = timeline.nodes, timeline.steps
    for node in _reporting(nodes, len(nodes), "Reading pages", on_step):
        node.read_versions()
    code = read_code(ws, timeline, own_vault, on_step)
    index = {
        "name": _name(ws),
        "built": now(),
        "sources": own_vault.masker.shows_sources,
        "pages": page_cards(timeline, code),
        "links": list(link_rows(timeline)),
        "commits": [changes.commit_record(timeline, step) for step in steps],
        "proposals": proposal_records(ws, timeline, own_vault),
        "packs": [pack for vault in vaults for pack in pack_records(timeline, vault)],
        "staleness": code.staleness,
        "checked": code.checked,
        "mostEdits": changes.MOST_EDITS,
    }
    words = word_index((number, node.page) for number, node in enumerate(nodes) if node.blob)
    # These are generators, since as objects they take many times the room of their text.
    images: dict[str, bytes] = {}
    articles = (article(timeline, node, code.refs.get(node, []), images) for node in nodes)
    diffs = changes.commit_diffs(timeline)
    lists: dict[str, Iterable[object]] = {
        "pages": _reporting(articles, len(nodes), "Writing pages", on_step),
        "diffs": _reporting(diffs, len(steps), "Writing commits", on_step),
    }
    return bundle(index, lists, words, images)


def _reporting(items: Iterable[_Item], total: int, stage: str, on_step: OnStep) -> Iterator[_Item]:
    """Yield `items`, and report each one as a step of `stage`."""
    for done, item in enumerate(items, 1):
        yield item
        on_step(stage, done, total)


def _name(ws: Workspace) -> str:
    """Return the name that the site shows: usually that of the project's folder."""
    if ws.is_personal:
        return "personal"
    if ws.checkout:
        return Path(ws.checkout.root).name
    if ws.vault.name.startswith("."):
        return ws.vault.parent.name
    return ws.vault.name
