"""Sets a project up. It plans first, so that the user can be told what will change."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kbgit.base import local_files, paths
from kbgit.base.errors import KbError, UsageError
from kbgit.base.files import read_line, write_atomic
from kbgit.base.git import git_text, supported_git_version
from kbgit.base.launcher import record_installation
from kbgit.base.paths import Checkout, Places
from kbgit.features.setup.backend_choice import BackendChoice, choose_backend
from kbgit.features.setup.pre_commit_config import CONFIG_FILE, ConfigEdit, plan_hooks, write_hooks
from kbgit.features.setup.vault_folder import (
    choose_folder,
    hide_vault,
    missing_exclusions,
    project_for,
    unless_taken,
)
from kbgit.features.setup.wiring.entries import Agent
from kbgit.features.setup.wiring.install import agent_named, missing_entries, wire
from kbgit.features.sync.remote import has_address, open_offer, record_remote
from kbgit.features.sync.team_remote import FILE, TeamRemote, read_team_remote
from kbgit.privacy.redact import redact
from kbgit.store import create, transaction
from kbgit.store.git_hook import has_current_hook, has_foreign_hook
from kbgit.store.identity import commit_identity
from kbgit.store.remote import absolute
from kbgit.vault.caches.refresh import refresh_caches
from kbgit.vault.models import check_backend
from kbgit.vault.publish import back_up
from kbgit.vault.settings import SETTINGS
from kbgit.vault.workspace import (
    Workspace,
    enable,
    open_workspace,
)

WORKFLOWS_STEP = "Write the GitHub workflows that lint memory and report stale pages"


@dataclass(frozen=True)
class InitOptions:
    backend: str = ""  # "" keeps the one in use, or chooses one for a new vault
    agents: tuple[str, ...] | None = None  # None is those chosen before, or else Claude Code
    personal: bool = False
    remote: str = ""
    ci: bool = False
    ci_url: str = ""  # where CI installs kb from; "" leaves that to a repository variable
    vault: str | None = None
    pre_commit: bool = False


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
    config_edit: ConfigEdit | None  # of the project's .pre-commit-config.yaml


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
    """Return what `init` would change. Nothing is written."""
    _check(options)
    supported_git_version()
    if options.personal:
        checkout = None
        vault = unless_taken(Path(paths.personal_vault()))
    else:
        checkout = paths.find_checkout(str(cwd))
        vault = choose_folder(cwd, checkout, options.vault)
        checkout = project_for(vault, cwd, checkout)
    ws = None
    if paths.is_vault(str(vault)):
        ws = open_workspace(vault, cwd)
    agents = _chosen_agents(ws, options)
    choice = BackendChoice()
    if not ws:
        choice = choose_backend([agent.name for agent in agents], options.backend)
    agent_steps = [
        f"Add {entries.describe()} for {agent.title} to {entries.path}"
        for agent in agents
        for entries in missing_entries(agent)
    ]
    config_edit = _plan_pre_commit(cwd, options)
    steps = [
        *_vault_steps(ws, vault, checkout),
        *_setting_steps(ws, _chosen_settings(cwd, options), choice),
        *agent_steps,
        *_project_steps(options, config_edit),
    ]
    return InitPlan(
        options,
        cwd,
        vault,
        checkout,
        agents,
        tuple(steps),
        is_new=ws is None,
        edits_agents=bool(agent_steps),
        backend_choice=choice,
        config_edit=config_edit,
    )


def _chosen_agents(ws: Workspace | None, options: InitOptions) -> tuple[Agent, ...]:
    """Return the agents that were named, or else those wired before, or else Claude Code."""
    names = options.agents
    if names is None:
        wired_before = wired_agents(ws.places) if ws else ()
        names = wired_before or ("claude",)
    return tuple(agent_named(name) for name in dict.fromkeys(names) if name != "none")


def _plan_pre_commit(cwd: Path, options: InitOptions) -> ConfigEdit | None:
    if not options.pre_commit:
        return None
    worktree = paths.find_worktree(str(cwd))
    if worktree is None:
        raise UsageError("--pre-commit needs a code repository", "run it in a project")
    return plan_hooks(Path(worktree.root))


def _vault_steps(ws: Workspace | None, vault: Path, checkout: Checkout | None) -> Iterator[str]:
    git_dir = vault / ".git"
    if not ws:
        yield f"Create the vault {vault}, a git repository on the branch kb/memory"
    keeps_own_hook = ws and has_foreign_hook(git_dir)
    if not has_current_hook(git_dir) and not keeps_own_hook:
        yield "Install the vault's pre-commit hook"
    if missing_exclusions(checkout, vault):
        yield "Hide the vault from the project's git, in info/exclude"
    if not (ws and _is_enabled(ws, checkout)):
        yield "Let agents' hooks use this vault"


def _setting_steps(
    ws: Workspace | None, settings: dict[str, str], choice: BackendChoice
) -> Iterator[str]:
    for key, value in settings.items():
        if not ws or ws.settings.text(key) != value:
            yield f"Set {key} to {redact(value)}"
    if choice.step:
        yield choice.step


def _project_steps(options: InitOptions, config_edit: ConfigEdit | None) -> Iterator[str]:
    if options.ci:
        yield WORKFLOWS_STEP
    if config_edit:
        yield f"Add {' and '.join(config_edit.hook_ids)} to {config_edit.path}"


def wired_agents(places: Places) -> tuple[str, ...]:
    """Return the names of the agents that `kb init` wired for this vault."""
    return tuple(read_line(places.in_state(local_files.AGENTS)).split())


def _apply(plan: InitPlan, agrees_to: Callable[[TeamRemote], bool] | None) -> InitResult:
    """Carry out the plan."""
    # First, so that the project's `git status` is clean even if a later step fails.
    project = None
    if plan.checkout:
        project = Path(plan.checkout.root)
        hide_vault(plan.checkout, plan.vault)
    if plan.is_new:
        create.create_vault(plan.vault, project=project)
    ws = open_workspace(plan.vault, plan.cwd)
    names = _configure(ws, plan)
    record_installation()
    for agent in plan.agents:
        wire(agent)
    # Planned again, because the file may have been saved while the user was being asked.
    if config_edit := _plan_pre_commit(plan.cwd, plan.options):
        write_hooks(config_edit)
    notices = _share(ws, plan, agrees_to) + _write_workflows(ws, plan)
    refresh_caches(ws)
    notices += _left_to_do(ws, plan)
    backend = ws.settings.text("backend")
    return InitResult(ws.vault, plan.is_new, backend, tuple(names), plan.steps, tuple(notices))


def _configure(ws: Workspace, plan: InitPlan) -> list[str]:
    """Save the settings, switch the vault on and back it up. Return its agents' names."""
    with transaction.locked(ws.store):
        create.prepare(ws.store)
        commit_identity(ws.store.git_dir, ws.code_root)  # For plain git in the vault.
        for key, value in _chosen_settings(plan.cwd, plan.options).items():
            ws.settings.set(key, value)
        # A vault that was deleted and made again still has its settings.
        if plan.backend_choice.backend and ws.settings.lookup("backend")[1] == "default":
            ws.settings.set("backend", plan.backend_choice.backend)
        names = sorted({*wired_agents(ws.places), *(agent.name for agent in plan.agents)})
        write_atomic(ws.places.in_state(local_files.AGENTS), " ".join(names).encode(), durable=True)
        enable(ws)
        back_up(ws)
    return names


