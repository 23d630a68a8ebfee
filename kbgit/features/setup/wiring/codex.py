"""Codex."""

from kbgit.features.setup.wiring.claude import EVENTS
from kbgit.features.setup.wiring.entries import (
    Agent,
    Entries,
    hook_group,
    mcp_server,
    settings_folder,
)

# Codex starts MCP servers with a short list of variables, and these locate kb's state.
_PASSED_ON = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"]


def _entries() -> tuple[Entries, ...]:
    folder = settings_folder("CODEX_HOME", ".codex")
    # There is no tool for reading: files are named in shell commands and in patches.
    matchers = {**EVENTS, "PreToolUse": "Bash|apply_patch", "PostToolUse": "Bash|apply_patch"}
    del matchers["PostToolUseFailure"]  # It has no such event: a failure comes to PostToolUse.
    hooks = {
        event: hook_group("codex", 3 if event == "SessionEnd" else 10, matcher)
        for event, matcher in matchers.items()
    }
    server = {**mcp_server(), "env_vars": _PASSED_ON}
    return (
        Entries(folder / "hooks.json", hooks=hooks),
        Entries(
            folder / "config.toml",
            servers_key="mcp_servers",
            server=server,
            off_switch=(("features", "hooks"), False),
        ),
    )


CODEX = Agent(
    "codex",
    "Codex",
    _entries,
    "In Codex, open /hooks and trust kb's hooks. It skips them silently until you do.",
)
