"""Sends the vault's commits to the remote, after a pull, a scan for secrets and a person's yes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from kbgit.base import inbox
from kbgit.base.errors import KbError, NeedsApproval, UsageError
from kbgit.features.sync import pull_request as requests
from kbgit.features.sync.erasing.old_notes import trim_unpushed
from kbgit.features.sync.marking import mark_outgoing_pages
from kbgit.features.sync.pull import NO_BRANCH, UP_TO_DATE, Pulled, is_ancestor, take_in
from kbgit.features.sync.push_preview import Texts, new_text, preview_rows
from kbgit.features.sync.push_queue import finish_queue
from kbgit.features.sync.push_scan import scan_outgoing
from kbgit.features.sync.readme import add_readme
from kbgit.features.sync.remote import (
    is_private,
    mark_private,
    project_remotes,
    record_refusal,
    require_remote,
    syncing,
)
from kbgit.store import remote as transport
from kbgit.store.proposals import find_proposal
from kbgit.store.remote import Protected, Refused, Remote
from kbgit.store.rewrite import commits
from kbgit.vault.publish import begin
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import counted
from kbgit.wiki.ledger import LEDGER

_ATTEMPTS = 8


@dataclass(frozen=True)
class Pushed:
    remote: str
    branch: str
    commit: str | None = None  # None if there was nothing to push, or in a dry run
    commits: int = 0
    paths: tuple[str, ...] = ()  # every file with a version that the remote lacked
    deleted: tuple[str, ...] = ()  # those of them that only the history still holds
    warnings: tuple[str, ...] = ()
    pulled: tuple[Pulled, ...] = ()
    dry_run: bool = False
    text: Texts = field(default_factory=dict)  # each file's lines that the remote lacked
    messages: tuple[str, ...] = ()  # the lines of the commits' messages
    summary: str = ""  # for a pull request: what the pages now say
    url: str = ""  # where to open the pull request, if kb knows the host

    @property
    def visible(self) -> set[str]:
        """Every name and line that the push publishes."""
        return {*self.paths, *(line for lines in self.text.values() for line in lines)}

    @property
    def preview(self) -> str:
        rows = preview_rows(self.paths, self.deleted, self.text, self.messages, whole=self.dry_run)
        what = f"{counted(self.commits, 'commit')} to {self.branch} at {self.remote}"
        return "\n".join([f"{what}; whoever can read it will see:", *rows])


def _give_up(refusal: Protected, _pulled: list[Pulled]) -> None:
    raise refusal


def push(
    ws: Workspace,
    *,
    proposal: str | None = None,
    pull_request: bool = False,
    private: bool | None = None,
    confirm: Callable[[Pushed], bool] | None = None,
    on_protected: Callable[[Protected, list[Pulled]], None] = _give_up,
    dry_run: bool = False,
    unattended: bool = False,
) -> Pushed:
    """Pull, then publish the branch or a `proposal`. If a teammate pushes first, start again.

    With `pull_request`, the commits go to a branch of their own. `private` sets or clears the
    remote's mark. Without the mark, `confirm` must agree. If the branch is protected and
    `on_protected` returns, the push goes on as a pull request.
    """
    if pull_request and proposal is not None:
        raise UsageError("--pull-request cannot go with --proposal", "give one or the other")
    remote = require_remote(ws, unattended)
    if private is not None and not dry_run:
        mark_private(ws, remote, private)
    waiting = []
    if proposal is None and not unattended:
        waiting = _take_queue(ws, dry_run)
    pushing = _Pushing(ws, remote, proposal, pull_request, confirm, on_protected, dry_run, waiting)
    with syncing(ws, remote):
        for _ in range(_ATTEMPTS):
            if pushed := pushing.attempt():
                return pushed
    raise KbError(
        f"{remote.branch} at {remote.destination} kept changing during the push",
        "try again; nothing was lost",
    )


@dataclass
class _Pushing:
    """One push, with what its earlier attempts pulled and what the person has agreed to."""

    ws: Workspace
    remote: Remote
    proposal: str | None
    pull_request: bool
    confirm: Callable[[Pushed], bool] | None
    on_protected: Callable[[Protected, list[Pulled]], None]
    dry_run: bool
    warnings: list[str]
    pulled: list[Pulled] = field(default_factory=list)
    agreed: Pushed | None = None

    def attempt(self) -> Pushed | None:
        """Pull, plan and send. Return the result, or None if it has to be tried again."""
        tip, taken = _pull_first(self.ws, self.remote, self.dry_run)
        self.pulled += taken
        commit, plan = self._plan(tip)
        plan = replace(plan, pulled=tuple(self.pulled), warnings=(*self.warnings, *plan.warnings))
        if self.dry_run or not plan.commits:
            return replace(plan, dry_run=self.dry_run)
        if _needs_agreement(self.ws, self.remote, plan, self.agreed):
            _require_agreement(plan, self.confirm)
            self.agreed = plan
        if self._deliver(commit, plan.branch):
            return replace(plan, commit=commit)
        return None

    def _plan(self, tip: str) -> tuple[str, Pushed]:
        """Cut down old notes. Return the commit to send, and what sending it would publish."""
        ws, remote = self.ws, self.remote
        if self.proposal is None and not self.dry_run and ws.store.head() != tip:
            add_readme(ws)
            mark_outgoing_pages(ws, remote, tip)
        trimmed = trim_unpushed(ws, tip, self.dry_run)
        commit, branch = _target(ws, remote, self.proposal)
        commit = trimmed.get(commit, commit)
        request = requests.prepare(ws.store, remote, commit, tip) if self.pull_request else None
        if request is None:
            return commit, _plan(ws, remote, commit, branch, tip)
        plan = _plan(ws, remote, request.commit, request.branch, tip)
        url = requests.compare_url(remote, request.branch)
        return request.commit, replace(plan, summary=request.summary, url=url, warnings=())

    def _deliver(self, commit: str, branch: str) -> bool:
        """Send the commit and return True, or prepare for the next attempt."""
        if self.pull_request and not requests.keep_last_commit(self.ws, commit):
            return False
        try:
            if _send(self.ws, self.remote, commit, branch):
                return True
        except Protected as refusal:
            self.on_protected(refusal, self.pulled)
            self.pull_request = True
        else:
            self.pulled += _after_lost_race(self.ws, self.remote, branch, self.pull_request)
        return False


def _send(ws: Workspace, remote: Remote, commit: str, branch: str) -> bool:
    """Push as `transport.send` does, and keep a refusal for `kb status`."""
    try:
        is_sent = transport.send(remote, commit, branch)
    except Refused as refusal:
        record_refusal(ws, f"{refusal.message}; {refusal.hint}")
        raise
    if is_sent:
        record_refusal(ws, "")
    return is_sent


def _after_lost_race(
    ws: Workspace, remote: Remote, branch: str, pull_request: bool
) -> list[Pulled]:
    """Prepare another attempt, since `branch` has commits that were not sent. Return any pull."""
    if pull_request:  # A reviewer has added to it.
        reviewed = replace(remote, branch=branch)
        return [take_in(ws, reviewed, transport.fetch(reviewed))]
    if branch != remote.branch:
        raise KbError(
            f"{branch} at {remote.destination} has commits that the proposal lacks",
            f"remove it first: {transport.deletion_command(remote, branch)}",
        )
    return []


def _pull_first(ws: Workspace, remote: Remote, dry_run: bool) -> tuple[str, list[Pulled]]:
    """Merge what the remote has. Return its tip, and the pull if that brought anything."""
    begin(ws, dry_run)
    tip = transport.fetch(remote)
    pulled = take_in(ws, remote, tip, dry_run)
    if tip and not dry_run and not is_ancestor(ws.store, tip, ws.store.head()):
        # The command that is suggested below would publish the history unchecked.
        scan_outgoing(ws.store, [ws.store.head()], "")
        raise NeedsApproval(
            f"{remote.destination} still holds what `kb forget` removed; kb never forces",
            f"replace its history yourself: {transport.force_command(remote, tip)}",
        )
    if pulled.case in (NO_BRANCH, UP_TO_DATE):
        return tip, []
    return tip, [pulled]


def _needs_agreement(ws: Workspace, remote: Remote, plan: Pushed, agreed: Pushed | None) -> bool:
    """Return True if the remote may be public, and `plan` shows more than was `agreed` to."""
    if is_private(ws, remote):
        return False
    return agreed is None or not plan.visible <= agreed.visible


def _require_agreement(plan: Pushed, confirm: Callable[[Pushed], bool] | None) -> None:
    if not (confirm and confirm(plan)):
        raise NeedsApproval(
            f"nothing was pushed: {plan.remote} is not marked as private",
            "agree with --yes, or mark it with `kb push --private`",
        )


def _take_queue(ws: Workspace, dry_run: bool) -> list[str]:
    """Finish the queued sessions. Return warnings about those that the push will lack."""
    if not dry_run:
        return finish_queue(ws)
    if count := len(inbox.queued(ws.places)):
        return [f"a real push first captures {counted(count, 'queued session')}"]
    return []


def _target(ws: Workspace, remote: Remote, proposal: str | None) -> tuple[str, str]:
    """Return the commit to push, and the remote's branch for it."""
    if proposal is None:
        return ws.store.head(), remote.branch
    found = find_proposal(ws.store, proposal)
    # Not below the memory branch's name: git cannot hold both `a/b` and `a/b/c`.
    return found.commit, f"{remote.branch}-proposal-{found.id}"


