"""Replays a public project's sessions in time order against its own code history.

    python -m benchmarks.real CLONE --learn 8 --facts FILE --needs FILE --answers FOLDER

kb learns from the first sessions, with the answers in FOLDER or else offline. The later ones are
then played through the hooks, to see what the agent is given and when. They teach nothing, but the
worker rechecks pages as the code changes. Answers quote people's sessions, so keep FOLDER out of
the project.

To work on the hooks without a model, start from the pages of an earlier run: --start-from FOLDER
--verdicts FILE.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from benchmarks.harness import print_table, sandbox
from benchmarks.real.judging import judge
from benchmarks.real.leaks import find_leaks, prompts_of, runs_in_paths
from benchmarks.real.playing import Given, Player
from benchmarks.real.scoring import Label, is_met, read_labels
from benchmarks.real.sessions import Session, sessions
from benchmarks.recorded import add_model_options, model_environment, recorded_command
from kbgit.base.tokens import count_tokens
from kbgit.wiki.page import Page

Row = tuple[str, str]


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clone", type=Path)
    parser.add_argument("--skip", type=int, default=0, help="how many first sessions to leave out")
    parser.add_argument("--learn", type=int, default=8, help="how many sessions to learn from")
    parser.add_argument("--play", type=int, help="how many later sessions to play (all)")
    parser.add_argument("--facts", type=Path, help="labels: the first sessions' lasting facts")
    parser.add_argument("--needs", type=Path, help="labels: the moments that needed one")
    parser.add_argument("--judge", type=Path, help="the folder of the judge's answers (--answers)")
    parser.add_argument("--pages", type=Path, help="a folder to write the pages to, for reading")
    parser.add_argument("--start-from", type=Path, help="a folder of pages, in place of learning")
    parser.add_argument("--verdicts", type=Path, help="a judge's answer on those pages")
    parser.add_argument("--needed-only", action="store_true", help="skip sessions with no need")
    parser.add_argument("--accept", action="store_true", help="accept proposals after a session")
    parser.add_argument("--prices", nargs=2, default=("2", "10"), help="$ for a million, in, out")
    add_model_options(parser)
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> None:
    options = parse(argv)
    with sandbox() as box:
        env = {"KB_BACKEND": "offline", **model_environment(options)}
        player = Player(box, options.clone.resolve(), env)
        player.start(*options.prices)
        every = sorted(sessions(player.clone, player.project), key=lambda each: each.start)
        every = every[options.skip :]
        first, later = every[: options.learn], every[options.learn :][: options.play]
        if options.needed_only:
            in_need = read_labels(options.needs, (session.id for session in later))
            later = [each for each in later if any(need["session"] == each.id for need in in_need)]
        if options.start_from:
            player.adopt(options.start_from, max(session.end for session in first))
            rows = [("Active pages", str(len(player.pages())))]
        else:
            rows = list(_learn(player, first))
        if options.pages:
            options.pages.mkdir(parents=True, exist_ok=True)
            for name, page in player.pages().items():
                (options.pages / f"{name}.md").write_text(page.text, encoding="utf-8")
        # These sessions are not captured, so whatever arrives was learned from `first`.
        versions = {name: [page] for name, page in player.pages().items()}
        given, accepted = [], 0
        for session in later:
            given += player.work(session)
            if options.accept:
                accepted += player.accept_proposals()
            _add_rewritten(versions, player.pages())
        rows.append(("Proposals accepted", str(accepted)))
        facts = read_labels(options.facts, (session.id for session in first))
        needs = read_labels(options.needs, (session.id for session in later))
        rows += _quality(versions, options, facts, needs, given)
        rows += _tokens(given, len(later), player.hooks_run)
    print_table(["Figure", "Result"], rows)


def _add_rewritten(versions: Mapping[str, list[Page]], pages: Mapping[str, Page]) -> None:
    for name, page in pages.items():
        if name in versions and page.summary != versions[name][-1].summary:
            versions[name].append(page)


def _learn(player: Player, first: Sequence[Session]) -> Iterator[Row]:
    for session in sorted(first, key=lambda each: each.end):
        player.finish(session)
    status = json.loads(player.kb("status", "--json"))
    if status["pending"]:
        raise SystemExit(f"{status['pending']} sources are pending: {status['last_failure']}")
    spend = status["spend"]
    yield "Sessions learned from", str(len(first))
    yield "Active pages", str(len(player.pages()))
    yield "Model calls", str(spend["total_calls"])
    yield "Cents a session", f"{100 * spend['total_cost'] / len(first):.1f}"
    yield "Runs of six words from prompts on the remote", str(_leaked_runs(player, first))


def _leaked_runs(player: Player, first: Sequence[Session]) -> int:
    """Push what was learned, and count what `leaks.py` would."""
    remote = player.box.root / "remote.git"
    player.box.git(player.box.root, "init", "-q", "--bare", remote.name)
    player.kb("config", "remote", str(remote))
    if not json.loads(player.kb("push", "--yes", "--json"))["commit"]:
        raise SystemExit("nothing was pushed, so there is nothing to check")
    leaked = set().union(*find_leaks(remote, prompts_of(first)).values())
    return len(leaked - runs_in_paths(player.clone))


def _quality(
    versions: Mapping[str, Sequence[Page]],
    options: argparse.Namespace,
    facts: Sequence[Label],
    needs: Sequence[Label],
    given: Sequence[Given],
) -> Iterator[Row]:
    """Yield figures on the pages as they were learned. A rechecked page keeps its facts."""
    pages = {name: each[0] for name, each in versions.items()}
    folder = options.judge or options.answers
    verdicts = []
    if options.verdicts:
        verdicts = json.loads(options.verdicts.read_text(encoding="utf-8"))["pages"]
    elif pages:
        verdicts = folder and judge(pages, facts, recorded_command(folder, options.record))
    if verdicts is None:
        yield "Quality", "not judged: the judge has not answered"
        return
    holders: dict[str, list[Page]] = defaultdict(list)
    for verdict in verdicts:
        for fact in verdict["facts"]:
            holders[fact] += versions[verdict["name"]]
    yield "Pages worth keeping", _share([verdict["keep"] == "yes" for verdict in verdicts])
    if facts:
        yield "Facts on an active page", _share([fact["id"] in holders for fact in facts])
        by_tool = [fact for fact in facts if fact["revealed_by"] == "tool"]
        yield "Of those that only a tool showed", _share([f["id"] in holders for f in by_tool])
        yield "Facts missed", " ".join(fact["id"] for fact in facts if fact["id"] not in holders)
    if needs:
        missed = [need for need in needs if not is_met(need, holders, given)]
        yield "Moments of need met in time", _share([need not in missed for need in needs])
        yield "Needs missed", " ".join("+".join(need["facts"]) for need in missed)


def _tokens(given: Sequence[Given], played: int, hooks_run: int) -> Iterator[Row]:
    if not played:
        return
    tokens: Counter[str] = Counter()
    for each in given:
        tokens[each.event.name] += count_tokens(each.text)
    yield "Later sessions played", str(played)
    yield "Hooks run in a session", f"{hooks_run / played:.0f}"
    yield "Tokens given in a session", f"{tokens.total() / played:.0f}"
    for name, count in tokens.most_common():
        yield f"Of those, at {name}", f"{count / played:.0f}"


def _share(results: Sequence[bool]) -> str:
    return f"{sum(results)} of {len(results)}"


if __name__ == "__main__":
    main()
