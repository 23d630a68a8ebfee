"""Rewrites history so that old session notes hold only what was learned."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from kbgit.base.git import git_text
from kbgit.features.capture import dialogue
from kbgit.features.freshness.touched import copy_touched, remove_touched
from kbgit.features.sync.erasing.erase import check_can_rewrite, finish_erasing, move_refs
from kbgit.features.sync.erasing.old_notes_plan import (
    OldNote,
    Trimming,
    cut_down,
    is_old_note,
    plan_trimming,
)
from kbgit.privacy.forgetting import Forgetting, make_record
from kbgit.store import worktree
from kbgit.store.authorship import in_background
from kbgit.store.history import walk
from kbgit.store.message import format_message
from kbgit.store.repository import Store
from kbgit.store.rewrite import Rewriter, commits, contents
from kbgit.vault.local_notes import local_page, remove_local_note, save_local_note
from kbgit.vault.publish import writing
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.note import read_note, render_note
from kbgit.wiki.note_parts import SESSIONS, split_note
from kbgit.wiki.page import is_page, parse_page
from kbgit.wiki.snapshot import hash_blob

_SUBJECT = "Keep only what was learned in session notes"


def find_old_notes(store: Store, tips: Iterable[str], final: Collection[str]) -> Trimming:
    """Plan the cut of the old notes that `tips` reach and the `final` commits do not."""
    selection = [*tips, *(f"^{commit}" for commit in final)]
    found = _versions_of_old_notes(store, selection)
    if not found:
        return Trimming()
    published = _note_versions(store, final) if final else {}
    for path in found.keys() & published.keys():
        if uncut := _still_to_cut(path, found.pop(path), published[path]):
            found[path] = uncut
    pages = (data for path, data in contents(store, *selection) if is_page(path))
    return plan_trimming(found, published, pages)


def _versions_of_old_notes(store: Store, selection: list[str]) -> dict[str, list[bytes]]:
    found = {}
    for path, blobs in _note_versions(store, selection).items():
        versions = [store.read_blob(blob) for blob in blobs]
        if any(is_old_note(parse_page(path, data)) for data in versions):
            found[path] = versions
    return found


def _still_to_cut(path: str, versions: list[bytes], published_blobs: list[str]) -> list[bytes]:
    unpublished = (data for data in versions if hash_blob(data) not in published_blobs)
    return [data for data in unpublished if cut_down(path, data) != data]


def rewrite_old_notes(store: Store, trimming: Trimming, final: Collection[str]) -> Rewriter:
    """Return the rewritten history, in memory. The `final` commits stay as they are."""
    unchanged = {commit: commit for commit in commits(store, *final)} if final else {}
    rewriter = Rewriter(store, trimming.scrub, trimming.rename, unchanged, drop_emptied=True)
    rewriter.rewrite(commits(store, "--all"))
    return rewriter


def trim_unpushed(ws: Workspace, tip: str, dry_run: bool = False) -> Mapping[str, str]:
    """Cut down the old notes that the remote's `tip` lacks. Return each commit's replacement.

    A dry run stores the new commits and moves no ref. The caller holds the sync lock.
    """
    final = [tip] if tip else []
    if not find_old_notes(ws.store, ["--branches"], final).notes:
        return {}
    check_can_rewrite(ws)
    if dry_run:
        trimming = find_old_notes(ws.store, ["--all"], final)
        rewriter = rewrite_old_notes(ws.store, trimming, final)
        rewriter.save()
        return rewriter.commits
    with writing(ws), in_background():
        trimming = find_old_notes(ws.store, ["--all"], final)
        rewriter = rewrite_old_notes(ws.store, trimming, final)
        apply_trimming(ws, trimming, rewriter, trimming.notes)
    return rewriter.commits


def apply_trimming(
    ws: Workspace, trimming: Trimming, rewriter: Rewriter, own: Collection[str]
) -> str:
    """Move the vault to the rewritten history and return its new tip. Needs the lock.

    The record that it commits lets other clones follow, as they do after `kb forget`.
    """
    rewriter.save()
    keep_what_is_cut(ws, trimming, own)
    new_head = rewriter.commits[ws.store.head()]
    record = make_record(rewriter.commits, ())
    message = format_message(Change("forget", _SUBJECT, new_head, record))
    commit = ws.store.build_commit([new_head], record, message)
    move_refs(ws, Forgetting(), rewriter.commits, commit)
    finish_erasing(ws)
    return commit


def notes_committed_by_me(ws: Workspace) -> set[str]:
    """Return the paths of the session notes that were captured under this user's name."""
    name = git_text(ws.code_root or ws.vault, "config", "user.name", check=False)
    revisions = walk(ws.store, "--all", "--full-history", "--no-merges", "--", SESSIONS)
    return {file.path for each in revisions if each.author == name for file in each.files}


def keep_what_is_cut(ws: Workspace, trimming: Trimming, own: Collection[str]) -> None:
    """Save the local part of the `own` notes, and of any that this machine captured.

    What a teammate asked is theirs to keep. Running this twice does no harm.
    """
    for note in trimming.notes.values():
        said = dialogue.dialogue_of(ws.places, note.path)
        if said or note.path in own:
            _save_local_part(ws, note)
            copy_touched(ws.places, note.path, note.new_path)
        if said:
            _move_dialogue(ws, note, said)
        if note.new_path != note.path:
            remove_local_note(ws.places, note.path)
            remove_touched(ws.places, note.path)
    _rename_in_held_edits(ws, trimming)


def _rename_in_held_edits(ws: Workspace, trimming: Trimming) -> None:
    """Make the pages that lint holds back, which are only on disk, cite the notes' new names."""
    for path in worktree.dirty_paths(ws.store, refresh=True):
        if not worktree.is_writable(ws.vault, path):
            continue
        data = worktree.read_file(ws.vault, path)
        if data and is_page(path) and (renamed := trimming.with_new_names(data)) != data:
            worktree.write_file(ws.vault, path, renamed)


def _save_local_part(ws: Workspace, note: OldNote) -> None:
    if earlier := local_page(ws.places, note.path):
        data = earlier.text.encode()
    elif local_page(ws.places, note.new_path):
        return
    elif note.is_dropped:
        data = note.versions[-1]
    else:
        data = render_note(split_note(read_note(parse_page(note.path, note.versions[-1])))[1])
    save_local_note(ws.places, note.new_path, data)


def _move_dialogue(ws: Workspace, note: OldNote, said: dialogue.Dialogue) -> None:
    """Keep `kb compile --redo` working: it knows an unedited note by its blob."""
    blob = said.blob
    if note.is_dropped:
        blob = ""
    elif written := [data for data in note.versions if hash_blob(data) == said.blob]:
        blob = hash_blob(cut_down(note.path, written[0]))
    dialogue.save_dialogue(ws.places, replace(said, note=note.new_path, blob=blob))
    if note.new_path != note.path:
        dialogue.remove_dialogue(ws.places, note.path)


def _note_versions(store: Store, selection: Iterable[str]) -> dict[str, list[str]]:
    """Return the blobs that each session note has had in those commits, oldest first."""
    options = ("--full-history", "--topo-order", "--reverse")
    versions: dict[str, list[str]] = {}
    for revision in walk(store, *options, *selection, "--", SESSIONS):
        for file in revision.files:
            if file.blob and file.path.endswith(".md"):
                blobs = versions.setdefault(file.path, [])
                if file.blob not in blobs:
                    blobs.append(file.blob)
    return versions
