"""Finds what a person typed in a prompt. Capture and the prompt hook both use it."""

# A message that starts with one of these was written by the client.
CLIENT_MESSAGES = (
    "<local-command-",
    "<task-notification>",
    "<bash-input",
    "<bash-std",
    "<teammate-message",
    "<turn_aborted>",
    "<user_shell_command>",
    "<user_action>",
    "<subagent_notification>",
    "<skill>",
    "<permissions ",
    "<image>",
    "<image ",
    "</image",
    "[Request interrupted by user",
    "# AGENTS.md instructions",
    "Stop hook feedback:",
    "Operation stopped by hook:",
    "Base directory for this skill:",
    "The user wants to clarify these questions",
    "This session is being continued from a previous",
    "Caveat: The messages below were",
    "This is the Gemini CLI. We are setting up",
    "System: ",
)
# Each front end has its own tags, but they are named alike: `system_instruction`, `ide-context`.
# A person's own tags, such as `<instructions>` or `<error_log>`, are one word or use other words.
_WRAPPER_WORDS = {
    "additional",
    "attached",
    "attachment",
    "attachments",
    "context",
    "environment",
    "hook",
    "ide",
    "instruction",
    "instructions",
    "metadata",
    "notification",
    "reminder",
    "system",
    "teammate",
}
_REQUEST_TAGS = ("user_query", "user_request", "user_message", "USER_REQUEST")
_LONGEST_TAG = 500


def typed_part(prompt: str) -> str:
    """Return `prompt` without a front end's wrappers, or nothing if the client wrote all of it."""
    text = _without_wrappers(prompt).strip()
    if text.startswith(CLIENT_MESSAGES):
        return ""
    for name in _REQUEST_TAGS:
        if text.startswith(f"<{name}>") and text.endswith(f"</{name}>"):
            return text.removeprefix(f"<{name}>").removesuffix(f"</{name}>").strip()
    return text


def _without_wrappers(text: str) -> str:
    """Cut each wrapper that is closed. One that is not closed is only being talked about."""
    kept = []
    unclosed = set()
    kept_to, start = 0, text.find("<")
    while start >= 0:
        name = _wrapper_name(text, start)
        if name and name not in unclosed:
            end = text.find(f"</{name}>", start)
            if end < 0:
                unclosed.add(name)
            else:
                kept.append(text[kept_to:start])
                kept_to = end + len(f"</{name}>")
        start = text.find("<", max(start + 1, kept_to))
    return "".join([*kept, text[kept_to:]])


def _wrapper_name(text: str, start: int) -> str:
    """Return the name of the tag that opens at `start`, if it is a wrapper's."""
    end = text.find(">", start, start + _LONGEST_TAG)
    if end < 0 or text[start - 1 : start] == "`":
        return ""
    name = text[start + 1 : end].partition(" ")[0]
    words = name.lower().replace("-", "_").split("_")
    is_compound = len(words) > 1 and all(word.isalnum() for word in words)
    return name if is_compound and not _WRAPPER_WORDS.isdisjoint(words) else ""
