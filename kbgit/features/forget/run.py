"""Removes a secret, page or source from all local history. The one operation with no undo."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from kbgit.base.errors import NeedsApproval, NotFound, UsageError
from kbgit.features.forget.request import unsaved_files, what_to_forget
from kbgit.features.forget.waiting import pass_over, waiting_turns
from kbgit.features.sync.erasing.erase import (
    LEASE,
    check_can_rewrite,
    finish_erasing,
    local_copies,
    move_refs,
)
from kbgit.features.sync.erasing.old_notes import (
    apply_trimming,
    find_old_notes,
    notes_committed_by_me,
    rewrite_old_notes,
    trim_unpushed,
)
from kbgit.features.sync.erasing.old_notes_plan import Trimming
from kbgit.features.sync.erasing.tidying import tidy
from kbgit.features.sync.pull import pull
from kbgit.features.sync.remote import find_remote, read_lines
from kbgit.privacy.forgetting import MASK, Forgetting, digest, make_record
from kbgit.store.locking import exclusive
from kbgit.store.message import format_message
from kbgit.store.proposals import PROPOSALS
from kbgit.store.remote import TRACKING, deletion_command, force_command
from kbgit.store.rewrite import Rewriter, all_refs, commits
from kbgit.vault.publish import begin, writing
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change, counted
from kbgit.wiki.contradictions import all_lapsed_marks


@dataclass(frozen=True)
class Forgotten:
    """It never holds the text itself, so it is safe to print."""

    removed: tuple[str, ...]  # files taken out of every commit
    masked: tuple[str, ...]  # files that have a mask put into some version
    commits: int
    proposals: tuple[str, ...]
    local_files: int  # kept dialogue and the like
    commands: tuple[str, ...] = ()  # for a person to run, as the text was pushed
    commit: str | None = None
    dry_run: bool = False
    trimmed: int = 0  # old session notes that are cut down to what was learned
    waiting: int = 0  # messages that hold the text, and will now never be captured

    @property
    def preview(self) -> str:
        rows = [f"  remove {path}" for path in self.removed]
        rows += [f"  mask the text with {MASK} in {path}" for path in self.masked]
        if self.trimmed:
            rows.append(f"  cut {counted(self.trimmed, 'session note')} down to what was learned")
            rows.append("  keep what is cut from your own notes on this machine")
        rows += [f"  rewrite proposal {proposal}" for proposal in self.proposals]
        rows.append(f"  rewrite {counted(self.commits, 'commit')}")
        if self.waiting:
            rows.append(f"  never capture {counted(self.waiting, 'waiting message')} with the text")
        if self.local_files:
            rows.append(f"  clean {counted(self.local_files, 'file')} of local state")
        return "\n".join([*rows, "  rebuild the backup, the search index and the other caches"])


def forget(
    ws: Workspace,
    what: str = "",
    *,
    as_text: bool = False,
    secrets: bool = False,
    confirm: Callable[[Forgotten], bool] | None = None,
    dry_run: bool = False,
) -> Forgotten:
    """Erase `what`: a page's or source's name, or else text. `secrets` takes all kb can spot."""
    if bool(what.strip()) == secrets:
        raise UsageError("name one thing to forget", "give a page, a source, text, or --secrets")
    check_can_rewrite(ws)
    finish_erasing(ws)
    begin(ws, dry_run)
    forgetting, evidence = what_to_forget(ws, what, as_text=as_text, secrets=secrets)
    plan, rewriter = _plan(ws, forgetting)
    waiting = waiting_turns(ws, forgetting)
    plan = replace(plan, waiting=len(waiting))
    if not (plan.commits or plan.masked or plan.local_files or waiting):
        raise _nothing_found(ws, secrets)
    if dry_run:
        return replace(plan, dry_run=True)
    if not (confirm and confirm(plan)):
        raise NeedsApproval("nothing was forgotten: it cannot be undone", "agree with --yes")
    pass_over(ws, waiting)
    return _rewrite_history(ws, plan, rewriter, forgetting, evidence)


def _nothing_found(ws: Workspace, secrets: bool) -> NotFound:
    hint = "nothing was changed"
    if ws.personal:
        hint += "; `-p ~/kb` tries your personal vault"
    if secrets:
        return NotFound("kb finds no secret in the vault", hint)
    return NotFound("the vault holds no such page or text", hint)


def _rewrite_history(
    ws: Workspace, plan: Forgotten, rewriter: Rewriter, forgetting: Forgetting, evidence: set[str]
) -> Forgotten:
    """Carry out the plan, and commit the record that lets other clones follow."""
    with exclusive(ws.store.git_dir / "kb-sync"), writing(ws) as head:
        rewriter.rewrite(commits(ws.store, "--all"))  # Whatever was written while the person read.
        rewriter.save()
        if all(old == new for old, new in rewriter.commits.items()):
            # It was only on this machine, and the branch must not learn of it now.
            move_refs(ws, forgetting, {}, head.commit)
            finish_erasing(ws)
            return plan
        plan = replace(plan, commands=_commands(ws, rewriter))
        pushed = _pushed_commit(ws)
        new = ws.store.snapshot(rewriter.commits[head.commit])
        record = make_record(rewriter.commits, forgetting.paths)
        edits = {**tidy(head, new, forgetting), **ledger.remove_evidence(evidence), **record}
        edits |= all_lapsed_marks(new.with_edits(edits))
        subject = "Forget files" if forgetting.paths else "Forget text"
        change = Change("forget", subject, new.commit, edits)
        commit = ws.store.build_commit([new.commit], edits, format_message(change))
        move_refs(ws, forgetting, rewriter.commits, commit)
        finish_erasing(ws)
        if plan.commands:  # The person pushes next, with git, which would take old notes whole.
            trim_unpushed(ws, rewriter.commits.get(pushed, ""))
        return replace(plan, commit=ws.store.head())


def forget_old_notes(
    ws: Workspace, *, confirm: Callable[[Forgotten], bool] | None = None, dry_run: bool = False
) -> Forgotten:
    """Cut every old session note down to what was learned, also those that were pushed."""
    check_can_rewrite(ws)
    finish_erasing(ws)
    if find_remote(ws) and not dry_run:
        # The remote's history is replaced as a whole, so nothing of it may be missing.
        pull(ws, ask_model=False)
    begin(ws, dry_run)
    plan, _, _ = _plan_old_notes(ws)
    if dry_run or not plan.trimmed:
        return replace(plan, dry_run=dry_run)
    if not (confirm and confirm(plan)):
        raise NeedsApproval("no note was cut down: it cannot be undone", "agree with --yes")
    with exclusive(ws.store.git_dir / "kb-sync"), writing(ws):
        plan, trimming, rewriter = _plan_old_notes(ws)
        commit = apply_trimming(ws, trimming, rewriter, notes_committed_by_me(ws))
    return replace(plan, commit=commit)


def _plan_old_notes(ws: Workspace) -> tuple[Forgotten, Trimming, Rewriter]:
    trimming = find_old_notes(ws.store, ["--all"], final=())
    rewriter = rewrite_old_notes(ws.store, trimming, final=())
    changed = _changed_commits(rewriter)
    plan = Forgotten(
        removed=(),
        masked=(),
        commits=len(changed),
        proposals=tuple(name for name, at in ws.store.refs(PROPOSALS).items() if at in changed),
        local_files=0,
        commands=_commands(ws, rewriter),
        trimmed=len(trimming.notes),
    )
    return plan, trimming, rewriter


def _pushed_commit(ws: Workspace) -> str:
    remote = find_remote(ws)
    return ws.store.ref(remote.tracking_ref) if remote else ""


def _changed_commits(rewriter: Rewriter) -> set[str]:
    return {old for old, new in rewriter.commits.items() if old != new}


def _plan(ws: Workspace, forgetting: Forgetting) -> tuple[Forgotten, Rewriter]:
    """Rewrite the history in memory. Return what that would change, and the rewriter."""
    rewriter = Rewriter(ws.store, forgetting.scrub, forgetting.rename)
    rewriter.rewrite(commits(ws.store, "--all"))
    changed = _changed_commits(rewriter)
    paths = rewriter.paths | {
        p for p, data in unsaved_files(ws) if forgetting.scrub(p, data) != data
    }
    shown = sorted(path for path in paths if not path.startswith(ledger.LEDGER))
    plan = Forgotten(
        removed=tuple(path for path in shown if digest(path) in forgetting.paths),
        masked=tuple(filter(None, map(forgetting.new_path, shown))),
        commits=len(changed),
        proposals=tuple(name for name, at in ws.store.refs(PROPOSALS).items() if at in changed),
        local_files=len(local_copies(ws, forgetting)),
        commands=_commands(ws, rewriter),
    )
    return plan, rewriter


def _commands(ws: Workspace, rewriter: Rewriter) -> tuple[str, ...]:
    """Return the git commands with which a person takes the old history off the remote."""
    remote = find_remote(ws)
    if remote is None:
        return ()
    refs = {ref: old for ref, old in all_refs(ws.store).items() if ref.startswith(TRACKING)}
    commands = []
    if remote.tracking_ref not in refs:
        # An earlier forgetting that is not pushed yet took the tracking ref, and left its lease.
        commands = [force_command(remote, lease) for lease in read_lines(ws, LEASE)]
    for ref, old in refs.items():
        if rewriter.commits[old] == old or ref == f"{TRACKING}HEAD":
            continue
        if ref == remote.tracking_ref:
            commands.append(force_command(remote, old))
        else:
            commands.append(deletion_command(remote, ref.removeprefix(TRACKING)))
    return tuple(commands)
