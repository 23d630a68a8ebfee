"""The main job with nothing but `kb init --yes`: the real Claude Code is agent and back end."""

import json
import os

from tests.e2e.test_agents import server, session  # noqa: F401
from tests.e2e.test_remedies import CHECK
from tests.support.backends import install_client
from tests.support.compiling import answer, draft, fact
from tests.support.transcripts import note_answer
from tests.support.vaults import write_files

IN_PASSING = "totals can stay integer cents btw, floats drifted last time."
FACT = "Totals stay integer cents, because floats drifted."


def as_the_model(body):
    """Answer kb's own requests, and leave the agent's to the script."""
    request = json.dumps(body)
    if "Write the note for this source" in request:
        items = [("decision", FACT, IN_PASSING)] if IN_PASSING in request else []
        return {"json": note_answer(*items)}
    if "related_pages" in request:
        # A script's prompt is no person's word, so kb files it under the assistant.
        return {"json": answer(draft("Integer cents", fact(IN_PASSING, FACT, "assistant")))}
    return None


def test_the_next_session_gets_the_remedy_and_a_decision_made_in_passing(
    project,
    home,
    tmp_path,
    monkeypatch,
    server,  # noqa: F811
    kb_process,
):
    claude = install_client("claude", server, tmp_path, home, monkeypatch)
    path = claude.environment()["PATH"]
    inherited = claude.environment
    monkeypatch.setattr(
        claude, "environment", lambda: {**inherited(), "PATH": f"{os.environ['PATH']}:{path}"}
    )
    write_files(project, {"check.sh": CHECK})
    assert "back end: claude-code" in kb_process("init", "--yes").out
    server.respond = as_the_model

    def run(prompt, *commands):
        server.scripts["run"] = [{"tool": "Bash", "input": {"command": each}} for each in commands]
        session(claude, server, f"{prompt}\n\nSCRIPT:run", "--allowedTools", "Bash")
        return [post.text for post in server.posts]

    first = run(IN_PASSING, "sh check.sh", "sh check.sh --local")
    (capture,) = [text for text in first if "Write the note for this source" in text]
    assert "cannot connect to the staging queue" in capture and "sh check.sh --local" in capture

    second = run("Check it again.", "sh check.sh")
    to_the_agent = [text for text in second if "Write the note for this source" not in text][-1]
    assert FACT in to_the_agent
    assert "this worked before" in to_the_agent and "sh check.sh --local" in to_the_agent
