"""The user's own Claude Code, on its own login, with no tools and no project settings."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kbgit.llm.call import CUT_OFF, Call, Options, Reply, is_loopback, is_same_server, own_key
from kbgit.llm.child import Finished
from kbgit.llm.client import (
    PLACEHOLDER_KEY,
    Login,
    find_program,
    query_client,
    read_settings,
    run_client,
    scratch_folder,
)
from kbgit.llm.errors import NoAnswer, Unavailable, account_error, brief, http_error

AGENT = "claude"
DEFAULT_MODEL = "sonnet"
MAX_DOLLARS_FOR_ONE_CALL = "1"
_BACKEND = "claude-code"
_ANTHROPIC = "https://api.anthropic.com"
_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
_SETUP_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"
_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_LOGIN_HINT = "run `claude auth login`; to pay with an API key, run `kb config backend anthropic`"
_NO_TOKEN_IN_HOOKS = (
    f"Claude Code keeps {_SETUP_TOKEN} from its hooks, so the worker has no login and sessions"
    " wait for `kb compile`; put the variable under `env` in Claude Code's settings.json, or run"
    " `claude auth login`"
)


@dataclass(frozen=True)
class _Account:
    """One way to run the client: an endpoint with the credential that belongs to it."""

    environment: dict[str, str]
    gateway: str = ""
    is_kb_endpoint: bool = False  # if so, nothing in the client's own settings may apply to it


def check(options: Options) -> None:
    find_program("claude", _BACKEND)


def login(options: Options) -> Login:
    for account in _accounts(options):
        if (status := _login_status(account.environment)) is None:
            continue
        if _SETUP_TOKEN in account.environment:
            in_hooks = _without(account.environment, _SETUP_TOKEN)
            if _login_status(in_hooks) is None:
                return Login(_payer(account, status), _NO_TOKEN_IN_HOOKS)
        return Login(_payer(account, status))
    raise Unavailable("Claude Code is not logged in", _LOGIN_HINT)


def send(call: Call, options: Options) -> Reply:
    for account in _accounts(options):
        result = _run(call, options, account)
        if not (result.get("is_error") and "not logged in" in _said(result).lower()):
            break
    return _reply(result)


def _accounts(options: Options) -> list[_Account]:
    """Return the ways to run the client, each to be tried if the one before has no login."""
    inherited = dict(os.environ)
    gateway = _gateway()
    if options.endpoint and not is_same_server(options.endpoint, gateway or _ANTHROPIC):
        # The client's login and keys were meant for another server.
        environment = _without(inherited, _SETUP_TOKEN) | _endpoint_variables(options)
        return [_Account(environment, options.endpoint, is_kb_endpoint=True)]
    if gateway and _is_gateway_key_withheld():
        # With no token at all, the client would send the gateway the subscription's.
        return [
            _Account(inherited | {"ANTHROPIC_AUTH_TOKEN": own_key() or PLACEHOLDER_KEY}, gateway)
        ]
    if gateway:
        accounts = [_Account(inherited, gateway)]
        if is_loopback(gateway):
            accounts.append(_Account(inherited | {"ANTHROPIC_API_KEY": PLACEHOLDER_KEY}, gateway))
        return accounts
    # The client prefers a key to the subscription, and a stray key's owner would be billed.
    accounts = [_Account(_without(inherited, *_KEYS))]
    if _is_approved(inherited.get("ANTHROPIC_API_KEY", "")):
        accounts.append(_Account(_without(inherited, "ANTHROPIC_AUTH_TOKEN")))
    return accounts


def _endpoint_variables(options: Options) -> dict[str, str]:
    cleared = dict.fromkeys(("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", *_CLOUDS), "")
    key = own_key() or PLACEHOLDER_KEY
    return cleared | {"ANTHROPIC_BASE_URL": options.endpoint, "ANTHROPIC_API_KEY": key}


def _gateway() -> str:
    """Return the server that the user's own sessions go to, or "" if that is Anthropic's."""
    folder = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    in_settings = read_settings(folder / "settings.json").get("env")
    variables = {**os.environ, **(in_settings if isinstance(in_settings, dict) else {})}
    url = str(variables.get("ANTHROPIC_BASE_URL") or "").strip()
    if is_same_server(url, _ANTHROPIC):
        return ""
    return url


def _is_gateway_key_withheld() -> bool:
    """Return True if the session that started this process had a credential that it lacks.

    Claude Code can scrub keys from a hook's environment, and kb runs no project's `apiKeyHelper`.
    """
    if any(os.environ.get(name) for name in _KEYS):
        return False
    if os.environ.get("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB", "") not in ("", "0", "false"):
        return True
    project = os.environ.get("CLAUDE_PROJECT_DIR")
    if not project or Path(project) == Path.home():
        return False
    files = (Path(project, ".claude", name) for name in ("settings.json", "settings.local.json"))
    return any(read_settings(file).get("apiKeyHelper") for file in files)


def _is_approved(key: str) -> bool:
    """Return True if the user said yes when Claude Code asked whether to use this key."""
    state = read_settings(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json"))
    return bool(key) and key[-20:] in state.get("customApiKeyResponses", {}).get("approved", ())


def _without(environment: dict[str, str], *names: str) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in names}


def _login_status(environment: dict[str, str]) -> dict[str, Any] | None:
    """Return what `claude auth status` says, or None if there is no login."""
    with scratch_folder() as scratch:
        command = [find_program("claude", _BACKEND), "auth", "status"]
        done = query_client(command, environment, scratch)
    status = _printed_object(done)
    if status.get("loggedIn") is False:
        return None
    if done.code:
        raise _did_not_run(done)
    return status


def _payer(account: _Account, status: dict[str, Any]) -> str:
    if account.gateway:
        return f"the server at {account.gateway}"
    if status.get("apiProvider", "firstParty") != "firstParty":
        return f"your {status['apiProvider']} account, which is billed for each call"
    if source := status.get("apiKeySource"):
        return f"Claude Code's API key ({source}), which is billed for each call"
    return "your Claude Code login"


def _run(call: Call, options: Options, account: _Account) -> dict[str, Any]:
    variables = {
        # Otherwise `@path` in a prompt sends that file to the model, even with no tools.
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
        "CLAUDE_CODE_MAX_RETRIES": "2",
        # The worker inherits the effort of the session that woke it.
        "CLAUDE_CODE_EFFORT_LEVEL": call.effort,
    }
    # They go in a settings file too, since `env` in the user's settings beats the environment.
    settings: dict[str, Any] = {"env": variables}
    if account.is_kb_endpoint:
        settings = {"env": variables | _endpoint_variables(options), "apiKeyHelper": ""}
    with scratch_folder() as scratch:
        # Files, because Windows limits an argument's length and cuts it at a newline.
        (scratch / "system.md").write_text(call.system, encoding="utf-8")
        (scratch / "settings.json").write_text(json.dumps(settings), encoding="utf-8")
        command = [
            *(find_program("claude", _BACKEND), "-p", "--safe-mode", "--strict-mcp-config"),
            *("--tools", "", "--no-session-persistence", "--output-format", "json"),
            *("--model", options.model, "--effort", call.effort),
            *("--max-budget-usd", MAX_DOLLARS_FOR_ONE_CALL),
            *("--settings", str(scratch / "settings.json")),
            *("--system-prompt-file", str(scratch / "system.md")),
            *("--json-schema", json.dumps(call.schema)),
        ]
        # The first line keeps a prompt that starts with `/` from being run as a command.
        prompt = f"Task: {call.task}\n\n{call.prompt}"
        environment = account.environment | variables
        done = run_client(command, prompt, options.timeout, environment, scratch)
    if result := _printed_object(done):
        return result
    raise _did_not_run(done)


def _printed_object(done: Finished) -> dict[str, Any]:
    try:
        printed = json.loads(done.out)
    except ValueError:
        return {}
    if isinstance(printed, list) and printed:  # The `verbose` setting prints every message.
        printed = printed[-1]
    if isinstance(printed, dict):
        return printed
    return {}


def _did_not_run(done: Finished) -> Unavailable:
    return Unavailable(
        f"claude exited with {done.code}: {brief(done.err or done.out) or 'no output'}",
        "update Claude Code, and check that `claude -p hello` works",
    )


def _reply(result: dict[str, Any]) -> Reply:
    cost = float(result.get("total_cost_usd") or 0)
    said = _said(result)
    if not result.get("is_error"):
        answer = result.get("structured_output")
        return Reply(said if answer is None else json.dumps(answer), cost)
    if isinstance(status := result.get("api_error_status"), int):
        raise http_error(_BACKEND, status, said)
    if error := account_error(_BACKEND, said, _LOGIN_HINT):
        raise error
    if cost:
        is_cut_off = "output token maximum" in said
        return Reply("", cost, problem=CUT_OFF if is_cut_off else f"it failed: {brief(said)}")
    # Nothing was paid, so the request never reached a model and is not to blame.
    kind = Unavailable if said.startswith("API Error") else NoAnswer
    raise kind(f"claude failed: {brief(said)}", "check that `claude -p hello` works")


def _said(result: dict[str, Any]) -> str:
    return str(result.get("result") or result.get("errors") or result.get("subtype") or "")
