"""Removes from a message what the client or a hook put there, kb's own context included."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kbgit.base.prompt_text import CLIENT_MESSAGES, typed_part
from kbgit.features.capture.transcripts.model import Turn
from kbgit.privacy.tags import cut_elements

_INSERTED_ELEMENTS = (
    "kb-memory[\\w-]*",
    "system[-_]reminder",
    "hook_context",
    "session_context",
    "state_snapshot",
    "ide_\\w+",
    "[\\w-]*-hook",
    "hook_prompt",
    "environment_context",
    "user_instructions",
    "oai-mem-citation",
)
_COMMAND = re.compile(r"<command-(?:name|message)>")
_COMMAND_NAME = re.compile(r"<command-name>/?([^<]*)")
# What follows these sets up the client, or is for kb itself: `/kb:forget` must not teach its text.
_NOT_ABOUT_THE_WORK = re.compile(
    r"kb:.*|add-dir|agents|cd|clear|color|compact|config|effort|exit|export|fast|help|ide|login"
    r"|mcp|model|output-style|permissions|plugins?|rename|resume|rewind|statusline|theme"
)
# A client sends the assistant's approved plan to a fresh context as if the user had typed it.
_PLAN_STARTS = (
    "Implement the following plan:\n",
    "PLEASE IMPLEMENT THIS PLAN:\n",
    "A previous agent produced the plan below",
)
_PLAN_ENDS = "If you need specific details from before exiting plan mode"
_PLAN_FEEDBACK = "User feedback on this plan:"
# Typing a backslash and Enter starts a new line, and some terminals leave the backslash in.
_TYPED_NEWLINE = re.compile(r"(?<![ \\])\\\n")
# An editor's context comes before the first, and attached files come after the second.
_REQUEST_STARTS = re.compile(r"^## My request(?: for \w+)?:", re.MULTILINE)
_REQUEST_ENDS = "--- Content from referenced files ---"
_CONTROL = re.compile(r"\x1b\[[0-9;?]*+[A-Za-z]|[\x00-\x08\x0e-\x1f]")
_PASTE = re.compile(r"</?pasted_content\b[^<>\n]{0,200}>")
_MEMORY_INPUT = re.compile(r"</?user-memory-input>")


def without_insertions(text: str) -> str:
    # A lone surrogate is legal in JSON, and would fail every later attempt to encode the text.
    text = text.encode("utf-8", "replace").decode()
    text = _CONTROL.sub("", text.replace("\r\n", "\n"))
    return cut_elements(text, "|".join(_INSERTED_ELEMENTS))[0].strip()


def typed_text(parts: list[str]) -> str:
    """Return what a person typed, out of the parts of a `user` message."""
    kept = []
    for part in parts:
        text = without_insertions(part)
        if _COMMAND.match(text):
            text = _command_arguments(text)
        if text and not text.startswith(CLIENT_MESSAGES):
            kept.append(text)
    text = "\n\n".join(kept).partition(_REQUEST_ENDS)[0]
    if text.startswith("# ") and (request := _REQUEST_STARTS.search(text)):
        text = text[request.end() :]
    # Fenced, a paste is still there for context and is never taken for the user's own words.
    return _MEMORY_INPUT.sub("", _PASTE.sub("\n``````\n", text)).strip()


def _command_arguments(text: str) -> str:
    """Return what was typed after a slash command."""
    name = _COMMAND_NAME.search(text)
    if name and _NOT_ABOUT_THE_WORK.fullmatch(name[1].strip()):
        return ""
    return text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()


def attributed(turn: Turn) -> Iterator[Turn]:
    """Yield a `user` turn without a front end's wrappers, and with a plan as the assistant's."""
    text = _TYPED_NEWLINE.sub("\n", typed_part(turn.text))
    turn = replace(turn, text=text, recorded=turn.text)
    if not text.startswith(_PLAN_STARTS):
        yield turn
        return
    plan, _, feedback = text.partition(_PLAN_FEEDBACK)
    yield as_delegated(replace(turn, text=plan.partition(_PLAN_ENDS)[0].strip()))
    yield replace(turn, text=feedback.strip(), recorded="", id=turn.id and f"{turn.id}/feedback")


def as_delegated(turn: Turn) -> Turn:
    """Return a prompt that no person typed as the assistant's. Other turns are unchanged."""
    if turn.speaker != "user":
        return turn
    return replace(turn, speaker="assistant", is_prompt=True)
