"""What a search returns, and how it reads in an agent's context.

Neither class is a dataclass, because importing `dataclasses` would add a tenth to every search.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple, overload

from kbgit.base.wrapper import CURATED, one_line, wrap
from kbgit.inject.recall_vault import PERSONAL

_QUIET = ("", "active", "fresh", "unanchored", "elsewhere", CURATED)


class Hit(NamedTuple):
    path: str
    title: str
    type: str
    score: float
    snippet: str
    state: str  # fresh, stale, gone, unmerged, unanchored or elsewhere
    tier: str  # curated, pack or untrusted
    vault: str  # project or personal
    heading: str
    start_line: int
    end_line: int
    status: str
    disputed: bool  # two people's edits disagree, and both are in the page
    stated_by: str  # whose claim it is, unless a person said, wrote or accepted it
    via: str  # why it is listed, if not for its words
    remark: str = ""  # where it holds, if not simply here: in which repository, or on which branch

    def describe(self) -> str:
        """Such as "wiki/a.md:5-7  Title (decision, stale)"."""
        lines = f"{self.start_line}-{self.end_line}".removesuffix(f"-{self.start_line}")
        standing = (self.status, disputed_label(self.disputed), self.state, self.remark, self.tier)
        origin = (vault_label(self.vault), speaker_label(self.stated_by), self.via)
        remarks = labels(self.type, *standing, *origin)
        return f"{one_line(self.path, 1000)}:{lines}  {self.title}{remarks}"


def labels(*words: str) -> str:
    """The words worth a reader's notice, in brackets."""
    said = ", ".join(word for word in words if word not in _QUIET)
    return f" ({said})" if said else ""


def disputed_label(is_disputed: bool) -> str:
    return "disputed" if is_disputed else ""


def vault_label(vault: str) -> str:
    """Only the personal vault is worth naming."""
    return PERSONAL if vault == PERSONAL else ""


def speaker_label(stated_by: str) -> str:
    return f"stated by {stated_by}" if stated_by else ""


class Results:
    """Hits, best first. `skipped` says what the search could not do, or had to repair."""

    def __init__(self, results: tuple[Hit, ...], skipped: tuple[str, ...] = ()) -> None:
        self.results = results
        self.skipped = skipped

    def __repr__(self) -> str:
        return f"Results({self.results!r}, skipped={self.skipped!r})"

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    @overload
    def __getitem__(self, place: int) -> Hit: ...
    @overload
    def __getitem__(self, place: slice) -> tuple[Hit, ...]: ...
    def __getitem__(self, place: int | slice) -> Hit | tuple[Hit, ...]:
        return self.results[place]

    def of_type(self, *types: str) -> "Results":
        return Results(tuple(hit for hit in self if hit.type in types), self.skipped)

    def as_dict(self) -> dict[str, Any]:
        return {"results": [hit._asdict() for hit in self], "skipped": list(self.skipped)}

    def to_context_string(self) -> str:
        """The hits, each inside the wrapper of its tier."""
        blocks = [wrap(_listed(hits), tier) for tier, hits in groupby(self, lambda hit: hit.tier)]
        return "\n".join(blocks) or "No page matches."


def _listed(hits: Iterator[Hit]) -> str:
    return "\n".join(f"{hit.describe()}\n    {hit.snippet}".rstrip() for hit in hits)
