"""Reads where a rule file holds, from its folder and from each agent's own properties."""

import re
from dataclasses import dataclass

from kbgit.features.importing.formats.agent_files import governed_folder
from kbgit.wiki.page import Page

# Those of Claude Code and Cline, of Cursor and Windsurf, of Copilot, and of Kiro.
_PATTERN_KEYS = ("paths", "globs", "applyTo", "fileMatchPattern")
_MODE_KEYS = ("trigger", "inclusion", "type")
_ALWAYS = {"always", "always_on", "always_apply"}
_ON_REQUEST = {"manual", "model_decision", "agent_requested", "auto"}
_EVERYWHERE = {"*", "**", "**/*", "**/*.*", "*.*"}
# A comma separates patterns, except inside braces.
_ONE_PATTERN = re.compile(r"(?:\{[^{}]*\}|[^,\n])+")
_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_PATTERNS = 100
# Frontmatter that is not valid YAML has been moved into a code block by now.
_UNREAD_PROPERTIES = re.compile(r"\A```+yaml\n(.*?)^```", re.DOTALL | re.MULTILINE)
_PROPERTY = re.compile(r"^(\w+):(.*(?:\n[ \t-].*)*)", re.MULTILINE)


@dataclass(frozen=True)
class RuleScope:
    patterns: tuple[str, ...] = ()  # none if it holds everywhere
    on_request: bool = False  # whether the agent loads it only when asked to


def scope_of(path: str, page: Page) -> RuleScope:
    """Return the scope of the rule file at `path`, which is relative to the project's root."""
    settings = _settings(page)
    folder = re.sub(r"[*?\[\]]|^[#!]", r"\\\g<0>", governed_folder(path))
    whole_folder = (f"{folder}**",) if folder else ()
    modes = {settings.get(key, "").lower() for key in _MODE_KEYS}
    always = settings.get("alwaysApply", "").lower()
    if always == "true" or modes & _ALWAYS:
        return RuleScope(whole_folder)
    patterns = [each for key in _PATTERN_KEYS for each in _patterns(settings.get(key, ""))]
    if not patterns:
        waits = always == "false" or (path.endswith(".mdc") and "description" in settings)
        return RuleScope(whole_folder, on_request=waits or bool(modes & _ON_REQUEST))
    if _EVERYWHERE.intersection(patterns) and not any(p.startswith("!") for p in patterns):
        return RuleScope(whole_folder)
    return RuleScope(tuple(dict.fromkeys(_below(folder, pattern) for pattern in patterns)))


def _settings(page: Page) -> dict[str, str]:
    """Return each property as text, with a line for each item of a list."""
    if block := _UNREAD_PROPERTIES.match(page.text):
        return {key: value.strip() for key, value in _PROPERTY.findall(block[1])}
    return {key: "\n".join(page.values(key)) for key in page.meta}


def _patterns(text: str) -> list[str]:
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    written = (part.strip().removeprefix("- ").strip("\"' ") for part in _ONE_PATTERN.findall(text))
    return [each for pattern in written if pattern for each in _without_braces(pattern)]


def _without_braces(pattern: str) -> list[str]:
    """Return `*.{ts,tsx}` as `*.ts` and `*.tsx`, since `.gitignore` patterns have no braces."""
    done, waiting = list[str](), [pattern]
    while waiting and len(done) < _MOST_PATTERNS:
        pattern = waiting.pop(0)
        if choice := _CHOICE.search(pattern):
            before, after = pattern[: choice.start()], pattern[choice.end() :]
            waiting[:0] = [before + option.strip() + after for option in choice[1].split(",")]
        else:
            done.append(pattern)
    return done


def _below(folder: str, pattern: str) -> str:
    """Return a pattern from a rule file in `folder`, as it is written at the project's root."""
    if pattern.startswith("!"):
        return "!" + _below(folder, pattern.lstrip("!"))
    if not folder or pattern.startswith(folder):
        return pattern
    if "/" not in pattern.rstrip("/"):
        return f"{folder}**/{pattern}"
    return folder + pattern.removeprefix("./").removeprefix("/")
