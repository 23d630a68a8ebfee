"""Brings in another tool's memory as one commit, with no model."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from textwrap import shorten

from kbgit.base.errors import UsageError
from kbgit.code.repository import Repository
from kbgit.code.trees import Tree, checked_out
from kbgit.features.freshness.anchoring import anchor_edits
from kbgit.features.importing.followed import (
    Followed,
    add_imported_here,
    as_on_default_branch,
    followed_files,
    project_path,
)
from kbgit.features.importing.formats.entry import Bundle, Entry, Role
from kbgit.features.importing.formats.formats import read_bundle
from kbgit.features.importing.plan import Job, Plan, plan_import
from kbgit.lint.finding import WARNING, Finding
from kbgit.lint.run import run_rules
from kbgit.lint.scope import Scope
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import write
from kbgit.vault.repositories import pages_elsewhere
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change, counted
from kbgit.wiki.refs import Ref
from kbgit.wiki.snapshot import Snapshot

# The original had these faults already. They are reported, and its text is left as it is.
_INHERITED = ("dead-link", "conflict-marker")
# These stay in use in the project. Other tools' notes are often deleted once they are imported.
_LIVING_FORMATS = ("project", "instructions", "decisions", "agent-memory")
_TO_PERSONAL_VAULT = "it is personal, and goes to your personal vault"
_NO_PERSONAL_VAULT = "it is personal; run `kb init --global`, then import again"


@dataclass(frozen=True)
class ImportReport:
    format: str
    outcome: Outcome
    imported: Mapping[str, str]  # the original's path: the vault's
    skipped: Mapping[str, str]  # the original's path: why
    faults: tuple[Finding, ...] = ()
    unlinked: tuple[tuple[str, str], ...] = ()  # page and target, for links that became text
    personal: "ImportReport | None" = None  # what went to the personal vault instead

    def as_dict(self) -> dict[str, object]:
        return {
            "format": self.format,
            "commit": self.outcome.commit,
            "dry_run": self.outcome.dry_run,
            "pages": list(self.outcome.pages),
            "imported": [{"from": old, "to": new} for old, new in self.imported.items()],
            "skipped": [{"path": path, "reason": why} for path, why in self.skipped.items()],
            "dead_links": [f.as_dict() for f in self.faults if f.rule == "dead-link"],
            "conflicts": [f.as_dict() for f in self.faults if f.rule != "dead-link"],
            "unlinked": [{"path": path, "target": target} for path, target in self.unlinked],
            "personal": self.personal.as_dict() if self.personal else None,
        }


def import_path(
    ws: Workspace, path: str | os.PathLike[str], format: str | None = None, dry_run: bool = False
) -> ImportReport:
    """Personal memories go to the personal vault if there is one, and otherwise nowhere."""
    ws.check_is_meant()
    source = ws.cwd / os.path.expanduser(path)
    if source.resolve().is_relative_to(ws.vault):
        raise UsageError(f"{path} is inside the vault", "`kb commit` takes in files that are there")
    bundle = read_bundle(source, ws.exclusions, format or "", ws.vault, ws.code_root)
    if ws.is_personal or not any(entry.personal for entry in bundle.entries):
        return import_bundle(ws, bundle, dry_run)
    if not ws.personal:
        return import_bundle(ws, _share(bundle, False, _NO_PERSONAL_VAULT), dry_run)
    report = import_bundle(ws, _share(bundle, False, _TO_PERSONAL_VAULT), dry_run)
    return replace(report, personal=_import_personal(ws.personal, bundle, dry_run))


def _import_personal(personal: Workspace, bundle: Bundle, dry_run: bool) -> ImportReport:
    """Import the personal entries. The report says nothing of the project's."""
    report = import_bundle(personal, _share(bundle, True, "it is the project's"), dry_run)
    mine = {entry.path for entry in bundle.entries if entry.personal}
    skipped = {path: why for path, why in report.skipped.items() if path in mine}
    return replace(report, skipped=skipped)


