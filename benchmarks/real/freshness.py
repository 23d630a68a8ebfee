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
from kbgit.features.freshness.stale import stale
from kbgit.features.freshness.unattended import refresh_unattended
from kbgit.features.freshness.verify import verify
from kbgit.features.history import review
from kbgit.features.history.inbox import outdated_pages
from kbgit.vault.spend import spend
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import Page, page_name
from kbgit.wiki.refs import parse_refs

_POINTS = 3
# Its code changed away from what it names. That is no flag: `kb stale` exits 0 for it.
_QUIET = "quiet"
_UNMERGED = "unmerged"  # Nor is this.
# By place in the history, and then by the page's name.
Verdicts = dict[int, dict[str, dict[str, Any]]]
States = dict[int, dict[str, str]]
# A place in the history, and a page's name.
Case = tuple[int, str]


def judged(history: History, command: str) -> Verdicts:
    """Return the judge's verdicts at evenly spaced commits after the last page was written."""
    first, last = max(history.births.values()), len(history.commits) - 1
    points = [first + (last - first) * step // _POINTS for step in range(1, _POINTS + 1)]

    def at(place: int) -> dict[str, dict[str, Any]]:
        commit = history.commits[place].id
        return judge(history.clone, commit, history.pages_before(place), command)

    with ThreadPoolExecutor() as pool:
        return dict(zip(points, pool.map(at, points), strict=True))


def states_over_time(history: History) -> States:
    """Return the state of each page that is flagged, or that has only a label."""
    states: States = {}
    with sandbox() as box, (replay := Replay(box, history)).running({}):
        for place in history.places:
            report = stale(replay.move_to(place), recent=True)
            quiet = [page for page in report.minor if any(ref.incidental for ref in page.refs)]
            states[place] = {page_name(page.path): _QUIET for page in quiet}
            states[place] |= {page_name(page.path): page.state for page in report.pages}
    return states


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


def report_flags(history: History, verdicts: Verdicts, states: States) -> None:
    wrong = _needing_an_edit(verdicts)
    found = {(place, name): state for place in verdicts for name, state in states[place].items()}
    quiet = {case for case, state in found.items() if state == _QUIET}
    contradicted = {case for case, state in found.items() if state == "contradicted"}
    unmerged = {case for case, state in found.items() if state == _UNMERGED}
    flags = found.keys() - quiet - unmerged
    count = sum(map(len, verdicts.values()))
    print(f"{len(history.pages)} pages, {count} verdicts, {len(wrong)} need an edit")
    _print_rule("contradicted", contradicted, wrong)
    _print_rule("stale or gone", flags - contradicted, wrong)
    _print_rule("all flags", flags, wrong)
    _print_rule("quiet label", quiet, wrong)
    _print_rule("unmerged label", unmerged, wrong)
    released = {(p, name) for p in verdicts for name in flagged_by_any_change(history, p)}
    _print_rule("kb 0.1.0", released, wrong)
    for place, name in sorted(wrong ^ flags):
        state, reason = found.get((place, name), "missed"), verdicts[place][name]["reason"]
        print(f"  {state} at {place}, {name}: {reason}")
    lost = {(name, verdicts[place][name]["lost_name"]) for place, name in wrong}
    for name, word in sorted(pair for pair in lost if pair[1]):
        removal = _place_of_removal(history, history.births[name], word)
        state = states[removal].get(name, "not flagged") if removal else "no commit removed it"
        since = next((p for p in states if states[p].get(name) == "contradicted"), None)
        print(f"  lost `{word}` at {removal}, {name}: {state}; contradicted from {since}")


def _needing_an_edit(verdicts: Verdicts) -> set[Case]:
    return {
        (place, name)
        for place, pages in verdicts.items()
        for name, verdict in pages.items()
        if verdict["needs_edit"] == "yes"
    }


def _print_rule(rule: str, chosen: set[Case], wrong: set[Case]) -> None:
    right = chosen & wrong
    pages, right_pages = ({name for _, name in cases} for cases in (chosen, right))
    print(
        f"{rule:<15}{len(right)} of {len(chosen)} need an edit"
        f" ({len(right_pages)} of {len(pages)} pages); {len(wrong - chosen)} missed"
    )


def _place_of_removal(history: History, birth: int, word: str) -> int | None:
    """Return the first commit after `birth` that removed the word from code and from paths.

    If it lingers, return the first commit that took it out of some file or path.
    """
    had: set[str] = set()
    first_loss = None
    for place in range(birth, len(history.commits)):
        commit = history.commits[place].id
        hits = git(history.clone, "grep", "-lF", "-e", word, commit, "--", ":!*.md").splitlines()
        paths = git(history.clone, "ls-tree", "-r", "--name-only", commit).splitlines()
        has = {hit.partition(":")[2] for hit in hits} | {path for path in paths if word in path}
        if had and not has:
            return place
        if had - has and not first_loss:
            first_loss = place
        had = has
    return first_loss


def report_upkeep(history: History, env: Mapping[str, str], verdicts: Verdicts) -> None:
    """Count what a person is asked if they settle everything as soon as it is asked.

    With a model that is each proposed item. Offline it is each flagged page, once a day. At the
    places of the `verdicts`, it also compares them with what upkeep has edited or left flagged.
    """
    asked: Counter[str] = Counter()
    edited: set[Case] = set()
    flags: set[Case] = set()
    days = [commit.time // 86400 for commit in history.commits]
    with sandbox() as box, (replay := Replay(box, history)).running(env):
        for place in history.places:
            ws = replay.move_to(place)
            refresh_unattended(ws)
            for proposal in review.pending_proposals(ws):
                asked.update(item.reason.partition(":")[0] for item in proposal.items)
                review.accept(ws, proposal.id)
            if place in verdicts:
                edited |= {(place, name) for name in _edited_pages(history, ws, place)}
                flags |= {(place, page_name(page.path)) for page in outdated_pages(ws)}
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
    if verdicts:
        wrong = _needing_an_edit(verdicts)
        _print_rule("edited", edited, wrong)
        _print_rule("still flagged", flags - edited, wrong)
        _print_rule("together", edited | flags, wrong)


def _edited_pages(history: History, ws: Workspace, place: int) -> list[str]:
    """Return the pages that have been rewritten or retired."""

    def content(page: Page) -> tuple[str, str, str, bool]:
        return page.title, page.summary, page.body, page.is_current

    written = history.pages_before(place).items()
    return [name for name, page in written if content(page) != content(ws.head().page(page.path))]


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
        report_upkeep(history, {}, {})
    if not arguments.answers or arguments.only == "offline":
        return
    verdicts = judged(history, recorded_command(arguments.answers, arguments.record))
    if arguments.only != "model":
        report_flags(history, verdicts, states_over_time(history))
    if arguments.only != "flags":
        report_upkeep(history, model_environment(arguments), verdicts)


if __name__ == "__main__":
    main()
