"""Gemini CLI."""

from kbgit.features.setup.wiring.entries import (
    Agent,
    Entries,
    hook_group,
    mcp_server,
    settings_folder,
)

_EVENTS = {
    "SessionStart": "",
    "BeforeAgent": "",
    "BeforeTool": "read_file|grep_search|run_shell_command|replace|write_file",
    "AfterTool": "read_file|run_shell_command|replace|write_file",
    "AfterAgent": "",
    "PreCompress": "manual",  # `auto` fires before every model call, compressed or not.
    "SessionEnd": "",
}


def _entries() -> tuple[Entries, ...]:
    path = settings_folder("GEMINI_CLI_HOME", "") / ".gemini" / "settings.json"
    hooks = {event: hook_group("gemini", 10_000, matcher) for event, matcher in _EVENTS.items()}
    # No rule goes in `tools.allowed`: listing some shell commands there denies all the others.
    return (
        Entries(
            path,
            hooks=hooks,
            servers_key="mcpServers",
            server=mcp_server(),
            off_switch=(("hooksConfig", "enabled"), False),
        ),
    )


GEMINI = Agent(
    "gemini",
    "Gemini CLI",
    _entries,
    "In Gemini CLI, trust this folder (/permissions). It runs no hooks in an untrusted one.",
)
