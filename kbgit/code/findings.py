"""Claims, which say that a page was written for some code, and the findings of checking them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kbgit.base.verdicts import CONTRADICTED
from kbgit.code.history import Commit, Touch
from kbgit.wiki.keywords import Keywords
from kbgit.wiki.refs import ANCHOR_VERSION, Anchor, Ref, are_automatic

FRESH = "fresh"  # The code is as the page describes it.
STALE = "stale"  # The code has changed since.
GONE = "gone"  # The code has been deleted.
UNMERGED = "unmerged"  # The page describes work that has not reached this checkout.
OUTDATED = (STALE, GONE, CONTRADICTED)

_MAX_LISTED_COMMITS = 20


@dataclass(frozen=True)
class Claim:
    """One ref of a page, with its anchors and the time at which the page was known to hold."""

    ref: Ref
    anchors: tuple[Anchor, ...]
    time: float
    # Given only if kb chose the ref. Without them, any change to the code counts.
    keywords: Keywords | None = None

    @classmethod
    def of(
        cls, ref: Ref, anchors: Sequence[Anchor], time: float, keywords: Keywords | None
    ) -> "Claim":
        """Return the claim, with the page's `keywords` unless a person gave the ref."""
        return cls(ref, tuple(anchors), time, keywords if are_automatic(anchors) else None)

    def __hash__(self) -> int:
        """Leave the anchors out: claims are keys throughout, and hashing those is slow."""
        return hash((self.ref.path, self.ref.symbol, self.time))

    @property
    def comparable(self) -> tuple[Anchor, ...]:
        """The anchors whose fingerprints this version of kb can reproduce."""
        return tuple(anchor for anchor in self.anchors if anchor.version == ANCHOR_VERSION)

    @property
    def blobs(self) -> frozenset[str]:
        return frozenset(anchor.blob for anchor in self.anchors)

    def without_own_work(self, touches: Iterable[Touch]) -> list[Touch]:
        """Return the touches, less those that produced the very code that the page describes."""
        blobs = self.blobs
        return [touch for touch in touches if touch.new not in blobs]


@dataclass(frozen=True)
class Finding:
    """The state of one claim in one tree. Its fields are those of a ref in `kb stale --json`."""

    path: str
    symbol: str
    state: str
    # In words that follow the ref: "changed", "was deleted".
    change: str = ""
    # Only type annotations changed, or the change is `incidental`. The ref is still fresh.
    minor: bool = False
    moved_to: str = ""
    line: int = 1
    # The file that `line` is in, if the ref is a folder.
    file: str = ""
    # Only recent history was searched, so there may be more commits than are counted here.
    is_cut: bool = False
    # The code changed, in a way that seldom makes a page wrong.
    incidental: bool = False
    # The newest of the `commit_count` commits that changed it since the page was verified.
    commits: tuple[Commit, ...] = ()
    commit_count: int = 0

    @property
    def ref(self) -> Ref:
        return Ref(self.path, self.symbol)

    @property
    def location(self) -> Ref:
        """Where the code is now."""
        if not self.moved_to:
            return self.ref
        if self.symbol and "#" in self.moved_to:
            path, _, symbol = self.moved_to.rpartition("#")
            return Ref(path, symbol)
        return Ref(self.moved_to)

    @property
    def is_problem(self) -> bool:
        """Whether a report lists it: it is not fresh, or it had a minor change."""
        return self.state != FRESH or self.minor

    def with_commits(self, touches: Iterable[Touch], *, is_cut: bool = False) -> "Finding":
        """Return the finding with the commits of these touches in place of its own."""
        commits = tuple({touch.commit.id: touch.commit for touch in touches}.values())
        listed = commits[:_MAX_LISTED_COMMITS]
        return replace(self, commits=listed, commit_count=len(commits), is_cut=is_cut)

    def with_newer_commits(self, touches: Iterable[Touch]) -> "Finding":
        """Return the finding with the commits of these touches ahead of its own."""
        newer = self.with_commits(touches)
        commits = (*newer.commits, *self.commits)[:_MAX_LISTED_COMMITS]
        return replace(self, commits=commits, commit_count=newer.commit_count + self.commit_count)

    def __str__(self) -> str:
        return f"{self.ref} {self.change}".rstrip()
