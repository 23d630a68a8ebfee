"""Slack exports, as one document for each channel."""

import html
import json
import re
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from kbgit.features.ingest.readers.archive import Members
from kbgit.features.ingest.readers.cleaning import clean, clean_text
from kbgit.features.ingest.readers.document import Blob, Document, Failure, Unreadable

Record = dict[str, Any]

_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_SPOKEN = (None, "thread_broadcast", "bot_message", "file_share", "me_message")


def is_export(members: Members) -> bool:
    names = {PurePosixPath(path).name for path in members}
    return bool(names & {"channels.json", "users.json"}) and any(map(_DAY.fullmatch, names))


def read(blob: Blob) -> list[Document]:
    """One day's file, without the rest of its export."""
    channel = PurePosixPath(blob.origin).parent.name or "channel"
    return [_channel(f"{channel} {blob.stem}", _records(blob.data), {}, blob.origin)]


def read_export(members: Members, origin: str) -> list[Document | Failure]:
    found: list[Document | Failure] = []
    users: dict[str, str] = {}
    channels: dict[str, list[Record]] = {}
    for name, load in members.items():
        path = PurePosixPath(name)
        try:
            if path.name == "users.json":
                users = {str(user.get("id")): _name(user) for user in _records(load())}
            elif _DAY.fullmatch(path.name):
                channel = path.parent.name or PurePosixPath(origin).name
                channels.setdefault(channel, []).extend(_records(load()))
        except Unreadable as error:
            found.append(Failure(f"{origin}/{name}", error))
    documents = (_channel(name, said, users, f"{origin}#{name}") for name, said in channels.items())
    return found + [document for document in documents if document.text]


def _records(data: bytes) -> list[Record]:
    try:
        records = json.loads(clean_text(data))
    except ValueError as error:
        raise Unreadable(f"it is not valid JSON: {error}", "export it again") from None
    if not isinstance(records, list):
        raise Unreadable("it is not a list of Slack messages", "leave out `--type slack`")
    found = [record for record in records if isinstance(record, dict)]
    for time in (record.get(key) for record in found for key in ("ts", "thread_ts")):
        if time and not re.fullmatch(r"\d{1,10}(\.\d+)?", str(time)):
            raise Unreadable(f"a message has the time {str(time)[:30]!r}", "export it again")
    return found


def _name(user: Record) -> str:
    profile = user.get("profile") or user.get("user_profile") or user
    real_name = profile.get("real_name") if isinstance(profile, dict) else ""
    return str(real_name or user.get("name") or user.get("username") or "")


def _sent_at(message: Record) -> float:
    return float(message.get("ts") or 0)


def _thread_start(message: Record) -> float:
    return float(message.get("thread_ts") or _sent_at(message))


def _channel(name: str, messages: list[Record], users: dict[str, str], origin: str) -> Document:
    spoken = [m for m in messages if m.get("text") and m.get("subtype") in _SPOKEN]
    parts: list[str] = []
    last_day = ""
    for message in sorted(spoken, key=lambda m: (_thread_start(m), _sent_at(m))):
        day = datetime.fromtimestamp(_thread_start(message), UTC).date().isoformat()
        if day != last_day:
            parts.append(f"## {day}")
            last_day = day
        user = str(message.get("user", "someone"))
        speaker = users.get(user) or _name(message) or user
        # On a line of its own, so that the name does not become part of a quoted sentence.
        parts.append(f"**{speaker}:**\n{_plain(str(message['text']), users)}")
    return Document(f"Slack {name}", "\n\n".join(parts), origin, "slack")


def _plain(text: str, users: dict[str, str]) -> str:
    def replace(match: re.Match[str]) -> str:
        sigil, target, label = match.groups()
        if not sigil:
            return f"[{label}]({target})" if label else target
        name = label or users.get(target) or target
        if sigil == "#":
            return f"#{name}"
        return f"@{name}"

    return clean(html.unescape(re.sub(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>", replace, text)))
