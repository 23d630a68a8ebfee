"""A pull across a `kb forget`: commits are replayed on the clean history, never merged with it."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import permutations

from kbgit.features.sync.erasing.erase import check_can_rewrite, finish_erasing, move_refs
from kbgit.features.sync.erasing.old_notes import find_old_notes, keep_what_is_cut
from kbgit.features.sync.erasing.old_notes_plan import Trimming
from kbgit.features.sync.erasing.tidying import tidy
from kbgit.privacy.forgetting import (
    Forgetting,
    Record,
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
    """Return True if either history holds a commit that a forgetting has replaced."""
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
    history = commits(store, "--all", tip)
    survey = _survey(store, (head, tip), history)
    known, pairs = _match_versions(survey)
    trimming = _old_notes(store, tip, survey.clean_sides, survey.removed_paths)
    forgetting = Forgetting(_forgotten_texts(store, pairs, trimming), survey.removed_paths)
    rewriter = _rewriter(store, trimming, forgetting, known)
    rewriter.rewrite(history)
    rewriter.save()

    def clean_commit(side: str, record: dict[str, bytes | None]) -> str:
        """Return the side's rewritten tip, with a commit on top for any repairs and `record`."""
        new, edits = rewriter.commits[side], record
        if new != side and new not in survey.clean_commits:
            edits = {**tidy(store.snapshot(side), store.snapshot(new), forgetting), **record}
        if not edits:
            return new
        message = format_message(Change("forget", "Follow a forgetting", new, edits))
        return store.build_commit([new], edits, message)

    clean_tip = clean_commit(tip, {})
    keep_what_is_cut(ws, trimming, _never_shared(store, trimming, known))
    clean_head = clean_commit(head, _record_for_others(survey, rewriter.commits, tip))
    move_refs(ws, forgetting, rewriter.commits, clean_head)
    try:
        yield clean_tip
    finally:
        finish_erasing(ws)


@dataclass(frozen=True)
class _Survey:
    """What the records of forgettings say about the two histories."""

    groups: list[list[str]]  # commits that are rewritings of each other
    replaced: set[str]  # the digests of the commits that a forgetting replaced
    removed_paths: frozenset[str]  # the digests of the paths that one removed
    # A side that has followed every forgetting stays as it is, even if it has the words again.
    clean_sides: list[str]
    clean_commits: set[str]


def _survey(store: Store, sides: tuple[str, str], history: list[str]) -> _Survey:
    records_of = {side: read_records(store.snapshot(side)) for side in sides}
    records = {name: record for own in records_of.values() for name, record in own.items()}
    groups = versions_of_one_commit(records.values(), history)
    replaced = {old for record in records.values() for old in record.replaced}
    unfinished = _records_about(records, groups)
    clean_sides: list[str] = []
    clean_commits: set[str] = set()
    for side, own in records_of.items():
        reached = commits(store, side)
        if own.keys() >= unfinished.keys() and replaced.isdisjoint(map(digest, reached)):
            clean_sides.append(side)
            clean_commits.update(reached)
    removed_paths = frozenset[str]().union(*(record.paths for record in unfinished.values()))
    return _Survey(groups, replaced, removed_paths, clean_sides, clean_commits)


def _records_about(records: dict[str, Record], groups: list[list[str]]) -> dict[str, Record]:
    """Return the records that name a commit of which this clone has several versions."""
    digests = {digest(commit) for group in groups for commit in group}
    return {
        name: record
        for name, record in records.items()
        if digests & {*record.replaced, *record.replaced.values()}
    }


def _match_versions(survey: _Survey) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """Return the replacements that are known already, and the pairs of commits to compare."""
    known = {commit: commit for commit in survey.clean_commits}
    pairs: list[tuple[str, str]] = []
    for group in survey.groups:
        if survivors := survey.clean_commits.intersection(group):
            replacements = {commit: min(survivors) for commit in group if commit not in survivors}
            known |= replacements
            pairs += replacements.items()
        else:
            pairs += permutations(group, 2)
    return known, pairs


def _forgotten_texts(
    store: Store, pairs: list[tuple[str, str]], trimming: Trimming
) -> frozenset[str]:
    """Return what stood in each old commit where its replacement has a mask."""
    texts: set[str] = set()
    for old, new in differences(store, pairs, lambda old, new: any(masked_texts(old, new))):
        texts.update(masked_texts(trimming.with_new_names(old), new))
    return frozenset(texts)


def _record_for_others(
    survey: _Survey, rewritten: Mapping[str, str], tip: str
) -> dict[str, bytes | None]:
    """Return the record that tells whoever made the remote's newer commits what became of them."""
    unrecorded = {old: new for old, new in rewritten.items() if digest(old) not in survey.replaced}
    if tip in survey.clean_commits or all(old == new for old, new in unrecorded.items()):
        return {}
    return make_record(unrecorded, ())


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
