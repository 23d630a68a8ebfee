"""Measures whether `kb ask` can answer how-do-I questions from libraries' guides.

    python -m benchmarks.guides CLONE... [--answers FOLDER]

Each clone is ingested, and its folder's name selects its rows of guide_questions.tsv. A question
is covered if what `kb ask` sends to the model holds the row's text. With `--answers`, a model
ingests the clone and replies to the questions, and its replies are printed to be judged by reading.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.recorded import add_model_options, model_environment

_QUESTIONS = Path(__file__).with_name("guide_questions.tsv")
_NO_ANSWER = json.dumps({"known": False, "claims": [], "new_insight": False, "title": ""})


def measure(clone: Path, home: Path, model: dict[str, str]) -> list[bool]:
    """Return whether each of the library's questions is covered."""
    project, request = home / "project", home / "request.json"
    subprocess.run(["git", "init", "-q", project], check=True)

    def kb(*arguments: str, **settings: str) -> str:
        environment = {"HOME": str(home), "PATH": os.defpath, "KB_BACKEND": "offline", **settings}
        command = [str(Path(sys.executable).with_name("kb")), *arguments]
        done = subprocess.run(command, cwd=project, env=environment, text=True, capture_output=True)
        if done.returncode > 1:  # 1 only says that the vault does not know.
            raise SystemExit(done.stderr)
        return done.stdout

    kb("init", "--yes")
    kb("config", "model_timeout", "3600")
    print(kb("ingest", str(clone.resolve()), "--yes", **model), flush=True)
    listener = f"cat > {shlex.quote(str(request))}; echo {shlex.quote(_NO_ANSWER)}"
    covered = []
    for row in _QUESTIONS.read_text(encoding="utf-8").splitlines():
        library, question, expected = row.split("\t")
        if library != clone.name:
            continue
        request.write_text('{"prompt": ""}', encoding="utf-8")
        kb("ask", question, "--no-save", KB_BACKEND="command", KB_COMMAND=listener)
        covered.append(expected in json.loads(request.read_bytes())["prompt"])
        print("covered" if covered[-1] else "MISSED ", question, flush=True)
        if model:
            print(kb("ask", question, "--no-save", **model), flush=True)
    return covered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    add_model_options(parser)
    arguments = parser.parse_args()
    covered = []
    for clone in arguments.clones:
        with tempfile.TemporaryDirectory() as home:
            covered += measure(clone, Path(home), model_environment(arguments))
    print(f"{sum(covered)} of {len(covered)} covered")


if __name__ == "__main__":
    main()
