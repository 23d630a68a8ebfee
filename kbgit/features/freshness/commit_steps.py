"""What freshness adds to a write. `vault/steps.py` says when it is called."""

from collections.abc import Iterable

from kbgit.base.files import read_bytes
from kbgit.features.freshness.states import check_pages
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import parse_page


def record_verdicts(ws: Workspace, paths: Iterable[str]) -> None:
    """Check these pages against the code, and save the verdicts, which hooks cannot work out."""
    pages = [parse_page(path, read_bytes(str(ws.vault / path)) or b"") for path in paths]
    check_pages(ws, pages, recent=True, just_written=True)
