"""Fetches the team's memory and merges it in. A pull always completes, and runs nothing."""

from dataclasses import dataclass, field, replace

from kbgit.base.errors import KbError, NotFound
from kbgit.features.disputes.noticing import Noticed, ask_about_new_pages, notice_pulled
from kbgit.features.sync import withholding
from kbgit.features.sync.erasing.erase import finish_erasing
from kbgit.features.sync.erasing.replay import catch_up, needs_replay
from kbgit.features.sync.pull_screen import Screened, screen, without_markers
from kbgit.features.sync.remote import record_refusal, require_remote, syncing
from kbgit.features.sync.rule_changes import arrived_disputes, authors_of, describe_rule
from kbgit.features.sync.squashed import last_taken, rebase_later_work
from kbgit.lint.gate import introduced_errors
from kbgit.privacy.snapshots import screened_snapshot
from kbgit.store import proposals
from kbgit.store.message import format_message, parse_message, trailer_value
from kbgit.store.remote import Remote, fetch, force_command
from kbgit.store.repository import Store
from kbgit.store.transaction import locked
from kbgit.vault.merging.incoming import changed_rules
from kbgit.vault.merging.three_way import merge_snapshots
from kbgit.vault.models import model_for
from kbgit.vault.publish import advance, back_up, writing
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change, page_changes, summarize
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Snapshot, memory_snapshot
from kbgit.wiki.version import SCHEMA_FILE, check_format

NO_BRANCH, UP_TO_DATE, ADOPTED = "no-branch", "up-to-date", "adopted"
FAST_FORWARD, MERGED, REPLAYED = "fast-forward", "merged", "replayed"
SQUASHED = "squashed"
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
    authors: dict[str, str] = field(default_factory=dict)  # of the `rules` and `disputes`
    rule_changes: dict[str, str] = field(default_factory=dict)  # each of the `rules`, in words
    unchecked: str = ""  # why the model did not check the new pages for contradictions

    @property
    def notices(self) -> list[str]:
        """What a person should know, a line each."""
        lines = self._notices_about_files()
        lines += [f"lint: {error}" for error in self.errors]
        if self.unchecked:
            lines.append(self.unchecked)
        if self.case == REPLAYED:
            lines.append("someone ran `kb forget`: a pull moves your commits to the new history")
        if self.case == SQUASHED:
            lines.append(
                "your work reached the team under other commit ids, which now replace yours"
            )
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
            lines += [f"disputed: {path}: {conflict}{self._by(path)}" for conflict in conflicts]
        lines += [self.rule_changes[path] + self._by(path) for path in self.rules[:_SHOWN]]
        if len(self.rules) > _SHOWN:
            lines.append(f"and {len(self.rules) - _SHOWN} more rule pages; `kb log` lists them")
        lines += [f"refused: {path!r}: {why}" for path, why in self.refused.items()]
        lines += [f"held for review, as it could run code: {path}" for path in self.held]
        return lines

    def _by(self, path: str) -> str:
        return f", by {self.authors[path]}" if path in self.authors else ""


def pull(
    ws: Workspace, dry_run: bool = False, branch: str = "", *, ask_model: bool = True
) -> Pulled:
    """Fetch the remote's memory branch, or another `branch` such as a pull request's, and merge.

    Once no lock is held, the model is asked whether the new pages contradict others.
    """
    pulled = _fetch_and_merge(ws, dry_run, branch)
    if dry_run or not ask_model:
        return pulled
    return _with_noticed(pulled, ask_about_new_pages(ws, model_for(ws)))


def _with_noticed(pulled: Pulled, noticed: Noticed) -> Pulled:
    disputes = dict(pulled.disputes)
    for pair in noticed.pairs:
        path, other = sorted(pair, key=lambda side: side not in pulled.pages)
        disputes[path] = (*disputes.get(path, ()), f"it contradicts {other}")
    return replace(pulled, disputes=disputes, unchecked=noticed.problem)


