"""Renames and removes pages, and moves them between vaults. Links are repaired each time."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbgit.base.errors import Rejected, UsageError
from kbgit.base.repositories import REPOSITORY
from kbgit.privacy.given import keepable
from kbgit.vault.hand_edits import find_hand_edits
from kbgit.vault.lookup import find_page
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import begin, write
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger, relink
from kbgit.wiki.change import Change
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.links import fold
from kbgit.wiki.names import file_name, slug
from kbgit.wiki.page import UNTRUSTED_FOLDERS, WIKI, is_page, page_name
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_body, set_meta

# These mean something only beside the sources and the code of the vault that a page leaves.
_LOCAL_KEYS = ("sources", "refs", "anchors", "verified", REPOSITORY, "code_branch", "code_commit")


@dataclass(frozen=True)
class Moved:
    page: str
    outcome: Outcome
    removal: Outcome | None = None  # in the vault that the page left


def move(
    ws: Workspace, name: str, new_name: str, *, title: str = "", dry_run: bool = False
) -> Moved:
    old = find_page(ws, name)
    new_name, title = keepable(new_name), keepable(title)
    stem = new_name.removeprefix(WIKI).removesuffix(".md")
    if "/" in stem or "\\" in stem or not any(char.isalnum() for char in stem):
        raise UsageError(f"{new_name!r} cannot be a page's name", "give a name with no folder")
    new = f"{WIKI}{slug(stem)}.md"

    def plan(head: Snapshot) -> Change:
        _check_page(head, old)
        if any(fold(path) == fold(new) and path != old for path in ws.working().paths):
            raise UsageError(f"{new} exists already", "choose another name, or `kb rm` it first")
        edits = relink.move(head, old, new) if new != old else {}
        if title:
            edits[new] = set_meta(edits.get(new) or head.read(old) or b"", {"title": title})
        return Change("mv", f"Rename {page_name(old)} to {page_name(new)}", head.commit, edits)

    return Moved(new, write(ws, plan, dry_run))


def remove(ws: Workspace, names: Sequence[str], *, dry_run: bool = False) -> Outcome:
    return _remove(ws, [find_page(ws, name) for name in names], "rm", "Remove {}", dry_run)


def transfer(source: Workspace, target: Workspace, name: str, *, dry_run: bool = False) -> Moved:
    """Move a page to another vault. It is written there first, so a crash cannot lose it."""
    if source.vault == target.vault:
        raise UsageError("the page is in that vault already", "run this inside a project")
    old = find_page(source, name)
    origin = begin(source, dry_run)
    _check_page(origin, old)
    _check_not_edited(source, [old])
    data = set_body(origin.read(old) or b"", strip_citations(origin.page(old).body))
    data = set_meta(data, dict.fromkeys(_LOCAL_KEYS))
    new = old

    def plan(head: Snapshot) -> Change:
        nonlocal new
        alone = relink.unlink(data, lambda link: not head.resolver.resolve(link.target, old))
        if head.read(old) != alone:
            new = file_name(page_name(old), head.page_paths(""))
        return Change("mv", f"Bring in {page_name(new)}", head.commit, {new: alone})

    added = write(target, plan, dry_run)
    return Moved(new, added, _remove(source, [old], "mv", "Move {} to another vault", dry_run))


def _remove(ws: Workspace, paths: list[str], op: str, reason: str, dry_run: bool) -> Outcome:
    def plan(head: Snapshot) -> Change:
        for path in paths:
            _check_page(head, path)
        _check_not_edited(ws, paths)
        edits = relink.delete(head, paths)
        edits |= ledger.track_evidence(head, edits)
        return Change(op, reason.format(", ".join(map(page_name, paths))), head.commit, edits)

    return write(ws, plan, dry_run)


def _check_page(head: Snapshot, path: str) -> None:
    if path.startswith(UNTRUSTED_FOLDERS):
        raise UsageError(f"{path} is a source, which is never edited", "`kb forget` erases one")
    if not is_page(path):
        raise UsageError(f"{path} is not a page", "only pages under wiki/ can be moved or removed")
    if path not in head:
        raise UsageError(f"{path} is not committed", "`kb commit` says what holds it back")


def _check_not_edited(ws: Workspace, paths: list[str]) -> None:
    """A held edit is in no commit, so removing its page would lose it or leave it behind."""
    held = find_hand_edits(ws.store, ws.head()).held
    for path in paths:
        if held.get(path) is not None:
            raise Rejected(
                f"{path} has an edit that fails lint, and so is in no commit",
                "correct it as `kb lint` says, or delete the file; then try again",
            )
