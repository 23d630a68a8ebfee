"""Reads a streamed chat completion, and stops one that will never end.

A schema does not make a small model finish: it can repeat a phrase inside a string, or an item
inside a list, until its context is full. On a CPU that takes hours.
"""

import json
from collections.abc import Iterable
from time import monotonic
from typing import Any

from kbgit.llm.errors import TimedOut, account_error

LOOPING = "looping"
_LOOP_CHARS = 600  # Longer than any rule or padding that a quote may hold.
_LOOP_TURNS = 4
_PROBE_CHARS = 60


def read_stream(lines: Iterable[bytes], most_chars: int, timeout: float) -> dict[str, Any]:
    """The completion, in the shape that it would have had without streaming."""
    text, reason, usage = "", None, None
    heard = monotonic()
    for line in lines:
        # Some services keep an idle connection open with comments, or with empty events.
        if monotonic() - heard > timeout:
            raise TimedOut(timeout)
        if not line.startswith(b"data:"):
            continue
        if (data := line[5:].strip()) == b"[DONE]":
            break
        event = json.loads(data.decode(errors="replace") or "{}")
        if not isinstance(event, dict):
            continue
        if event.get("error"):
            if error := account_error("openai", json.dumps(event["error"])):
                raise error
            return event
        usage = event.get("usage") or usage
        if event.get("prompt_progress"):
            heard = monotonic()
        for choice in event.get("choices") or ():
            delta = choice.get("delta") or {}
            if any(value for name, value in delta.items() if name != "role"):
                heard = monotonic()
            text += delta.get("content") or delta.get("refusal") or ""
            reason = choice.get("finish_reason") or reason
        if not reason and (reason := _why_stop(text, most_chars)):
            break
    else:
        if not reason:
            raise ConnectionError("the connection closed in the middle of the answer")
    return {"choices": [{"message": {"content": text}, "finish_reason": reason}], "usage": usage}


def _why_stop(text: str, most_chars: int) -> str | None:
    if _is_looping(text):
        return LOOPING
    # Some servers leave a model's reasoning in the text, and that may well be long.
    answer = text.partition("</think>")[2] if text.lstrip().startswith("<think>") else text
    return "length" if len(answer) > most_chars else None


def _is_looping(text: str) -> bool:
    """Whether the text ends with the same run of characters, over and over."""
    earlier = text.rfind(text[-_PROBE_CHARS:], 0, -1)
    period = len(text) - _PROBE_CHARS - earlier
    span = max(_LOOP_CHARS, _LOOP_TURNS * period)
    return earlier >= 0 and len(text) >= span and text.endswith(text[-span:-period])
