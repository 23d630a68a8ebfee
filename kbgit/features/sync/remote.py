"""Which remote a vault uses, and what this machine knows about it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.errors import KbError, NeedsApproval, UsageError
from kbgit.base.failures import clear_failure, record_failure
from kbgit.base.files import read_bytes, write_atomic
from kbgit.base.paths import find_checkout
from kbgit.features.sync.team_remote import FILE, TeamRemote, public_address, read_team_remote
from kbgit.store.locking import exclusive
from kbgit.store.remote import (
    NAME,
    Remote,
    absolute,
    own_origin,
    register,
    remote_urls,
    transport_config,
)
from kbgit.store.repository import BRANCH
from kbgit.store.transaction import locked
from kbgit.vault.repositories import host_and_path
from kbgit.vault.settings import Settings, settings_file
from kbgit.vault.workspace import Workspace

PUSH = "push"  # The task under which a refused push is recorded.
_PRIVATE = "private-remotes"
# What kb last wrote to the project's `.kb-remote`.
_RECORDED = "recorded-remote"


def find_remote(ws: Workspace, unattended: bool = False) -> Remote | None:
    """Return the first of: the `remote` setting, the vault's own `origin`, the project's remote."""
    url, push_url = _urls(ws)
    if not url:
        return None
    branch = ws.settings.text("branch")
    if ws.store.git("check-ref-format", f"refs/heads/{branch}", check=False).returncode:
        raise UsageError(
            f"{branch!r} is not a valid branch name", "`kb config branch NAME` sets it"
        )
    config = transport_config(ws.checkout.root) if ws.checkout else ()
    return Remote(ws.vault, url, branch, push_url, config, unattended)


def _urls(ws: Workspace) -> tuple[str, str]:
    """Return the URL and push URL of the vault's remote. Either may be empty."""
    named, origin = ws.settings.lookup("remote")
    if ws.is_personal and origin == settings_file():
        named = ""  # A setting for all vaults is meant for the projects'.
    project = project_remotes(ws)
    if not named:
        return own_origin(ws.vault) or _code_remote(project)
    return project.get(str(named)) or (absolute(str(named), ws.code_root or ws.vault), "")


def project_remotes(ws: Workspace) -> dict[str, tuple[str, str]]:
    """Return the URL and push URL of each of the project's remotes, by name."""
    if ws.checkout is None:
        return {}
    return remote_urls(ws.checkout.root)


def _code_remote(project: dict[str, tuple[str, str]]) -> tuple[str, str]:
    """Return the URL and push URL of the project's `origin`, or of its only remote."""
    if len(project) == 1:
        return next(iter(project.values()))
    return project.get(NAME, ("", ""))


def open_offer(ws: Workspace) -> TeamRemote | None:
    """Return the remote that the project names for its memory, if this user has yet to choose."""
    if ws.code_root is None or ws.settings.text("remote"):
        return None
    team = read_team_remote(ws.code_root)
    if team is None or own_origin(ws.vault) or _is_in_use(ws, team):
        return None
    return team


def _is_in_use(ws: Workspace, team: TeamRemote) -> bool:
    return ws.settings.text("branch") == team.branch and has_address(ws, team)


def has_address(ws: Workspace, team: TeamRemote) -> bool:
    """Return True if the vault's remote is that repository, over whichever protocol."""
    remote = find_remote(ws)
    if remote is None or not team.address:
        return False
    address = absolute(team.address, ws.code_root or ws.vault)
    return host_and_path(address) == host_and_path(remote.url)


def record_remote(ws: Workspace) -> str:
    """Write `.kb-remote` if teammates would not find this vault's remote unaided.

    Return what to tell the user, or "". A file that someone else wrote is never replaced, and one
    that the user deleted is not written again.
    """
    remote = find_remote(ws)
    is_for_all_vaults = ws.settings.lookup("remote")[1] == settings_file()
    if remote is None or ws.code_root is None or is_for_all_vaults:
        return ""
    file, record = ws.code_root / FILE, ws.places.in_state(local_files.SYNC, _RECORDED)
    ours = TeamRemote(public_address(remote.url), remote.branch)
    last_written = read_bytes(record)
    try:
        named = read_team_remote(ws.code_root)
    except KbError as error:
        return f"warning: {error.message}"
    found_unaided = named or TeamRemote(_code_remote(remote_urls(ws.code_root))[0])
    if _is_in_use(ws, found_unaided) or last_written == ours.as_file():
        return ""
    if not ours.address:
        return f"The remote's address may hold a credential, so it is not written to {FILE}."
    write_atomic(record, ours.as_file(), durable=True)
    if named and read_bytes(str(file)) != (last_written or b""):
        return f"{FILE} still offers teammates {named}; edit it if they should use {ours}."
    return _write_team_remote(file, ours)


