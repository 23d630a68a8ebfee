import json

import pytest

from kbgit.features.capture.transcripts.agents import open_transcript
from kbgit.features.capture.transcripts.commands import command_turn
from kbgit.features.capture.transcripts.model import CommandRun, Turn
from kbgit.features.capture.turn_screen import Exclusions, Screen, masked
from tests.features.capture.test_transcripts import GEMINI, codex
from tests.support.transcripts import append, command, tool_call, tool_result, user

RUNS = [CommandRun("make test", "no rule", True), CommandRun("just test", "ok", False)]
META = codex("session_meta", id="s", cwd="/p")


def turns(path, offset=0):
    return [turn for _, turn in open_transcript(path).turns(offset) if turn.speaker == "tool"]


def codex_call(call, name, output, **arguments):
    asked = {"call_id": call, "name": name, "arguments": json.dumps(arguments)}
    return [
        codex("response_item", type="function_call", **asked),
        codex("response_item", type="function_call_output", call_id=call, output=output),
    ]


def codex_event(call, line, output, code, **fields):
    item = {"type": "CommandExecution", "id": call, "command": ["/bin/bash", "-lc", line]}
    item |= {"aggregated_output": output, "exit_code": code, **fields}
    return codex("event_msg", type="item_completed", item=item)


def gemini_call(line, status="success", **response):
    call = {"name": "run_shell_command", "args": {"command": line}, "status": status}
    call["result"] = [{"functionResponse": {"response": response}}]
    return {"id": line, "type": "gemini", "content": "", "toolCalls": [call]}


def old_gemini_output(out, error, code):
    return (
        f"Command: x\nDirectory: (root)\nStdout: {out}\nStderr: {error}\nError: (none)\n"
        f"Exit Code: {code}\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7"
    )


def old_codex_output(output, code):
    return json.dumps({"output": output, "metadata": {"exit_code": code}})


LAYOUTS = {
    "claude": [
        *command("make test", "no rule", 2),
        *command("sleep 9", "[Request interrupted by user for tool use]", 137),
        *command("serve", "Command running in background with ID: b1"),
        *command("just test", "ok\nShell cwd was reset to /p"),
    ],
    "claude 1": [
        tool_call("Bash", command="make test"),
        tool_result("no rule", True, version="1.0.40"),
        *command("just test", "ok"),
    ],
    "codex events": [
        META,
        codex_event("a", "make test", "no rule\n", 2),
        codex_event("b", "rm x", "exec command rejected by user", -1, status="declined"),
        codex_event("c", "ls", "", 0, source="user_shell"),
        codex_event("d", "just test", "ok\n", 0),
    ],
    "codex json": [
        META,
        *codex_call("a", "shell", old_codex_output("no rule", 2), command=["make", "test"]),
        *codex_call("b", "shell", "exec command rejected by user", command=["rm", "x"]),
        *codex_call("c", "shell", old_codex_output("ok", 0), command=["sh", "-c", "just test"]),
    ],
    "codex text": [
        META,
        *codex_call(
            "a", "exec_command", "Process running with session ID 5\nOutput:\nno ", cmd="make test"
        ),
        *codex_call("b", "write_stdin", "Process exited with code 2\nOutput:\nrule", session_id=5),
        *codex_call("c", "shell_command", "Exit code: 0\nOutput:\nok", command="just test"),
    ],
    "gemini": [
        GEMINI,
        gemini_call("make test", "scheduled"),
        gemini_call(
            "make test",
            output="<untrusted_context>\nOutput: no rule\nExit Code: 2\n</untrusted_context>",
        ),
        gemini_call("rm x", "error", error="Tool execution denied by policy."),
        gemini_call(
            "just test", output="Output: ok\nProcess Group PGID: 7\n<hook_context>kb</hook_context>"
        ),
    ],
    "old gemini": [
        GEMINI,
        gemini_call("make test", output=old_gemini_output("(empty)", "no rule", 2)),
        gemini_call("just test", output=old_gemini_output("ok", "(empty)", 0)),
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_commands_that_ran(tmp_path, layout):
    found = turns(append(tmp_path / "s.jsonl", *LAYOUTS[layout]))
    assert [(turn.text, turn.ran) for turn in found] == [("", run) for run in RUNS]


@pytest.mark.parametrize(
    ("tool", "error"),
    [
        ("Bash", "<tool_use_error>Sibling tool call errored</tool_use_error>"),
        ("Bash", "Permission to use Bash with command x has been denied."),
        ("Bash", "A hook gave this as its reason."),
        ("Edit", "File has been unexpectedly modified."),
        ("Grep", "ENOENT: no such file or directory"),
        ("mcp__db__query", "MCP error -32602: Input validation error"),
    ],
)
def test_the_clients_own_errors_are_left_out(tmp_path, tool, error):
    records = [tool_call(tool, command="x"), tool_result(error, True, version="2.1.40")]
    assert turns(append(tmp_path / "s.jsonl", *records)) == []


def test_a_result_is_read_when_reading_resumes_after_its_call(tmp_path):
    call, result = command("make test", "no rule", 2)
    path = append(tmp_path / "s.jsonl", *command("ls"), call)
    offset = path.stat().st_size
    append(path, user("Hurry."), result)
    assert [turn.ran for turn in turns(path, offset)] == RUNS[:1]


def test_long_output_keeps_both_ends_and_nothing_private():
    noise = "compiling\n" * 9000
    output = f"first\n{noise}<private>\n{noise}my salary\n</private>last"
    kept = command_turn("", "make", output, True).ran.output
    assert kept.startswith("first\n")
    assert kept.endswith("\nlast")
    assert len(kept) < 11_000
    assert "salary" not in kept


def test_commands_are_screened_and_redacted():
    def visible(line, output):
        screen = Screen(Exclusions(["hr/"], ["/p"]))
        screen.visible(Turn("user", "Find <private>zebra</private> it.", cwd="/p"))
        ran = CommandRun(line, output, False)
        turn = screen.visible(Turn("tool", "", cwd="/p", arguments=line, ran=ran))
        return turn and masked(turn).ran

    token = "ghp_" + "a1B2c3D4e5F6" * 3
    assert visible("cat hr/pay.py", "1") is None
    assert visible("grep zebra", "1") is None
    assert visible("git grep pay", "hr/pay.py: 90\napp.py: 1").output == "app.py: 1"
    assert token not in str(visible(f"login {token}", f"bad {token}"))
