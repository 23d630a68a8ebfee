"""Reads a streamed chat completion, and stops one that will never end.

A schema does not make a small model finish: it can repeat a phrase inside a string, or an item
inside a list, until its context is full. On a CPU that takes hours.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from time import monotonic
from typing import Any

from kbgit.llm.errors import TimedOut, account_error

LOOPING = "looping"
_LOOP_CHARS = 600  # Longer than any rule or padding that a quote may hold.
_LOOP_TURNS = 4
_PROBE_CHARS = 60


@dataclass
class _Completion:
    """What has arrived of an answer so far."""

    text: str = ""
    finish_reason: str | None = None
    usage: object = None

    def add(self, event: dict[str, Any]) -> None:
        self.usage = event.get("usage") or self.usage
        for choice in event.get("choices") or ():
            delta = choice.get("delta") or {}
            self.text += delta.get("content") or delta.get("refusal") or ""
            self.finish_reason = choice.get("finish_reason") or self.finish_reason

    def as_dict(self) -> dict[str, Any]:
        choice = {"message": {"content": self.text}, "finish_reason": self.finish_reason}
        return {"choices": [choice], "usage": self.usage}


def read_stream(lines: Iterable[bytes], most_chars: int, timeout: float) -> dict[str, Any]:
    """Return the completion, in the shape that it would have had without streaming."""
    completion = _Completion()
    last_progress = monotonic()
    for line in lines:
        # Some services keep an idle connection open with comments, or with empty events.
        if monotonic() - last_progress > timeout:
            raise TimedOut(timeout)
        event = _parse_event(line)
        if event is None:
            return completion.as_dict()
        if event.get("error"):
            if error := account_error("openai", json.dumps(event["error"])):
                raise error
            return event
        if _shows_progress(event):
            last_progress = monotonic()
        completion.add(event)
        if event and not completion.finish_reason:
            completion.finish_reason = _why_stop(completion.text, most_chars)
            if completion.finish_reason:
                break
    if not completion.finish_reason:
        raise ConnectionError("the connection closed in the middle of the answer")
    return completion.as_dict()


def _parse_event(line: bytes) -> dict[str, Any] | None:
    """Return a line's event, which is empty if it has none, or None at the end of the stream."""
    if not line.startswith(b"data:"):
        return {}
    data = line.removeprefix(b"data:").strip()
    if data == b"[DONE]":
        return None
    event = json.loads(data.decode(errors="replace") or "{}")
    if not isinstance(event, dict):
        return {}
    return event


def _shows_progress(event: dict[str, Any]) -> bool:
    """Return True if the model has read more of the prompt, or has written or thought more."""
    if event.get("prompt_progress"):
        return True
    for choice in event.get("choices") or ():
        delta = choice.get("delta") or {}
        if any(value for name, value in delta.items() if name != "role"):
            return True
    return False


def _why_stop(text: str, most_chars: int) -> str | None:
    """Return the reason to stop an unfinished answer, or None to read on."""
    if _is_looping(text):
        return LOOPING
    # Some servers leave a model's reasoning in the text, and that may well be long.
    answer = text.partition("</think>")[2] if text.lstrip().startswith("<think>") else text
    if len(answer) > most_chars:
        return "length"
    return None


def _is_looping(text: str) -> bool:
    """Return True if the text ends with the same run of characters, over and over."""
    earlier = text.rfind(text[-_PROBE_CHARS:], 0, -1)
    period = len(text) - _PROBE_CHARS - earlier
    span = max(_LOOP_CHARS, _LOOP_TURNS * period)
    return earlier >= 0 and len(text) >= span and text.endswith(text[-span:-period])
