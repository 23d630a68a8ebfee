"""Gemini CLI."""

from kbgit.features.setup.wiring.entries import (
    READING_COMMANDS,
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
    return (
        Entries(
            path,
            hooks=hooks,
            rules={"allowed": tuple(f"run_shell_command(kb {name})" for name in READING_COMMANDS)},
            rules_key="tools",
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
