"""Turns steps into edits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from kbgit.features.upkeep import steps as kinds
from kbgit.features.upkeep.comparing.losses import Loss, losses
from kbgit.features.upkeep.fixes.idle import archive
from kbgit.features.upkeep.fixes.links import link
from kbgit.features.upkeep.fixes.merging import merge
from kbgit.features.upkeep.fixes.outdated import retire
from kbgit.features.upkeep.fixes.overloaded import split
from kbgit.features.upkeep.fixes.tags import retag
from kbgit.features.upkeep.step_editor import StepEditor
from kbgit.features.upkeep.steps import Step
from kbgit.wiki.page import parse_page
from kbgit.wiki.snapshot import Edits, Snapshot

# Steps are applied in this order.
_APPLY: dict[str, Callable[[StepEditor, Step], None]] = {
    kinds.RETIRE: retire,
    kinds.ARCHIVE: archive,
    kinds.MERGE: merge,
    kinds.SPLIT: split,
    kinds.TAG: retag,
    kinds.LINK: link,
    kinds.CONNECT: link,
}


@dataclass(frozen=True)
class Applied:
    step: Step
    before: Mapping[str, bytes]  # each page that it changed, unless it is new
    after: Mapping[str, bytes]  # the same, unless it is gone
    losses: tuple[Loss, ...]

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple({**self.before, **self.after})


def apply_steps(snapshot: Snapshot, steps: Sequence[Step]) -> tuple[Edits, list[Applied]]:
    """Return the edits that the steps make, and a record of each step that changed anything."""
    moves_text = any(step.kind in (kinds.MERGE, kinds.SPLIT) for step in steps)
    editor = StepEditor(snapshot, moves_text=moves_text)
    order = list(_APPLY)
    applied = []
    for step in sorted(steps, key=lambda step: order.index(step.kind)):
        editor.originals = {}
        _APPLY[step.kind](editor, step)
        if editor.originals:
            applied.append(_record(editor, step))
    return editor.all_edits, applied


def _record(editor: StepEditor, step: Step) -> Applied:
    before = {path: data for path, data in editor.originals.items() if data}
    after = {path: editor.read(path) for path in editor.originals if editor.has(path)}
    return Applied(step, before, after, _losses_of(editor, step))


def _losses_of(editor: StepEditor, step: Step) -> tuple[Loss, ...]:
    # A page that only had a link repaired cannot stand in for what the others lose.
    own = [path for path, data in editor.originals.items() if path in step.pages or not data]
    before = [parse_page(path, editor.originals[path]) for path in own]
    after = [editor.page(path) for path in {*own, *step.pages} if editor.has(path)]
    return tuple(losses(before, after))