def _left_to_do(ws: Workspace, plan: InitPlan) -> list[str]:
    """Return warnings, and the steps that only the user can take."""
    notices = []
    if plan.config_edit:
        notices.append(f"Commit {CONFIG_FILE}; `pre-commit install` switches its hooks on.")
    if has_foreign_hook(ws.store.git_dir):
        notices.append("The vault keeps its own pre-commit hook; have it run `kb lint --staged`.")
    notices += plan.backend_choice.notices
    if problem := check_backend(ws):
        notices.append(f"The back end cannot be used yet: {problem}.")
    notices += [agent.trust_step for agent in plan.agents if plan.steps and agent.trust_step]
    return notices


def _share(
    ws: Workspace, plan: InitPlan, agrees_to: Callable[[TeamRemote], bool] | None
) -> list[str]:
    """Decide which remote the vault uses, and adopt its memory. Return what to tell the user."""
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
    return _join_remote(ws, plan.is_new, is_chosen_now=bool(offer or plan.options.remote))


def _join_remote(ws: Workspace, is_new: bool, is_chosen_now: bool) -> list[str]:
    """Record a newly chosen remote, and take in what it holds. Return what to tell the user."""
    notices: list[str] = []
    if is_chosen_now:
        _use_team_branch(ws)
        if notice := record_remote(ws):
            notices.append(notice)
    if is_chosen_now or (is_new and _has_remote(ws)):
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
        if written.needs_variable:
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
    if options.personal and options.pre_commit:
        raise UsageError("--global has no project", "drop --pre-commit")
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


def _is_enabled(ws: Workspace, checkout: Checkout | None) -> bool:
    return ws.places.enabled and (
        not checkout or paths.read_id(checkout.common_dir) == ws.places.id
    )
