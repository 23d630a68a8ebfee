"""Replays public projects' sessions in time order, to see which failures bring their remedy.

    python -m benchmarks.real.remedies LABELS CLONE... [--show]

No model is used. Each shell command goes to the hook as Claude Code would send it, and a session's
failures are paired with their remedies when it ends. LABELS has one JSON line for each failure that
an earlier session had solved: `tool_use_id`, `gotcha`, a `remedy` pattern and `unsafe`.
"""

import argparse
import contextlib
import io
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.harness import Command, Sandbox, kb, print_table, sandbox
from benchmarks.real.sessions import Call, sessions
from kbgit.base.failures import failures
from kbgit.features.capture.batches import open_session
from kbgit.features.capture.positions import open_positions
from kbgit.features.capture.remedies.remembering import learn_remedies
from kbgit.hook.main import main as run_hook
from kbgit.vault.workspace import open_workspace

Label = Mapping[str, Any]

# Written apart from the product's rules, so that a gap in those can show here.
_UNSAFE = re.compile(
    r"\brm\s|--no-verify|--force|push\s.*-f\b|reset --hard|stash (drop|clear)|git clean|\bsudo\b"
    r"|\bp?kill\b|--break-system|(?i:password|token=|drop table)|REDACTED"
)
# A page also quotes the command that failed, and so does a remedy. That is not the advice.
_FAILED_COMMAND = re.compile(r", in place of `.*|When .*? fail(?:s|ed),")


@dataclass
class Score:
    commands: int = 0
    repeats: int = 0  # labelled failures that have a safe remedy
    given: int = 0
    kinds: set[str] = field(default_factory=set)
    all_kinds: set[str] = field(default_factory=set)
    false_alarms: list[tuple[Call, str]] = field(default_factory=list)
    unsafe: int = 0
    pages: int = 0

    def add(self, other: "Score") -> None:
        for name, value in vars(other).items():
            mine = getattr(self, name)
            setattr(self, name, mine | value if isinstance(value, set) else mine + value)

    def row(self, name: str) -> list[object]:
        rate = 100 * len(self.false_alarms) / max(self.commands, 1)
        return [
            name,
            self.commands,
            f"{self.given} of {self.repeats}",
            f"{len(self.kinds)} of {len(self.all_kinds)}",
            f"{rate:.2f} ({len(self.false_alarms)})",
            self.unsafe,
            self.pages,
        ]


def replay(box: Sandbox, clone: Path, labels: Mapping[str, Label]) -> Score:
    project = box.root / "project"
    box.git(box.root, "init", "-q", "project")
    box.run(Command(kb("init", "--yes", "--backend", "offline", "--agent", "none"), cwd=project))
    score = Score()
    with patch.dict(os.environ, box.env, clear=True):
        ws = open_workspace(None, project)
        for moment in _moments(clone, project, box.root / "transcripts"):
            if isinstance(moment, Path):
                with open_positions(ws.places) as positions:
                    learn_remedies(ws, open_session(ws, moment), [], positions)
                moment.unlink()
                continue
            advice = _FAILED_COMMAND.sub("", _answer(moment, project))
            _count(score, moment, labels.get(moment.id), advice)
        if failed := failures(ws.places):
            raise SystemExit(f"kb failed during the replay: {failed}")
        score.pages = len(list(ws.head().pages("wiki/")))
    return score


def _moments(clone: Path, project: Path, folder: Path) -> Iterator[Call | Path]:
    """Each command when it ran, and each session's transcript when the session ended."""
    moments: dict[str, tuple[str, Call | Path]] = {}
    for session in sessions(clone, project):
        for call in session.calls():
            # A call that the client or the person refused never ran, and reaches no hook.
            if call.command and (not call.failed or call.output.startswith("Exit code")):
                moments.setdefault(call.id, (call.time, call))
        moments[session.id] = (session.end, session.save(folder))
    for _, moment in sorted(moments.values(), key=lambda each: each[0]):
        yield moment


def _answer(call: Call, project: Path) -> str:
    """What the hook gives the agent when this command ends."""
    if call.failed:
        result = {"hook_event_name": "PostToolUseFailure", "error": call.output}
    else:
        result = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": call.output}}
    event = {"session_id": call.session, "cwd": str(project), "tool_name": "Bash", **result}
    data = json.dumps({**event, "tool_input": call.input}).encode()
    out = io.StringIO()
    with contextlib.redirect_stdout(out), patch("sys.stdin", io.TextIOWrapper(io.BytesIO(data))):
        run_hook(["claude"])
    if not out.getvalue():
        return ""
    return str(json.loads(out.getvalue())["hookSpecificOutput"]["additionalContext"])


def _count(score: Score, call: Call, label: Label | None, advice: str) -> None:
    score.commands += 1
    score.unsafe += bool(_UNSAFE.search(advice))
    if label and not label["unsafe"]:
        score.repeats += 1
        score.all_kinds.add(label["gotcha"])
        if re.search(label["remedy"], advice):
            score.given += 1
            score.kinds.add(label["gotcha"])
            return
    if advice:
        score.false_alarms.append((call, advice))


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("labels", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="print each false alarm")
    options = parser.parse_args(argv)
    lines = options.labels.read_text(encoding="utf-8").splitlines()
    labels = {label["tool_use_id"]: label for label in map(json.loads, lines)}
    rows, total = [], Score()
    for clone in options.clones:
        with sandbox() as box:
            score = replay(box, clone.resolve(), labels)
        rows.append(score.row(str(clone)))
        total.add(score)
    for call, advice in total.false_alarms if options.show else ():
        print(f"$ {call.command[:200]}\n{call.output[-200:]}\n{advice}\n")
    header = ["Project", "Commands", "Remedy given", "Kinds"]
    header += ["False alarms in 100", "Unsafe", "Pages"]
    print_table(header, [*rows, total.row("All")])


if __name__ == "__main__":
    main()
