"""Five clones with one git identity and different clocks work at random, then all sync.

They write, rename, remove, roll back, hold files and edits, run `git clean`, copy their project,
push and pull. A fact counts as removed on purpose only if the step that removed it asked for
exactly that, so a merge or a rollback that takes more shows up as a loss.

    python -m benchmarks.simulation [--steps 1000] [--seed 1]
"""

import argparse
import os
import random
import time
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import print_table, sandbox
from benchmarks.simulation_clone import FACT, Clone, Record
from kbgit.base.git import git_text
from kbgit.features.check.lint import lint_vault
from kbgit.features.history.diff import diff
from kbgit.features.history.disputes import list_disputes
from kbgit.features.setup.init import InitOptions, init
from kbgit.vault.workspace import open_workspace

_WEIGHTS = {
    "write": 24,
    "append": 12,
    "reword": 6,
    "rename": 7,
    "remove": 2,
    "roll_back": 4,
    "roll_back_bare": 5,
    "add_file": 3,
    "review_files": 2,
    "hold_edit": 4,
    "mend_edits": 2,
    "git_clean": 4,
    "copy_project": 1,
    "push": 15,
    "pull": 13,
}
_STEP_SECONDS = 60
_SKEWS = (0, 3, -3, 1, -2)  # in steps, one for each clone
_DATES_ASKED = 10


@dataclass(frozen=True)
class Result:
    steps: Counter[str]
    trees: int  # distinct ones at the end
    expected: int  # facts and files acknowledged and not removed on purpose
    lost: list[str]
    repeated: list[str]
    wrong_rollbacks: list[str]  # bare ones that took another change than the clone's latest
    wrong_dates: list[str]  # those whose answer lacked a shared fact, or differed between clones
    lint_errors: list[str]
    disputes: int

    @property
    def faults(self) -> list[str]:
        apart = [f"{self.trees} distinct trees"] if self.trees > 1 else []
        lost = [f"lost {fact}" for fact in self.lost]
        return [*apart, *lost, *self.wrong_rollbacks, *self.wrong_dates, *self.lint_errors]


def simulate(root: Path, steps: int, seed: int) -> Result:
    rng, record = random.Random(seed), Record()
    team = _make_team(root, rng, record)
    start = time.time()

    def take_step(clone: Clone, name: str) -> None:
        clock = start + (record.now + clone.skew) * _STEP_SECONDS
        with patch("time.time", return_value=clock):
            getattr(clone, name)()
        record.now += 1

    names = rng.choices(list(_WEIGHTS), list(_WEIGHTS.values()), k=steps)
    for name in names:
        take_step(rng.choice(team), name)
    for name in ("mend_edits", "push_now", "pull"):
        for clone in team:
            take_step(clone, name)

    first = team[0].ws
    facts = Counter(fact for page in first.head().pages() for fact in FACT.findall(page.body))
    expected = record.acknowledged - record.removed.keys()
    return Result(
        steps=Counter(names),
        trees=len({git_text(clone.ws.vault, "rev-parse", "HEAD^{tree}") for clone in team}),
        expected=len(expected),
        lost=sorted(expected - facts.keys() - _files_kept(team)),
        repeated=sorted(fact for fact, count in facts.items() if count > 1),
        wrong_rollbacks=record.wrong_rollbacks,
        wrong_dates=_wrong_dates(team, record, start),
        lint_errors=[
            str(finding)
            for clone in team
            for finding in lint_vault(clone.ws).findings
            if finding.severity == "error"
        ],
        disputes=len(list_disputes(first)),
    )


def _make_team(root: Path, rng: random.Random, record: Record) -> list[Clone]:
    git_text(root, "init", "-q", "--bare", "remote.git")
    team = []
    for number, skew in enumerate(_SKEWS):
        git_text(root, "clone", "-q", "remote.git", f"clone-{number}")
        ws = open_workspace(init(root / f"clone-{number}", InitOptions(agents=())).vault)
        team.append(Clone(ws, rng, record, skew, pushes_late=number == len(_SKEWS) - 1))
        team[-1].push_now()
    return team


def _files_kept(team: list[Clone]) -> set[str]:
    """Return the facts whose file is on the branch, and on the disk of the clone that wrote it."""
    return {
        fact
        for clone in team
        for fact in clone.files
        if f"{fact}.csv" in clone.ws.head() and (clone.ws.vault / f"{fact}.csv").exists()
    }


def _wrong_dates(team: list[Clone], record: Record, start: float) -> list[str]:
    """Ask every clone for the vault at past dates. A skew's worth of steps may go either way."""
    margin = max(map(abs, _SKEWS))
    wrong = []
    for step in range(record.now, 0, -max(1, record.now // _DATES_ASKED)):
        date = datetime.fromtimestamp(start + step * _STEP_SECONDS, UTC).isoformat()
        answers = {str(diff(clone.ws, "2000-01-01", date).pages) for clone in team}
        shared = {fact for fact, pushed in record.shared.items() if pushed < step - margin}
        gone = {fact for fact, removed in record.removed.items() if removed <= step + margin}
        if len(answers) > 1:
            wrong.append(f"the clones disagree about step {step}")
        elif missing := shared - gone - set(FACT.findall(answers.pop().replace("\\n", " "))):
            wrong.append(f"the vault at step {step} lacks {', '.join(sorted(missing))}")
    return wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with sandbox() as box, patch.dict(os.environ, box.env, clear=True):
        result = simulate(box.root, options.steps, options.seed)
    print_table(["Step", "Count"], result.steps.most_common())
    figures = {
        "Distinct trees": result.trees,
        "Facts and files expected": result.expected,
        "Lost": len(result.lost),
        "Held twice": len(result.repeated),
        "Wrong rollbacks": len(result.wrong_rollbacks),
        "Wrong dates": len(result.wrong_dates),
        "Lint errors": len(result.lint_errors),
        "Open disputes": result.disputes,
    }
    print_table(list(figures), [list(figures.values())])
    if result.faults:
        raise SystemExit("\n".join(["failed", *result.faults]))


if __name__ == "__main__":
    main()
