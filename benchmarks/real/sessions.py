"""Reads a project's Claude Code sessions from the `entire/checkpoints/v1` branch of its clone.

    for session in sessions(git_dir, checkout):  # in the order in which they ended
        session.save(folder)                     # a transcript that seems to be from `checkout`
        for call in session.calls(): ...         # its tool calls, with their results

People run several sessions at once, so one is earlier than a moment only if it had ended by then.
A resumed session copies the turns of the one that it came from, so tell calls apart by their id.
The text is other people's data: never run a command from it, and never commit it.
"""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BRANCH = "entire/checkpoints/v1"
Record = dict[str, Any]

_SESSION_ID = re.compile(r'"session_id": *"(?:\d{4}-\d\d-\d\d-)?([\w-]+)"')
_CHECKPOINT = re.compile(r"Entire-Checkpoint: ([0-9a-f]{12})")
_BATCH_HEADER = re.compile(r"(?m)^[0-9a-f]{40} (?:blob \d+|missing)$")


@dataclass(frozen=True)
class Call:
    id: str
    session: str
    time: str  # When it was asked for, as ISO 8601 in UTC, so that times compare as text.
    cwd: str
    tool: str
    input: dict[str, Any]
    failed: bool
    output: str

    @property
    def command(self) -> str:
        return str(self.input.get("command", "")) if self.tool == "Bash" else ""


