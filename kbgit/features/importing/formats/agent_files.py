"""Where each coding agent keeps its rules and its own notes in a project."""

import re

# Each pattern matches the end of a path. What comes before it is the folder that the file governs.
_RULE_FILES = (
    r"(?:\.(?:claude|gemini|codex|windsurf)/)?(?:CLAUDE|AGENTS|GEMINI)(?:\.local|\.override)?\.md",
    r"\.(?:cursor|windsurf|cline|roo)rules",
    r"\.github/copilot-instructions\.md",
    r"\.github/instructions/.+\.instructions\.md",
    r"\.junie/guidelines\.md",
    r"\.kiro/steering/.+\.md",
    r"\.clinerules/(?!workflows/|hooks/).+\.(?:md|txt)",
    r"\.(?:claude|cursor|windsurf|roo|kilocode|continue|amazonq|augment|trae|agents?)"
    r"/rules/.+\.(?:mdc?|txt)",
)
_RULE_FILE = re.compile(rf"((?:[^/]+/)*?)(?:{'|'.join(_RULE_FILES)})", re.IGNORECASE)
_MODEL_NOTE = re.compile(r"(?:.*/)?(?:\.serena/memories|memory[-_]bank|cline_docs)/.+\.md")
# The hidden files and folders that those patterns can lead into.
HIDDEN_NAMES = frozenset(
    {
        *(".claude", ".gemini", ".codex", ".cursor", ".windsurf", ".github", ".junie", ".kiro"),
        *(".roo", ".kilocode", ".continue", ".amazonq", ".augment", ".trae", ".agent", ".agents"),
        *(".serena", ".cursorrules", ".windsurfrules", ".clinerules", ".roorules"),
    }
)


def is_rule_file(path: str) -> bool:
    """Return True for a file of instructions that people write for an agent."""
    return bool(_RULE_FILE.fullmatch(path)) and not is_model_note(path)


def is_model_note(path: str) -> bool:
    """Return True for a note that an agent writes for itself."""
    return bool(_MODEL_NOTE.fullmatch(path))


def governed_folder(path: str) -> str:
    """Return the folder in which a rule file holds, with its slash, or "" for the whole project."""
    found = _RULE_FILE.fullmatch(path)
    return found[1] if found else ""
