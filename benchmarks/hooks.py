"""Time and memory of each hook, as an agent's settings run it and as `kb hook`.

python -m benchmarks.hooks [PAGES] [--against OTHER_VENV/bin/kb] [--runs N]

The seeded pages are all concepts, which a brief only lists. So three in ten then become rules,
anti-patterns and decisions, anchored to code, and the session moves to a branch with a commit.
"""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import (
    Command,
    Sandbox,
    kb,
    print_side_by_side,
    print_table,
    print_timings,
    sandbox,
)
from benchmarks.seeded import page_name, prompt_for
from kbgit.base.code_files import blob_id

_TYPES = ("tenet", "anti-pattern", "decision")
_INJECTING = ("start", "prompt", "file", "failed command")
_CODE_FILES = 1000
_OUTPUT = "tests/test_queue.py ........................ [ 40%]\n" * 40
_ERROR = "error: the queue broker is not reachable"


def _code_file(number: int) -> tuple[str, bytes]:
    number %= _CODE_FILES
    return f"src/part{number % 40}/module{number}.py", f"LIMIT = {number}\n".encode() * 200


def _anchor(box: Sandbox, project: Path, pages: int) -> None:
    for path, data in map(_code_file, range(_CODE_FILES)):
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_bytes(data)
    box.git(project, "add", "--all")
    box.git(project, "commit", "-qm", "Add code")
    for at, number in enumerate(n for n in range(pages) if n % 10 < len(_TYPES)):
        path, data = _code_file(at)
        anchor = f"{path} @1 blob={blob_id(data)}"
        meta = f"type: {_TYPES[number % 10]}\nrefs: [{path}]\nanchors: [{anchor}]"
        page = project / ".kb" / "wiki" / f"{page_name(number)}.md"
        page.write_text(page.read_text().replace("type: concept", meta))
    broker = f"---\ntitle: Start the broker first\ntype: pattern\nerrors: ['{_ERROR}']\n---\n"
    (project / ".kb" / "wiki" / "start-the-broker.md").write_text(broker + "Run `make broker`.\n")
    box.commit_vault(project)
    box.git(project, "switch", "-qc", "work")
    (project / "src/part1/new.py").write_text("x = 1\n")
    (project / "notes.txt").write_text("No page is about this file.\n")
    box.git(project, "add", "--all")
    box.git(project, "commit", "-qm", "Work")


def _shell_event(command: str, **result: object) -> dict[str, object]:
    name = "PostToolUseFailure" if "error" in result else "PostToolUse"
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return {"hook_event_name": name, **call, **result}


def _before_tool(tool: str, **arguments: str) -> dict[str, object]:
    return {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}


def installed_hook(box: Sandbox, project: Path) -> str:
    """The shell command that this installation's `kb init` puts in Claude Code's settings."""
    box.run(Command(box.kb("init", "--agent", "claude", "--yes"), cwd=project))
    settings = json.loads((box.root / "home" / ".claude" / "settings.json").read_text())
    return settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]


def _commands(
    box: Sandbox, project: Path, pages: int, only: tuple[str, ...] = ()
) -> dict[str, Command]:
    events = {
        "start": {"hook_event_name": "SessionStart", "source": "startup"},
        "capture": {"hook_event_name": "Stop"},
        "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": prompt_for(pages // 2 + 5)},
        "generic prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "run the tests"},
        "file": {"hook_event_name": "PostToolUse", "tool_input": {"file_path": _code_file(7)[0]}},
        "before Read": _before_tool("Read", file_path="notes.txt"),
        "before Grep": _before_tool("Grep", pattern="LIMIT", path="src"),
        "before Bash": _before_tool("Bash", command="make test"),
        "command": _shell_event("make test", tool_response={"stdout": _OUTPUT}),
        "piped command": _shell_event("make test 2>&1 | tail", tool_response={"stdout": _OUTPUT}),
        "failed command": _shell_event("make test", error=f"Exit code 2\n{_OUTPUT}{_ERROR}"),
    }
    common = {"session_id": "s", "cwd": str(project), "transcript_path": str(box.root / "t.jsonl")}

    def forget_what_was_shown() -> None:
        for file in box.root.glob("home/.cache/kb/vaults/*/contexts/*"):
            file.unlink()

    installed = ["sh", "-c", installed_hook(box, project)]
    commands = {}
    for name, event in events.items():
        if only and name not in only:
            continue
        stdin = json.dumps({**common, **event}).encode()
        command = Command(installed, stdin, project, before=forget_what_was_shown)
        forget_what_was_shown()
        has_injected = "kb-memory" in box.run(command)
        is_optional = name == "failed command" and box.kb() != kb()  # Older versions lack it.
        if has_injected != (name in _INJECTING) and not is_optional:
            raise SystemExit(f"the {name} hook did not do its work, so its time would mean nothing")
        commands[name] = command
        commands[f"{name}, as `kb hook`"] = replace(command, argv=box.kb("hook", "claude"))
    return commands


def _waking_the_worker(box: Sandbox, project: Path, start: Command) -> dict[str, Command]:
    """The same hooks when no worker is running, so that they have to start one."""
    end = {**json.loads(start.stdin), "hook_event_name": "SessionEnd"}
    Path(end["transcript_path"]).touch()
    # The worker stays until every session has ended or fallen idle.
    box.run(Command(kb("config", "capture.idle_minutes", "0.001"), cwd=project))

    def wait_for_the_worker() -> None:
        assert start.before
        status = Command(kb("status", "--json"), cwd=project)
        while (
            any(box.root.glob("home/.local/share/kb/vaults/*/calls/*"))
            or (json.loads(box.run(status))["worker_running"])
        ):
            time.sleep(0.2)
        start.before()

    waking = replace(start, env={"KB_NO_WORKER": ""}, before=wait_for_the_worker)
    return {"start": waking, "capture": replace(waking, stdin=json.dumps(end).encode())}


def compare(pages: int, other_kb: Path, runs: int) -> None:
    """Time the installed hooks against those of another installation, which may lack the newer."""
    with sandbox() as box:
        other = box.beside(other_kb)
        commands = []
        for each in (box, other):
            project = each.project(pages)
            _anchor(each, project, pages)
            commands.append(_commands(each, project, pages))
        ours, theirs = commands
        installed = {name: command for name, command in ours.items() if "`kb hook`" not in name}
        print_side_by_side(box, installed, other, theirs, runs)


def main(pages: int) -> None:
    with sandbox() as box:
        project = box.project(pages)
        print(f"{pages:,} pages with no refs\n")
        print_timings(box.time(_commands(box, project, pages, ("start",)), runs=15))
        _anchor(box, project, pages)
        commands = _commands(box, project, pages)
        print(f"\n{pages:,} pages, three in ten anchored to {_CODE_FILES:,} code files\n")
        print_timings(box.time(commands, runs=15))
        peaks = []
        for name, command in commands.items():
            assert command.before
            command.before()
            peaks.append((name, box.peak_megabytes(command)))
        print()
        print_table(["Hook", "Peak MB"], peaks)
        print("\nThe same vault, starting the worker\n")
        waking = _waking_the_worker(box, project, commands["start"])
        print_timings(box.time(waking, runs=7))
        assert waking["start"].before
        waking["start"].before()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="?", default=10_000)
    parser.add_argument("--against", type=Path, help="the `kb` of another installation")
    parser.add_argument("--runs", type=int, default=41, help="of each hook, with --against")
    args = parser.parse_args()
    if args.against:
        compare(args.pages, args.against, args.runs)
    else:
        main(args.pages)
