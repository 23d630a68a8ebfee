"""The user's own Gemini CLI, on its own login, with no tools and none of their other settings.

Each call gets a new GEMINI_CLI_HOME that holds only the login. No flag keeps the real one's
GEMINI.md out of a request, or the request out of its saved sessions.
"""

import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from kbgit.base.errors import KbError
from kbgit.base.files import read_bytes
from kbgit.llm.call import Call, Options, Reply, own_key
from kbgit.llm.child import Finished
from kbgit.llm.client import (
    PLACEHOLDER_KEY,
    Login,
    defuse_mentions,
    find_program,
    query_client,
    read_settings,
    restore_mentions,
    run_client,
    scratch_folder,
    share_file,
)
from kbgit.llm.errors import NoAnswer, Unavailable, account_error, brief, http_error
from kbgit.llm.prices import CACHE_READ, cost_of

AGENT = "gemini"
DEFAULT_MODEL = "flash"
_BACKEND = "gemini"
_LOGIN_HINT = "run `gemini` and sign in"
_API_KEY, _GOOGLE_LOGIN = "gemini-api-key", "oauth-personal"
_LOGIN_FILES = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env")
# With no choice in its settings, Gemini CLI takes the first of these that is set.
_AUTH_VARIABLES = {
    "GOOGLE_GENAI_USE_GCA": _GOOGLE_LOGIN,
    "GOOGLE_GENAI_USE_VERTEXAI": "vertex-ai",
    "GEMINI_API_KEY": _API_KEY,
}
_ISOLATION = {
    "tools": {"core": [], "useRipgrep": False},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "context": {"includeDirectoryTree": False, "memoryBoundaryMarkers": []},
    "general": {"maxAttempts": 2, "enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"maxSessionTurns": 2, "skipNextSpeakerCheck": True, "disableLoopDetection": True},
    "privacy": {"usageStatisticsEnabled": False},
}
_FILE_SIGN = "@"  # `@path` in a prompt attaches that file.
_AUTHENTICATION_FAILED = 41
_EMPTY_TOOLS_REFUSED = re.compile(r"tool_type|function.?(calling|declaration)", re.IGNORECASE)
_STATUS = re.compile(r'"code": ?(\d{3})\b|status:? (\d{3})\b')


def check(options: Options) -> None:
    find_program("gemini", _BACKEND)


def login(options: Options) -> Login:
    """Gemini CLI has no command that reports its login, so this reads what it would read."""
    program = find_program("gemini", _BACKEND)
    method = _auth_settings(options).get("selectedType")
    if not (method and (options.endpoint or _may_have_credential(method))):
        raise Unavailable("Gemini CLI is not logged in", _LOGIN_HINT)
    with scratch_folder() as scratch:
        done = query_client([program, "--version"], _prepare_home(scratch, {}, options), scratch)
    if done.code:
        raise _did_not_run(done)
    if method == _GOOGLE_LOGIN:
        return Login("your Gemini CLI login")
    if server := options.endpoint or os.environ.get("GOOGLE_GEMINI_BASE_URL"):
        return Login(f"the server at {server}")
    return Login(f"Gemini CLI's account ({method}), which may be billed for each call")


def send(call: Call, options: Options) -> Reply:
    # Gemini CLI has no flag for a schema, but passes these fields on to the API.
    fields = {
        "responseMimeType": "application/json",
        "responseJsonSchema": call.schema,
        # With no tools it still sends an empty group of them. This removes the group, except
        # under a Google login.
        "httpOptions": {"extraBody": {"tools": []}},
    }
    override = {
        "match": {"overrideScope": "core"},
        "modelConfig": {"generateContentConfig": fields},
    }
    try:
        return _run(call, options, {"modelConfigs": {"customOverrides": [override]}})
    except NoAnswer as error:
        if not _EMPTY_TOOLS_REFUSED.search(error.message):
            raise
    # The one tool can only list the empty folder, and the schema is still in the prompt.
    return _run(call, options, {"tools": {"core": ["list_directory"], "useRipgrep": False}})


def _run(call: Call, options: Options, settings: dict[str, Any]) -> Reply:
    command = [
        *(find_program("gemini", _BACKEND), "--model", options.model),
        *("--output-format", "json", "--prompt", "Answer with the JSON alone."),
    ]
    # The first line keeps a prompt that starts with `/` from being run as a command.
    prompt = defuse_mentions(f"Task: {call.task}\n\n{call.prompt}", _FILE_SIGN)
    with scratch_folder() as scratch:
        environment = _prepare_home(scratch, settings, options)
        (scratch / "system.md").write_text(call.system_with_schema, encoding="utf-8")
        environment["GEMINI_SYSTEM_MD"] = str(scratch / "system.md")
        done = run_client(command, prompt, options.timeout, environment, scratch)
    return _reply(done, options)


def _user_home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())


