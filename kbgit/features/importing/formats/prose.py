"""Reads imported markdown as its reader sees it: prose apart from code, and without markup."""

import re

from kbgit.base.wrapper import one_line

FENCED_CODE = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})(?P<language>.*)\n"
    r"(?P<code>(?s:.*?))(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)",
    re.MULTILINE,
)
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
TABLE_HEAD = re.compile(r"^.*\|.*\n[ \t|:]*-[- \t|:]*$", re.MULTILINE)
LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+")
SHELLS = ("bash", "sh", "shell", "zsh", "console", "powershell", "pwsh", "cmd", "bat")
SUMMARY_CHARS = 240
_LINK = re.compile(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|!?\[([^\[\]]*)\]\([^()]*\)")
_LINE_MARK = re.compile(r"^[\s>]*(?:[-*+•]\s+|#+\s+)?(?:\[ \] )?")
_EMPHASIS = re.compile(r"(`[^`]*`)|(?<![/*])\*\*(?![/*])")
_TAG_LINE = re.compile(r"^[ \t]*</?[a-zA-Z][^<>\n]*>[ \t]*$", re.MULTILINE)
_OWN_HEADING = re.compile(r"\A\s*#+ .*")
_STARTS_A_PART = re.compile(r"\s*(?:[#|>]|\*\*)")
_WARNING = re.compile(
    r"(?i)\b(?:don['’]?t|not?|never|avoid|wrong|bad|forbidden|instead)\b|❌|禁止|错误|금지"
)
_PUNCTUATION = tuple(".:;,!?。：；、！？")


def without_code(text: str) -> str:
    """Return the text without its code blocks and comments."""
    return COMMENT.sub("", FENCED_CODE.sub("", text))


def plain_line(line: str) -> str:
    """Return a line without its bullet, emphasis and link targets. A table's row is a phrase."""
    if line.lstrip().startswith("|"):
        cells = (cell.strip() for cell in re.split(r"(?<!\\)\|", line))
        line = ": ".join(filter(None, cells))
    text = _LINK.sub(r"\1\2", _LINE_MARK.sub("", line))
    return _EMPHASIS.sub(r"\1", text).strip()


def opening(body: str) -> str:
    """Return as much of a section as fits on a line.

    An ellipsis stands where the file has other words, so that the brief can still tell that a
    client has loaded the text.
    """
    body = COMMENT.sub("", _OWN_HEADING.sub("", body))
    runs: list[str] = []
    end = 0
    for block in FENCED_CODE.finditer(body):
        runs += _runs(body[end : block.start()])
        end = block.end()
        is_introduced = bool(runs) and runs[-1].endswith((":", "："))
        is_all_there_is = not (runs or body[end:].strip())
        if is_introduced or is_all_there_is or block["language"].strip().lower() in SHELLS:
            lines = (line.strip().lstrip("# ") for line in block["code"].split("\n"))
            runs.append("; ".join(line for line in lines if re.search(r"\w", line)))
    runs += _runs(body[end:])
    return one_line(" … ".join(filter(None, runs)), SUMMARY_CHARS)


def _runs(prose: str) -> list[str]:
    """Return the text between tags and the heads of tables, each part on one line."""
    parts = _TAG_LINE.sub("\0", TABLE_HEAD.sub(_table_head, prose)).split("\0")
    return [text for text in map(_joined, parts) if text]


def _table_head(head: re.Match[str]) -> str:
    """Keep the head of a table of what not to do, whose rows would otherwise read as advice."""
    return head[0] if _WARNING.search(head[0]) else "\0"


def _joined(text: str) -> str:
    joined, follows_gap = "", False
    for line in text.split("\n"):
        words = plain_line(line)
        if not re.search(r"\w", words):
            follows_gap = True
            continue
        is_new_part = follows_gap or LIST_ITEM.match(line) or _STARTS_A_PART.match(line)
        if joined and is_new_part and not joined.endswith(_PUNCTUATION):
            joined += ";"
        if line.startswith("#") and not words.endswith(_PUNCTUATION):
            words += ":"
        joined = f"{joined} {words}".lstrip()
        follows_gap = False
    return joined
