"""Checks that the loop can work: the vault, the wiring, the back end and the injection."""

import json
import os
import platform
import shutil
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http import HTTPStatus

from kbgit.base.errors import KbError
from kbgit.base.failures import failures
from kbgit.base.git import git_text, supported_git_version
from kbgit.base.log import log_path, write_log
from kbgit.base.relocation import project_places
from kbgit.features.query.context import session_context
from kbgit.features.setup.ci import has_workflows, workflow_problems
from kbgit.features.setup.init import wired_agents
from kbgit.features.setup.wiring.entries import Agent
from kbgit.features.setup.wiring.hook_commands import as_client_runs
from kbgit.features.setup.wiring.install import AGENTS, missing_entries, switched_off
from kbgit.hook.main import CHECK_ANSWER, CHECK_VARIABLE
from kbgit.inject.brief import BUDGETS
from kbgit.inject.client_files import instruction_files
from kbgit.inject.inject_text import CLIENT_CAP, size
from kbgit.llm.backends import API_BACKENDS, CLIENT_BACKENDS
from kbgit.privacy.redact import redact
from kbgit.store.backup import open_backup
from kbgit.store.git_hook import has_current_hook, has_foreign_hook
from kbgit.store.repository import BRANCH
from kbgit.vault.error_handler import screened_traceback
from kbgit.vault.models import check_backend, client_login, try_api_login
from kbgit.vault.settings import SETTINGS
from kbgit.vault.spend import spend
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import counted

OK, WARNING, ERROR = "ok", "warning", "error"
_OWN_MEMORY = {
    "claude": "its auto memory (MEMORY.md)",
    "codex": "its own memories",
    "gemini": "the memories that it saves in GEMINI.md",
}


@dataclass(frozen=True)
class Check:
    name: str
    level: str
    message: str
    hint: str = ""


Verdict = tuple[str, str, str]  # level, message, hint
Verdicts = Iterator[Verdict]


def doctor(ws: Workspace) -> list[Check]:
    """Run every check, even after one has failed, and return the results. No model is called."""
    checks: dict[str, Callable[[Workspace], Verdicts]] = {
        "versions": _versions,
        "vault": _vault,
        "backup": _backup,
        "settings": _settings,
        "wiring": _wiring,
        "back end": _backend,
        "injection": _injection,
        "own memory": _own_memory,
        "CI": _ci,
        "background": _background,
        "log": _log,
    }
    found = []
    for name, check in checks.items():
        try:
            for verdict in check(ws):
                found.append(Check(name, *verdict))
        except KbError as error:
            found.append(Check(name, ERROR, error.message, error.hint))
        except Exception as error:  # Damage takes every form, and is what this is run for.
            write_log(f"doctor, {name}", screened_traceback(error))
            found.append(Check(name, ERROR, f"{type(error).__name__}: {error}"))
    return found


def _versions(ws: Workspace) -> Verdicts:
    git, python = supported_git_version(), platform.python_version()
    yield OK, f"git {git}, Python {python}, SQLite {sqlite3.sqlite_version}", ""


def _vault(ws: Workspace) -> Verdicts:
    ws.store.check_has_history()
    checked = ws.store.git("fsck", "--connectivity-only", "--no-dangling", check=False)
    if checked.returncode:
        reason = (checked.stderr + checked.stdout).decode(errors="replace").partition("\n")[0]
        hint = f"move {ws.vault} away; the next kb command restores it from the backup"
        yield ERROR, f"its repository is damaged: {reason}", hint
        return
    yield OK, f"{ws.vault} is sound", ""
    if ws.store.head_ref() != BRANCH:
        yield WARNING, "it is not on kb/memory", f"run `git -C {ws.vault} switch kb/memory`"
    if has_foreign_hook(ws.store.git_dir):
        yield WARNING, "its pre-commit hook is not kb's", "have it run `kb lint --staged`"
    elif not has_current_hook(ws.store.git_dir):
        yield ERROR, "its pre-commit hook is missing or out of date", "run `kb init`"
    if ws.code_root and ws.vault.is_relative_to(ws.code_root):
        shown = git_text(ws.code_root, "status", "--porcelain", "--", str(ws.vault), check=False)
        if shown:
            yield ERROR, "it shows in the project's `git status`", "run `kb init`"


def _backup(ws: Workspace) -> Verdicts:
    backup = open_backup(ws.places)
    if backup and backup.ref(BRANCH) == ws.store.head():
        yield OK, "up to date with the vault", ""
    elif backup:
        yield WARNING, "behind the vault", "run `kb init`"
    else:
        yield WARNING, "there is none", "run `kb init`"


def _settings(ws: Workspace) -> Verdicts:
    chosen = [key for key in SETTINGS if ws.settings.lookup(key)[1] != "default"]
    yield OK, f"set: {', '.join(chosen)}" if chosen else "all defaults", ""


def _wiring(ws: Workspace) -> Verdicts:
    project = project_places(ws.checkout) if ws.checkout else None
    if not (ws.places.enabled and (project or not ws.checkout)):
        yield ERROR, "hooks do not act on this vault", "run `kb init`"
    agents = [agent for name, agent in AGENTS.items() if name in wired_agents(ws.places)]
    if not agents:
        yield WARNING, "no agent is wired", "run `kb init`, unless you use the Claude Code plugin"
    for agent in agents:
        yield _agent_wiring(agent, str(ws.cwd))
    if agents and not shutil.which("kb"):
        yield WARNING, "`kb` is not on PATH, so agents can use only its MCP tools", "add it"


