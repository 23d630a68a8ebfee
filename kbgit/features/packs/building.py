"""Builds a pack's next version."""

from dataclasses import dataclass, replace

from kbgit.base.errors import KbError, UsageError
from kbgit.base.files import write_atomic
from kbgit.features.packs import locating as shelf
from kbgit.features.packs.scope import KINDS, Scope
from kbgit.features.packs.versions import Version, latest_versions, next_version, version_edits
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.names import slug
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Edits, Snapshot


@dataclass(frozen=True)
class Built:
    name: str
    version: str
    summary: str
    changed: bool
    vault: str  # where the version is committed; "" for the digest
    outcome: Outcome


def build(
    ws: Workspace,
    name: str,
    *,
    kind: str = "",
    tags: tuple[str, ...] = (),
    activity: str = "",
    extends: str = "",
    includes: tuple[str, ...] = (),
    dry_run: bool = False,
) -> Built:
    """With any of the options the pack gets that scope; with none it keeps the one it has."""
    if slug(name) != name:
        raise UsageError(f"{name!r} cannot be a pack's name", f"try {slug(name)}")
    if kind and (kind not in KINDS or (name in KINDS and kind != name)):
        raise UsageError(f"{name} cannot be of kind {kind}", f"the kinds are {', '.join(KINDS)}")
    asked = Scope(kind, tuple(sorted(set(tags))), activity, extends, includes)
    if shelf.DIGEST in (name, kind):
        if name != shelf.DIGEST or asked != Scope(kind):
            raise UsageError("the digest has one name and one scope", "run `kb pack build digest`")
        return _build_digest(dry_run)
    home = shelf.home_of(ws, name, kind)
    built: list[Version] = []

    def plan(head: Snapshot) -> Change:
        last = latest_versions(head).get(name)
        scope = _scope(head, name, asked, last)
        entries = shelf.entries_now(home, head, name, scope)
        built.append(version := next_version(name, scope, entries, last))
        edits = {} if version is last else version_edits(head, version)
        return Change("pack", f"Build pack {name} {version.number}", head.commit, edits)

    outcome = write(home, plan, dry_run)
    version = built[-1]
    return Built(
        name, version.number, version.summary, bool(outcome.paths), str(home.vault), outcome
    )


def project_pack_edits(ws: Workspace, head: Snapshot, edits: Edits) -> Edits:
    """The project pack's next version, to go in the same commit as a compile's `edits`."""
    pages = [path for path in edits if is_page(path)]
    if not pages:
        return {}
    last = latest_versions(head).get("project")
    scope = last.scope if last else Scope("project")
    try:
        entries = shelf.entries_now(ws, head.with_edits(edits), "project", scope, pages)
    except KbError:
        return {}  # It includes a pack that is gone. `kb pack show project` says so.
    version = next_version("project", scope, entries, last)
    return {} if version is last or not (last or entries) else version_edits(head, version)


def _scope(head: Snapshot, name: str, asked: Scope, last: Version | None) -> Scope:
    if last and last.scope.kind == "installed":
        raise UsageError(f"{name} was installed, not built", f"`kb pack update {name}` updates it")
    if asked == Scope(""):
        if last or name in KINDS:
            return shelf.scope_of(head, name)
        raise UsageError(
            f"{name} has no scope yet", "give --tag, --activity, --include or --extends"
        )
    known = name if name in KINDS else last.scope.kind if last else ""
    parent = shelf.scope_of(head, asked.extends).kind if asked.extends else ""
    guess = parent if parent in KINDS else "playbook" if asked.activity else "domain"
    return replace(asked, kind=asked.kind or known or guess)


def _build_digest(dry_run: bool) -> Built:
    last = latest_versions(shelf.digest_files()).get(shelf.DIGEST)
    week = shelf.this_week()
    version = next_version(shelf.DIGEST, Scope(shelf.DIGEST), week.entries, last)
    if version is not last and not dry_run:
        path, data = replace(version, commits=week.commits, since=week.since).as_file()
        write_atomic(str(shelf.digest_folder() / path), data, durable=True)
    outcome = Outcome("pack", dry_run=dry_run)
    return Built(shelf.DIGEST, version.number, version.summary, version is not last, "", outcome)
