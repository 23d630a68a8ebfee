"""Undoes `kb init`, but for the vault: the knowledge stays."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from kbgit.base import paths
from kbgit.base.errors import KbError
from kbgit.base.files import remove, write_atomic
from kbgit.base.paths import Places
from kbgit.features.setup.init import wired_agents
from kbgit.features.setup.wiring.install import AGENTS, agent_named, present_entries, unwire
from kbgit.vault.workspace import Workspace, enabled_vaults


@dataclass(frozen=True)
class Uninstalled:
    steps: tuple[str, ...]
    kept: tuple[str, ...]  # why an agent stays wired
    dry_run: bool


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
    enabled = enabled_vaults()
    leaving = [p for p in enabled if everywhere or (ws and p.id == ws.places.id)]
    staying = [p for p in enabled if p not in leaving and _is_in_use(p)]
    steps = [] if agents else [f"Stop hooks from using {places.vault}" for places in leaving]
    unwired, kept = [], []
    for agent in map(agent_named, agents or AGENTS):
        if users := [places.vault for places in staying if agent.name in wired_agents(places)]:
            kept.append(f"{agent.title} stays wired for {', '.join(users)}")
        elif files := present_entries(agent):
            unwired.append(agent)
            steps += [f"Remove {entries.describe()} from {entries.path}" for entries in files]
    if not dry_run:
        if steps and confirm and not confirm(tuple(steps)):
            raise KbError("nothing was changed")
        for agent in unwired:
            unwire(agent)
        for places in leaving:
            rest = [name for name in wired_agents(places) if agents and name not in agents]
            write_atomic(places.in_state("agents"), " ".join(rest).encode())
            if not agents:
                remove(places.in_state("enabled"))
    return Uninstalled(tuple(steps), tuple(kept), dry_run)


def _is_in_use(places: Places) -> bool:
    """A deleted project must not keep the hooks installed for ever."""
    if paths.read_id(os.path.join(places.vault, ".git")) == places.id:
        return True
    owner = paths.find_checkout(os.path.dirname(places.vault)) if places.vault else None
    return owner is not None and paths.read_id(owner.common_dir) == places.id
