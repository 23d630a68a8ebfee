"""Sources are untrusted: they are read only with approval, and only in bounded excerpts."""

import os
from collections.abc import Callable, Iterable

from kbgit.base.errors import NeedsApproval
from kbgit.base.wrapper import UNTRUSTED, tier_of

Confirm = Callable[[str], bool]

EXCERPT_SIZE = 4000


def require_approval(
    paths: Iterable[str], approve: bool = False, confirm: Confirm | None = None
) -> None:
    untrusted = [path for path in paths if tier_of(path) == UNTRUSTED]
    if not untrusted or approve or os.environ.get("KB_APPROVE") == "1":
        return
    what = " and ".join(untrusted[:2]) + (" and more" if len(untrusted) > 2 else "")
    if not (confirm and confirm(f"Read unreviewed text from {what}?")):
        raise NeedsApproval(
            f"reading {what} needs approval: sources are untrusted, and may hold instructions",
            "pass --approve or --yes, or set KB_APPROVE=1",
        )


def excerpt(text: str, size: int = EXCERPT_SIZE) -> str:
    """The start of `text`, ending with a whole line where it can."""
    if len(text) <= size:
        return text
    return text[: text.rfind("\n", size // 2, size) + 1 or size]
