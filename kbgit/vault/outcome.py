"""What a write did."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    op: str
    subject: str = ""
    commit: str | None = None  # None if nothing changed, in a dry run, or for a proposal
    proposal: str | None = None  # the id to give `kb review`
    approval: str = ""  # why it needs a person
    summary: str = ""  # such as "+2 decisions, ~1 pattern"
    pages: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # every file changed, pages included
    cost: float = 0.0
    dry_run: bool = False
