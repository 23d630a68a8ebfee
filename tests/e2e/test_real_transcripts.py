"""What kb reads from the transcripts that the real clients write."""

import pytest

from kbgit.features.capture.batches import open_session, screened_turns
from kbgit.features.capture.transcripts.agents import past_transcripts
from kbgit.features.capture.transcripts.model import CommandRun
from kbgit.vault.workspace import open_workspace
from tests.e2e.test_agents import DECISION, connect, server, session  # noqa: F401
from tests.support.clients import Claude, Codex, Gemini

RULE = "Always reply in one lowercase line."
FAILING, WORKING = "cat nothing.txt", "echo fine"


@pytest.mark.parametrize(
    ("kind", "tool", "argument", "flags"),
    [
        (Claude, "Bash", "command", ["--allowedTools", "Bash"]),
        (Codex, "exec_command", "cmd", ["--sandbox", "danger-full-access"]),
        (Gemini, "run_shell_command", "command", ["--yolo"]),
    ],
)
def test_an_unattended_run_gives_its_commands_and_claims_but_no_rule(
    connect,  # noqa: F811
    server,  # noqa: F811
    kb,
    project,
    kind,
    tool,
    argument,
    flags,
):
    client = connect(kind)
    kb("config", "backend", "offline")
    server.scripts["run"] = [{"tool": tool, "input": {argument: c}} for c in (FAILING, WORKING)]
    session(client, server, f"{RULE} {DECISION}\n\nSCRIPT:run", *flags)
    ws = open_workspace()
    (path,) = past_transcripts(kind.name, [project])
    turns = {t.key: t.visible for t in screened_turns(ws, open_session(ws, path), 0) if t.visible}
    assert [turn.ran for turn in turns.values() if turn.ran] == [
        CommandRun(FAILING, "cat: nothing.txt: No such file or directory", failed=True),
        CommandRun(WORKING, "fine", failed=False),
    ]
    assert all(turn.speaker != "user" for turn in turns.values())
    brief = kb("context").out
    assert "integer cents" in brief
    assert "lowercase" not in brief
