"""Commit messages: a reason, then trailers that programs can read."""

import re

from kbgit.wiki.change import Change

_TRAILER = re.compile(r"(Kb-[A-Za-z-]+): (.*)")

ITEM_KEY = "Kb-Item-Key"

Trailers = tuple[tuple[str, str], ...]


def format_message(change: Change) -> str:
    trailers = [
        ("Kb-Op", change.op),
        *(("Kb-Source", source) for source in change.sources),
        ("Kb-Model", change.model or "none"),
        ("Kb-Cost", f"{change.cost:.4f}"),
        *change.trailers,
    ]
    subject, _, body = change.reason.replace("\0", "").strip().partition("\n")
    block = "\n".join(f"{key}: {' '.join(value.split())}" for key, value in trailers)
    return "\n\n".join(filter(None, (subject or change.op, body.strip(), block))) + "\n"


def parse_message(message: str) -> tuple[str, Trailers]:
    """Return a commit message's reason and its trailers."""
    reason, _, last = message.strip().rpartition("\n\n")
    matches = [_TRAILER.fullmatch(line) for line in last.split("\n")]
    trailers = tuple((match[1], match[2]) for match in matches if match)
    if reason and trailers:
        return reason, trailers
    return message.strip(), ()


def trailer_values(trailers: Trailers, key: str) -> tuple[str, ...]:
    return tuple(value for name, value in trailers if name == key)


def trailer_value(trailers: Trailers, key: str) -> str:
    """Return the first value of the key, or ""."""
    for name, value in trailers:
        if name == key:
            return value
    return ""


def trailer_cost(trailers: Trailers) -> float:
    text = trailer_value(trailers, "Kb-Cost")
    return float(text) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text) else 0.0
