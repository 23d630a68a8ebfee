"""Where a claim's code is now, and the findings that can be made from that."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from kbgit.code.findings import FRESH, GONE, STALE, Claim, Finding
from kbgit.code.history import Touch
from kbgit.code.versions import Version
from kbgit.wiki.refs import Ref


@dataclass(frozen=True)
class Sighting:
    claim: Claim
    # The claim's own ref, unless the code has moved.
    place: Ref
    # None if the code was not found, or was not looked at.
    version: Version | None

    @property
    def paths(self) -> tuple[str, str]:
        """The path that the claim names, and the path where the code is now."""
        return self.claim.ref.path, self.place.path

    def finding(self, state: str, change: str = "", touches: Iterable[Touch] = ()) -> Finding:
        """Return a finding in this state. If the code has moved, its `change` says so first."""
        ref = self.claim.ref
        moved_to = ""
        if self.place != ref:
            moved_to = str(self.place)
            move = f"moved to {moved_to}"
            change = f"{move} and {change}" if change else move
        line = self.version.line if self.version else 1
        finding = Finding(ref.path, ref.symbol, state, change, moved_to=moved_to, line=line)
        return finding.with_commits(touches)

    def finding_for_changed_code(self) -> Finding:
        """Return the finding for code that matches no anchor, if the described work has arrived."""
        if self.version is None:
            return self.finding(GONE, "was deleted")
        if any(self.version.untyped == anchor.untyped for anchor in self.claim.comparable):
            return replace(self.finding(FRESH, "changed only in its type annotations"), minor=True)
        return self.finding(STALE, "changed")
