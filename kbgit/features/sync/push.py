"""Sends the vault's commits to the remote, after a pull, a scan for secrets and a person's yes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from kbgit.base import inbox
from kbgit.base.errors import KbError, NeedsApproval, Rejected
from kbgit.features.sync.forget.targets import private_lines
from kbgit.features.sync.old_notes import trim_unpushed
from kbgit.features.sync.pull import NO_BRANCH, UP_TO_DATE, Pulled, is_ancestor, take_in
from kbgit.features.sync.push_preview import Texts, new_text, preview_rows
from kbgit.features.sync.push_queue import finish_queue
from kbgit.features.sync.remote import is_private, mark_private, require_remote, syncing
from kbgit.privacy.redact import find_secrets, redact
from kbgit.store import remote as transport
from kbgit.store.proposals import find_proposal
from kbgit.store.remote import Remote
from kbgit.store.repository import Store
from kbgit.store.rewrite import added_names, commits, contents
from kbgit.vault.publish import begin
from kbgit.vault.workspace import Workspace
from kbgit.wiki import limits
from kbgit.wiki.change import counted
from kbgit.wiki.frontmatter import decode
from kbgit.wiki.ledger import LEDGER

_ATTEMPTS = 8
_SHOWN = 40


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

    @property
    def visible(self) -> set[str]:
        """Every name and line that the push publishes."""
        return {*self.paths, *(line for lines in self.text.values() for line in lines)}

    @property
    def preview(self) -> str:
        rows = preview_rows(self.paths, self.deleted, self.text, self.messages, whole=self.dry_run)
        what = f"{counted(self.commits, 'commit')} to {self.branch} at {self.remote}"
        return "\n".join([f"{what}; whoever can read it will see:", *rows])


def push(
    ws: Workspace,
    *,
    proposal: str | None = None,
    private: bool | None = None,
    confirm: Callable[[Pushed], bool] | None = None,
    dry_run: bool = False,
    unattended: bool = False,
) -> Pushed:
    """`private` sets or clears the remote's mark; without the mark, `confirm` must agree."""
    remote = require_remote(ws, unattended)
    if private is not None and not dry_run:
        mark_private(ws, remote, private)
    waiting = _take_queue(ws, dry_run) if proposal is None and not unattended else []
    pulled: list[Pulled] = []
    agreed: set[str] | None = None
    with syncing(ws, remote):
        for _ in range(_ATTEMPTS):
            begin(ws, dry_run)
            tip = transport.fetch(remote)
            if (taken := take_in(ws, remote, tip, dry_run)).case not in (NO_BRANCH, UP_TO_DATE):
                pulled.append(taken)
            if tip and not dry_run and not is_ancestor(ws.store, tip, ws.store.head()):
                _scan(ws.store, [ws.store.head()], "")
                raise NeedsApproval(
                    f"{remote.destination} still holds what `kb forget` removed; kb never forces",
                    f"replace its history yourself: {transport.force_command(remote, tip)}",
                )
            trimmed = trim_unpushed(ws, tip, dry_run)
            commit, branch = _target(ws, remote, proposal)
            commit = trimmed.get(commit, commit)
            plan = _plan(ws, remote, commit, branch, tip)
            plan = replace(plan, pulled=tuple(pulled), warnings=(*waiting, *plan.warnings))
            if dry_run or not plan.commits:
                return replace(plan, dry_run=dry_run)
            if not is_private(ws, remote) and (agreed is None or not agreed >= plan.visible):
                if not (confirm and confirm(plan)):
                    raise NeedsApproval(
                        f"nothing was pushed: {remote.destination} is not marked as private",
                        "agree with --yes, or mark it with `kb push --private`",
                    )
                agreed = plan.visible
            if transport.send(remote, commit, branch):
                return replace(plan, commit=commit)
            if proposal is not None:
                raise KbError(
                    f"{branch} at {remote.destination} has commits that the proposal lacks",
                    f"remove it first: {transport.deletion_command(remote, branch)}",
                )
    raise KbError(
        f"{remote.branch} at {remote.destination} kept changing during the push",
        "try again; nothing was lost",
    )


def _take_queue(ws: Workspace, dry_run: bool) -> list[str]:
    """Finish the queued sessions. Return warnings about those that the push will lack."""
    if not dry_run:
        return finish_queue(ws)
    count = len(inbox.queued(ws.places))
    return [f"a real push first captures {counted(count, 'queued session')}"] if count else []


def _target(ws: Workspace, remote: Remote, proposal: str | None) -> tuple[str, str]:
    if proposal is None:
        return ws.store.head(), remote.branch
    found = find_proposal(ws.store, proposal)
    # Not below the memory branch's name: git cannot hold both `a/b` and `a/b/c`.
    return found.commit, f"{remote.branch}-proposal-{found.id}"


def _plan(ws: Workspace, remote: Remote, commit: str, branch: str, tip: str) -> Pushed:
    store = ws.store
    outgoing = [commit, f"^{tip}"] if tip else [commit]
    count = len(commits(store, *outgoing))
    snapshot = store.snapshot(commit)
    # The scan meets each content once, so it misses the name of a copy or a renamed file.
    named = set(snapshot.paths) - set(store.snapshot(tip).paths) if count else set()
    found = _scan(store, outgoing, tip) | named if count else named
    paths = sorted(path for path in found if path and not path.startswith(LEDGER))
    warnings = []
    if not tip and not transport.branches(remote):
        warnings.append(
            f"{remote.destination} is empty, so memory would become its default branch; "
            "if it is the project's, push the code first"
        )
    if branch != remote.branch and not (tip and is_ancestor(store, store.parents(commit)[0], tip)):
        warnings.append("the proposal rests on commits that were never pushed, which go with it")
    deleted = tuple(path for path in paths if path not in snapshot)
    text, messages = new_text(store, outgoing, tip)
    return Pushed(
        remote=remote.destination,
        branch=branch,
        commits=count,
        paths=tuple(paths),
        deleted=deleted,
        warnings=tuple(warnings),
        text=text,
        messages=messages,
    )


def _scan(store: Store, outgoing: list[str], tip: str) -> set[str]:
    """The paths that would be published. Raises if any version of one must not be."""
    paths = set()
    problems: dict[str, None] = {}
    published = store.snapshot(tip)
    for path, data in contents(store, *outgoing):
        if len(data) > limits.FILE_BYTES:
            raise Rejected(
                f"{path} is over {limits.FILE_BYTES >> 20} MB, which hosts refuse",
                f"remove it from the history with `kb forget {path}`; nothing was pushed",
            )
        text = decode(data)
        for secret in find_secrets(text):
            # One that the remote already shows is past saving here, and must not block the team.
            if text[secret.start : secret.end] not in decode(published.read(path) or b""):
                where = f"{path}:{secret.line}" if path else "a commit message"
                problems[f"{where} holds a secret ({secret.kind})"] = None
        # Only plain git, or an earlier release of kb, can have committed one.
        if path and any(
            line not in decode(published.read(path) or b"") for line in private_lines(data)
        ):
            problems[f"{path} holds a private passage"] = None
        paths.add(path)
    for name in added_names(store, *outgoing):
        if (shown := redact(name)) != name:
            problems[f"{shown} has a secret in its name"] = None
    if problems:
        raise Rejected(
            "\n".join([*list(problems)[:_SHOWN], "in commits that were about to be pushed"]),
            "`kb forget --secrets` removes them from the history; nothing was pushed",
        )
    return paths