def _write_team_remote(file: Path, team: TeamRemote) -> str:
    try:
        write_atomic(str(file), team.as_file(), mode=0o666)
    except OSError:
        return f"warning: could not write {file}, which tells teammates where the memory is"
    return (
        f"Wrote {FILE}. Commit it, and a teammate's `kb init` will offer them {team}."
        " Delete it to keep the address to yourself."
    )


def require_remote(ws: Workspace, unattended: bool = False) -> Remote:
    """Return the vault's remote. Raise if it has none, or none that it may use."""
    if offer := open_offer(ws):
        raise NeedsApproval(
            f"{FILE} says that this project's memory is at {offer}, which you have not agreed to",
            f"to use it, run `{offer.join_command}`; "
            "to keep yours elsewhere, run `kb config remote URL`",
        )
    remote = find_remote(ws, unattended)
    if remote is None:
        hint = "name one with `kb config remote URL`"
        if not ws.is_personal:
            hint += ", or give the project an `origin`"
        raise KbError("this vault has no remote", hint)
    if ws.is_personal and host_and_path(remote.destination) in _team_remotes(ws):
        raise KbError(
            f"{remote.destination} is a project's remote, and personal pages never go to one",
            "give the personal vault a repository of its own with `kb config remote URL`",
        )
    return remote


def _team_remotes(ws: Workspace) -> set[str]:
    """Return the remotes of the project that kb is run in, and of each other vault and project."""
    urls = _urls_of_project(str(ws.cwd))
    for record in Path(ws.places.state).parent.glob(f"*/{local_files.LOCATION}"):
        vault = record.read_text(errors="replace").strip()
        if vault != ws.places.vault and Path(vault, ".git").is_dir():
            urls += _urls_of_project(vault)
            urls += chain.from_iterable(remote_urls(vault).values())
            urls.append(Settings(record.parent.name).text("remote"))
    return {host_and_path(url) for url in urls if url}


def _urls_of_project(folder: str) -> list[str]:
    checkout = find_checkout(folder)
    if checkout is None:
        return []
    return list(chain.from_iterable(remote_urls(checkout.root).values()))


@contextmanager
def syncing(ws: Workspace, remote: Remote) -> Iterator[None]:
    """Hold the lock that allows one push or pull at a time. It keeps no writer waiting."""
    with exclusive(ws.store.git_dir / "kb-sync"):
        with locked(ws.store):  # Also clears the locks that a killed fetch left.
            register(remote, (ws.store.head_ref() or BRANCH).removeprefix("refs/heads/"))
        yield


def is_private(ws: Workspace, remote: Remote) -> bool:
    return remote.destination in read_lines(ws, _PRIVATE)


def mark_private(ws: Workspace, remote: Remote, private: bool) -> None:
    """Set or clear the mark. It belongs to the address, so a changed remote asks again."""
    marked = read_lines(ws, _PRIVATE) - {remote.destination}
    if private:
        marked.add(remote.destination)
    write_lines(ws, _PRIVATE, marked)


def record_refusal(ws: Workspace, message: str) -> None:
    """Keep the reason why a push was refused, or with "" clear it."""
    if message:
        record_failure(ws.places, PUSH, message)
    else:
        clear_failure(ws.places, PUSH)


def read_lines(ws: Workspace, name: str) -> set[str]:
    """Return the lines of one of sync's own state files."""
    data = read_bytes(ws.places.in_state(local_files.SYNC, name)) or b""
    return set(data.decode(errors="replace").splitlines())


def write_lines(ws: Workspace, name: str, lines: set[str]) -> None:
    if lines != read_lines(ws, name):
        data = "".join(f"{line}\n" for line in sorted(lines)).encode(errors="replace")
        write_atomic(ws.places.in_state(local_files.SYNC, name), data, durable=True)
