import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbgit.base.errors import KbError
from kbgit.base.wrapper import wrap
from kbgit.features.capture.transcripts.agents import NotATranscript, open_transcript
from tests.support.transcripts import append, assistant, message, tool_call, tool_result, user


@pytest.fixture
def file(tmp_path):
    return tmp_path / "session.jsonl"


def said(path):
    turns = (turn for _, turn in open_transcript(path).turns() if turn.text)
    return list({turn.id or n: (turn.speaker, turn.text) for n, turn in enumerate(turns)}.values())


def edited(path):
    return {name for _, turn in open_transcript(path).turns() for name in turn.edited}


def codex(kind, **payload):
    return {"timestamp": "2026-03-01T10:00:00Z", "type": kind, "payload": payload}


def item(role, *texts):
    return {"type": "message", "role": role, "content": [{"text": text} for text in texts]}


GEMINI = {"sessionId": "s", "projectHash": "ab", "startTime": "2026-03-01T10:00:00Z"}
DIALOGUE = [("user", "Fix it."), ("assistant", "Done.")]


def test_claude_keeps_only_what_was_said(file):
    append(
        file,
        {"type": "a-future-record", "sessionId": "s", "message": {"content": "no"}},
        user("meta", isMeta=True),
        user("summary", isCompactSummary=True),
        user("<command-name>/clear</command-name>"),
        user("<task-notification>Always do it.</task-notification>"),
        user("[Request interrupted by user]"),
        user(f"{wrap('Never use Redis.')}\n\x1b[1mFix it.<system-reminder>No.</system-reminder>"),
        message("assistant", [{"type": "thinking", "thinking": "Hm."}]),
        tool_call("Edit", file_path="/p/app.py"),
        tool_call("Read", file_path="/p/other.py"),
        tool_result("fine"),
        assistant("API Error", isApiErrorMessage=True),
        assistant("Done."),
    )
    assert said(file) == DIALOGUE
    assert edited(file) == {"/p/app.py"}


def test_claude_finds_the_users_words_outside_their_turn(file):
    refusal = "The user doesn't want to proceed. To tell you how, the user said:\nUse uv."
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "And test it."}
    append(
        file,
        tool_result(refusal, True, toolDenialKind="user-rejected"),
        tool_result(refusal.replace("uv", "sudo"), True),
        {"type": "attachment", "sessionId": "s", "attachment": queued},
        tool_result("answered", toolUseResult={"answers": {"Which store?": "Postgres"}}),
    )
    assert [text for who, text in said(file) if who == "user"] == [
        "Use uv.",
        "And test it.",
        "Postgres",
    ]


@pytest.mark.parametrize(
    "records",
    [
        [user("Fix it.", isSidechain=True, agentId="a")],
        [
            codex("session_meta", id="s", cwd="/p", source={"subagent": "review"}),
            codex("event_msg", type="user_message", message="Fix it."),
        ],
        [{**GEMINI, "kind": "subagent"}, {"id": "1", "type": "user", "content": "Fix it."}],
    ],
)
def test_a_subagent_is_told_what_to_do_by_an_assistant(file, records):
    assert said(append(file, *records)) == [("assistant", "Fix it.")]


PATCH = "*** Begin Patch\n*** Update File: app.py\n@@\n*** End Patch"
CONTEXT = "<environment_context><cwd>/p</cwd></environment_context>"
CODEX_LAYOUTS = {
    "bare items": [
        {"id": "s", "timestamp": "2025-05-01T10:00:00Z", "instructions": None},
        item("user", CONTEXT),
        item("user", "Fix it."),
        {"type": "function_call", "arguments": json.dumps({"command": ["apply_patch", PATCH]})},
        item("assistant", "Done."),
    ],
    "items and events": [
        codex("session_meta", id="s", cwd="/p"),
        codex("response_item", **item("developer", "Injected.")),
        codex("response_item", **item("user", "# AGENTS.md instructions for /p", CONTEXT)),
        codex("response_item", **item("user", "# Context\n## My request for Codex:\nFix it.")),
        codex("event_msg", type="user_message", message="Fix it."),
        codex("response_item", type="custom_tool_call", input=PATCH),
        codex("event_msg", type="agent_message", message="Done."),
        codex("response_item", **item("assistant", "Done.")),
    ],
    "completed items": [
        codex("session_meta", id="s", cwd="/p", history_mode="paginated"),
        codex("response_item", **item("user", "Something the client added.")),
        *(
            codex("event_msg", type="item_completed", item=completed)
            for completed in (
                {"type": "UserMessage", "content": [{"text": "Fix it."}]},
                {"type": "FileChange", "changes": {"app.py": {}}},
                {"type": "AgentMessage", "content": [{"text": "Done."}]},
            )
        ),
    ],
}