def _share(bundle: Bundle, personal: bool, reason: str) -> Bundle:
    """The personal entries or the others, with the rest marked as skipped."""
    rest = {e.file: reason for e in bundle.entries if e.personal != personal}
    entries = tuple(entry for entry in bundle.entries if entry.personal == personal)
    return replace(bundle, entries=entries, skipped={**bundle.skipped, **rest})


def import_bundle(
    ws: Workspace, bundle: Bundle, dry_run: bool = False, following: Collection[str] | None = None
) -> ImportReport:
    """Commit what is new or changed in the bundle; with `following`, only in those files."""
    planned: list[tuple[Snapshot, Plan]] = []
    records = _follow_records(ws, bundle, following)
    anchored = replace(bundle, entries=tuple(_with_ref(e, bundle, records) for e in bundle.entries))
    folder = project_path(ws, bundle.root)

    def change(head: Snapshot) -> Change:
        finish = partial(anchor_edits, ws, head)
        read_blob, elsewhere = partial(_blob, ws), partial(pages_elsewhere, ws)
        plan = plan_import(head, Job(anchored, folder, following, finish, read_blob, elsewhere))
        planned.append((head, plan))
        files = {e.file for e in bundle.entries if plan.places.get(e.path) in plan.edits}
        reason = f"Import {counted(len(files), 'file')} as {bundle.format}"
        if following is not None:
            reason = f"Follow changes to {shorten(', '.join(sorted(following)), 60)}"
        edits = {**plan.edits, **_record_edits(head, records, files)}
        return Change("import", reason, head.commit, edits, tolerates=_INHERITED)

    outcome = write(ws, change, dry_run)
    if not dry_run:
        add_imported_here(ws, (record.file for record in records.values() if not record.blob))
    head, plan = planned[-1]
    after = Scope(head.with_edits(plan.edits), only=plan.edits.keys())
    faults = run_rules(after, [(rule, WARNING) for rule in _INHERITED])
    imported = {old: new for old, new in sorted(plan.places.items()) if new in plan.edits}
    skipped = {**bundle.skipped, **plan.kept}
    return ImportReport(bundle.format, outcome, imported, skipped, tuple(faults), plan.unlinked)


def _follow_records(
    ws: Workspace, bundle: Bundle, following: Collection[str] | None
) -> dict[str, Followed]:
    """Return a record for each file of the bundle that is a part of the project."""
    source = project_path(ws, bundle.root / bundle.only)
    if source is None or ws.code_root is None:
        return {}
    files = {entry.file for entry in bundle.entries if entry.role is Role.PAGE}
    records = {}
    with Repository(ws.code_root) as repository:
        main, disk = Tree(repository, repository.default_branch), checked_out(repository)
        for file in files if following is None else following:
            path = project_path(ws, bundle.root / file)
            if path and disk.blob(path):
                records[file] = as_on_default_branch(main, path, source, bundle.format)
    return records


def _record_edits(
    head: Snapshot, records: Mapping[str, Followed], changed: Collection[str]
) -> dict[str, bytes]:
    """Return the records to write. Naming an unchanged file in another way changes none."""
    known = followed_files(head)
    edits = {}
    for file, record in records.items():
        before = known.get(record.file)
        if file in changed or before is None or before.blob != record.blob:
            edits[record.path] = record.render()
    return edits


def _with_ref(entry: Entry, bundle: Bundle, records: Mapping[str, Followed]) -> Entry:
    """Return the entry with a ref to its own text, so that it is stale until it has followed."""
    if entry.file not in records or bundle.format not in _LIVING_FORMATS:
        return entry
    # Only in a `.md` file can a ref name a section.
    ref = Ref(records[entry.file].file, entry.heading if entry.file.endswith(".md") else "")
    return replace(entry, in_project=ref.path, properties={**entry.properties, "refs": [str(ref)]})


def _blob(ws: Workspace, blob: str) -> bytes | None:
    done = ws.store.git("cat-file", "blob", "--end-of-options", blob, check=False)
    return None if done.returncode else done.stdout
