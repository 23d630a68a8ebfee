"""Installs another vault's pack at a pinned version, after review."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from kbgit.base.errors import KbError, NotFound, UsageError
from kbgit.base.git import git_text, run_git
from kbgit.features.packs.composing import compose
from kbgit.features.packs.portable import MANIFEST, PAGES, installed_files, read_manifest
from kbgit.features.packs.scope import KINDS, Scope
from kbgit.features.packs.versions import (
    PACKS,
    Version,
    latest_versions,
    next_version,
    version_edits,
)
from kbgit.privacy.redact import redact
from kbgit.store.repository import Store
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki import relink
from kbgit.wiki.change import Change
from kbgit.wiki.names import slug
from kbgit.wiki.snapshot import Snapshot, folder_snapshot

_TRANSPORTS = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}


def install(
    ws: Workspace,
    source: str,
    *,
    version: str = "",
    name: str = "",
    yes: bool = False,
    dry_run: bool = False,
) -> Outcome:
    """Fetch a pack and propose its pages, or with `yes` commit them.

    `version` is the pack's own number, a tag or a commit. The default is the latest.
    """
    ws.check_is_meant()
    local = ws.cwd / os.path.expanduser(source)
    if local.exists():
        source = str(local.resolve())
    with _fetched(source, version) as (files, pin):
        own_name, number = read_manifest(files, source)
        name = slug(name) if name else own_name
        pages = installed_files(name, files)
    scope = Scope("installed", source=redact(source), pin=pin)

    def plan(head: Snapshot) -> Change:
        last = latest_versions(head).get(name)
        if name in KINDS or (last and last.scope.kind != "installed"):
            raise UsageError(f"this vault has its own pack named {name}", "choose a name with --as")
        edits = {**relink.delete(head, set(_files(head, name, ".md")) - set(pages)), **pages}
        entries = compose(head.with_edits(edits), name, {name: scope}, lambda _: ())
        installed = replace(next_version(name, scope, entries, last), number=number)
        if not last or (last.scope, last.number) != (scope, number):
            edits |= version_edits(head, installed)
        reason = f"Install pack {name} {number}\n\nFrom {scope.source}"
        return Change(
            "pack", reason, head.commit, edits, approval="agents will be shown these pages"
        )

    return write(ws, plan, dry_run, approved=yes)


def update(
    ws: Workspace, name: str, *, version: str = "", yes: bool = False, dry_run: bool = False
) -> Outcome:
    """Install the pack again from where it first came."""
    last = _require_version(ws.head(), name)
    if last.scope.kind != "installed":
        raise UsageError(f"{name} was built here", f"`kb pack build {name}` updates it")
    return install(ws, last.scope.source, version=version, name=name, yes=yes, dry_run=dry_run)


def remove(ws: Workspace, name: str, *, dry_run: bool = False) -> Outcome:
    """Delete the pack's versions and any pages that it installed."""

    def plan(head: Snapshot) -> Change:
        _require_version(head, name)
        for other in latest_versions(head).values():
            if name not in KINDS and name in (other.scope.extends, *other.scope.includes):
                raise UsageError(f"{other.name} includes {name}", f"build {other.name} without it")
        edits = relink.delete(head, _files(head, name))
        return Change("pack", f"Remove pack {name}", head.commit, edits)

    return write(ws, plan, dry_run)


def _require_version(head: Snapshot, name: str) -> Version:
    if found := latest_versions(head).get(name):
        return found
    raise NotFound(f"this vault has no pack named {name}", "`kb pack list` shows them")


def _files(head: Snapshot, name: str, ending: str = "") -> list[str]:
    return [p for p in head.paths if p.startswith(f"{PACKS}{name}/") and p.endswith(ending)]


@contextmanager
def _fetched(source: str, version: str) -> Iterator[tuple[Snapshot, str]]:
    """Yield the pack's files, and the commit or digest that pins them.

    Nothing is checked out, so nothing in the source can run.
    """
    folder = Path(source)
    if (folder / MANIFEST).is_file() and not (version and (folder / ".git").exists()):
        files = folder_snapshot(folder)
        if version.removeprefix("v") not in ("", read_manifest(files, source).number):
            raise NotFound(f"{source} does not hold version {version}", f"see its {MANIFEST}")
        blobs = "".join(map(files.blob_id, files.page_paths(PAGES)))
        yield files, hashlib.sha256(blobs.encode()).hexdigest()[:16]
        return
    with tempfile.TemporaryDirectory(prefix="kb-pack-") as scratch:
        clone = ("clone", "--bare", "-q", "--template=", "--", source, ".")
        if run_git(scratch, *clone, env=_TRANSPORTS, check=False).returncode:
            raise KbError(
                f"{redact(source)} is neither a pack's folder nor a repository that git can clone",
                "check the path, or your access with `git ls-remote`",
            )
        store = Store(Path(scratch), Path(scratch))
        commit = _find_version(store, version, source)
        yield store.snapshot(commit), commit
        store.repo.close()


def _find_version(store: Store, version: str, source: str) -> str:
    """Return the commit that `version` names: as a revision, or else as the manifest's number."""
    revisions = [version, f"v{version}"] if version else ["HEAD"]
    for revision in revisions:
        try:
            return store.resolve(revision)
        except NotFound:
            continue
    for commit in git_text(store.vault, "rev-list", "HEAD", "--", MANIFEST, check=False).split():
        files = store.snapshot(commit)
        if MANIFEST in files and read_manifest(files, source).number == version:
            return commit
    raise NotFound(
        f"{redact(source)} has no version {version}", "give a pack version, tag or commit"
    )
