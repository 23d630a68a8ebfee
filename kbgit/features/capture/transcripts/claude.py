"""Claude Code: `~/.claude/projects/<folder with dashes>/<session>.jsonl`."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kbgit.features.capture.transcripts.commands import command_turn
from kbgit.features.capture.transcripts.harness import as_delegated, typed_text, without_insertions
from kbgit.features.capture.transcripts.model import (
    Call,
    Format,
    Header,
    Reading,
    Record,
    Turn,
    call_arguments,
    record_of,
    records_of,
    text_of,
    texts_of,
)
from kbgit.features.capture.transcripts.rewinds import undone_in_claude

_NOT_DIALOGUE = (
    "isMeta",
    "isCompactSummary",
    "repeatsCompactSummary",
    "isVisibleInTranscriptOnly",
    "isApiErrorMessage",
)
_BOOKKEEPING = ("leafUuid", "messageId", "sessionId")
_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_REJECTION = "The user doesn't want to"
_REASON = "the user said:"
# Front ends that a person types in use the SDK too, but under other names, such as `sdk-ts`.
_UNATTENDED_ENTRYPOINTS = ("sdk-cli", "claude-code-github-action", "mcp")
_NOT_A_MESSAGE = ("/", "!", '{"task_id"')
_SHELLS = ("Bash", "PowerShell")
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code -?\d+\n?")
_CLIENTS_OWN_ERROR = re.compile(
    r"<tool_use_error>|\[Request interrupted|\[Tool |The user |Permission (?:to|for) "
    r"|Claude requested permissions|This (?:Bash )?command (?:requires|contains|uses) "
    r"|(?:Error: )?(?:Hook )?PreToolUse|\w+ operation blocked by hook|Blocked[: ]"
    r"|InputValidationError|MCP error -32602|MCP server |Sibling tool call|Cancelled: "
    r"|File (?:has|does|content) |String to replace|Interrupted by user"
)
_INTERRUPTED = "[Request interrupted by user"
_IN_BACKGROUND = ("Command running in background", "Command was manually backgrounded")
_ADDED_TO_OUTPUT = re.compile(
    r"</?persisted-output>|</?error>|^Output too large \(.*|^Preview \(first .*"
    r"|^Shell cwd was reset to .*|^\(Bash completed with no output\)$",
    re.MULTILINE,
)


def _header(record: Record) -> Header | None:
    is_message = record.get("type") in ("user", "assistant") and "message" in record
    if not is_message and not ("type" in record and any(key in record for key in _BOOKKEEPING)):
        return None
    return Header(
        session=text_of(record.get("sessionId")),
        cwd=text_of(record.get("cwd")),
        is_subagent=bool(record.get("isSidechain") and record.get("agentId")),
    )


def _turns(record: Record, reading: Reading) -> Iterator[Turn]:
    yield from _delivered_from_queue(record, reading)
    message = record_of(record.get("message"))
    if any(record.get(flag) for flag in _NOT_DIALOGUE) or message.get("model") == "<synthetic>":
        return
    content = message.get("content", record.get("message"))
    if record.get("type") == "user":
        said = _from_user(record, content, reading)
    elif record.get("type") == "assistant":
        said = _from_assistant(content, reading)
    else:
        said = _typed_meanwhile(record_of(record.get("attachment")), reading)
    uuid = text_of(record.get("uuid"))
    for number, turn in enumerate(said):
        if uuid and not turn.id:
            turn = replace(turn, id=f"{uuid}/{number}")
        yield _placed(turn, record)


def _delivered_from_queue(record: Record, reading: Reading) -> Iterator[Turn]:
    """Yield the messages typed while the agent worked, once its reply shows that it got them."""
    if record.get("type") == "queue-operation":
        _follow_queue(record, reading)
    elif record.get("type") == "assistant":
        delivered, reading.delivered = reading.delivered, []
        # Versions that name an entry point write attachments, and let a message be deleted.
        if "entrypoint" not in record:
            yield from (_placed(turn, record) for turn in delivered)


def _placed(turn: Turn, record: Record) -> Turn:
    """Return `turn` with the time, folder and branch of `record`, and its true speaker."""
    turn = replace(
        turn,
        time=turn.time or text_of(record.get("timestamp")),
        cwd=text_of(record.get("cwd")),
        branch=text_of(record.get("gitBranch")),
    )
    is_human = record_of(record.get("origin")).get("kind") == "human"
    is_unattended = record.get("entrypoint") in _UNATTENDED_ENTRYPOINTS and not is_human
    # A sub-agent's "user" is the assistant that started it.
    return as_delegated(turn) if is_unattended or record.get("isSidechain") else turn


def _from_user(record: Record, content: object, reading: Reading) -> Iterator[Turn]:
    """Yield the tool results, answers and typed text of a `user` record."""
    results = [block for block in records_of(content) if block.get("type") == "tool_result"]
    turns = [turn for result in results for turn in _from_result(record, result, reading)]
    answers = record_of(record_of(record.get("toolUseResult")).get("answers"))
    for question, answer in answers.items():
        turns.append(Turn("assistant", without_insertions(question)))
        turns.append(Turn("user", typed_text(texts_of(answer))))
    origin = record_of(record.get("origin"))
    if "from" not in origin and origin.get("kind") != "task-notification":
        turns.append(Turn("user", typed_text(texts_of(_without(results, content)))))
    # A turn with no id is known by its number, so those that have one come last.
    yield from sorted(turns, key=lambda turn: bool(turn.id or turn.ran))


def _without(blocks: list[Record], content: object) -> object:
    if isinstance(content, list):
        return [block for block in content if block not in blocks]
    return content


def _from_result(record: Record, result: Record, reading: Reading) -> Iterator[Turn]:
    """Yield what one tool result holds: the user's refusal, an error, or a command's output."""
    text = without_insertions("\n".join(texts_of(result.get("content"))))
    call_id = text_of(result.get("tool_use_id"))
    call = reading.calls.pop(call_id, None)
    failed = bool(result.get("is_error"))
    if text.startswith(_REJECTION):
        # Any tool could print these words; only the client can set the field. Before the
        # field, they are trusted as the error of a built-in tool, which has its own wording.
        reason = typed_text([text.partition(_REASON)[2]])
        if record.get("toolDenialKind") == "user-rejected":
            yield Turn("user", reason)
        elif failed and call and not call.tool.startswith("mcp__"):
            yield Turn("user", reason, id=call_id and f"refused {call_id}")
        return
    if failed:
        # Even when empty it takes a number, which the ids of captured turns depend on.
        yield Turn("tool", text if _is_outside_error(record, call, text) else "")
    if call and call.command and _ran_to_its_end(record, text, failed):
        yield command_turn(call_id, call.command, _own_output(text, failed), failed)


def _own_output(text: str, failed: bool) -> str:
    """Return a command's output without what the client added to it."""
    if failed:
        text = _EXIT_CODE.sub("", text, count=1)
    return _ADDED_TO_OUTPUT.sub("", text)


