"""A project and a home folder for the demo, so that nothing of the user's is touched."""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from kbgit.base.errors import KbError
from kbgit.wiki import clock

_SAMPLE = Path(__file__).with_name("sample")
_KB = (sys.executable, "-P", "-m", "kbgit")
# Nothing else is passed on, so no setting, key or vault of the user's is in reach.
_KEPT_VARIABLES = ("PATH", "PYTHONPATH", "SYSTEMROOT", "TMPDIR", "LANG")


@dataclass(frozen=True)
class Step:
    explanation: str
    command: str
    output: str


class Scratch:
    def __init__(self, folder: Path) -> None:
        self.project = folder / "shop"
        self.project.mkdir(parents=True)
        (self.project / "package.json").write_bytes((_SAMPLE / "package.json.txt").read_bytes())
        (home := folder / "home").mkdir()
        (home / ".gitconfig").write_text("[user]\nname = kb demo\nemail = demo@example.com\n")
        self._env = {
            **{name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE"), str(home)),
            **dict.fromkeys(("GIT_CONFIG_NOSYSTEM", "KB_NO_WORKER"), "1"),
        }
        self._run(["git", "init", "-q", "-b", "main"])
        self.commit("Start the shop")
        session = (_SAMPLE / "session.jsonl").read_text(encoding="utf-8")
        session = session.replace("{project}", json.dumps(str(self.project))[1:-1])
        (folder / "session.jsonl").write_text(session.replace("{now}", clock.now()), "utf-8")

    def commit(self, message: str) -> None:
        self._run(["git", "add", "-A"])
        self._run(["git", "commit", "-qm", message])

    def edit(self, path: str, old: str, new: str, message: str) -> None:
        """Replace some text in one of the project's files, and commit that."""
        file = self.project / path
        file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
        self.commit(message)

    def hook(self, explanation: str, event: str, command: str, **fields: str) -> Step:
        """Send the hook what Claude Code would for a shell command, and show what it is told."""
        payload = {
            "hook_event_name": event,
            "session_id": "next",
            "cwd": str(self.project),
            "tool_name": "Bash",
            "tool_input": {"command": command},
            **fields,
        }
        printed = self._run([*_KB, "hook", "claude"], stdin=json.dumps(payload))
        answer = json.loads(printed or "{}").get("hookSpecificOutput", {})
        told = answer.get("permissionDecisionReason") or answer.get("additionalContext", "")
        return Step(explanation, "kb hook claude", told)

    def kb(self, explanation: str, *args: str, expect: int = 0) -> Step:
        output = self._run([*_KB, *args], expect)
        return Step(explanation, shlex.join(["kb", *args]), output)

    def _run(self, command: list[str], expect: int = 0, stdin: str = "") -> str:
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self._env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode != expect:
            raise KbError(
                f"`{shlex.join(command)}` exited with {done.returncode}: {done.stderr.strip()}",
                "check that git 2.31 or later is installed",
            )
        return done.stdout.rstrip()
