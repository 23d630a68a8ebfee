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
# Not `tools.allowed` in the settings: listing some shell commands there denies all the others.
# The BeforeTool hook still stops a command that approves a source.
_POLICY = {
    "toolName": "run_shell_command",
    "commandPrefix": [f"kb {command}" for command in READING_COMMANDS],
    "decision": "allow",
    "priority": 0,  # The lowest, so that the user's own rules win.
}


def _entries() -> tuple[Entries, ...]:
    path = settings_folder("GEMINI_CLI_HOME", "") / ".gemini" / "settings.json"
    hooks = {event: hook_group("gemini", 10_000, matcher) for event, matcher in _EVENTS.items()}
    return (
        Entries(
            path,
            hooks=hooks,
            servers_key="mcpServers",
            server=mcp_server(),
            off_switch=(("hooksConfig", "enabled"), False),
        ),
        Entries(path.parent / "policies" / "kbgit.toml", policy=_POLICY),
    )


GEMINI = Agent(
    "gemini",
    "Gemini CLI",
    _entries,
    "In Gemini CLI, trust this folder (/permissions). It runs no hooks in an untrusted one.",
)