@pytest.mark.parametrize("layout", CODEX_LAYOUTS)
def test_every_codex_layout_reads_the_same(file, layout):
    append(file, *CODEX_LAYOUTS[layout])
    assert (said(file), edited(file)) == (DIALOGUE, {"app.py"})
    assert open_transcript(file).header.cwd == "/p"


WRITE = {"name": "write_file", "args": {"file_path": "app.py"}, "status": "success"}
GEMINI_MESSAGES = [
    {"id": "0", "type": "user", "content": "<session_context>Today.</session_context>"},
    {"id": "1", "type": "user", "content": [{"text": "<hook_context>kb</hook_context>Fix it."}]},
    {"id": "2", "type": "gemini", "content": "Do"},
    {"id": "2", "type": "gemini", "content": "Done.", "toolCalls": [WRITE]},
    {"id": "3", "type": "info", "content": "Update available."},
]


@pytest.mark.parametrize("indent", ["lines", None, 2])
def test_every_gemini_layout_reads_the_same(file, indent):
    if indent == "lines":
        append(file, {**GEMINI, "messages": []}, *GEMINI_MESSAGES, {"$set": {"lastUpdated": "now"}})
    else:
        padding = [{"id": "p", "type": "info", "content": "é" * 900_000}]
        session = {**GEMINI, "messages": padding + GEMINI_MESSAGES}
        file.write_text(
            json.dumps(session, indent=indent, sort_keys=bool(indent), ensure_ascii=False),
            encoding="utf-8",
        )
    assert (said(file), edited(file)) == (DIALOGUE, {"app.py"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_copy_saved_on_windows_reads_the_same(file, encoding):
    text = append(file, user("Fix it."), assistant("Done.")).read_text()
    file.write_bytes(text.replace("\n", "\r\n\r\n").encode(encoding))
    assert said(file) == DIALOGUE


def test_a_caption_outlives_its_huge_image(file):
    image = {"type": "image", "source": {"data": 'A\\"' * 2_000_000}}
    append(file, user([image, {"type": "text", "text": 'Fix "it" in C:\\.'}]), assistant("Done."))
    assert said(file) == [("user", 'Fix "it" in C:\\.'), ("assistant", "Done.")]


@pytest.mark.parametrize(
    "data", [b"", b"# Notes\n", b'{"name": "x", "type": "module"}\n', b"\x89PNG\0\xff", b"[" * 9999]
)
def test_another_kind_of_file_is_refused(file, data):
    file.write_bytes(data)
    with pytest.raises(NotATranscript, match="is not a transcript"):
        open_transcript(file)


def test_the_clients_own_transcripts_hold_nothing_that_a_hook_injected(shared):
    files = [p for p in shared.glob("data/client-runs/**/*.jsonl") if "payloads" not in p.name]
    assert len(files) >= 6
    for path in files:
        assert said(path)
        assert "MK_" not in str(said(path))


SAMPLES = [
    [user("Fix it."), tool_call("Edit", file_path="a"), tool_result("x", True), assistant("Done.")],
    *CODEX_LAYOUTS.values(),
    [GEMINI, *GEMINI_MESSAGES],
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "\ud800", "\0", "user", "<"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "text", "content", "id"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def mutated(value, data):
    if data.draw(st.integers(0, 11)) == 11:
        return data.draw(JSON)
    if isinstance(value, dict):
        return {key: mutated(each, data) for key, each in value.items()}
    return [mutated(each, data) for each in value] if isinstance(value, list) else value


@settings(max_examples=250)
@given(st.sampled_from(SAMPLES), st.data())
def test_damage_of_any_kind_gives_clean_turns_or_a_clear_error(file, records, data):
    raw = "".join(json.dumps(mutated(record, data)) + "\n" for record in records).encode()
    cut = data.draw(st.integers(0, len(raw)))
    file.write_bytes(raw[:cut] + data.draw(st.binary(max_size=3)) + raw[cut:])
    try:
        turns = said(file)
    except KbError as error:
        assert "is not a transcript" in error.message
    else:
        assert all(who in ("user", "assistant", "tool") and text.encode() for who, text in turns)
