"""Runs the command line, in this process or in a new one."""

import io
import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from kbgit.base.log import log_path
from kbgit.cli.main import main


@dataclass(frozen=True)
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_in_process(*args, stdin="", cwd=None):
    out, err = io.StringIO(), io.StringIO()
    given = io.TextIOWrapper(io.BytesIO(stdin if isinstance(stdin, bytes) else stdin.encode()))
    with (
        chdir(cwd or os.getcwd()),
        redirect_stdout(out),
        redirect_stderr(err),
        patch("sys.stdin", given),
    ):
        code = main([str(arg) for arg in args])
    return _checked(Run(code, out.getvalue(), err.getvalue()))


def run_process(*args, stdin="", cwd=None, env=None):
    done = subprocess.run(
        [sys.executable, "-m", "kbgit", *map(str, args)],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        capture_output=True,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        timeout=300,
    )
    return _checked(Run(done.returncode, done.stdout.decode(), done.stderr.decode()))


def _checked(run):
    """A bug must fail its test with the traceback that users are spared."""
    log = Path(log_path())
    assert "error: unexpected " not in run.err, log.read_text() if log.exists() else run.err
    return run
