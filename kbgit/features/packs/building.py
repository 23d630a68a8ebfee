"""Builds a pack's next version."""

from dataclasses import dataclass, replace

from kbgit.base.errors import KbError, NotFound, UsageError
from kbgit.base.files import write_atomic
from kbgit.features.packs import locating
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
    """Commit the pack's next version, if it has changed, and return what was built.

    With any of the options the pack gets that scope. With none it keeps the scope that it has.
    """
    if slug(name) != name:
        raise UsageError(f"{name!r} cannot be a pack's name", f"try {slug(name)}")
    if kind and (kind not in KINDS or (name in KINDS and kind != name)):
        raise UsageError(f"{name} cannot be of kind {kind}", f"the kinds are {', '.join(KINDS)}")
    asked = Scope(kind, tuple(sorted(set(tags))), activity, extends, includes)
    if locating.DIGEST in (name, kind):
        if name != locating.DIGEST or asked != Scope(kind):
            raise UsageError("the digest has one name and one scope", "run `kb pack build digest`")
        return _build_digest(dry_run)
    home = locating.vault_holding(ws, name, kind)
    built: list[Version] = []

    def plan(head: Snapshot) -> Change:
        last = latest_versions(head).get(name)
        scope = _scope_to_build(head, name, asked, last)
        entries = locating.entries_now(home, head, name, scope)
        # A pack whose last page has gone still gets a version that says so.
        if not entries and (last is None or last.scope != scope):
            raise NotFound(f"no page belongs in {name}, so it was not built", _how_to_fill(scope))
        version = next_version(name, scope, entries, last)
        built.append(version)
        edits = {} if version is last else version_edits(head, version)
        return Change("pack", f"Build pack {name} {version.number}", head.commit, edits)

    outcome = write(home, plan, dry_run)
    version = built[-1]
    return Built(
        name, version.number, version.summary, bool(outcome.paths), str(home.vault), outcome
    )


def _how_to_fill(scope: Scope) -> str:
    if scope.activity or scope.tags:
        return "`kb search` shows what the vault has; try another --tag or --activity"
    return "add pages first, with `kb compile` or `kb remember`"


def project_pack_edits(ws: Workspace, head: Snapshot, edits: Edits) -> Edits:
    """Return the edits that record the project pack's next version, to commit with a compile's."""
    pages = [path for path in edits if is_page(path)]
    if not pages:
        return {}
    last = latest_versions(head).get("project")
    scope = last.scope if last else Scope("project")
    try:
        entries = locating.entries_now(ws, head.with_edits(edits), "project", scope, pages)
    except KbError:
        return {}  # It includes a pack that is gone. `kb pack show project` says so.
    if last is None and not entries:
        return {}
    version = next_version("project", scope, entries, last)
    if version is last:
        return {}
    return version_edits(head, version)


def _scope_to_build(head: Snapshot, name: str, asked: Scope, last: Version | None) -> Scope:
    """Return the scope that the options ask for, or the present one if none was given."""
    if last and last.scope.kind == "installed":
        raise UsageError(f"{name} was installed, not built", f"`kb pack update {name}` updates it")
    if asked != Scope(""):
        default_kind = _default_kind(head, name, asked, last)
        return replace(asked, kind=asked.kind or default_kind)
    if last or name in KINDS:
        return locating.scope_of(head, name)
    raise UsageError(f"{name} has no scope yet", "give --tag, --activity, --include or --extends")


def _default_kind(head: Snapshot, name: str, asked: Scope, last: Version | None) -> str:
    """Return the kind that the pack has without `--kind`. Raises if its parent does not exist."""
    parent_kind = ""
    if asked.extends:
        parent_kind = locating.scope_of(head, asked.extends).kind
    if name in KINDS:
        return name
    if last:
        return last.scope.kind
    if parent_kind in KINDS:
        return parent_kind
    if asked.activity:
        return "playbook"
    return "domain"


def _build_digest(dry_run: bool) -> Built:
    last = latest_versions(locating.digest_files()).get(locating.DIGEST)
    week = locating.this_week()
    if last is None and not week.entries:
        raise NotFound("the last week has nothing for a digest", "build it after your next session")
    version = next_version(locating.DIGEST, Scope(locating.DIGEST), week.entries, last)
    if version is not last and not dry_run:
        path, data = replace(version, commits=week.commits, since=week.since).as_file()
        write_atomic(str(locating.digest_folder() / path), data, durable=True)
    outcome = Outcome("pack", dry_run=dry_run)
    return Built(locating.DIGEST, version.number, version.summary, version is not last, "", outcome)