def _fetch_and_merge(ws: Workspace, dry_run: bool, branch: str) -> Pulled:
    remote = require_remote(ws)
    with syncing(ws, remote):
        if branch:
            return _pull_branch(ws, replace(remote, branch=branch), dry_run)
        tip = fetch(remote)
        pulled = take_in(ws, remote, tip, dry_run)
        if tip == ws.store.head():
            record_refusal(ws, "")  # Nothing is left to push.
        return pulled


def _pull_branch(ws: Workspace, remote: Remote, dry_run: bool) -> Pulled:
    is_name = not ws.store.git("check-ref-format", remote.tracking_ref, check=False).returncode
    tip = fetch(remote) if is_name else ""
    if not tip:
        hint = "give the name that its pull request shows"
        raise NotFound(f"{remote.destination} has no branch {remote.branch}", hint)
    return take_in(ws, remote, tip, dry_run)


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
            return _checked_by_code(ws, _merge(ws, result, tip))
        if dry_run:
            return replace(result, case=REPLAYED)
        with catch_up(ws, tip) as clean_tip:
            result = _merge(ws, result, clean_tip)
        result = replace(result, commit=store.head(), previous="")
        if clean_tip == tip:
            return replace(result, case=REPLAYED)
        return replace(result, removal_command=force_command(remote, tip))


def _checked_by_code(ws: Workspace, pulled: Pulled) -> Pulled:
    """Mark the pages that the pulled ones contradict outright. Needs the lock."""
    if not (pulled.commit and pulled.previous) or pulled.case == ADOPTED:
        return pulled
    return _with_noticed(pulled, notice_pulled(ws, ws.store.snapshot(pulled.previous)))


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
    merge = _plan_squash(store, ours, tip, common) or _plan_merge(store, ours, tip, common)
    result, off_disk = _describe(ws, result, ours, merge)
    authors = authors_of(store, ours.commit, tip, [*result.rules, *result.disputes])
    result = replace(result, authors=authors)
    if result.dry_run:
        return result
    commit = merge.commit
    if not commit:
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
    commit: str  # the commit to move to, or "" if a merge commit has to be made


def _plan_squash(store: Store, ours: Snapshot, tip: str, common: str) -> _Merge | None:
    """Return the move onto `tip` if it holds a pull request of ours under other commit ids."""
    taken = last_taken(store, ours.commit, tip) if common else ""
    if not taken:
        return None
    screened, base, theirs = screen(store, common, tip), store.snapshot(common), store.snapshot(tip)
    repairs = {path: base.read(path) for path in screened.refused}
    repairs |= without_markers(ours, theirs.with_edits(repairs))
    onto = tip
    if repairs:
        change = Change("pull", "Repair what the team's branch brought", tip, repairs)
        onto = store.build_commit([tip], repairs, format_message(change))
    rebased = rebase_later_work(store, ours.commit, taken, tip, onto)
    files = store.snapshot(rebased.commit)
    return _Merge(SQUASHED, files, rebased.disputes, screened, rebased.commit)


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
    elif is_clean and common and _has_all_our_work(theirs, base, ours, merged):
        case, as_is = SQUASHED, True  # Our work got there by a branch that kb did not make.
    else:
        case, as_is = MERGED, False
    return _Merge(case, merged.with_edits(unmarked), disputes, screened, tip if as_is else "")


def _has_all_our_work(theirs: Snapshot, base: Snapshot, ours: Snapshot, merged: Snapshot) -> bool:
    """Return True if we changed something since `base`, and merging it adds nothing to `theirs`."""
    return bool(base.changed_paths(ours)) and not merged.changed_paths(theirs)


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
    rules = changed_rules(ours, merged, changed)
    before, after = screened_snapshot(ours), screened_snapshot(merged)
    described = replace(
        result,
        case=merge.case,
        previous=ours.commit,
        summary=summarize(pages),
        pages=tuple(page.path for page in pages),
        disputes=arrived_disputes(ours, merged, changed) | merge.disputes,
        rules=tuple(rules),
        rule_changes={path: describe_rule(before, after, path) for path in rules[:_SHOWN]},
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
