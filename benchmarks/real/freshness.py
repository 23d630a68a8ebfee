"""Are the pages that kb flags the ones that need an edit, and how often does upkeep ask a person?

    python -m benchmarks.real CLONE --pages PAGES --answers ANSWERS ...   # has a model write pages
    python -m benchmarks.real.freshness CLONE PAGES --answers ANSWERS [--record ...]

`flags` compares kb's states, with no upkeep, to a judge's verdicts at several commits. `offline`
and `model` run the worker's upkeep after each commit, and count the decisions left to a person.
"""

import argparse
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.harness import sandbox
from benchmarks.real.freshness_judge import git, judge
from benchmarks.real.freshness_replay import History, Replay, read_history
from benchmarks.recorded import add_model_options, model_environment, recorded_command
from kbgit.code.repository import Repository
from kbgit.code.trees import Tree
from kbgit.code.versions import Versions, code_of
from kbgit.features.freshness.states import PageReport
from kbgit.features.freshness.unattended import refresh_unattended
from kbgit.features.freshness.verify import verify
from kbgit.features.history import review
from kbgit.features.history.inbox import outdated_pages
from kbgit.vault.spend import spend
from kbgit.wiki.page import page_name
from kbgit.wiki.refs import parse_refs

_POINTS = 3
# By place in the history, and then by the page's name.
Verdicts = dict[int, dict[str, dict[str, Any]]]
Flags = dict[int, dict[str, PageReport]]


def judged(history: History, command: str) -> Verdicts:
    """Return the judge's verdicts at evenly spaced commits after the last page was written."""
    first, last = max(history.births.values()), len(history.commits) - 1
    points = [first + (last - first) * step // _POINTS for step in range(1, _POINTS + 1)]

    def at(place: int) -> dict[str, dict[str, Any]]:
        commit = history.commits[place].id
        return judge(history.clone, commit, history.pages_before(place), command)

    with ThreadPoolExecutor() as pool:
        return dict(zip(points, pool.map(at, points), strict=True))


def flagged(history: History) -> Flags:
    with sandbox() as box, (replay := Replay(box, history)).running({}):
        return {
            place: {page_name(found.path): found for found in outdated_pages(replay.move_to(place))}
            for place in history.places
        }


def flagged_by_any_change(history: History, place: int) -> set[str]:
    """Return the pages that kb 0.1.0 would flag: those with a change to any ref, scope included."""
    versions, changed = Versions(), set()
    with Repository(history.clone) as repository:
        now = Tree(repository, history.commits[place].id)
        for name, page in history.pages_before(place).items():
            then = Tree(repository, history.commits[history.births[name]].id)
            for ref in parse_refs(page.refs):
                if code_of(versions.of(ref, then)) != code_of(versions.of(ref, now)):
                    changed.add(name)
    return changed


def report_flags(history: History, verdicts: Verdicts, flags: Flags) -> None:
    cases = [(place, name) for place, pages in verdicts.items() for name in pages]
    wrong = {(place, name) for place, name in cases if verdicts[place][name]["needs_edit"] == "yes"}
    states = {
        (place, name): flags[place][name].state for place, name in cases if name in flags[place]
    }
    contradicted = {case for case, state in states.items() if state == "contradicted"}
    rules = {
        "contradicted": contradicted,
        "changed": states.keys() - contradicted,
        "together": set(states),
        "kb 0.1.0": {(p, name) for p in verdicts for name in flagged_by_any_change(history, p)},
    }
    print(f"{len(history.pages)} pages, {len(cases)} verdicts, {len(wrong)} need an edit")
    for rule, chosen in rules.items():
        right, missed = len(chosen & wrong), len(wrong - chosen)
        print(f"{rule:<13}{right} of {len(chosen)} flags are right; {missed} missed")
    for place, name in sorted(wrong ^ states.keys()):
        state, reason = states.get((place, name), "missed"), verdicts[place][name]["reason"]
        print(f"  {state} at {place}, {name}: {reason}")
    lost = {(name, verdicts[place][name]["lost_name"]) for place, name in wrong}
    for name, word in sorted(pair for pair in lost if pair[1]):
        place = _place_of_removal(history, history.births[name], word)
        found = flags[place].get(name) if place else None
        print(f"  lost `{word}` at {place}, {name}: {found.state if found else 'not flagged'}")


def _place_of_removal(history: History, birth: int, word: str) -> int | None:
    """Return the first commit after `birth` that removed the word from code or from a path."""
    had = False
    for place in range(birth, len(history.commits)):
        commit = history.commits[place].id
        has = bool(git(history.clone, "grep", "-lF", "-e", word, commit, "--", ":!*.md"))
        has = has or word in git(history.clone, "ls-tree", "-r", "--name-only", commit)
        if had and not has:
            return place
        had = has
    return None


def report_upkeep(history: History, env: Mapping[str, str]) -> None:
    """Count what a person is asked if they settle everything as soon as it is asked.

    With a model that is each proposed item. Offline it is each flagged page, once a day.
    """
    asked: Counter[str] = Counter()
    days = [commit.time // 86400 for commit in history.commits]
    with sandbox() as box, (replay := Replay(box, history)).running(env):
        for place in history.places:
            ws = replay.move_to(place)
            refresh_unattended(ws)
            for proposal in review.pending_proposals(ws):
                asked.update(item.reason.partition(":")[0] for item in proposal.items)
                review.accept(ws, proposal.id)
            is_end_of_day = days[place + 1 : place + 2] != [days[place]]
            if not env and is_end_of_day and (found := outdated_pages(ws)):
                asked.update(f"{page.state} {page_name(page.path)}" for page in found)
                verify(ws, [page.path for page in found], drop_gone=True)
        calls, left = spend(ws).total_calls, len(outdated_pages(ws))
    commits, decisions = len(history.places) - 1, asked.total()
    print(f"{decisions} decisions in {commits} commits, or {50 * decisions / commits:.1f} in 50")
    print(f"{calls} model calls; {left} pages are still flagged at the end")
    for what, count in asked.most_common():
        print(f"  {count} {what}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clone", type=Path)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--only", choices=("flags", "offline", "model"))
    add_model_options(parser)
    arguments = parser.parse_args()
    history = read_history(arguments.clone, arguments.pages)
    if arguments.only in (None, "offline"):
        report_upkeep(history, {})
    if arguments.answers and arguments.only in (None, "flags"):
        verdicts = judged(history, recorded_command(arguments.answers, arguments.record))
        report_flags(history, verdicts, flagged(history))
    if arguments.answers and arguments.only in (None, "model"):
        report_upkeep(history, model_environment(arguments))


if __name__ == "__main__":
    main()