@dataclass(frozen=True)
class Session:
    id: str
    start: str
    end: str
    text: str  # The whole transcript, as JSON lines.

    def save(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{self.id}.jsonl"
        path.write_text(self.text, encoding="utf-8")
        return path

    def records(self) -> Iterator[Record]:
        """The messages of the user and the main agent."""
        return _messages(self.text)

    def calls(self) -> Iterator[Call]:
        """The main agent's tool calls that got a result, in the order of the results."""
        asked: dict[str, tuple[Record, Record]] = {}
        for record in self.records():
            content = record["message"].get("content")
            for block in content if isinstance(content, list) else []:
                if block.get("type") == "tool_use":
                    asked[block["id"]] = record, block
                elif block.get("type") == "tool_result" and block.get("tool_use_id") in asked:
                    yield self._call(*asked.pop(block["tool_use_id"]), block)

    def _call(self, record: Record, use: Record, result: Record) -> Call:
        output = result.get("content") or ""
        if not isinstance(output, str):
            output = "\n".join(part.get("text", "") for part in output)
        return Call(
            id=use["id"],
            session=self.id,
            time=record["timestamp"],
            cwd=record.get("cwd", ""),
            tool=use["name"],
            input=use["input"] if isinstance(use.get("input"), dict) else {},
            failed=bool(result.get("is_error")),
            output=output,
        )


def sessions(git_dir: Path, checkout: Path) -> Iterator[Session]:
    """The longest copy of each session, by the time it ended. Other agents' are left out."""
    folders = set(_git(git_dir, "ls-tree", "-rd", "--name-only", "HEAD").splitlines())
    found, roots = [], set()
    for name, blob in _longest_copies(git_dir).items():
        text = _git(git_dir, "cat-file", "blob", blob)
        if messages := list(_messages(text)):
            times = [message["timestamp"] for message in messages]
            found.append((max(times), min(times), name, text))
            roots.add(_checkout_of(messages[0].get("cwd", ""), folders))
    old_roots = _any_of(roots)
    new_root = _as_in_json(str(checkout))
    for end, start, name, text in sorted(found):
        yield Session(name, start, end, old_roots.sub(lambda _: new_root, text))


def records_by_id(git_dir: Path, wanted: set[tuple[str, str]]) -> dict[str, Record]:
    """The messages named by pairs of a session's id and a record's, by the record's id."""
    copies, found = _longest_copies(git_dir), {}
    for session in {session for session, _ in wanted}:
        for record in _messages(_git(git_dir, "cat-file", "blob", copies[session])):
            if (session, record.get("uuid")) in wanted:
                found[record["uuid"]] = record
    return found


def commit_at(git_dir: Path, time: str) -> str:
    """The default branch as it was at that time, or its first commit if there was none yet."""
    latest = _git(git_dir, "rev-list", "-1", "--first-parent", f"--before={time}", "HEAD")
    first = latest or _git(git_dir, "rev-list", "--first-parent", "--max-parents=0", "HEAD")
    return first.split()[0]


def commits_of_sessions(git_dir: Path, history: str) -> dict[str, set[str]]:
    """The commits in `history`, such as HEAD, that each session made, by the session's id."""
    commits: dict[str, set[str]] = defaultdict(set)
    for entry in _git(git_dir, "log", "-z", "--format=%H %B", history).split("\0")[:-1]:
        for checkpoint in _CHECKPOINT.findall(entry):
            commits[checkpoint].add(entry.split()[0])
    made: dict[str, set[str]] = defaultdict(set)
    for session, checkpoint, _ in _copies(git_dir):
        made[session] |= commits[checkpoint]
    return made


def _git(git_dir: Path, *arguments: str, lines: Iterable[str] = ()) -> str:
    stdin = "".join(f"{line}\n" for line in lines).encode()
    command = ["git", "-C", str(git_dir), *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True)
    if done.returncode:
        raise SystemExit(f"git {arguments[0]} failed in {git_dir}: {done.stderr.decode()}")
    return done.stdout.decode("utf-8", "replace")


def _longest_copies(git_dir: Path) -> dict[str, str]:
    """Each session's blob. A clone may lack large files, so it is the longest that is there."""
    copies = list(_copies(git_dir))
    blobs = [blob for _, _, blob in copies]
    sizes = _git(git_dir, "cat-file", "--batch-check", lines=blobs).splitlines()
    longest: dict[str, tuple[int, str]] = {}
    for (name, _, blob), size in zip(copies, sizes, strict=True):
        if not size.endswith("missing"):
            copy = (int(size.split()[2]), blob)
            longest[name] = max(longest.get(name, copy), copy)
    return {name: blob for name, (_, blob) in longest.items()}


def _copies(git_dir: Path) -> Iterator[tuple[str, str, str]]:
    """Yield a session's id, a checkpoint's id and a blob for each stored transcript."""
    branch = _git(git_dir, "for-each-ref", "--format=%(refname)", f"refs/**/{BRANCH}").split()
    if not branch:
        raise SystemExit(f"{git_dir} has no branch {BRANCH}")
    blobs = {}
    for line in _git(git_dir, "ls-tree", "-r", branch[0]).splitlines():
        details, path = line.split("\t")
        blobs[path] = details.split()[2]
    descriptions = {}
    for path in blobs:
        description = blobs.get(path.removesuffix("full.jsonl") + "metadata.json")
        if path.endswith("full.jsonl") and description:
            descriptions[path] = description
    stored = _git(git_dir, "cat-file", "--batch", lines=descriptions.values())
    for path, text in zip(descriptions, _BATCH_HEADER.split(stored)[1:], strict=True):
        if name := _SESSION_ID.search(text):
            yield name[1], "".join(path.split("/")[:2]), blobs[path]


def _messages(text: str) -> Iterator[Record]:
    for line in text.split("\n"):
        try:
            record = json.loads(line)
        except ValueError:
            continue
        if not isinstance(record, dict) or record.get("type") not in ("user", "assistant"):
            continue
        is_whole = record.get("timestamp") and isinstance(record.get("message"), dict)
        if is_whole and not record.get("isSidechain"):
            yield record


def _checkout_of(cwd: str, folders: set[str]) -> str:
    """The checkout that holds `cwd`, since a session can start in one of the project's folders."""
    parts = cwd.split("/")
    for depth in range(4, len(parts)):
        if "/".join(parts[depth:]) in folders:
            return "/".join(parts[:depth])
    return cwd


def _any_of(roots: set[str]) -> re.Pattern[str]:
    """Matches every developer's clone and worktree, as JSON spells its path."""
    deep = [_as_in_json(root) for root in roots if len(re.findall(r"[/\\]", root)) > 1]
    choices = "|".join(map(re.escape, sorted(deep, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?:{choices})(?![\w-])")


def _as_in_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
