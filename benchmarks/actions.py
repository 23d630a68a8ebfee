"""What the hooks around a tool call cost, as an agent's settings run them.

    python -m benchmarks.actions [PAGES] [--runs N]
    python -m benchmarks.actions --clone CLONE --start-from FOLDER [--play N]

The first times single calls against a seeded vault with 500 triggers. The second plays a project's
real sessions against the pages in FOLDER, and adds up every hook that each session runs.
"""

import argparse
import json
import resource
import statistics
import time
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from benchmarks.harness import Command, Sandbox, print_table, print_timings, sandbox
from benchmarks.hooks import installed_hook
from benchmarks.real.playing import Event, Player
from benchmarks.real.sessions import Session, sessions
from benchmarks.seeded import page_name

_TRIGGERS = 500
_LEARNED_FROM = 8  # The pages come from these first sessions, so only later ones are played.
_LINE = "cd src && git status --short && npm run {} -- --verbose 2>&1 | tail -20"
_PAGE, _DENIAL = "additionalContext", '"deny"'
# For each call: the event, the tool, its arguments, and what the answer must hold.
_CALLS = {
    "command, no match": ("PreToolUse", "Bash", {"command": _LINE.format("test")}, ""),
    "after it, no match": ("PostToolUse", "Bash", {"command": _LINE.format("test")}, ""),
    "read, no match": ("PreToolUse", "Read", {"file_path": "src/app.py"}, ""),
    "write, no match": ("PreToolUse", "Write", {"file_path": "src/other/new.py"}, ""),
    "command with a page": ("PreToolUse", "Bash", {"command": _LINE.format("task:4")}, _PAGE),
    "write with a page": ("PreToolUse", "Write", {"file_path": "src/area7/new.py"}, _PAGE),
    "guarded command": ("PreToolUse", "Bash", {"command": _LINE.format("task:20")}, _DENIAL),
}


def _trigger(number: int) -> str:
    """Return a page's properties. The triggers share programs and folders with every call."""
    kinds = (
        f"commands: ['npm run task:{number}']",
        f"applies_to: ['**/*.kind{number}']",
        f"commands: [git push remote{number}]",
        f"applies_to: ['src/area{number}/**']",
    )
    return f"{kinds[number % len(kinds)]}\nguard: {number % 10 == 0}"


def _add_triggers(box: Sandbox, project: Path) -> None:
    for number in range(_TRIGGERS):
        page = project / ".kb" / "wiki" / f"{page_name(number)}.md"
        meta = f"type: tenet\n{_trigger(number)}"
        page.write_text(page.read_text().replace("type: concept", meta))
    (project / "src").mkdir(exist_ok=True)
    (project / "src/app.py").write_text("x = 1\n")
    box.commit_vault(project)


def time_calls(pages: int, runs: int) -> None:
    with sandbox() as box:
        project = box.project(pages)
        _add_triggers(box, project)
        installed = ["sh", "-c", installed_hook(box, project)]

        def forget_what_was_shown() -> None:
            for file in box.root.glob("home/.cache/kb/vaults/*/contexts/*"):
                file.unlink()

        commands = {}
        for name, (event, tool, arguments, expected) in _CALLS.items():
            call = {"hook_event_name": event, "tool_name": tool, "tool_input": arguments}
            call |= {"session_id": "s", "tool_use_id": "t", "cwd": str(project)}
            stdin = json.dumps({**call, "tool_response": {"stdout": "12 passed\n"}}).encode()
            command = Command(installed, stdin, project, before=forget_what_was_shown)
            forget_what_was_shown()
            answer = box.run(command)
            if expected not in answer or bool(answer) != bool(expected):
                raise SystemExit(f"{name}: the hook did not do its work, so its time means nothing")
            commands[name] = command
        for name in ("command, no match", "command with a page"):
            commands[f"{name}, as `kb hook`"] = replace(
                commands[name], argv=box.kb("hook", "claude")
            )
        print(f"{pages:,} pages, {_TRIGGERS} with a trigger\n")
        print_timings(box.time(commands, runs))


@dataclass
class _TimedPlayer(Player):
    wall: float = 0.0
    cpu: float = 0.0

    def _hook(self, session: Session, event: Event) -> str:
        wall, cpu = time.perf_counter(), _children_cpu()
        text = super()._hook(session, event)
        self.wall += time.perf_counter() - wall
        self.cpu += _children_cpu() - cpu
        return text


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_sessions(clone: Path, pages: Path, count: int) -> None:
    with sandbox() as box:
        player = _TimedPlayer(box, clone, {"KB_BACKEND": "offline"})
        player.start("0", "0")
        every = sorted(sessions(clone, player.project), key=lambda each: each.start)
        player.adopt(pages, max(session.end for session in every[:_LEARNED_FROM]))
        rows: list[list[Any]] = []
        for session in every[_LEARNED_FROM:][:count]:
            player.hooks_run, player.wall, player.cpu = 0, 0.0, 0.0
            player.work(session)
            lasted = datetime.fromisoformat(session.end) - datetime.fromisoformat(session.start)
            figures = [player.hooks_run, player.wall, player.cpu, lasted.total_seconds()]
            rows.append([session.id[:8], len(list(session.calls())), *figures])
        rows.append(["median", *map(statistics.median, list(zip(*rows, strict=True))[1:])])
        print_table(["Session", "Tool calls", "Hooks", "Wall s", "CPU s", "It lasted, s"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="?", default=10_000)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--clone", type=Path, help="a project with real sessions")
    parser.add_argument("--start-from", type=Path, help="a folder of that project's pages")
    parser.add_argument("--play", type=int, default=9, help="how many sessions to play")
    args = parser.parse_args()
    if args.clone and not args.start_from:
        parser.error("--clone needs --start-from")
    if args.clone:
        time_sessions(args.clone.resolve(), args.start_from, args.play)
    else:
        time_calls(args.pages, args.runs)
