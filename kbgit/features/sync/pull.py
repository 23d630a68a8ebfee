"""Fetches the team's memory and merges it in. A pull always completes, and runs nothing."""

from dataclasses import dataclass, field, replace

from kbgit.base.errors import KbError
from kbgit.features.sync import withholding
from kbgit.features.sync.forget.erase import finish_erasing
from kbgit.features.sync.forget.replay import catch_up, needs_replay
from kbgit.features.sync.pull_screen import Screened, screen, without_markers
from kbgit.features.sync.remote import require_remote, syncing
from kbgit.lint.gate import introduced_errors
from kbgit.store import proposals
from kbgit.store.message import format_message, parse_message, trailer_value
from kbgit.store.remote import Remote, fetch, force_command
from kbgit.store.repository import Store
from kbgit.store.transaction import locked
from kbgit.vault.merging.incoming import changed_rules
from kbgit.vault.merging.three_way import merge_snapshots
from kbgit.vault.publish import advance, back_up, writing
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change, page_changes, summarize
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Snapshot, memory_snapshot
from kbgit.wiki.version import SCHEMA_FILE, check_format

NO_BRANCH, UP_TO_DATE, ADOPTED = "no-branch", "up-to-date", "adopted"
FAST_FORWARD, MERGED, REPLAYED = "fast-forward", "merged", "replayed"
_SHOWN = 20


@dataclass(frozen=True)
class Pulled:
    remote: str
    branch: str
    case: str
    commit: str | None = None  # None if nothing changed, or in a dry run
    previous: str = ""
    summary: str = ""
    pages: tuple[str, ...] = ()
    disputes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    rules: tuple[str, ...] = ()  # changed files that instruct agents or kb
    refused: dict[str, str] = field(default_factory=dict)  # path: why
    held: tuple[str, ...] = ()  # files that wait in `proposal`
    proposal: str | None = None
    errors: tuple[str, ...] = ()  # what lint finds that was not there before
    dry_run: bool = False
    removal_command: str = ""  # set if the remote holds something that was forgotten

    @property
    def notices(self) -> list[str]:
        """What a person should know, a line each."""
        lines = self._notices_about_files()
        lines += [f"lint: {error}" for error in self.errors]
        if self.case == REPLAYED:
            lines.append("someone ran `kb forget`: a pull moves your commits to the new history")
        if self.removal_command:
            lines.append(
                "the remote holds text that `kb forget` removed, perhaps after a plain `git pull` "
                f"and `git push`; take it off with: {self.removal_command}"
            )
        if (self.disputes or self.held) and not self.dry_run:
            lines.append("`kb review` lists what needs you")
        return lines

    def _notices_about_files(self) -> list[str]:
        lines = []
        for path, conflicts in self.disputes.items():
            lines += [f"disputed: {path}: {conflict}" for conflict in conflicts]
        lines += [f"changed rules or prompts: {path}" for path in self.rules[:_SHOWN]]
        if len(self.rules) > _SHOWN:
            lines.append(f"and {len(self.rules) - _SHOWN} more rule pages; `kb log` lists them")
        lines += [f"refused: {path!r}: {why}" for path, why in self.refused.items()]
        lines += [f"held for review, as it could run code: {path}" for path in self.held]
        return lines


def pull(ws: Workspace, dry_run: bool = False) -> Pulled:
    """Fetch the remote's branch and merge it in."""
    remote = require_remote(ws)
    with syncing(ws, remote):
        return take_in(ws, remote, fetch(remote), dry_run)


def take_in(ws: Workspace, remote: Remote, tip: str, dry_run: bool = False) -> Pulled:
    """Merge the fetched commit `tip` into the vault."""
    result = Pulled(remote.destination, remote.branch, NO_BRANCH, dry_run=dry_run)
    if not dry_run:
        finish_erasing(ws)  # The last pull may have been killed as it followed a forgetting.
    withholding.note_own_versions(ws)
    if not tip:
        return result
    store = ws.store
    with locked(store) if dry_run else writing(ws):
        _check_is_memory(store, remote, tip)
        if not needs_replay(store, store.head(), tip):
            return _merge(ws, result, tip)
        if dry_run:
            return replace(result, case=REPLAYED)
        with catch_up(ws, tip) as clean_tip:
            result = _merge(ws, result, clean_tip)
        result = replace(result, commit=store.head(), previous="")
        if clean_tip == tip:
            return replace(result, case=REPLAYED)
        return replace(result, removal_command=force_command(remote, tip))


def is_ancestor(store: Store, commit: str, of: str) -> bool:
    return commit == of or _merge_base(store, commit, of) == commit


def _merge_base(store: Store, one: str, other: str) -> str:
    return store.git("merge-base", one, other, check=False).stdout.decode().strip()


def _check_is_memory(store: Store, remote: Remote, tip: str) -> None:
    where = f"{remote.branch} at {remote.destination}"
    schema = store.snapshot(tip).read(SCHEMA_FILE)
    check_format(schema, where)
    if schema is None and not _merge_base(store, store.head(), tip):
        raise KbError(
            f"{where} is not a kb vault: it has no {SCHEMA_FILE}",
            "choose another branch with `kb config branch NAME`; nothing was merged",
        )


