"""What is waiting, what it has cost, and what last went wrong."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from kbgit.base import inbox
from kbgit.base.errors import KbError
from kbgit.base.failures import failures
from kbgit.base.wake import worker_is_running
from kbgit.features.capture.missing import missing_transcripts
from kbgit.features.capture.pause import is_paused
from kbgit.features.edit.commit import commit
from kbgit.features.history.disputes import list_disputes
from kbgit.features.setup.activity import Activity, activity
from kbgit.features.setup.init import wired_agents
from kbgit.features.sources.listing import pending
from kbgit.features.sync.erasing.remote import removal_command
from kbgit.features.sync.remote import PUSH, find_remote
from kbgit.features.sync.standing import count_behind, count_unpushed, open_request
from kbgit.store.proposals import list_proposals
from kbgit.vault.spend import Spend, spend
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import is_page
from kbgit.wiki.version import SCHEMA_FILE


@dataclass(frozen=True)
class Failure:
    time: str
    task: str
    message: str


@dataclass(frozen=True)
class Status:
    vault: Path
    commit: str
    pages: int
    enabled: bool  # whether hooks act on this vault
    agents: tuple[str, ...]
    backend: str
    capture_paused: bool
    worker_running: bool
    pending: int
    pending_sources: tuple[str, ...]
    proposals: tuple[str, ...]
    disputes: int
    hand_edits: tuple[str, ...]  # the next write commits these
    held_edits: tuple[str, ...]  # these fail lint, and stay on disk
    held_because: tuple[str, ...]
    spend: Spend
    last_failure: Failure | None
    failures: tuple[Failure, ...]
    unpushed: int = 0  # commits that the remote lacked when it was last reached
    removal_command: str = ""  # set while the remote holds something that was forgotten
    missing_transcripts: tuple[str, ...] = ()  # of recent sessions, which were not captured
    behind: int | None = None  # commits that the vault lacks; None if the remote gave no answer
    pull_request: str = ""  # the branch on which all of the unpushed commits wait for review
    push_refused: str = ""  # why the remote turned down the last push
    activity: Activity = field(default_factory=Activity)


def status(ws: Workspace) -> Status:
    """It answers for a broken vault too, since that is when a person asks."""
    failed = [Failure(*failure) for failure in failures(ws.places)]
    outside = Status(
        vault=ws.vault,
        commit="",
        pages=0,
        enabled=ws.places.enabled,
        agents=wired_agents(ws.places),
        backend=ws.settings.text("backend"),
        capture_paused=is_paused(ws.places),
        worker_running=worker_is_running(ws.places),
        pending=0,
        pending_sources=(),
        proposals=(),
        disputes=0,
        hand_edits=(),
        held_edits=(),
        held_because=(),
        spend=spend(ws),
        last_failure=next(iter(failed), None),
        failures=tuple(failed),
        missing_transcripts=tuple(missing_transcripts(ws.places)),
    )
    if not (fault := vault_fault(ws)):
        return _with_contents(ws, outside)
    broken = Failure(time.strftime("%Y-%m-%d %H:%M:%S"), "vault", fault)
    waiting = tuple(entry.transcript for entry in inbox.queued(ws.places))
    return replace(
        outside,
        pending=len(waiting),
        pending_sources=waiting,
        last_failure=broken,
        failures=(broken, *(failure for failure in failed if failure.message != fault)),
    )


def vault_fault(ws: Workspace) -> str:
    """Why what is committed cannot be read, or ""."""
    try:
        ws.store.check_has_history()
        ws.head().read(SCHEMA_FILE)
    except Exception as error:  # Damage to git's files surfaces as almost any error.
        return f"the vault cannot be read ({error}); run `kb doctor`"
    return ""


def _with_remote(ws: Workspace, status: Status) -> Status:
    try:
        remote = find_remote(ws)
    except KbError:
        return status  # `kb push` and `kb doctor` say what is wrong with the setting.
    if remote is None:
        return status
    command = removal_command(ws, remote)
    return replace(
        status,
        unpushed=count_unpushed(ws, remote),
        behind=count_behind(ws, remote),
        pull_request=open_request(ws, remote),
        push_refused=next((each.message for each in status.failures if each.task == PUSH), ""),
        removal_command=command,
    )


def _with_contents(ws: Workspace, outside: Status) -> Status:
    head, edits = ws.head(), commit(ws, dry_run=True)
    waiting = tuple(source.name for source in pending(ws))
    return replace(
        _with_remote(ws, outside),
        commit=head.commit,
        pages=sum(map(is_page, head.paths)),
        pending=len(waiting),
        pending_sources=waiting,
        proposals=tuple(proposal.id for proposal in list_proposals(ws.store)),
        disputes=len(list_disputes(ws)),
        hand_edits=edits.outcome.paths,
        activity=activity(ws),
        held_edits=edits.held,
        held_because=tuple(map(str, edits.findings)),
    )
