"""Any program: the request is JSON on its stdin, and the answer is JSON on its stdout."""

import json
import os

from kbgit.base.tokens import count_tokens
from kbgit.llm.call import Call, Options, Reply
from kbgit.llm.child import run_child
from kbgit.llm.errors import NoAnswer, RateLimited, Unavailable, account_error, brief
from kbgit.llm.prices import cost_of

DEFAULT_MODEL = ""
TEMPORARY_FAILURE = 75  # EX_TEMPFAIL
CANNOT_RUN = (126, 127)


def check(options: Options) -> None:
    if not options.command.strip():
        raise Unavailable(
            "the command back end has no program to run",
            "set KB_COMMAND, or run `kb config command PROGRAM`",
        )


def send(call: Call, options: Options) -> Reply:
    request = {name: getattr(call, name) for name in ("task", "system", "prompt", "schema")}
    done = run_child(options.command, json.dumps(request), options.timeout, dict(os.environ))
    if done.code == 0:
        sent = count_tokens(call.system + call.prompt)
        return Reply(done.out, cost_of(options, sent, count_tokens(done.out)))
    said = done.err.strip() or done.out.strip()
    # A traceback ends with its cause.
    if error := account_error("command", said[-600:]):
        raise error
    if done.code == TEMPORARY_FAILURE:
        raise RateLimited("command")
    message = f"the model command exited with {done.code}: {brief(said[-300:]) or 'no output'}"
    kind = Unavailable if done.code in CANNOT_RUN else NoAnswer
    raise kind(message, "check KB_COMMAND, or `command` in `kb config`")
