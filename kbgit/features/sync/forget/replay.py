"""A pull across a `kb forget`: commits are replayed on the clean history, never merged with it."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import permutations

from kbgit.features.sync.forget.erase import check_can_rewrite, finish_erasing, move_refs
from kbgit.features.sync.forget.targets import tidy
from kbgit.features.sync.old_notes import find_old_notes, keep_what_is_cut
from kbgit.features.sync.old_notes_plan import Trimming
from kbgit.privacy.forgetting import (
    Forgetting,
    digest,
    make_record,
    masked_texts,
    read_records,
    versions_of_one_commit,
)
from kbgit.store.history import walk
from kbgit.store.message import format_message
from kbgit.store.repository import Store
from kbgit.store.rewrite import Rewriter, commits, differences
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.note_parts import SESSIONS, has_old_name


def needs_replay(store: Store, ours: str, theirs: str) -> bool:
    """Whether either history holds a commit that the other, or it itself, has replaced."""
    mine, yours = (read_records(store.snapshot(tip)) for tip in (ours, theirs))
    if not mine and not yours:
        return False
    records = {**mine, **yours}.values()
    apart = commits(store, f"{ours}...{theirs}")
    replaced = {old for record in records for old in record.replaced}
    return not replaced.isdisjoint(map(digest, apart)) or bool(
        versions_of_one_commit(records, apart)
    )


@contextmanager
def catch_up(ws: Workspace, tip: str) -> Iterator[str]:
    """Clean both histories, yield the remote's for merging, then erase the old. Needs the lock."""
    check_can_rewrite(ws)
    store = ws.store
    head = store.head()
    records = {side: read_records(store.snapshot(side)) for side in (head, tip)}
    every = {**records[head], **records[tip]}
    history = commits(store, "--all", tip)
    groups = versions_of_one_commit(every.values(), history)
    replaced = {old for record in every.values() for old in record.replaced}

    touched = {digest(commit) for group in groups for commit in group}
    active = {
        name: record
        for name, record in every.items()
        if touched & {*record.replaced, *record.replaced.values()}
    }

    # A side that has followed every forgetting stays as it is, even if it has the words again.
    clean: set[str] = set()
    clean_sides = []
    for side, own in records.items():
        reached = commits(store, side)
        if own.keys() >= active.keys() and replaced.isdisjoint(map(digest, reached)):
            clean.update(reached)
            clean_sides.append(side)
    known = {commit: commit for commit in clean}
    pairs: list[tuple[str, str]] = []
    for group in groups:
        if survivors := clean.intersection(group):
            known |= {commit: min(survivors) for commit in group if commit not in clean}
            pairs += [(commit, min(survivors)) for commit in group if commit not in clean]
        else:
            pairs += permutations(group, 2)

    paths = frozenset(path for record in active.values() for path in record.paths)
    trimming = _old_notes(store, tip, clean_sides, paths)
    unlike = differences(store, pairs, lambda old, new: any(masked_texts(old, new)))
    texts = (t for old, new in unlike for t in masked_texts(trimming.with_new_names(old), new))
    forgetting = Forgetting(frozenset(texts), paths)
    rewriter = _rewriter(store, trimming, forgetting, known)
    rewriter.rewrite(history)
    rewriter.save()

    def tidied(side: str, more: dict[str, bytes | None]) -> str:
        new = rewriter.commits[side]
        if new == side or new in clean:
            edits = more
        else:
            edits = {**tidy(store.snapshot(side), store.snapshot(new), forgetting), **more}
        message = format_message(Change("forget", "Follow a forgetting", new, edits))
        return store.build_commit([new], edits, message) if edits else new

    # Whoever made the remote's newer commits must learn what became of them.
    shared = {old: new for old, new in rewriter.commits.items() if digest(old) not in replaced}
    is_news = tip not in clean and any(old != new for old, new in shared.items())
    clean_tip = tidied(tip, {})
    keep_what_is_cut(ws, trimming, _never_shared(store, trimming, known))
    move_refs(
        ws, forgetting, rewriter.commits, tidied(head, make_record(shared, ()) if is_news else {})
    )
    try:
        yield clean_tip
    finally:
        finish_erasing(ws)


def _old_notes(store: Store, tip: str, clean_sides: list[str], gone: Collection[str]) -> Trimming:
    """Plan the cut of old notes, except those that a clean side still has in their old form."""
    found = find_old_notes(store, ["--all", tip], clean_sides).notes
    return Trimming(
        {
            path: note
            for path, note in found.items()
            if not (has_old_name(note.new_path) or note.new_path == path or digest(path) in gone)
        }
    )


def _rewriter(
    store: Store, trimming: Trimming, forgetting: Forgetting, known: Mapping[str, str]
) -> Rewriter:
    """Return a rewriter that cuts old notes down and then forgets."""

    def scrub(path: str, data: bytes) -> bytes:
        return forgetting.scrub(path, trimming.scrub(path, data))

    def rename(path: str) -> str | None:
        name = trimming.rename(path)
        if name is None:
            return None
        folder, slash, _ = path.rpartition("/")
        return forgetting.rename(folder + slash + name)

    return Rewriter(store, scrub, rename, known, drop_emptied=bool(trimming.notes))


def _never_shared(store: Store, trimming: Trimming, shared: Collection[str]) -> set[str]:
    """Return the old notes that only this clone has, and so must keep what is cut from."""
    if not trimming.notes:
        return set()
    revisions = walk(store, "HEAD", "--full-history", "--no-merges", "--", SESSIONS)
    return {file.path for each in revisions if each.id not in shared for file in each.files}
