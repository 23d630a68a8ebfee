"""Dates a page that has no date of its own by the commit that gave it its text."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

from kbgit.base.git import run_git
from kbgit.wiki.page import WIKI, Page, is_page
from kbgit.wiki.snapshot import hash_blob

# With more paths than this, git is quicker to read the history of the whole folder.
_MOST_PATHS = 50


class CommitDates:
    """Reads the history of `paths` once, and only if one of them turns out to need it."""

    def __init__(self, vault: str, paths: Sequence[str]) -> None:
        self._vault = vault
        self._paths = paths if len(paths) <= _MOST_PATHS else [WIKI]

    def dated(self, page: Page, data: bytes, saved_at: float) -> Page:
        """Return the page with a `date` if it had none. Uncommitted text dates from `saved_at`."""
        if not is_page(page.path) or page.updated or page.value("date"):
            return page
        when = datetime.fromtimestamp(self._times.get(hash_blob(data), saved_at), UTC)
        return replace(page, meta={**page.meta, "date": f"{when:%Y-%m-%dT%H:%M:%SZ}"})

    @cached_property
    def _times(self) -> dict[str, int]:
        """Return the time at which each version of the pages was first committed, by its blob."""
        shape = ("--format=%at", "--raw", "-c", "--root", "--no-abbrev", "--no-renames")
        log = ("--git-dir=.git", "log", "--no-show-signature", "--no-color", *shape, "HEAD")
        listing = run_git(self._vault, *log, "--", *self._paths, check=False).stdout
        times, time = {}, 0
        for line in listing.decode(errors="replace").splitlines():
            if line.isdecimal():
                time = int(line)
            elif line.startswith(":"):
                *_, blob, _status = line.partition("\t")[0].split()
                times[blob] = time
        return times
