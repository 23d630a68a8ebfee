"""Undoes `kb init`, but for the vault: the knowledge stays."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from kbgit.base import inbox, local_files, paths
from kbgit.base.errors import KbError
from kbgit.base.files import remove, write_atomic
from kbgit.base.paths import Places
from kbgit.features.setup.init import wired_agents
from kbgit.features.setup.wiring.entries import Agent
from kbgit.features.setup.wiring.install import AGENTS, agent_named, present_entries, unwire
from kbgit.features.sync.remote import find_remote
from kbgit.features.sync.standing import count_unpushed, open_request
from kbgit.vault.workspace import Workspace, enabled_vaults, open_workspace
from kbgit.wiki.change import counted


@dataclass(frozen=True)
class Uninstalled:
    steps: tuple[str, ...]
    kept: tuple[str, ...]  # why an agent stays wired
    dry_run: bool
    warnings: tuple[str, ...] = ()  # of work that only this machine has


def uninstall(
    ws: Workspace | None,
    *,
    agents: tuple[str, ...] = (),
    everywhere: bool = False,
    dry_run: bool = False,
    confirm: Callable[[tuple[str, ...]], bool] | None = None,
) -> Uninstalled:
    """Switch kb off for one vault or for all. With `agents`, only unwire those.

    One set of hooks serves every project, so it goes when the last project that uses it does.
    """
    leaving, staying = _divide_vaults(ws, everywhere)
    to_unwire, kept = _divide_agents(agents, staying)
    steps = []
    if not agents:
        steps += [f"Stop hooks from using {places.vault}" for places in leaving]
    for agent in to_unwire:
        steps += [f"Remove {each.describe()} from {each.path}" for each in present_entries(agent)]
    warnings: tuple[str, ...] = ()
    if not agents:
        warnings = tuple(line for places in leaving for line in _unshared_work(places))
    if dry_run:
        return Uninstalled(tuple(steps), tuple(kept), dry_run=True, warnings=warnings)
    if steps and confirm and not confirm((*steps, *warnings)):
        raise KbError("nothing was changed")
    for agent in to_unwire:
        unwire(agent)
    for places in leaving:
        _switch_off(places, agents)
    return Uninstalled(tuple(steps), tuple(kept), dry_run=False, warnings=warnings)


def _unshared_work(places: Places) -> Iterator[str]:
    """Yield a warning for what the vault's remote lacks. A damaged vault must not stop this."""
    if not paths.is_vault(places.vault):
        return
    with suppress(Exception):
        ws = open_workspace(places.vault)
        remote = find_remote(ws)
        if remote is None:
            return
        unpushed = count_unpushed(ws, remote)
        is_only_the_template = not ws.store.parents(ws.store.head())
        if unpushed and not is_only_the_template and not open_request(ws, remote):
            work = counted(unpushed, "unpushed commit")
            yield f"warning: {ws.vault} has {work}; `kb push` shares them"
        if queued := len(inbox.queued(places)):
            work = counted(queued, "session")
            yield f"warning: {ws.vault} has {work} yet to capture; `kb push` does that too"


def _divide_vaults(ws: Workspace | None, everywhere: bool) -> tuple[list[Places], list[Places]]:
    """Return the vaults to switch off, and those that go on using the hooks."""
    leaving, staying = [], []
    for places in enabled_vaults():
        if everywhere or (ws and places.id == ws.places.id):
            leaving.append(places)
        elif _is_in_use(places):
            staying.append(places)
    return leaving, staying


def _divide_agents(names: tuple[str, ...], staying: list[Places]) -> tuple[list[Agent], list[str]]:
    """Return the agents to unwire, and the reason why each of the others stays wired."""
    to_unwire, reasons = [], []
    for agent in map(agent_named, names or AGENTS):
        users = [places.vault for places in staying if agent.name in wired_agents(places)]
        if users:
            reasons.append(f"{agent.title} stays wired for {', '.join(users)}")
        elif present_entries(agent):
            to_unwire.append(agent)
    return to_unwire, reasons


def _switch_off(places: Places, agents: tuple[str, ...]) -> None:
    """Record that the vault no longer uses `agents`. With none named, disable the vault."""
    if agents:
        remaining = [name for name in wired_agents(places) if name not in agents]
        write_atomic(places.in_state(local_files.AGENTS), " ".join(remaining).encode())
    else:
        write_atomic(places.in_state(local_files.AGENTS), b"")
        remove(places.in_state(local_files.ENABLED))


def _is_in_use(places: Places) -> bool:
    """Return True if the vault or its project still exists, and so still needs the hooks."""
    if paths.read_id(os.path.join(places.vault, ".git")) == places.id:
        return True
    owner = paths.find_checkout(os.path.dirname(places.vault)) if places.vault else None
    return owner is not None and paths.read_id(owner.common_dir) == places.id