def _auth_settings(options: Options) -> dict[str, Any]:
    """Return Gemini CLI's `security.auth`, with the way of logging in that it would choose."""
    if options.endpoint:
        return {"selectedType": _API_KEY}
    settings = read_settings(_user_home() / ".gemini" / "settings.json")
    auth = dict(settings.get("security", {}).get("auth", {}))
    for variable, method in _AUTH_VARIABLES.items():
        if os.environ.get(variable, "") not in ("", "false"):
            auth.setdefault("selectedType", method)
    return auth


def _may_have_credential(method: str) -> bool:
    """Return False if there is surely no key or stored login for this way of logging in."""
    folder = _user_home() / ".gemini"
    if (folder / "gemini-credentials.json").is_file():
        return True
    if method == _GOOGLE_LOGIN:
        return any(
            (folder / name).is_file() for name in ("oauth_creds.json", "google_accounts.json")
        )
    if method != _API_KEY or os.environ.get("GEMINI_API_KEY"):
        return True
    env_files = (read_bytes(str(each / ".env")) or b"" for each in (folder, _user_home()))
    # A key that was typed into Gemini CLI is in the system's keychain, if there is one.
    has_keychain = sys.platform != "linux" or "DBUS_SESSION_BUS_ADDRESS" in os.environ
    return has_keychain or any(b"GEMINI_API_KEY" in text for text in env_files)


def _prepare_home(scratch: Path, settings: dict[str, Any], options: Options) -> dict[str, str]:
    """Make `scratch` a GEMINI_CLI_HOME, and return the environment that makes Gemini use it."""
    folder = scratch / ".gemini"
    folder.mkdir()
    settings = _ISOLATION | settings | {"security": {"auth": _auth_settings(options)}}
    (folder / "settings.json").write_text(json.dumps(settings), encoding="utf-8")
    environment = {
        **{name: value for name, value in os.environ.items() if "GEMINI_CLI_IDE" not in name},
        "GEMINI_CLI_HOME": str(scratch),
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
        "GEMINI_SANDBOX": "false",
        "GEMINI_TELEMETRY_ENABLED": "false",
        "NO_BROWSER": "true",  # An expired login must fail, and not open a window.
        "TMPDIR": str(scratch),  # It saves the request there when a call fails.
    }
    if options.endpoint:
        # Gemini CLI's own credentials are for another server.
        environment.pop("GOOGLE_API_KEY", None)
        environment.pop("GEMINI_CLI_CUSTOM_HEADERS", None)
        environment["GOOGLE_GEMINI_BASE_URL"] = options.endpoint
        environment["GEMINI_API_KEY"] = own_key() or PLACEHOLDER_KEY
    else:
        for name in _LOGIN_FILES:
            share_file(_user_home() / ".gemini" / name, folder / name)
        share_file(_user_home() / ".env", scratch / ".env")
    if not (scratch / ".env").exists():
        # Otherwise it looks further up, in a temporary folder that anyone can write to.
        (scratch / ".env").touch()
    return environment


def _reply(done: Finished, options: Options) -> Reply:
    result = _last_object(done.out) or _last_object(done.err)
    if not result:
        raise _did_not_run(done)
    read = written = 0.0
    for model in result.get("stats", {}).get("models", {}).values():
        tokens = model.get("tokens", {})
        read += tokens.get("prompt", 0) - (1 - CACHE_READ) * tokens.get("cached", 0)
        written += tokens.get("candidates", 0) + tokens.get("thoughts", 0)
    cost = cost_of(options, read, written, _BACKEND)
    if not (error := result.get("error")):
        return Reply(restore_mentions(str(result.get("response", "")), _FILE_SIGN), cost)
    if cost:
        return Reply("", cost, problem=f"it failed: {brief(str(error.get('message')))}")
    raise _failure(error, done)


def _last_object(printed: str) -> dict[str, Any]:
    """Return the JSON object that follows any log lines, or {} if there is none."""
    start = ("\n" + printed).rfind("\n{")
    if start >= 0:
        with suppress(ValueError):
            return dict(json.JSONDecoder().raw_decode(printed[start:])[0])
    return {}


def _failure(error: dict[str, Any], done: Finished) -> KbError:
    said, code = str(error.get("message", "")), error.get("code")
    if done.code == _AUTHENTICATION_FAILED:
        return Unavailable(f"Gemini CLI is not logged in: {brief(said)}", _LOGIN_HINT)
    if isinstance(code, int) and code >= 400:
        return http_error(_BACKEND, code, said)
    if status := _STATUS.search(f"{said}\n{done.err}"):
        return http_error(_BACKEND, int(status[1] or status[2]), said)
    if known := account_error(_BACKEND, said, _LOGIN_HINT):
        return known
    kind = NoAnswer if error.get("type") == "INVALID_STREAM" else Unavailable
    return kind(f"gemini failed: {brief(said)}", "check that `gemini -p hello` works")


def _did_not_run(done: Finished) -> Unavailable:
    return Unavailable(
        f"gemini exited with {done.code}: {brief(done.err[-300:] or done.out) or 'no output'}",
        "update Gemini CLI, and check that `gemini -p hello` works",
    )
