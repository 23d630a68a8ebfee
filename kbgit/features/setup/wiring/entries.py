"""The entries that kb puts in a settings file, and how it knows them again."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kbgit.features.setup.wiring.hook_commands import hook_fields

# The commands that the brief recommends. None changes the vault or calls a model.
READING_COMMANDS = ("search", "show", "why", "map", "status", "doctor")
_SERVER_ARGS = ["-P", "-m", "kbgit", "mcp"]  # -P: a project's files must not shadow kb's imports.


@dataclass(frozen=True)
class Entries:
    """What one settings file gains."""

    path: Path
    hooks: Mapping[str, dict[str, Any]] = field(default_factory=dict)  # by event
    rules: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by allow, ask or deny
    policy: Mapping[str, Any] = field(default_factory=dict)  # a `[[rule]]` of Gemini CLI's
    servers_key: str = ""
    server: Mapping[str, Any] = field(default_factory=dict)
    # The user's own setting that would keep every hook from running: its keys and its value.
    off_switch: tuple[tuple[str, ...], bool] | None = None

    def describe(self) -> str:
        parts = {
            f"{len(self.hooks)} hooks": self.hooks,
            f"{sum(map(len, self.rules.values()))} permission rules": self.rules,
            "a permission rule": self.policy,
            "the MCP server": self.server,
        }
        return " and ".join(text for text, present in parts.items() if present)


@dataclass(frozen=True)
class Agent:
    name: str
    title: str
    entries: Callable[[], tuple[Entries, ...]]
    trust_step: str = ""  # what only the user can do


def settings_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).absolute()


def hook_group(agent: str, timeout: int, matcher: str = "") -> dict[str, Any]:
    hooks = [{"type": "command", **hook_fields(agent), "timeout": timeout}]
    if matcher:
        return {"matcher": matcher, "hooks": hooks}
    return {"hooks": hooks}


def mcp_server() -> dict[str, Any]:
    return {"command": sys.executable, "args": list(_SERVER_ARGS)}


def is_our_server(server: object) -> bool:
    return isinstance(server, Mapping) and server.get("args") == _SERVER_ARGS
