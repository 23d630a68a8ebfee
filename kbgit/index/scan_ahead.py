"""Scans a vault on another core while the `kb` program imports and runs its search."""

import time

from kbgit.base.forked import fork
from kbgit.index.scan import PAGE_FOLDERS, Batch, Listing, list_entries


class ScanAhead:
    def __init__(self, vault: str) -> None:
        self.vault = vault
        self.started = time.time_ns()
        self._child = fork(lambda: _report(vault))

    @property
    def has_started(self) -> bool:
        return self._child is not None

    def listing(self) -> Listing:
        """Wait for the scan and return what it found. If the child failed, scan here."""
        if self._child and (report := self._child.result()) is not None:
            return Listing(report)
        return list_entries(self.vault, PAGE_FOLDERS)

    def close(self) -> None:
        if self._child:
            self._child.close()


def _report(vault: str) -> list[Batch]:
    return list_entries(vault, PAGE_FOLDERS, may_fork=True).batches
