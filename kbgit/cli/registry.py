"""Every command, by group. Each is `commands/<name>.py`, imported only when it runs."""

GROUPS = {
    "Set up": ("init", "demo", "status", "config", "doctor", "uninstall"),
    "Learn": ("capture", "compile", "remember", "commit", "ingest", "import"),
    "Recall": ("search", "show", "map", "ask", "why", "context", "sources"),
    "Check": ("lint", "stale", "verify", "refresh"),
    "History": ("log", "diff", "blame", "rollback"),
    "Curate": ("review", "reorganize", "dream", "mv", "rm", "forget"),
    "Share": ("push", "pull", "pack"),
    "See": ("view", "graph"),
    "Agents": ("hook", "mcp", "submit"),
}
# `kb --help` leads with these.
DAILY = (
    "init",
    "status",
    "remember",
    "search",
    "why",
    "context",
    "review",
    "stale",
    "log",
    "rollback",
    "push",
    "pull",
)
HIDDEN = ("worker",)
COMMANDS = tuple(name for names in GROUPS.values() for name in names)

# What other memory tools call the same thing.
OTHER_VERBS = {
    "add": "remember",
    "extract": "compile",
    "get": "show",
    "get-node": "show",
    "history": "log",
    "list": "map",
    "list-topics": "map",
    "query": "ask",
    "read-raw": "show --approve",
    "recall": "search",
    "refine": "reorganize",
    "sessions": "sources",
    "summarize": "capture",
    "undo": "rollback",
}
