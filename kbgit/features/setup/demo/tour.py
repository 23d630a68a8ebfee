"""Runs the real commands on a sample session, in a project and a home folder of their own."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kbgit.base.errors import KbError
from kbgit.wiki import clock

_SAMPLE = Path(__file__).with_name("sample")
_CODE = "shop/tokens.py"
# Nothing else is passed on, so no setting, key or vault of the user's is in reach.
_KEPT_VARIABLES = ("PATH", "PYTHONPATH", "SYSTEMROOT", "TMPDIR", "LANG")


@dataclass(frozen=True)
class Step:
    explanation: str
    command: str
    output: str


def tour(folder: Path) -> Iterator[Step]:
    scratch = _Scratch(folder.resolve())
    yield scratch.kb("Set up a vault. No agent is wired here.", "init", "--agent", "none", "--yes")
    yield scratch.kb(
        "Capture a session. In daily use a hook does this.", "capture", "../session.jsonl"
    )
    yield scratch.kb("Compile it into pages, here with no model.", "compile")
    yield scratch.kb("The next session starts with this.", "context")
    anchored = json.loads(scratch.kb("", "why", _CODE, "--json").output)["pages"][0]["path"]
    yield scratch.kb("Every statement traces back to a quote.", "blame", anchored)
    code = scratch.project / _CODE
    code.write_text(code.read_text().replace("self.spent.add(token)", "pass"), encoding="utf-8")
    scratch.commit("Allow refresh tokens to be reused")
    yield scratch.kb(f"A commit changes {_CODE}, and its pages go stale.", "stale", expect=1)
    yield scratch.kb("Someone records a mistake.", "remember", "Store prices as floats")
    yield scratch.kb("Roll it back.", "rollback")
    yield scratch.kb("Each change was one commit.", "log")


class _Scratch:
    def __init__(self, folder: Path) -> None:
        self.project = folder / "shop"
        (self.project / _CODE).parent.mkdir(parents=True)
        (self.project / _CODE).write_bytes((_SAMPLE / "tokens.py.txt").read_bytes())
        (home := folder / "home").mkdir()
        (home / ".gitconfig").write_text("[user]\nname = kb demo\nemail = demo@example.com\n")
        self._env = {
            **{name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE"), str(home)),
            **dict.fromkeys(("GIT_CONFIG_NOSYSTEM", "KB_NO_WORKER"), "1"),
        }
        self._run(["git", "init", "-q", "-b", "main"])
        self.commit("Add the token store")
        session = (_SAMPLE / "session.jsonl").read_text(encoding="utf-8")
        session = session.replace("{project}", json.dumps(str(self.project))[1:-1])
        (folder / "session.jsonl").write_text(session.replace("{now}", clock.now()), "utf-8")

    def commit(self, message: str) -> None:
        self._run(["git", "add", "-A"])
        self._run(["git", "commit", "-qm", message])

    def kb(self, explanation: str, *args: str, expect: int = 0) -> Step:
        output = self._run([sys.executable, "-P", "-m", "kbgit", *args], expect)
        return Step(explanation, shlex.join(["kb", *args]), output)

    def _run(self, command: list[str], expect: int = 0) -> str:
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self._env,
            input="",
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode != expect:
            raise KbError(
                f"`{shlex.join(command)}` exited with {done.returncode}: {done.stderr.strip()}",
                "check that git 2.32 or later is installed",
            )
        return done.stdout.rstrip()
