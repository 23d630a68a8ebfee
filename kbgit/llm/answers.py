"""From a model's text to data that fits the schema, asking again when it does not."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from kbgit.llm.call import CUT_OFF, Call, Reply
from kbgit.llm.errors import NoAnswer, brief

RETRIES = 2
Check = Callable[[dict[str, Any]], object]
_REASONING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_FENCED = re.compile(r"^(`{3,}|~{3,})\w*[ \t\r]*\n(.*)\n\1[ \t\r]*$", re.DOTALL | re.MULTILINE)


def obtain(send: Callable[[Call], Reply], call: Call, check: Check | None) -> dict[str, Any]:
    """The first good answer. `check` rejects one by raising ValueError with the reason."""
    attempt = call
    for _ in range(1 + RETRIES):
        reply = send(attempt)
        try:
            data = _decode(reply, call.schema)
            if check:
                check(data)
        except ValueError as error:
            reason = str(error)
            again = f"\n\nYour last answer was rejected, because {reason}. Answer again in full."
            was_cut_off = attempt.was_cut_off or reply.problem == CUT_OFF
            attempt = replace(call, prompt=call.prompt + again, was_cut_off=was_cut_off)
        else:
            return data
    raise NoAnswer(
        f"the model gave no usable answer in {1 + RETRIES} tries, because {reason}",
        "nothing was saved; try again, or choose a stronger model with `kb config model NAME`",
    )


def _decode(reply: Reply, schema: Mapping[str, Any]) -> dict[str, Any]:
    import jsonschema  # Slow to import, and offline runs never need it.

    if reply.problem:
        raise ValueError(reply.problem)
    text = _REASONING.sub("", reply.text.lstrip("\ufeff")).strip()
    if not text.startswith("{") and (fenced := _FENCED.search(text)):
        text = fenced[2]
    try:
        # The round trip replaces half a surrogate pair, which no file could hold.
        valid = json.dumps(json.loads(text), ensure_ascii=False).encode("utf-8", "replace")
    except (ValueError, RecursionError):
        raise ValueError(f"it was not complete JSON ({brief(text, 80)!r})") from None
    data: dict[str, Any] = json.loads(valid)
    errors = jsonschema.Draft202012Validator(schema).iter_errors(data)
    if error := jsonschema.exceptions.best_match(errors):
        raise ValueError(f"it broke the schema at {error.json_path}: {brief(error.message, 200)}")
    return data
