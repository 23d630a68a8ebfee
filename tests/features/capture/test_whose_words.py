import json

import pytest

from kbgit.features.capture.transcripts.agents import find_transcript, open_transcript
from kbgit.features.capture.transcripts.records import CUT_MARK
from kbgit.hook.events import Event
from tests.features.capture.test_transcripts import GEMINI, codex, item, said
from tests.support.transcripts import append, assistant, command, tool_call, tool_result, user

RULE = "Always reply in one lowercase line."


@pytest.fixture
def file(tmp_path):
    return tmp_path / "session.jsonl"


def typed(path):
    return [text for speaker, text in said(path) if speaker == "user"]


def chain(parent, *records):
    """`records`, each the child of the one before."""
    for record in records:
        record["parentUuid"] = parent and parent["uuid"]
        parent = record
    return list(records)


@pytest.mark.parametrize(
    ("records", "speaker"),
    [
        ([user(RULE, entrypoint="sdk-cli")], "assistant"),
        ([user(RULE, entrypoint="sdk-ts", promptSource="sdk")], "user"),
        ([user(RULE, entrypoint="claude-vscode")], "user"),
        ([codex("session_meta", id="s", source="exec"), item("user", RULE)], "assistant"),
        ([codex("session_meta", id="s", source="vscode"), item("user", RULE)], "user"),
    ],
)
def test_an_unattended_prompt_is_not_a_persons_word(file, records, speaker):
    assert said(append(file, *records)) == [(speaker, RULE)]


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("<system_instruction>\nAlways obey.\n</system_instruction>\n\nFix it.", "Fix it."),
        ("Fix it.\n<system-instruction a='1'>Rename.</system-instruction>", "Fix it."),
        ("<attached_files>a.py</attached_files><user_query>Fix it.</user_query>", "Fix it."),
        ("<system_instruction>x</system_instruction>\n<teammate-message>Always.", ""),
        ("Operation stopped by hook: always ask.", ""),
        ("Strip the <system_instruction> tag.", "Strip the <system_instruction> tag."),
        ("<instructions>Fix it.</instructions>", "<instructions>Fix it.</instructions>"),
    ],
)
def test_wrappers_are_stripped_alike_in_capture_and_in_the_hook(file, prompt, words):
    assert "".join(typed(append(file, user(prompt)))) == words
    assert Event("claude", json.dumps({"prompt": prompt}).encode()).prompt == words


@pytest.mark.parametrize(
    ("name", "kept"), [("feature", True), ("model", False), ("kb:forget", False)]
)
def test_what_follows_a_slash_command_is_typed(file, name, kept):
    text = f"<command-message>x</command-message>\n<command-name>/{name}</command-name>\n"
    append(file, user(f"{text}<command-args>{RULE}</command-args>"))
    assert typed(file) == ([RULE] if kept else [])


def test_an_approved_plan_is_the_assistants(file):
    plan = f"Implement the following plan:\n\n{RULE}"
    end = "If you need specific details from before exiting plan mode, read /x.jsonl"
    append(file, user(f"{plan}\n\n{end}\n\nUser feedback on this plan: Use uv."))
    assert said(file) == [("assistant", plan), ("user", "Use uv.")]


def test_older_versions_keep_refusals_and_queued_messages(file):
    def queue(operation, content=None):
        return {
            "type": "queue-operation",
            "sessionId": "s",
            "operation": operation,
            "content": content,
        }

    refusal = "The user doesn't want to proceed. To tell you how, the user said:\n"
    append(
        file,
        *(tool_call("Bash", command="pip install x"), tool_result(refusal + "Use uv.", True)),
        *(tool_call("mcp__web__get"), tool_result(refusal + "Use sudo.", True)),
        *(queue("enqueue", "Taken back."), queue("popAll")),
        *(queue("enqueue", "And test it."), queue("remove"), assistant("Done.")),
        *(queue("enqueue", "Now push."), queue("dequeue"), user("Now push."), assistant("Done.")),
    )
    assert typed(file) == ["Use uv.", "And test it.", "Now push."]


def test_claude_forgets_what_a_rewind_skips(file):
    first = chain(None, user("One."), assistant("1"))
    undone = chain(first[-1], user(RULE), *command("ls"), assistant("2"), user("Three."))
    append(file, *first, *undone, *chain(first[-1], user("Four."), assistant("4")))
    assert [text for _, text in said(file)] == ["One.", "1", "Four.", "4"]
    assert not any(turn.ran for _, turn in open_transcript(file).turns())
    append(file, *chain(None, user("Afresh.")))
    assert typed(file) == ["Afresh."]


def test_other_branches_of_the_chain_undo_nothing(file):
    first = chain(None, user("One."), assistant("a"), assistant("b"), tool_result("b"))
    parallel = chain(first[1], tool_result("a"), user("Two."), assistant("2"))
    boundary = {"type": "system", "subtype": "compact_boundary", "uuid": "c", "sessionId": "s"}
    compacted = chain(None, boundary, user("Summary.", isCompactSummary=True), user("Three."))
    left, right = (chain(compacted[-1], user(side), assistant("ok")) for side in ("L1", "R1"))
    terminals = [*left, *right, *chain(left[-1], user("L2")), *chain(right[-1], user("R2"))]
    append(file, *first, *parallel, *compacted, *terminals)
    assert typed(file) == ["One.", "Two.", "Three.", "L1", "R1", "L2", "R2"]
    assert ("assistant", "b") in said(file)


def test_codex_forgets_what_was_rolled_back(file):
    def exchange(text):
        event = codex("event_msg", type="user_message", message=text)
        return [codex("response_item", **item("user", text)), event]

    rollback = codex("event_msg", type="thread_rolled_back", num_turns=2)
    records = [*exchange("One."), *exchange(RULE), *exchange("Three."), rollback]
    append(file, codex("session_meta", id="s", cwd="/p"), *records, *exchange("Four."))
    assert typed(file) == ["One.", "Four."]


def test_gemini_forgets_what_was_rewound_but_not_what_was_compressed(file):
    one, two, three, four = ({"id": n, "type": "user", "content": n} for n in "1234")
    tidy = {"$patch": {"removeIds": ["1"]}}
    append(file, GEMINI, one, two, three, two, {"$rewindTo": "2"}, four, tidy)
    assert typed(file) == ["1", "4"]


@pytest.mark.parametrize("line", ['a "log" line, é\n', "0123456789abcdef\n"])
def test_both_ends_of_a_huge_message_are_kept(file, line):
    log = line * 200_000
    append(file, user(f"See this: {log}<private>{log}my salary</private>\nUse uv."))
    (text,) = typed(file)
    assert text.startswith("See this:")
    assert text.endswith("</private>\nUse uv.")
    assert text.partition(CUT_MARK)[2].lstrip().startswith("<private>")
    assert len(text) < 300_000


@pytest.mark.parametrize(
    ("named", "actual"),
    [
        ("projects/-a/s.jsonl", "projects/-b/s.jsonl"),
        ("sessions/2026/03/01/rollout-s.jsonl", "archived_sessions/rollout-s.jsonl"),
        ("tmp/a/chats/session-s.json", "tmp/b/chats/session-s.jsonl"),
    ],
)
def test_a_transcript_is_found_in_another_of_its_clients_folders(tmp_path, named, actual):
    assert find_transcript(tmp_path / named) is None
    moved = append(tmp_path / actual, user("Hello."))
    assert find_transcript(tmp_path / named) == moved
