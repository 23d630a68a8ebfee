"""The people and the host of `benchmarks.fortnight`, each with a HOME and a clone of their own."""

import io
import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.harness import Sandbox
from kbgit.cli.main import main as run_kb
from kbgit.hook.main import main as run_hook

MEMORY = "kb/memory"
_PROTECT = f"""#!/bin/sh
while read -r old new ref; do
  if [ "$ref" = refs/heads/{MEMORY} ] && [ -z "$IS_HOST" ]; then
    echo "protected branch: changes must be made through a pull request" >&2
    exit 1
  fi
done
"""
_real_time = time.time


@dataclass
class World:
    root: Path
    offset: float = 0  # of the simulated clock from the real one, in seconds
    commands: list[tuple[str, ...]] = field(default_factory=list)  # every use of kb

    @property
    def remote(self) -> Path:
        return self.root / "remote.git"

    def now(self) -> float:
        return _real_time() + self.offset


class Member:
    """Runs git, and kb's command line in this process, at the simulated time."""

    def __init__(self, world: World, name: str, *clone_options: str) -> None:
        self.world = world
        self.name = name
        self.home = world.root / name
        self.clone = self.home / "clone"
        self.clone.mkdir(parents=True)
        self.git("clone", "-q", *clone_options, world.remote.as_uri(), ".")

    @property
    def env(self) -> dict[str, str]:
        env = {**Sandbox(self.world.root).env, "HOME": str(self.home)}
        for role in ("AUTHOR", "COMMITTER"):
            env[f"GIT_{role}_NAME"] = self.name
            env[f"GIT_{role}_DATE"] = f"{int(self.world.now())} +0000"
        return env

    def git(self, *args: str) -> str:
        """Return git's output. A failure raises `CalledProcessError`."""
        options: dict[str, Any] = {"cwd": self.clone, "env": self.env, "text": True}
        return str(subprocess.check_output(["git", *args], stderr=subprocess.PIPE, **options))

    def kb(self, *args: str, exit_codes: tuple[int, ...] = (0,)) -> Any:
        """Run a command with --json, and return its result."""
        self.world.commands.append(args)
        with self._process("") as out:
            code = run_kb([*args, "--json"])
        if code not in exit_codes:
            raise SystemExit(f"{self.name}: kb {' '.join(args)} exited {code}: {out.getvalue()}")
        return json.loads(out.getvalue())

    def session(self, session_id: str, prompt: str) -> None:
        """Send the hooks a session of one turn, as Claude Code would."""
        transcript = self.home / ".claude" / "projects" / "clone" / f"{session_id}.jsonl"
        transcript.parent.mkdir(parents=True, exist_ok=True)
        event = {"session_id": session_id, "transcript_path": str(transcript)}
        self._hook("SessionStart", source="startup", **event)
        started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.world.now()))
        common = {"sessionId": session_id, "timestamp": started, "cwd": str(self.clone)}
        with transcript.open("w") as file:
            for role, text in (("user", prompt), ("assistant", "Understood.")):
                message = {"role": role, "content": [{"type": "text", "text": text}]}
                record = {"type": role, "uuid": f"{session_id}-{role}", "message": message}
                print(json.dumps(record | common), file=file)
        self._hook("Stop", **event)
        self._hook("SessionEnd", **event)

    def _hook(self, name: str, **fields: str) -> None:
        with self._process(json.dumps({"hook_event_name": name, "cwd": str(self.clone), **fields})):
            run_hook(["claude"])

    @contextmanager
    def _process(self, stdin: str) -> Iterator[io.StringIO]:
        out = io.StringIO()
        with (
            patch.dict(os.environ, self.env, clear=True),
            patch("time.time", self.world.now),
            patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
            chdir(self.clone),
            redirect_stdout(out),
            redirect_stderr(io.StringIO()),
        ):
            yield out


class Host(Member):
    """Protects the memory branch, and merges pull requests with plain git once lint passes."""

    def __init__(self, world: World) -> None:
        super().__init__(world, "host", "--branch", MEMORY, "--single-branch")
        hook = world.remote / "hooks" / "pre-receive"
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(_PROTECT)
        hook.chmod(0o755)

    @property
    def env(self) -> dict[str, str]:
        return {**super().env, "IS_HOST": "1"}

    def merge(self, branch: str, squash: bool) -> bool:
        """Merge and delete the branch. Return False if git finds a conflict."""
        before = self.git("rev-parse", "HEAD").strip()
        self.git("fetch", "-q", "origin", branch)
        try:
            how = ["--squash"] if squash else ["--no-ff", "--no-commit"]
            self.git("merge", "-q", *how, "FETCH_HEAD")
        except subprocess.CalledProcessError:
            self.git("reset", "-q", "--hard", before)
            return False
        self.git("commit", "-q", "-m", f"Merge pull request from {branch}")
        self.kb("lint", ".", "--since", before)
        self.git("push", "-q", "origin", f"HEAD:{MEMORY}", f":{branch}")
        return True
