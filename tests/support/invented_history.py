"""Loads the invented history, and writes its sessions as Claude Code transcripts."""

import hashlib
import json
import re
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import yaml

_FOLDER = Path(__file__).parents[1] / "fixtures" / "invented-history"
_START = datetime(2026, 1, 5, 10, tzinfo=UTC)

Session = dict[str, Any]


def _load(name: str) -> Any:
    return yaml.safe_load((_FOLDER / f"{name}.yaml").read_text(encoding="utf-8"))


def first_files() -> dict[str, str]:
    return dict(_load("project")["files"])


def sessions() -> list[Session]:
    return list(_load("sessions"))


def secrets() -> dict[str, str]:
    """Made at run time, so that nothing in the repository looks like a key."""

    def noise(seed: str, size: int) -> str:
        return hashlib.sha512(seed.encode()).hexdigest().replace("a", "Q").replace("1", "x")[:size]

    return {
        "1": noise("password", 14),
        "2": "sk_" + "live_" + noise("gateway", 24),
        "3": noise("url", 12),
        "4": f"SG.{noise('mail', 22)}.{noise('key', 43)}",
    }


def session_id(name: object) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"tideway-{name}"))


def started(session: Session) -> datetime:
    return _START + timedelta(days=session["number"])


def transcript(session: Session, project: Path) -> str:
    records = [
        {
            "type": role,
            "uuid": session_id(f"{session['number']}-{position}"),
            "sessionId": session_id(session["number"]),
            "cwd": str(project),
            "gitBranch": "main",
            "timestamp": (started(session) + timedelta(seconds=20 * position)).isoformat(),
            "message": {"role": role, "content": content},
        }
        for position, (role, content) in enumerate(_messages(session, project))
    ]
    text = "".join(json.dumps(record) + "\n" for record in records)
    return re.sub(r"\{secret:(\d)\}", lambda match: secrets()[match[1]], text)


def _messages(session: Session, project: Path) -> Iterator[tuple[str, object]]:
    for number, turn in enumerate(session["turns"]):
        [(kind, value)] = turn.items()
        if kind == "user":
            yield "user", value
        elif kind == "agent":
            yield "assistant", [{"type": "text", "text": value}]
        else:
            name, given, result = "Bash", {"command": "make check"}, value
            if kind == "edit":
                given = {"file_path": str(project / value[0]), "old_string": value[1]}
                name, given, result = "Edit", {**given, "new_string": value[2]}, "Updated."
            call = f"toolu_{session['number']}_{number}"
            yield "assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}]
            yield "user", [{"type": "tool_result", "tool_use_id": call, "content": result}]
