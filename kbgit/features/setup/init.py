"""Sets a project up. It plans first, so that the user can be told what will change."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kbgit.base import paths
from kbgit.base.errors import KbError, UsageError
from kbgit.base.files import append_line, read_bytes, read_line, write_atomic
from kbgit.base.git import git_text
from kbgit.base.launcher import record_installation
from kbgit.base.paths import Checkout, Places
from kbgit.features.setup.backend_choice import BackendChoice, choose_backend
from kbgit.features.setup.wiring.entries import Agent
from kbgit.features.setup.wiring.install import agent_named, missing_entries, wire
from kbgit.features.sync.remote import has_address, open_offer, record_remote
from kbgit.features.sync.team_remote import FILE, TeamRemote, read_team_remote
from kbgit.privacy.redact import redact
from kbgit.store import create, transaction
from kbgit.store.git_hook import has_current_hook, has_foreign_hook
from kbgit.store.identity import commit_identity
from kbgit.store.remote import absolute
from kbgit.vault.caches import refresh_caches
from kbgit.vault.models import check_backend
from kbgit.vault.publish import back_up
from kbgit.vault.settings import SETTINGS
from kbgit.vault.workspace import (
    NoVault,
    Workspace,
    check_is_no_worktree,
    enable,
    open_workspace,
    owner_of,
)


@dataclass(frozen=True)
class InitOptions:
    backend: str = ""  # "" keeps the one in use, or chooses one for a new vault
    agents: tuple[str, ...] | None = None  # None is those chosen before, or else Claude Code
    personal: bool = False
    remote: str = ""
    ci: bool = False
    ci_url: str = ""  # where CI installs kb from; "" leaves that to a repository variable
    vault: str | None = None


@dataclass(frozen=True)
class InitPlan:
    options: InitOptions
    cwd: Path
    vault: Path
    checkout: Checkout | None
    agents: tuple[Agent, ...]
    steps: tuple[str, ...]
    is_new: bool
    edits_agents: bool
    backend_choice: BackendChoice


@dataclass(frozen=True)
class InitResult:
    vault: Path
    created: bool
    backend: str
    agents: tuple[str, ...]
    steps: tuple[str, ...]
    notices: tuple[str, ...]  # warnings, and what is left for the user to do


def init(
    cwd: Path,
    options: InitOptions,
    confirm: Callable[[InitPlan], bool] | None = None,
    agrees_to: Callable[[TeamRemote], bool] | None = None,
) -> InitResult:
    """Set the project up. `agrees_to` is asked about a remote that the project names."""
    plan = plan_init(cwd, options)
    if confirm and not confirm(plan):
        raise KbError("nothing was changed", "`kb init --agent none` leaves agents' settings alone")
    return _apply(plan, agrees_to)


def plan_init(cwd: Path, options: InitOptions) -> InitPlan:
    _check(options)
    checkout = None if options.personal else paths.find_checkout(str(cwd))
    vault = _location(cwd, checkout, options)
    if not options.personal:
        checkout = _project_for(vault, cwd, checkout)
    ws = open_workspace(vault, cwd) if paths.is_vault(str(vault)) else None
    names = options.agents
    if names is None:
        names = (ws and wired_agents(ws.places)) or ("claude",)
    agents = tuple(agent_named(name) for name in dict.fromkeys(names) if name != "none")
    files = [(agent, entries) for agent in agents for entries in missing_entries(agent)]
    git_dir = vault / ".git"
    choice = BackendChoice()
    if not ws:
        choice = choose_backend([agent.name for agent in agents], options.backend)
    possible = {
        f"Create the vault {vault}, a git repository on the branch kb/memory": not ws,
        "Install the vault's pre-commit hook": (
            not has_current_hook(git_dir) and not (ws and has_foreign_hook(git_dir))
        ),
        "Hide the vault from the project's git, in info/exclude": _exclusion(checkout, vault),
        "Let agents' hooks use this vault": not (ws and _is_enabled(ws, checkout)),
        **{
            f"Set {key} to {redact(value)}": not ws or ws.settings.text(key) != value
            for key, value in _chosen_settings(cwd, options).items()
        },
        choice.step: choice.step,
        **{f"Add {e.describe()} for {agent.title} to {e.path}": True for agent, e in files},
        "Write the GitHub workflows that lint memory and report stale pages": options.ci,
    }
    steps = tuple(step for step, is_needed in possible.items() if is_needed)
    return InitPlan(options, cwd, vault, checkout, agents, steps, not ws, bool(files), choice)


def wired_agents(places: Places) -> tuple[str, ...]:
    """The agents that `kb init` wired for this vault."""
    return tuple(read_line(places.in_state("agents")).split())


def _apply(plan: InitPlan, agrees_to: Callable[[TeamRemote], bool] | None) -> InitResult:
    # First, so that the project's `git status` is clean even if a later step fails.
    if plan.checkout and (line := _exclusion(plan.checkout, plan.vault)):
        append_line(_exclude_file(plan.checkout), line)
    if plan.is_new:
        create.create_vault(plan.vault, project=Path(plan.checkout.root) if plan.checkout else None)
    ws = open_workspace(plan.vault, plan.cwd)
    with transaction.locked(ws.store):
        create.prepare(ws.store)
        commit_identity(ws.store.git_dir, ws.code_root)  # For plain git in the vault.
        for key, value in _chosen_settings(plan.cwd, plan.options).items():
            ws.settings.set(key, value)
        # A vault that was deleted and made again still has its settings.
        if plan.backend_choice.backend and ws.settings.lookup("backend")[1] == "default":
            ws.settings.set("backend", plan.backend_choice.backend)
        names = sorted({*wired_agents(ws.places), *(agent.name for agent in plan.agents)})
        write_atomic(ws.places.in_state("agents"), " ".join(names).encode(), durable=True)
        enable(ws)
        back_up(ws)
    record_installation()
    for agent in plan.agents:
        wire(agent)
    notices = _share(ws, plan, agrees_to) + _write_workflows(ws, plan)
    refresh_caches(ws)
    if has_foreign_hook(ws.store.git_dir):
        notices.append("The vault keeps its own pre-commit hook; have it run `kb lint --staged`.")
    notices += plan.backend_choice.notices
    if problem := check_backend(ws):
        notices.append(f"The back end cannot be used yet: {problem}.")
    notices += [agent.trust_step for agent in plan.agents if plan.steps and agent.trust_step]
    backend = ws.settings.text("backend")
    return InitResult(ws.vault, plan.is_new, backend, tuple(names), plan.steps, tuple(notices))


def _share(
    ws: Workspace, plan: InitPlan, agrees_to: Callable[[TeamRemote], bool] | None
) -> list[str]:
    """Settle which remote the vault uses, and adopt its memory. Return what to tell the user."""
    try:
        offer = open_offer(ws)
    except KbError as error:
        return [f"{error.message}; {error.hint}."]
    if offer:
        if not (agrees_to and agrees_to(offer)):
            return [
                f"{FILE} says that this project's memory is at {offer}. kb shares nothing until"
                f" you choose; to use it, run `{offer.join_command}`."
            ]
        ws.settings.set("remote", absolute(offer.address, ws.code_root or ws.vault))
    notices: list[str] = []
    is_chosen_now = bool(offer or plan.options.remote)
    if is_chosen_now:
        _use_team_branch(ws)
        notices += filter(None, [record_remote(ws)])
    if is_chosen_now or (plan.is_new and _has_remote(ws)):
        from kbgit.features.sync.automatic import adopt

        if pulled := adopt(ws):
            notices += ["Adopted the memory that the remote already holds.", *pulled.notices]
    return notices


def _use_team_branch(ws: Workspace) -> None:
    """Take the branch that the project names with the address, if that address was chosen."""
    if ws.code_root is None or ws.settings.lookup("branch")[1] != "default":
        return
    with suppress(KbError):
        team = read_team_remote(ws.code_root)
        if team and team.branch != ws.settings.text("branch") and has_address(ws, team):
            ws.settings.set("branch", team.branch)


def _write_workflows(ws: Workspace, plan: InitPlan) -> list[str]:
    notices: list[str] = []
    if plan.options.ci:
        from kbgit.features.setup.ci import URL_VARIABLE, write_workflows

        written = write_workflows(ws, plan.options.ci_url)
        notices.append(f"Commit {written.code_workflow}, and run `kb push`.")
        if not plan.options.ci_url:
            notices.append(
                f"Set the repository variable {URL_VARIABLE} to a URL that pip can install kb"
                " from, or run `kb init --ci URL`."
            )
    return notices


def _has_remote(ws: Workspace) -> bool:
    return bool(ws.settings.text("remote") or (ws.code_root and git_text(ws.code_root, "remote")))


def _check(options: InitOptions) -> None:
    backends = SETTINGS["backend"].choices
    if options.backend and options.backend not in backends:
        hint = f"choose from {', '.join(backends)}"
        raise UsageError(f"there is no back end `{options.backend}`", hint)
    if options.agents and "none" in options.agents and {*options.agents} != {"none"}:
        raise UsageError("`--agent none` contradicts the other agents", "give one or the other")
    if options.remote.startswith("-"):
        raise UsageError(f"{options.remote} is not a remote", "give a git URL or a remote's name")
    if options.personal and (options.ci or options.vault):
        raise UsageError("--global is always ~/kb, and has no project", "drop --ci and -p")
    if options.ci_url:
        from kbgit.features.setup.ci import check_install_url

        check_install_url(options.ci_url)


def _chosen_settings(cwd: Path, options: InitOptions) -> dict[str, str]:
    remote = options.remote
    if "/" in remote and (cwd / remote).is_dir():
        remote = str((cwd / remote).resolve())  # The worker runs from other folders.
    return {
        key: value for key, value in (("backend", options.backend), ("remote", remote)) if value
    }


def _location(cwd: Path, checkout: Checkout | None, options: InitOptions) -> Path:
    if options.personal:
        return _unless_taken(Path(paths.personal_vault()))
    if named := options.vault or os.environ.get("KB_VAULT"):
        folder = (cwd / os.path.expanduser(named)).resolve()
        if not (checkout and str(folder) in (checkout.root, checkout.default_vault)):
            return _unless_taken(folder)
    if checkout is None:
        hint = "run `git init` first, or make a personal vault with `kb init --global`"
        raise KbError(f"{cwd} is not in a git repository", hint)
    vault = Path(checkout.default_vault)
    try:
        return open_workspace(checkout.root, cwd).vault
    except NoVault:
        if vault.is_symlink() or vault.is_file():
            raise
    check_is_no_worktree(str(vault))
    if vault.is_dir() and git_text(vault.parent, "ls-files", "--", vault.name, check=False):
        # Merely untracked, its pages and prompts would pass for this user's own hand edits.
        hint = "`git mv .kb kb-notes`, then `kb import` what you trust; or choose a folder with -p"
        raise KbError(f"the project's own history holds {vault}", hint)
    return vault


def _project_for(vault: Path, cwd: Path, checkout: Checkout | None) -> Checkout | None:
    """Return the project that the vault will serve. Refuse a vault that is not its to take."""
    owner = owner_of(str(vault))
    if checkout is None:
        return owner
    if str(vault) == paths.personal_vault():
        raise KbError(
            f"{vault} is your personal vault, which every project reads",
            "run `kb init --global` for it, or `kb init` for a vault of this project's own",
        )
    if owner is None or owner.common_dir == checkout.common_dir:
        return checkout
    submodule = paths.find_worktree(str(cwd))
    if submodule and submodule.common_dir == owner.common_dir:
        return submodule
    raise KbError(
        f"{vault} belongs to the project {owner.main_root}, and its pages refer to that code",
        "run `kb init` for a vault of this project's own; two projects can share one that is"
        " outside both, with `kb init --vault-path FOLDER` in each",
    )


def _unless_taken(folder: Path) -> Path:
    """A new vault would commit whatever is in its folder."""
    check_is_no_worktree(str(folder))
    if folder.is_dir() and not paths.is_vault(str(folder)):
        # What a first run that is racing this one has made so far does not count.
        others = [name for name in os.listdir(folder) if not name.endswith(".kbtmp")]
        if others and not paths.read_id(str(folder / ".git")):
            hint = "move it away; `kb import` can bring its notes in afterwards"
            raise KbError(f"{folder} already holds files, and is not a vault", hint)
    return folder


def _is_enabled(ws: Workspace, checkout: Checkout | None) -> bool:
    return ws.places.enabled and (
        not checkout or paths.read_id(checkout.common_dir) == ws.places.id
    )


def _exclusion(checkout: Checkout | None, vault: Path) -> str:
    """What info/exclude still needs in order to hide the vault, or ""."""
    if checkout is None:
        return ""
    patterns = [f"/{paths.VAULT_FOLDER}"]
    if vault.is_relative_to(checkout.root) and str(vault) != checkout.default_vault:
        relative = vault.relative_to(checkout.root).as_posix()
        patterns.append("/" + "".join(f"\\{c}" if c in "\\*?[ " else c for c in relative))
    present = os.fsdecode(read_bytes(_exclude_file(checkout)) or b"")
    missing = "\n".join(pattern for pattern in patterns if pattern not in present.splitlines())
    return "\n" + missing if missing and present[-1:] not in ("", "\n") else missing


def _exclude_file(checkout: Checkout) -> str:
    return os.path.join(checkout.common_dir, "info", "exclude")