def _merge(ws: Workspace, result: Pulled, tip: str) -> Pulled:
    """Merge `tip` into the branch, and return `result` with what that did. Needs the lock."""
    store, ours = ws.store, ws.head()
    common = _merge_base(store, ours.commit, tip)
    if common == tip:
        if not result.dry_run:
            withholding.offer_withheld(ws)  # The last pull may have been killed before it did.
        return replace(result, case=UP_TO_DATE)
    merge = _plan_merge(store, ours, tip, common)
    result, off_disk = _describe(ws, result, ours, merge)
    if result.dry_run:
        return result
    commit = tip
    if not merge.takes_tip_as_is:
        edits = ours.edits_to(merge.files)
        change = Change("pull", f"Merge the team's {result.branch}", ours.commit, edits)
        commit = store.build_commit([ours.commit, tip], edits, format_message(change))
    withholding.withhold(ws, ours, off_disk)
    advance(ws, ours.commit, commit)
    _drop_merged_proposals(ws, merge.files)
    return replace(result, commit=commit, proposal=withholding.offer_withheld(ws))


@dataclass(frozen=True)
class _Merge:
    case: str
    files: Snapshot
    disputes: dict[str, tuple[str, ...]]
    screened: Screened
    takes_tip_as_is: bool  # whether it needs no commit of its own


def _plan_merge(store: Store, ours: Snapshot, tip: str, common: str) -> _Merge:
    """Work out the merge in memory. `common` is the merge base, or "" if there is none."""
    is_new_vault = not common and _is_untouched(store, ours.commit)
    theirs = store.snapshot(tip)
    base = store.snapshot(common) if common else _template(store, ours, theirs)
    screened = screen(store, common or ours.commit, tip)
    theirs = theirs.with_edits({path: base.read(path) for path in screened.refused})
    if is_new_vault:
        base = ours  # It has nothing of its own to keep.
    edits, disputes = merge_snapshots(base, ours, theirs)
    merged = ours.with_edits(edits)
    unmarked = without_markers(ours, merged)
    disputes |= dict.fromkeys(unmarked, ("it came with git's conflict markers",))
    is_clean = screened.is_plain and not unmarked
    if is_new_vault:
        case, as_is = ADOPTED, is_clean
    elif is_clean and common == ours.commit:
        case, as_is = FAST_FORWARD, True
    else:
        case, as_is = MERGED, False
    return _Merge(case, merged.with_edits(unmarked), disputes, screened, as_is)


def _describe(
    ws: Workspace, result: Pulled, ours: Snapshot, merge: _Merge
) -> tuple[Pulled, list[str]]:
    """Return `result` with what the merge changes, and the paths that must stay off the disk."""
    merged = merge.files
    changed = ours.changed_paths(merged)
    pages = page_changes(ours, merged, changed)
    unfit = withholding.unfit_for_disk(ws, ours, merged, changed, merge.screened.too_large)
    held = withholding.unreviewed(ws, merged, [path for path in changed if path not in unfit])
    errors = [] if merge.case == ADOPTED else introduced_errors(ours, merged, changed)
    described = replace(
        result,
        case=merge.case,
        previous=ours.commit,
        summary=summarize(pages),
        pages=tuple(page.path for page in pages),
        disputes=merge.disputes,
        rules=tuple(changed_rules(ours, merged, changed)),
        refused=merge.screened.refused | unfit,
        held=tuple(held),
        errors=tuple(map(str, errors)),
    )
    return described, [*unfit, *held]


def _drop_merged_proposals(ws: Workspace, merged: Snapshot) -> None:
    """Drop the proposals that were accepted as a pull request, whether merged or squashed."""
    for proposal in proposals.list_proposals(ws.store):
        if proposal.change.op == "pull":  # Its files are on the branch, and wait for the disk.
            continue
        edits = proposal.change.edits.items()
        if all(merged.read(path) == data for path, data in edits) or is_ancestor(
            ws.store, proposal.commit, ws.store.head()
        ):
            proposals.drop(ws.store, proposal)
            back_up(ws)


def _is_untouched(store: Store, commit: str) -> bool:
    """Return True if `commit` is the one that `kb init` made."""
    _, trailers = parse_message(store.read_commit(commit).message.decode(errors="replace"))
    return not store.parents(commit) and trailer_value(trailers, "Kb-Op") == "init"


def _template(store: Store, ours: Snapshot, theirs: Snapshot) -> Snapshot:
    """Return the base for two vaults that were started apart: the files that `kb init` made."""
    roots = store.git("rev-list", "--first-parent", "--max-parents=0", ours.commit).stdout.split()
    if not _is_untouched(store, root := roots[0].decode()):
        return memory_snapshot({})
    start = store.snapshot(root)
    return start.with_edits({p: None for p in start.paths if is_page(p) or p not in theirs})
