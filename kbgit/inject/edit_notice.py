"""Tells the agent, once, that it has edited code which a page describes."""

import os

from kbgit.base.code_files import read_code, split_ref
from kbgit.base.wrapper import one_line
from kbgit.inject.inject_text import Injection
from kbgit.inject.memory import Memory
from kbgit.inject.recall_action import Bearing
from kbgit.inject.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.rank.card import Recalled

_PAGES_PER_EDIT = 5
# Lines that start so belong to the line before: the end of a signature, or a brace by itself.
_CONTINUATIONS = (")", "{", "]")


def add_edit_notice(
    out: Injection,
    memory: Memory,
    session: Session,
    found: "list[tuple[Recalled, Bearing]]",
    replacement: tuple[str, str] | None,
) -> None:
    """Name the pages that rest on what was just written, and say how to settle them.

    `replacement` is the old and the new text, if the tool replaced one with the other.
    """
    if memory.checkout is None:
        return
    lines: list[str] = []
    for page, bearing in found:
        if len(lines) == _PAGES_PER_EDIT:
            break
        if not bearing.is_change or not _is_kept_by_hand(page, bearing.subject):
            continue
        ref = _edited_ref(page, memory.checkout.root, bearing.subject, replacement)
        if ref and session.is_first("edited", page["path"]):
            lines.append(f"- {one_line(page['name'], 255)}.md rests on {one_line(ref)}")
    if lines:
        folder = one_line(os.path.join(memory.places.vault, "wiki"), 1000)
        advice = (
            "When your change is done, run `kb verify FILE_NAME` for each page that still holds. "
            f"If one no longer does, correct it in {folder} first."
        )
        out.add("\n".join(["You edited code that memory describes:", *lines, advice]))


def _is_kept_by_hand(page: "Recalled", path: str) -> bool:
    """Return False where the worker does the upkeep: for generated pages and imported notes."""
    is_own = page["vault"] == "project" and page["path"].startswith("wiki/")
    return is_own and not page["generated"] and not path.endswith(".md")


def _edited_ref(page: "Recalled", root: str, path: str, replacement: tuple[str, str] | None) -> str:
    """Return the first of the page's refs that the edit may have changed, or ""."""
    for ref in page["refs"]:
        place, symbol = split_ref(ref)
        if place != path and not path.startswith(f"{place}/"):
            continue
        name = symbol.replace("::", ".").replace("#", ".").removesuffix("()").rpartition(".")[2]
        if not name or replacement is None or _may_be_within(name, root, path, *replacement):
            return ref
    return ""


def _may_be_within(name: str, root: str, path: str, old: str, new: str) -> bool:
    """Return False if the new text lies outside the named definition.

    A hook cannot parse, so this goes by the lines that enclose the text by their indentation.
    """
    text = (read_code(root, path) or b"").decode("utf-8", "replace").replace("\r\n", "\n")
    if name in old or name in new or not new.strip() or text.count(new) != 1:
        return True
    start = text.index(new) + len(new) - len(new.lstrip())
    line_end = text.find("\n", start)
    if line_end != -1:
        text = text[:line_end]
    depth = len(text) + 1
    for line in reversed(text.split("\n")):
        words = line.lstrip()
        indent = len(line) - len(words)
        if words and indent < depth and not words.startswith(_CONTINUATIONS):
            if name in line:
                return True
            depth = indent
    return False
