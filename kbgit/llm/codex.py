"""The user's own Codex, on its own login, with no tools and none of their other settings.

Each call gets a new CODEX_HOME that holds only the login and the choice of model and provider.
No flag keeps the real one's AGENTS.md out of a request, or the request out of its logs.
"""

import json
import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from kbgit.base.errors import KbError
from kbgit.llm.call import CUT_OFF, Call, Options, Reply, own_key
from kbgit.llm.child import Finished
from kbgit.llm.client import (
    Login,
    defuse_mentions,
    find_program,
    query_client,
    restore_mentions,
    run_client,
    scratch_folder,
    share_file,
)
from kbgit.llm.errors import NoAnswer, Unavailable, account_error, brief, http_error
from kbgit.llm.prices import CACHE_READ, cost_of

AGENT = "codex"
DEFAULT_MODEL = ""  # the one in the user's config.toml, or else Codex's own default
_BACKEND = "codex"
_LOGIN_HINT = "run `codex login`"
_KEPT_SETTINGS = (
    *("model", "model_provider", "model_providers", "openai_base_url", "chatgpt_base_url"),
    *("forced_login_method", "forced_chatgpt_workspace_id"),
)
_FEATURES_OFF = (
    "apps browser_use computer_use goals hooks image_generation memories multi_agent plugins"
    " shell_snapshot shell_tool sleep_tool tool_suggest unbounded_connection_retries unified_exec"
    " view_image"
).split()
_ISOLATION = {
    "approval_policy": "never",
    "sandbox_mode": "read-only",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "check_for_update_on_startup": False,
    "analytics": {"enabled": False},
    "agents": {"enabled": False},
    "skills": {"include_instructions": False, "bundled": {"enabled": False}},
    "tools": {
        "experimental_request_user_input": {"enabled": False},
        "update_plan": {"enabled": False},
    },
    "features": dict.fromkeys(_FEATURES_OFF, False),
}
# Some tools come with a model's entry in Codex's catalog, and no setting turns them off.
_NO_TOOLS: dict[str, Any] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_SKILL_SIGN = "$"  # `$name` in a prompt attaches that skill's file.
_STATUS = re.compile(r"status:? (\d{3})\b")


def check(options: Options) -> None:
    find_program("codex", _BACKEND)


def login(options: Options) -> Login:
    program, config = find_program("codex", _BACKEND), _account_settings(options)
    with scratch_folder() as scratch:
        environment = _prepare_home(scratch, config, options)
        done = query_client([program, "login", "status"], environment, scratch)
    said = done.out + done.err
    if done.code and "not logged in" not in said.lower():
        raise _did_not_run(done)
    name = config.get("model_provider", "openai")
    provider = config.get("model_providers", {}).get(name, {})
    if name != "openai" and not provider.get("requires_openai_auth"):
        if (variable := provider.get("env_key")) and not environment.get(variable):
            raise Unavailable(f"Codex's provider {name} has no key", f"set {variable}")
        return Login(f"the server at {provider.get('base_url', name)}")
    if "CODEX_API_KEY" in environment or (not done.code and "API key" in said):
        return Login("Codex's API key, which is billed for each call")
    if not done.code:
        return Login("your Codex login")
    if _user_settings().get("cli_auth_credentials_store", "file") != "file":
        raise Unavailable(
            "Codex keeps its login in the keyring, where kb's isolated runs cannot use it",
            'set `cli_auth_credentials_store = "file"` in its config.toml, and run `codex login`',
        )
    raise Unavailable("Codex is not logged in", _LOGIN_HINT)


def send(call: Call, options: Options) -> Reply:
    program, config = find_program("codex", _BACKEND), _account_settings(options)
    with scratch_folder() as scratch:
        config |= {
            "model_reasoning_effort": call.effort,
            "model_instructions_file": str(scratch / "system.md"),
            "model_catalog_json": str(scratch / "models.json"),
        }
        (scratch / "system.md").write_text(call.system, encoding="utf-8")
        (scratch / "schema.json").write_text(json.dumps(call.schema), encoding="utf-8")
        (scratch / "models.json").write_text(_catalog(program, scratch), encoding="utf-8")
        environment = _prepare_home(scratch, config, options)
        command = [
            *(program, "exec", "--json", "--ephemeral", "--skip-git-repo-check"),
            *("--output-schema", str(scratch / "schema.json"), "-"),
        ]
        prompt = defuse_mentions(f"Task: {call.task}\n\n{call.prompt}", _SKILL_SIGN)
        done = run_client(command, prompt, options.timeout, environment, scratch)
    return _reply(done, options)