def _plan(ws: Workspace, remote: Remote, commit: str, branch: str, tip: str) -> Pushed:
    """Return what pushing `commit` would publish. Raise if any of it must not be."""
    store = ws.store
    outgoing = [commit, f"^{tip}"] if tip else [commit]
    count = len(commits(store, *outgoing))
    snapshot = store.snapshot(commit)
    published: set[str] = set()
    if count:
        published = scan_outgoing(store, outgoing, tip)
        # The scan meets each content once, so it misses the name of a copy or a renamed file.
        published |= set(snapshot.paths) - set(store.snapshot(tip).paths)
    paths = sorted(path for path in published if path and not path.startswith(LEDGER))
    text, messages = new_text(store, outgoing, tip)
    return Pushed(
        remote=remote.destination,
        branch=branch,
        commits=count,
        paths=tuple(paths),
        deleted=tuple(path for path in paths if path not in snapshot),
        warnings=_warnings(ws, remote, commit, branch, tip),
        text=text,
        messages=messages,
    )


def _warnings(ws: Workspace, remote: Remote, commit: str, branch: str, tip: str) -> tuple[str, ...]:
    store = ws.store
    warnings = []
    if not tip and "vercel.json" not in ws.head() and _is_built_by_vercel(ws, remote):
        warnings.append(
            "Vercel builds every branch; to stop it for memory, commit a vercel.json in the vault "
            'that holds {"git": {"deploymentEnabled": false}}'
        )
    if not tip and not transport.branches(remote):
        warnings.append(
            f"{remote.destination} is empty, so memory would become its default branch; "
            "if it is the project's, push the code first"
        )
    is_proposal = branch != remote.branch
    if is_proposal and not (tip and is_ancestor(store, store.parents(commit)[0], tip)):
        warnings.append("the proposal rests on commits that were never pushed, which go with it")
    return tuple(warnings)


def _is_built_by_vercel(ws: Workspace, remote: Remote) -> bool:
    """Return True if memory goes to the code's own repository, and the project uses Vercel."""
    root = ws.code_root
    if root is None or not any(remote.url in urls for urls in project_remotes(ws).values()):
        return False
    return (root / "vercel.json").exists() or (root / ".vercel").exists()
