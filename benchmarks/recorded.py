"""A program for KB_COMMAND that replays recorded answers, so that prompts can be judged for free.

    KB_BACKEND=command KB_COMMAND="python benchmarks/recorded.py FOLDER" kb compile

A request is known by a hash of its task, prompts and schema. If FOLDER has HASH.answer.json, that
is the answer. Otherwise the request is saved as HASH.request.md and the call fails, which leaves
the source pending: write the answer and run kb again. With `--backend`, a real back end gives the
answer instead, and it is recorded.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import sys
from pathlib import Path

from kbgit.base.errors import KbError
from kbgit.llm.backends import MODEL_BACKENDS
from kbgit.llm.call import Call, Options

# The day on which a request is made must not change its hash.
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:]+Z)?")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--answers", type=Path, help="the folder of the model's answers")
    parser.add_argument("--record", default="", help="recorded.py's options, for new requests")


def model_environment(arguments: argparse.Namespace) -> dict[str, str]:
    """What makes kb use those answers. With none, it stays offline."""
    if not arguments.answers:
        return {}
    keys = {name: os.environ[name] for name in ("KB_API_KEY",) if name in os.environ}
    command = recorded_command(arguments.answers, arguments.record)
    return {"KB_BACKEND": "command", "KB_COMMAND": command, **keys}


def recorded_command(folder: Path, record: str) -> str:
    return f"{shlex.join([sys.executable, __file__, str(folder.resolve())])} {record}"


def request_name(call: Call) -> str:
    content = json.dumps([call.system, _DATE.sub("", call.prompt), call.schema], sort_keys=True)
    task = re.sub(r"\W", "-", call.task)
    return f"{task}-{hashlib.sha256(content.encode()).hexdigest()[:16]}"


def readable(call: Call) -> str:
    parts = {"System": call.system, "Prompt": call.prompt, "Schema": json.dumps(call.schema)}
    return "\n\n".join(f"===== {name} =====\n\n{text}" for name, text in parts.items()) + "\n"


def forward(call: Call, arguments: argparse.Namespace) -> str:
    backend = MODEL_BACKENDS[arguments.backend]
    model = arguments.model or backend.DEFAULT_MODEL
    # The kb that runs this program has a time limit of its own.
    options = Options(
        model=model, endpoint=arguments.endpoint, command=arguments.command, timeout=24 * 3600
    )
    backend.check(options)
    reply = backend.send(call, options)
    if reply.problem:
        raise KbError(f"no answer was recorded, because {reply.problem}")
    return reply.text


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--backend", choices=sorted(MODEL_BACKENDS), help="answers new requests")
    for option in ("--model", "--endpoint", "--command"):
        parser.add_argument(option, default="", help="for that back end")
    arguments = parser.parse_args()
    call = Call(**json.load(sys.stdin.buffer))
    name = request_name(call)
    request, answer = (arguments.folder / f"{name}.{end}" for end in ("request.md", "answer.json"))
    if not answer.exists():
        arguments.folder.mkdir(parents=True, exist_ok=True)
        request.write_text(readable(call), encoding="utf-8")
        if not arguments.backend:
            sys.exit(f"no recorded answer: answer {request.name} in {answer.name}")
        try:
            answer.write_text(forward(call, arguments), encoding="utf-8")
        except KbError as error:
            sys.exit(error.message)
    sys.stdout.buffer.write(answer.read_bytes())


if __name__ == "__main__":
    main()