def _agent_wiring(agent: Agent, cwd: str) -> Verdict:
    """Return the first thing that keeps this agent from using kb, or that all is well."""
    if missing := missing_entries(agent):
        files = " and ".join(str(entries.path) for entries in missing)
        message = f"{agent.title}: kb's entries are missing or out of date in {files}"
        return ERROR, message, f"run `kb init --agent {agent.name}`"
    if where := switched_off(agent):
        return ERROR, f"{agent.title}: hooks are switched off by {where}", "remove that setting"
    if problem := _try_hooks(agent, cwd):
        return ERROR, f"{agent.title}: the hook does not run: {problem}", "reinstall kb"
    return OK, f"{agent.title} has the hooks and the MCP server", agent.trust_step


def _try_hooks(agent: Agent, cwd: str) -> str:
    """Run each distinct hook command as the client would. Return the first error, or ""."""
    commands = {}
    for entries in agent.entries():
        for event, group in entries.hooks.items():
            for hook in group["hooks"]:
                command = as_client_runs(hook)
                commands[str(command)] = (command, event)
    for command, event in commands.values():
        if problem := _try_hook(command, event, cwd):
            return problem
    return ""


def _try_hook(command: list[str] | str, event: str, cwd: str) -> str:
    """Send one event to a hook, which is told to act on nothing. Return its error, or ""."""
    try:
        done = subprocess.run(
            command,
            input=json.dumps({"hook_event_name": event, "cwd": cwd}),
            cwd=cwd,
            env={**os.environ, CHECK_VARIABLE: "1", "KB_CHILD": ""},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=60,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if done.stdout.strip() == CHECK_ANSWER:
        return ""
    last_line = done.stderr.strip().rpartition("\n")[2]
    return last_line or "it gave no answer"


def _backend(ws: Workspace) -> Verdicts:
    name = ws.settings.text("backend")
    if problem := check_backend(ws):
        yield ERROR, f"{name}: {problem}", ""
        return
    # A client that is not logged in raises, and that is reported as this check's error.
    login = client_login(ws.settings, name) if name in CLIENT_BACKENDS else None
    status = try_api_login(ws.settings, name)
    if status == HTTPStatus.UNAUTHORIZED:
        yield ERROR, f"{name}: the server refuses the key (401)", "set KB_API_KEY to a valid one"
    elif paused := spend(ws).paused:
        yield WARNING, f"{name}: the worker is paused, as {paused}", ""
    elif login and login.warning:
        yield WARNING, f"{name}: {login.warning}", ""
    elif login:
        yield OK, f"{name}, on {redact(login.payer)}", ""
    elif status == HTTPStatus.OK:
        yield OK, f"{name}: the server accepts the login", ""
    elif status:  # A gateway may have no list of models, and a key may lack the right to read it.
        level = OK if status == HTTPStatus.NOT_FOUND else WARNING
        yield level, f"{name}: the login is untested, as listing models gave {status}", ""
    elif name in API_BACKENDS:
        yield OK, f"{name}: the login to {ws.settings.text('provider')} is untested", ""
    else:
        yield OK, name, ""


def _injection(ws: Workspace) -> Verdicts:
    context = session_context(ws)
    if context.mode == "off":
        yield WARNING, "it is off", "`kb config inject.mode brief` turns it on"
        return
    budget = "" if context.mode == "eager" else f" of {BUDGETS[context.mode]:,}"
    characters = f"{size(context.text)[1]:,} of {CLIENT_CAP:,} characters"
    yield OK, f"{context.mode}: about {context.tokens:,}{budget} tokens, {characters}", ""
    if "`kb show context.md`" in context.text:
        yield WARNING, "context.md is too long for the budget, and is cut", "shorten it"
    if context.missing_pins:
        message = f"the brief has no room for {counted(context.missing_pins, 'pinned page')}"
        yield WARNING, message, "unpin some, or run `kb config inject.mode eager`"


def _own_memory(ws: Workspace) -> Verdicts:
    """Say, for each wired client, how kb gets along with what the client remembers by itself."""
    root = str(ws.code_root or ws.cwd)
    for name in wired_agents(ws.places) or ("claude",):
        files = instruction_files(name, root, str(ws.cwd))
        names = ", ".join(dict.fromkeys(map(os.path.basename, files)))
        loads = "loads no instruction file here"
        if files:
            loads = f"loads {names} itself, and the brief leaves out what that already says"
        own = f"kb never changes {_OWN_MEMORY[name]}, so both stay in use"
        yield OK, f"{AGENTS[name].title} {loads}; {own}; `kb import` copies notes into kb", ""


def _ci(ws: Workspace) -> Verdicts:
    if ws.checkout is None:
        return
    if not has_workflows(ws):
        yield OK, "no workflows; `kb init --ci` writes them for GitHub", ""
        return
    problems = list(workflow_problems(ws))
    for message, hint in problems:
        yield WARNING, message, hint
    if not problems:
        yield OK, "the workflows are on the code and on the memory branch", ""


def _background(ws: Workspace) -> Verdicts:
    failed = failures(ws.places)
    for when, task, message in failed:
        yield WARNING, f"{task} failed at {when}: {message}", ""
    if not failed:
        yield OK, "no failures", ""


def _log(ws: Workspace) -> Verdicts:
    if os.path.exists(log_path()):
        yield OK, f"tracebacks are in {log_path()}", ""
    else:
        yield OK, f"empty; failures go to {log_path()}, and with KB_DEBUG=1 every step", ""
