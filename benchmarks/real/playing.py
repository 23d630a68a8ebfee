"""Plays real sessions against their project's history, through the hooks that `kb init` wired."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.harness import Command, Sandbox, kb
from benchmarks.real.sessions import Session, commit_at
from kbgit.base import local_files
from kbgit.wiki.page import Page, parse_page


@dataclass(frozen=True)
class Event:
    """What the client would have sent to a hook at one moment of a session."""

    time: str
    name: str
    fields: Mapping[str, Any]


@dataclass(frozen=True)
class Given:
    """Text that a hook gave the agent."""

    session: str
    event: Event
    text: str


@dataclass
class Player:
    box: Sandbox
    clone: Path
    env: Mapping[str, str]
    hooks_run: int = 0
    day: str = ""  # of the last session that was played

    @property
    def project(self) -> Path:
        return self.box.root / "project"

    def kb(self, *arguments: str) -> str:
        return self.box.run(Command(kb(*arguments), b"", self.project, self.env, (0, 1)))

    def start(self, input_price: str, output_price: str) -> None:
        check_out(self.box, self.clone, self.project)
        self.kb("init", "--yes")
        # Weeks of work are replayed in one day, so the daily caps must not bind.
        for key in ("daily_calls", "daily_cost", "model_timeout"):
            self.kb("config", key, "3600")
        self.kb("config", "input_price", input_price)
        self.kb("config", "output_price", output_price)

    def move_to(self, time: str) -> None:
        move_checkout(self.box, self.project, commit_at(self.clone, time))

    def work(self, session: Session) -> list[Given]:
        """Send the session's events to the hooks, and return what they gave the agent."""
        self.move_to(session.start)
        self._begin_day(session.start.partition("T")[0])
        given = []
        for event in events_of(session):
            if text := self._hook(session, event):
                given.append(Given(session.id, event, text))
            if event.name == "SessionStart":
                self.kb("worker")  # This hook wakes it, and it looks at the code as it is now.
        return given

    def finish(self, session: Session) -> None:
        """End the session, and wait for the worker to learn from it."""
        self.move_to(session.end)
        session.save(self.box.root / "transcripts")
        for name in ("Stop", "SessionEnd"):
            self._hook(session, Event(session.end, name, {}))
        self.kb("worker")

    def accept_proposals(self) -> int:
        """Accept whatever the worker has proposed, as a person might, and return how many."""
        proposals = json.loads(self.kb("review", "--json"))["proposals"]
        for proposal in proposals:
            self.kb("review", "accept", proposal["id"], "--yes")
        return len(proposals)

    def adopt(self, folder: Path, time: str) -> None:
        """Commit the folder's pages with plain git, since the notes that they cite are not here."""
        self.move_to(time)
        vault = self.project / ".kb"
        shutil.copytree(folder, vault / "wiki", dirs_exist_ok=True)
        self.box.git(vault, "add", "wiki")
        self.box.git(vault, "commit", "-q", "--no-verify", "-m", "Add pages")
        self.kb("worker")

    def pages(self) -> dict[str, Page]:
        """The active pages, by name."""
        files = sorted((self.project / ".kb/wiki").glob("*.md"))
        pages = (parse_page(f"wiki/{file.name}", file.read_bytes()) for file in files)
        return {page.name: page for page in pages if page.is_current}

    def _begin_day(self, day: str) -> None:
        """Let the worker recheck pages once on each of the sessions' days, as it would have."""
        if day != self.day:
            self.day = day
            for record in (self.box.root / "home").rglob(local_files.REFRESHED):
                record.unlink()

    @cached_property
    def _wiring(self) -> dict[str, list[dict[str, Any]]]:
        settings = self.box.root / "home/.claude/settings.json"
        return json.loads(settings.read_text())["hooks"]

    def _hook(self, session: Session, event: Event) -> str:
        payload = {
            "session_id": session.id,
            "transcript_path": str(self.box.root / "transcripts" / f"{session.id}.jsonl"),
            "cwd": str(self.project),
            "hook_event_name": event.name,
            **event.fields,
        }
        texts = []
        for argv in self._commands_for(event):
            self.hooks_run += 1
            stdin = json.dumps(payload).encode()
            if printed := self.box.run(Command(argv, stdin, self.project, self.env)):
                answer = json.loads(printed).get("hookSpecificOutput", {})
                texts.append(answer.get("additionalContext", ""))
        return "\n".join(texts)

    def _commands_for(self, event: Event) -> Iterator[list[str]]:
        for group in self._wiring.get(event.name, ()):
            if re.fullmatch(group.get("matcher") or ".*", event.fields.get("tool_name", "")):
                for hook in group["hooks"]:
                    if "args" in hook:
                        yield [hook["command"], *hook["args"]]
                    else:
                        yield ["sh", "-c", hook["command"]]


def check_out(box: Sandbox, clone: Path, project: Path) -> None:
    """Make a checkout with no remote, leaving out any large file that the clone lacks."""
    box.git(box.root, "clone", "--shared", "--no-checkout", "-q", str(clone), str(project))
    box.git(project, "remote", "remove", "origin")
    objects = box.git(project, "rev-list", "--objects", "--missing=print", "HEAD").splitlines()
    missing = {line[1:] for line in objects if line.startswith("?")}
    changes = box.git(project, "log", "--raw", "--no-abbrev", "--no-renames", "-m", "--format=")
    rows = [line.split("\t") for line in changes.splitlines() if line]
    absent = {path for details, path in rows if details.split()[3] in missing}
    if absent:
        patterns = [f"!/{path}" for path in sorted(absent)]
        box.git(project, "sparse-checkout", "set", "--no-cone", "/*", *patterns)
    box.git(project, "checkout", "-q", "-f", "HEAD")


def move_checkout(box: Sandbox, project: Path, commit: str) -> None:
    """Move the default branch itself and empty the reflog, or kb would see the future there."""
    box.git(project, "reset", "-q", "--hard", commit)
    box.git(project, "reflog", "expire", "--expire=all", "--all")


def events_of(session: Session) -> list[Event]:
    events = [Event(session.start, "SessionStart", {"source": "startup"})]
    for record in session.records():
        if record.get("isCompactSummary"):
            events.append(Event(record["timestamp"], "SessionStart", {"source": "compact"}))
        elif prompt := typed_prompt(record):
            events.append(Event(record["timestamp"], "UserPromptSubmit", {"prompt": prompt}))
    for call in session.calls():
        fields = {"tool_name": call.tool, "tool_input": call.input, "tool_use_id": call.id}
        events.append(Event(call.time, "PreToolUse", fields))
        if call.failed:
            events.append(Event(call.time, "PostToolUseFailure", {**fields, "error": call.output}))
        else:
            response = {"stdout": call.output, "stderr": ""} if call.command else {}
            events.append(Event(call.time, "PostToolUse", {**fields, "tool_response": response}))
    return sorted(events, key=lambda event: event.time)


def typed_prompt(record: Mapping[str, Any]) -> str:
    """The prompt that the client would have shown a hook for this record, or ""."""
    if record["type"] != "user" or record.get("isMeta"):
        return ""
    content = record["message"].get("content")
    if isinstance(content, list):
        content = "\n".join(block["text"] for block in content if block.get("type") == "text")
    is_clients = str(content).startswith(("<local-command", "<command-", "[Request interrupted"))
    return "" if is_clients else str(content or "")
