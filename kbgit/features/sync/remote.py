"""Which remote a vault uses, and what this machine knows about it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kbgit.base.errors import KbError, NeedsApproval, UsageError
from kbgit.base.files import read_bytes, write_atomic
from kbgit.base.paths import Checkout, find_checkout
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
from kbgit.vault.settings import Settings, settings_file
from kbgit.vault.workspace import Workspace

_PRIVATE = "private-remotes"
# What kb last wrote to the project's `.kb-remote`.
_RECORDED = "recorded-remote"


def find_remote(ws: Workspace, unattended: bool = False) -> Remote | None:
    """The first of: the `remote` setting, the vault's own `origin`, the project's remote."""
    named, origin = ws.settings.lookup("remote")
    if ws.is_personal and origin == settings_file():
        named = ""  # A setting for all vaults is meant for the projects'.
    name = str(named)
    project = remote_urls(ws.checkout.root) if ws.checkout else {}
    if name:
        urls = project.get(name) or (absolute(name, ws.code_root or ws.vault), "")
    else:
        urls = own_origin(ws.vault) or _code_remote(project)
    if not urls[0]:
        return None
    branch = ws.settings.text("branch")
    if ws.store.git("check-ref-format", f"refs/heads/{branch}", check=False).returncode:
        raise UsageError(
            f"{branch!r} is not a valid branch name", "`kb config branch NAME` sets it"
        )
    config = transport_config(ws.checkout.root) if ws.checkout else ()
    return Remote(ws.vault, urls[0], branch, urls[1], config, unattended)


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
    if team is None or own_origin(ws.vault):
        return None
    return None if _is_in_use(ws, team) else team


def _is_in_use(ws: Workspace, team: TeamRemote) -> bool:
    return ws.settings.text("branch") == team.branch and has_address(ws, team)


def has_address(ws: Workspace, team: TeamRemote) -> bool:
    """Return True if the vault's remote is that repository, over whichever protocol."""
    remote = find_remote(ws)
    if remote is None or not team.address:
        return False
    address = absolute(team.address, ws.code_root or ws.vault)
    return _host_and_path(address) == _host_and_path(remote.url)


def record_remote(ws: Workspace) -> str:
    """Write `.kb-remote` if teammates would not find this vault's remote unaided.

    Return what to tell the user, or "". A file that someone else wrote is never replaced, and one
    that the user deleted is not written again.
    """
    remote = find_remote(ws)
    is_for_all_vaults = ws.settings.lookup("remote")[1] == settings_file()
    if remote is None or ws.code_root is None or is_for_all_vaults:
        return ""
    file, record = ws.code_root / FILE, ws.places.in_state("sync", _RECORDED)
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
    with suppress(OSError):
        write_atomic(str(file), ours.as_file(), mode=0o666)
        return (
            f"Wrote {FILE}. Commit it, and a teammate's `kb init` will offer them {ours}."
            " Delete it to keep the address to yourself."
        )
    return f"warning: could not write {file}, which tells teammates where the memory is"


def require_remote(ws: Workspace, unattended: bool = False) -> Remote:
    if offer := open_offer(ws):
        raise NeedsApproval(
            f"{FILE} says that this project's memory is at {offer}, which you have not agreed to",
            f"to use it, run `{offer.join_command}`; "
            "to keep yours elsewhere, run `kb config remote URL`",
        )
    remote = find_remote(ws, unattended)
    if remote is None:
        raise KbError(
            "this vault has no remote",
            "name one with `kb config remote URL`"
            + ("" if ws.is_personal else ", or give the project an `origin`"),
        )
    if ws.is_personal and _host_and_path(remote.destination) in _team_remotes(ws):
        raise KbError(
            f"{remote.destination} is a project's remote, and personal pages never go to one",
            "give the personal vault a repository of its own with `kb config remote URL`",
        )
    return remote


def _team_remotes(ws: Workspace) -> set[str]:
    """The remotes of the project that kb is run in, and of each one whose vault it has opened."""
    checkouts: list[Checkout | None] = [find_checkout(str(ws.cwd))]
    urls = []
    for record in Path(ws.places.state).parent.glob("*/location"):
        vault = record.read_text(errors="replace").strip()
        if vault != ws.places.vault and Path(vault, ".git").is_dir():
            checkouts.append(find_checkout(vault))
            urls += [url for pair in remote_urls(vault).values() for url in pair]
            urls.append(Settings(record.parent.name).text("remote"))
    for checkout in filter(None, checkouts):
        urls += [url for pair in remote_urls(checkout.root).values() for url in pair]
    return {_host_and_path(url) for url in urls if url}


def _host_and_path(url: str) -> str:
    """The same for a repository's SSH and HTTPS addresses."""
    bare = re.sub(r"^(?:\w+://)?(?:[^/]*@)?", "", url)
    return bare.replace(":", "/").rstrip("/").removesuffix(".git").lower()


@contextmanager
def syncing(ws: Workspace, remote: Remote) -> Iterator[None]:
    """One push or pull at a time. Writers are not kept waiting for the network."""
    with exclusive(ws.store.git_dir / "kb-sync"):
        with locked(ws.store):  # Also clears the locks that a killed fetch left.
            register(remote, (ws.store.head_ref() or BRANCH).removeprefix("refs/heads/"))
        yield


def is_private(ws: Workspace, remote: Remote) -> bool:
    return remote.destination in read_lines(ws, _PRIVATE)


def mark_private(ws: Workspace, remote: Remote, private: bool) -> None:
    """The mark belongs to the address, so a changed remote asks again."""
    others = read_lines(ws, _PRIVATE) - {remote.destination}
    write_lines(ws, _PRIVATE, others | {remote.destination} if private else others)


def read_lines(ws: Workspace, name: str) -> set[str]:
    data = read_bytes(ws.places.in_state("sync", name)) or b""
    return set(data.decode(errors="replace").splitlines())


def write_lines(ws: Workspace, name: str, lines: set[str]) -> None:
    if lines != read_lines(ws, name):
        data = "".join(f"{line}\n" for line in sorted(lines)).encode(errors="replace")
        write_atomic(ws.places.in_state("sync", name), data, durable=True)