def _user_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def _user_settings() -> dict[str, Any]:
    path = _user_home() / "config.toml"
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        # Going on without it could send a gateway's traffic to OpenAI.
        raise Unavailable(f"{path} cannot be read: {error}", "correct that file") from None


def _account_settings(options: Options) -> dict[str, Any]:
    """Return the settings that choose the model, the server and its credential."""
    user = _user_settings()
    user |= user.get("profiles", {}).get(user.get("profile"), {})
    config = {name: user[name] for name in _KEPT_SETTINGS if name in user}
    if options.endpoint:
        provider = {"name": "kb", "base_url": options.endpoint, "wire_api": "responses"}
        if own_key():
            provider["env_key"] = "KB_API_KEY"
        config = {"model_provider": "kb", "model_providers": {"kb": provider}}
    if options.model:
        config["model"] = options.model
    return config


def _prepare_home(scratch: Path, config: dict[str, Any], options: Options) -> dict[str, str]:
    """Fill a new CODEX_HOME, and return the environment that makes Codex use it."""
    import tomlkit

    home = scratch / "home"
    home.mkdir()
    (home / "config.toml").write_text(tomlkit.dumps(config | _ISOLATION), encoding="utf-8")
    environment = {**os.environ, "CODEX_HOME": str(home), "CODEX_SQLITE_HOME": str(home)}
    if options.endpoint:
        environment.pop("CODEX_API_KEY", None)  # Codex's own credentials are for another server.
    else:
        share_file(_user_home() / "auth.json", home / "auth.json")
    return environment


def _catalog(program: str, scratch: Path) -> str:
    """Return Codex's own list of models as JSON, with every model's tools taken out."""
    environment = {**os.environ, "CODEX_HOME": str(scratch)}
    done = query_client([program, "debug", "models", "--bundled"], environment, scratch)
    try:
        models = [model | _NO_TOOLS for model in json.loads(done.out)["models"]]
    except (ValueError, KeyError, TypeError):
        raise _did_not_run(done) from None
    return json.dumps({"models": models})


def _reply(done: Finished, options: Options) -> Reply:
    text = ""
    for event in _events(done.out):
        item = event.get("item", {})
        if item.get("type") == "agent_message":
            text = restore_mentions(item.get("text", ""), _SKILL_SIGN)
        elif event.get("type") == "turn.completed":
            usage = event.get("usage", {})
            saved = (1 - CACHE_READ) * usage.get("cached_input_tokens", 0)
            read, written = usage.get("input_tokens", 0) - saved, usage.get("output_tokens", 0)
            return Reply(text, cost_of(options, read, written, _BACKEND))
        elif event.get("type") == "turn.failed":
            said = str(event.get("error", {}).get("message", ""))
            if "max_output_tokens" in said:
                return Reply("", problem=CUT_OFF)
            raise _failure(said)
    raise _did_not_run(done)


def _events(printed: str) -> list[dict[str, Any]]:
    events = []
    for line in printed.split("\n"):
        if line.startswith("{"):
            with suppress(ValueError):
                events.append(json.loads(line))
    return events


def _failure(said: str) -> KbError:
    if status := _STATUS.search(said):
        return http_error(_BACKEND, int(status[1]), said)
    if error := account_error(_BACKEND, said, _LOGIN_HINT):
        return error
    # Codex passes on the body of a 400 as it is. Its other failures are about the connection.
    is_about_request = said.startswith("{") or "context window" in said
    kind = NoAnswer if is_about_request else Unavailable
    return kind(f"codex failed: {brief(said)}", "check that `codex exec hello` works")


def _did_not_run(done: Finished) -> Unavailable:
    return Unavailable(
        f"codex exited with {done.code}: {brief(done.err[-300:] or done.out) or 'no output'}",
        "update Codex, and check that `codex exec hello` works",
    )
