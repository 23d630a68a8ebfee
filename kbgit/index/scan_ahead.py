"""Scans a vault on another core while the `kb` program imports and runs its search."""

import marshal
import time

from kbgit.base.forked import fork
from kbgit.index.scan import PAGE_FOLDERS, Stamps, fingerprint, scan


class ScanAhead:
    def __init__(self, vault: str) -> None:
        self.vault = vault
        self.started = time.time_ns()
        self._child = fork(lambda: _report(vault))

    @property
    def has_started(self) -> bool:
        return self._child is not None

    def fingerprint(self) -> str | None:
        """Wait for the scan. None if it failed."""
        report = self._child.result() if self._child else None
        return report[0] if report else None

    def stamps(self) -> Stamps | None:
        """Wait for the scan. None if it failed."""
        report = self._child.result() if self._child else None
        return marshal.loads(report[1]) if report else None

    def close(self) -> None:
        if self._child:
            self._child.close()


def _report(vault: str) -> tuple[str, bytes]:
    """The stamps stay packed, since the fingerprint usually shows that nothing was edited."""
    stamps = scan(vault, PAGE_FOLDERS, may_fork=True)
    return fingerprint(stamps), marshal.dumps(stamps, 2)
