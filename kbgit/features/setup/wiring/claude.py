"""Claude Code."""

import os
from pathlib import Path

from kbgit.base.paths import claude_folder
from kbgit.features.setup.wiring.entries import (
    READING_COMMANDS,
    Agent,
    Entries,
    hook_group,
    mcp_server,
)

_EDITS = "Edit|MultiEdit|NotebookEdit|Write"
# Event -> matcher. Context from a tool hook arrives after the tool's result, so only a denial
# reaches the agent before it acts.
EVENTS = {
    "SessionStart": "",
    "SubagentStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": f"Read|Grep|Bash|{_EDITS}",  # Guards, and asking before a source is read.
    "PostToolUse": f"Read|Bash|{_EDITS}",  # A failure behind a pipe comes here.
    "PostToolUseFailure": "Bash",
    "Stop": "",
    "SubagentStop": "",
    "PreCompact": "",
    "SessionEnd": "",
}

# `//**/` matches in every project, and from a linked worktree.
_UNTRUSTED = [
    f"{vault}/{folder}/**"
    for vault in ("//**/.kb", "~/kb")
    for folder in ("raw", "sessions", "daily")
]
_RULES = {
    "allow": (
        "Read(//**/.kb/wiki/**)",
        # The rules under `ask` win over these, so reading a source still needs the person.
        *(f"Bash(kb {command} *)" for command in READING_COMMANDS),
        *(f"mcp__kb__{tool}" for tool in ("search", "show", "map", "why", "history", "pack")),
    ),
    "ask": (
        *(f"Read({pattern})" for pattern in _UNTRUSTED),
        "Bash(kb *--approve*)",
        "Bash(*KB_APPROVE*)",
        # Agreeing to everything approves a source too.
        *(f"Bash(kb {verb} *{yes}*)" for verb in ("show", "search") for yes in ("--yes", " -y")),
        # An agent can pass `--yes` itself, so it is the client that must ask about a URL.
        "Bash(kb ingest *://*)",
        "Bash(kb ingest *git@*)",
    ),
    "deny": ("Edit(//**/.kb/raw/**)",),
}


def _entries() -> tuple[Entries, ...]:
    hooks = {event: hook_group("claude", 10, matcher) for event, matcher in EVENTS.items()}
    settings = Path(claude_folder(), "settings.json").absolute()
    state = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    return (
        Entries(settings, hooks=hooks, rules=_RULES, off_switch=(("disableAllHooks",), True)),
        Entries(
            state.absolute(), servers_key="mcpServers", server={"type": "stdio", **mcp_server()}
        ),
    )


CLAUDE = Agent("claude", "Claude Code", _entries)