def _is_outside_error(record: Record, call: Call | None, text: str) -> bool:
    """Return True if an error comes from a service, not from a shell or a built-in tool."""
    if call and not call.tool.startswith("mcp__"):
        return False
    return not record.get("toolDenialKind") and not _CLIENTS_OWN_ERROR.match(text)


def _ran_to_its_end(record: Record, text: str, failed: bool) -> bool:
    """Return True if a shell's result is final: not refused, interrupted or still to come."""
    details = record_of(record.get("toolUseResult"))
    if record.get("toolDenialKind") or details.get("interrupted"):
        return False
    if not failed:
        return not details.get("backgroundTaskId") and not text.startswith(_IN_BACKGROUND)
    if _EXIT_CODE.match(text):
        return _INTERRUPTED not in text
    # Since 2.1 every failure states its exit code. Before that, only the wording can tell.
    is_old = text_of(record.get("version"))[:4] in ("", "0.2.", "1.0.", "2.0.")
    return is_old and not _CLIENTS_OWN_ERROR.match(text)


def _from_assistant(content: object, reading: Reading) -> Iterator[Turn]:
    yield Turn("assistant", without_insertions("\n\n".join(texts_of(content))))
    for block in records_of(content):
        if block.get("type") == "tool_use":
            arguments = record_of(block.get("input"))
            tool = text_of(block.get("name"))
            command = text_of(arguments.get("command")) if tool in _SHELLS else ""
            reading.calls[text_of(block.get("id"))] = Call(tool, command)
            path = text_of(arguments.get("file_path") or arguments.get("notebook_path"))
            plan = text_of(arguments.get("plan")) if tool == "ExitPlanMode" else ""
            yield Turn(
                "assistant",
                without_insertions(plan),
                edited=(path,) if path and tool in _EDITING_TOOLS else (),
                arguments=call_arguments(arguments),
            )


def _typed_meanwhile(attachment: Record, reading: Reading) -> Iterator[Turn]:
    """Yield a message that was sent while the agent worked, which is stored as an attachment."""
    is_prompt = attachment.get("commandMode") == "prompt" and not attachment.get("isMeta")
    if attachment.get("type") == "queued_command" and is_prompt:
        reading.delivered.clear()
        yield Turn("user", typed_text(texts_of(attachment.get("prompt"))))


def _follow_queue(record: Record, reading: Reading) -> None:
    """Track queued messages, since older versions record them nowhere else."""
    operation, time = record.get("operation"), text_of(record.get("timestamp"))
    content = "\n\n".join(texts_of(record.get("content")))
    if operation == "enqueue":
        reading.queue.append(content)
    elif operation == "popAll":  # The user took them back.
        reading.queue.clear()
    elif reading.queue:
        text = reading.queue.pop(reading.queue.index(content) if content in reading.queue else 0)
        # After a `dequeue` it comes as an ordinary prompt.
        if operation == "remove" and not text.startswith(_NOT_A_MESSAGE):
            reading.delivered.append(
                Turn("user", typed_text([text]), f"queued {time} {text}", time)
            )


def _home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _namesakes(path: Path) -> Iterator[Path]:
    """A session that is resumed in another folder stays in the file where it began."""
    for projects in {path.parent.parent, _home() / "projects"}:
        if projects.name == "projects":
            yield from projects.glob(f"*/{glob.escape(path.name)}")


def _past(roots: Sequence[Path]) -> Iterator[Path]:
    # Long names are cut and given a hash, so the prefix is all that can be compared.
    prefixes = tuple(re.sub(r"[^A-Za-z0-9]", "-", str(root))[:200] for root in roots)
    for folder in _home().glob("projects/*"):
        if folder.name.startswith(prefixes):
            yield from folder.glob("*.jsonl")


def _subagents(path: Path, header: Header) -> Iterator[Path]:
    return (path.parent / path.stem / "subagents").rglob("agent-*.jsonl")


CLAUDE = Format("claude", _header, _turns, _past, _subagents, undone_in_claude, _namesakes)
