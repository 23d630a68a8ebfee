"""Keeps a person's preferences where no teammate gets them."""

from kbgit.base.files import append_line, read_bytes
from kbgit.base.paths import OWN_CONTEXT
from kbgit.privacy.given import keepable
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.decoding import decode
from kbgit.wiki.memo import Memo, write_memo
from kbgit.wiki.snapshot import Snapshot


def keep_preference(ws: Workspace, text: str) -> None:
    """Make it a page of the personal vault, or with none a line of the user's own context."""
    text = " ".join(keepable(text).split())
    personal = ws if ws.is_personal else ws.personal
    if personal is None:
        add_to_own_context(ws, text)
        return

    def plan(head: Snapshot) -> Change:
        path, data = write_memo(head, Memo(text, type="tenet"))
        return Change("remember", f"Remember {path}", head.commit, {path: data})

    write(personal, plan)


def add_to_own_context(ws: Workspace, text: str) -> None:
    """Add a line to the untracked context file, unless it is there already."""
    path = str(ws.vault / OWN_CONTEXT)
    present = decode(read_bytes(path) or b"")
    if text not in present:
        line_break = "\n" if present and not present.endswith("\n") else ""
        append_line(path, f"{line_break}- {text}")
