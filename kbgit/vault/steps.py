"""The steps that features add to every write, and the moments at which they run.

The write path imports no feature. It asks this table, which loads a step when it is first needed.
A step's module should be quick to import, and put off any heavy import until it has work to do.
"""

from collections.abc import Callable
from enum import Enum, auto
from pkgutil import resolve_name
from typing import Any


class Moment(Enum):
    # step(store, path, data) returns a Finding if this hand edit must not be committed.
    HAND_EDIT_FOUND = auto()
    # step(ws, head, change) returns more edits for the same commit, or raises to refuse it.
    BEFORE_COMMIT = auto()
    # step(ws, paths) is given the changed pages that refer to code.
    ANCHORED_PAGES_CHANGED = auto()
    # step(ws) updates what is kept outside the vault. Its failure is recorded under its name.
    AFTER_COMMIT = auto()


_STEPS = (
    (Moment.HAND_EDIT_FOUND, "originals", "ingest.dropped_originals:hidden_in_document"),
    (Moment.BEFORE_COMMIT, "guards", "edit.guard_steps:refuse_agents_guard"),
    (Moment.BEFORE_COMMIT, "disputes", "disputes.commit_steps:mark_contradictions"),
    (Moment.BEFORE_COMMIT, "project-pack", "packs.commit_steps:bump_project_pack"),
    (Moment.ANCHORED_PAGES_CHANGED, "verdicts", "freshness.commit_steps:record_verdicts"),
    (Moment.AFTER_COMMIT, "pack-blocks", "packs.commit_steps:update_kept_blocks"),
)


def steps_at(moment: Moment) -> dict[str, Callable[..., Any]]:
    """Return the functions to call at `moment`, by name and in order."""
    return {
        name: resolve_name(f"kbgit.features.{function}")
        for when, name, function in _STEPS
        if when is moment
    }
