"""Removes a secret, page or source from all local history. The one operation with no undo."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

from kbgit.base.errors import NeedsApproval, NotFound, UsageError
from kbgit.features.sync.forget.erase import (
    LEASE,
    check_can_rewrite,
    finish_erasing,
    local_copies,
    move_refs,
)
from kbgit.features.sync.forget.targets import (
    forget_files,
    forget_texts,
    private_lines,
    tidy,
    with_dependants,
)
from kbgit.features.sync.old_notes import (
    apply_trimming,
    find_old_notes,
    notes_committed_by_me,
    rewrite_old_notes,
    trim_unpushed,
)
from kbgit.features.sync.old_notes_plan import Trimming
from kbgit.features.sync.pull import pull
from kbgit.features.sync.remote import find_remote, read_lines
from kbgit.privacy.forgetting import MASK, SHORTEST, Forgetting, digest, make_record
from kbgit.privacy.redact import find_secrets
from kbgit.store import worktree
from kbgit.store.create import FOLDERS, template_files
from kbgit.store.history import walk
from kbgit.store.locking import exclusive
from kbgit.store.message import format_message
from kbgit.store.proposals import PROPOSALS
from kbgit.store.remote import TRACKING, deletion_command, force_command
from kbgit.store.rewrite import Rewriter, added_names, all_refs, commits, contents
from kbgit.vault.filed_answers import answers_drawn_from
from kbgit.vault.local_notes import local_paths
from kbgit.vault.lookup import find_page
from kbgit.vault.publish import begin, writing
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change, counted
from kbgit.wiki.frontmatter import decode
from kbgit.wiki.page import page_name

_STRUCTURE = " ".join(
    [*FOLDERS, ledger.LEDGER, "notes title: type: Kb-Op: Kb-Source: Kb-Model: Kb-Cost: Kb-Item:"]
)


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

    @property
    def preview(self) -> str:
        rows = [f"  remove {path}" for path in self.removed]
        rows += [f"  mask the text with {MASK} in {path}" for path in self.masked]
        if self.trimmed:
            rows.append(f"  cut {counted(self.trimmed, 'session note')} down to what was learned")
            rows.append("  keep what is cut from your own notes on this machine")
        rows += [f"  rewrite proposal {proposal}" for proposal in self.proposals]
        rows.append(f"  rewrite {counted(self.commits, 'commit')}")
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
    """`what` is a page's or source's name, or else text. `secrets` takes all that kb can spot."""
    if bool(what.strip()) == secrets:
        raise UsageError("name one thing to forget", "give a page, a source, text, or --secrets")
    check_can_rewrite(ws)
    finish_erasing(ws)
    begin(ws, dry_run)
    evidence: set[str] = set()
    if paths := set() if as_text or secrets else _named_files(ws, what):
        history, subjects = contents(ws.store, "--all"), _subjects(ws, paths)
        forgetting, evidence = forget_files(ws.head(), paths, history, subjects)
    else:
        texts = _secrets(ws) if secrets else [_checked(what)]
        forgetting = forget_texts(texts, contents(ws.store, "--all"))
    plan, rewriter = _plan(ws, forgetting)
    if not (plan.commits or plan.masked or plan.local_files):
        raise NotFound(
            "kb finds no secret in the vault"
            if secrets
            else "the vault holds no such page or text",
            "nothing was changed"
            + ("; `-p ~/kb` tries your personal vault" if ws.personal else ""),
        )
    if dry_run:
        return replace(plan, dry_run=True)
    if not (confirm and confirm(plan)):
        raise NeedsApproval("nothing was forgotten: it cannot be undone", "agree with --yes")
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
        change = Change("forget", "Forget " + ("files" if paths else "text"), new.commit, edits)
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
        pull(ws)  # The remote's history is replaced as a whole, so nothing of it may be missing.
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
    trimming = find_old_notes(ws.store, ["--all"], settled=())
    rewriter = rewrite_old_notes(ws.store, trimming, settled=())
    changed = {old for old, new in rewriter.commits.items() if old != new}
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


def _subjects(ws: Workspace, paths: set[str]) -> set[str]:
    """Return the subjects of the commits that changed one of the files, or were made from one."""
    return {
        revision.subject
        for revision in walk(ws.store, "--all")
        if paths.intersection((*revision.sources, *(file.path for file in revision.files)))
    }


def _named_files(ws: Workspace, name: str) -> set[str]:
    """The files that `name` means, under every name that they have had."""
    files = [file for revision in walk(ws.store, "--all") for file in revision.files]
    head = ws.head()
    found = {name} & {file.path for file in files}
    if not found and "\n" not in name and len(name) < 300:
        with suppress(NotFound):
            found = {find_page(ws, name)}
    every = [*(file.path for file in files), *local_paths(ws.places)]
    found = found or {path for path in every if name in (path, page_name(path))}
    if own := found & template_files().keys():
        raise UsageError(f"{min(own)} is part of the vault itself", "forget text in it with --text")
    paths = {path for first in found for path in with_dependants(head, first)}
    for file in files:  # Newest first, so a chain of renames is followed to its start.
        if file.path in paths and file.old_path not in head:
            paths.add(file.old_path)
        elif file.old_path in paths and file.path not in head:
            paths.add(file.path)
    if paths:
        paths |= answers_drawn_from(contents(ws.store, "--all"), paths)
    names = tuple(f"-{page_name(path)}" for path in paths)
    copies = (file.path for file in files if file.path.startswith(ledger.GENERATED))
    return paths | {path for path in copies if page_name(path).endswith(names)}


def _checked(text: str) -> str:
    if max(len(line.strip()) for line in text.splitlines()) < SHORTEST:
        raise UsageError(f"text under {SHORTEST} characters is everywhere", "give more of it")
    own = Forgetting(frozenset([text.strip()]))
    if any(
        own.scrub("", data) != data for data in (_STRUCTURE.encode(), *template_files().values())
    ):
        raise UsageError("that text is part of every vault's structure", "give more of it")
    return text


def _unsaved(ws: Workspace) -> list[tuple[str, bytes]]:
    paths = worktree.dirty_paths(ws.store, refresh=False)
    plain = (path for path in paths if worktree.is_writable(ws.vault, path))
    return [(path, worktree.read_file(ws.vault, path) or b"") for path in plain]


def _secrets(ws: Workspace) -> list[str]:
    versions = chain(contents(ws.store, "--all"), _unsaved(ws))
    texts = chain((decode(data) for _, data in versions), added_names(ws.store, "--all"))
    secrets = {text[found.start : found.end] for text in texts for found in find_secrets(text)}
    files = (data for path, data in contents(ws.store, "--all") if path)
    return sorted(secrets.union(*map(private_lines, files)))


def _plan(ws: Workspace, forgetting: Forgetting) -> tuple[Forgotten, Rewriter]:
    rewriter = Rewriter(ws.store, forgetting.scrub, forgetting.rename)
    rewriter.rewrite(commits(ws.store, "--all"))
    changed = {old for old, new in rewriter.commits.items() if old != new}
    paths = rewriter.paths | {p for p, data in _unsaved(ws) if forgetting.scrub(p, data) != data}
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
    remote = find_remote(ws)
    if remote is None:
        return ()
    refs = {ref: old for ref, old in all_refs(ws.store).items() if ref.startswith(TRACKING)}
    # An earlier forgetting that is not pushed yet took the tracking ref, and left its lease.
    commands = [force_command(remote, lease) for lease in read_lines(ws, LEASE)]
    if remote.tracking_ref in refs:
        commands = []
    for ref, old in refs.items():
        if rewriter.commits[old] == old or ref == f"{TRACKING}HEAD":
            continue
        if ref == remote.tracking_ref:
            commands.append(force_command(remote, old))
        else:
            commands.append(deletion_command(remote, ref.removeprefix(TRACKING)))
    return tuple(commands)
