"""Guards and scoped rules in the real clients. The remote is a folder of the test's own."""

import pytest

from tests.e2e.test_agents import REPOSITORY, connect, server, session  # noqa: F401
from tests.support.clients import Claude, Codex, Gemini
from tests.support.vaults import git, write_files

REASON = "The remote called origin belongs to the upstream project"
RULE = "Every migration here needs a way back"
MENTIONED = "Keep these drafts in the present tense"
ALLOW = ("--allowedTools", "Bash,Write")
PATCH = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: db/new.sql\n+x\n*** End Patch\nEND"
NEW_FILE = {"file_path": "db/new.sql", "content": "x"}
CALLS = {
    Claude: ("Bash", "command", {"tool": "Write", "input": NEW_FILE}),
    Codex: ("exec_command", "cmd", {"tool": "exec_command", "input": {"cmd": PATCH}}),
    Gemini: ("run_shell_command", "command", {"tool": "write_file", "input": NEW_FILE}),
}


@pytest.mark.parametrize(
    "kind, agent, options",
    [
        (Claude, None, ALLOW),
        (Claude, "none", ("--plugin-dir", REPOSITORY, *ALLOW)),
        (Codex, None, ("--sandbox", "workspace-write")),
        (Gemini, None, ("--yolo",)),
    ],
    ids=["claude", "plugin", "codex", "gemini"],
)
def test_a_guard_stops_a_push_once_and_a_new_file_brings_its_rule(
    connect,  # noqa: F811
    server,  # noqa: F811
    kb,
    project,
    kind,
    agent,
    options,
):
    client = connect(kind, agent)
    remote = project / "upstream"
    git(project, "init", "-q", "--bare", str(remote))
    git(project, "remote", "add", "origin", str(remote))
    write_files(project, {"text/a.txt": "Words."})
    kb("config", "inject.mode", "lazy")  # Otherwise the brief would have the pages already.
    kb("remember", REASON, "--command", "git push origin", "--guard")
    kb("remember", RULE, "--applies-to", "db/**")
    kb("remember", MENTIONED, "--applies-to", "text/**")
    shell, key, write = CALLS[kind]
    push = {"tool": shell, "input": {key: "git push origin HEAD:refs/heads/pushed"}}
    look = {"tool": shell, "input": {key: "git ls-remote origin > between.txt"}}
    server.scripts["act"] = [push, look, push, write]
    session(client, server, "See @text/a.txt SCRIPT:act", *options)
    requests = [post.text for post in server.posts if "SCRIPT:act" in post.text]
    assert MENTIONED in requests[0]
    assert [text.count(REASON) for text in requests] == [0, 1, 1, 1, 1]
    assert (project / "between.txt").read_text() == ""
    assert "pushed" in git(project, "ls-remote", "origin")
    assert [text.count(RULE) for text in requests] == [0, 0, 0, 0, 1]
    assert (project / "db/new.sql").exists()


@pytest.mark.parametrize(
    "kind, options, in_sub_agent",
    [
        (Claude, ALLOW, False),
        (Claude, ALLOW, True),
        (Codex, ("--sandbox", "workspace-write"), False),
        (Gemini, ("--yolo",), False),
    ],
    ids=["claude", "sub-agent", "codex", "gemini"],
)
def test_a_guard_stops_all_the_calls_of_one_reply(
    connect,  # noqa: F811
    server,  # noqa: F811
    kb,
    project,
    kind,
    options,
    in_sub_agent,
):
    client = connect(kind)
    kb("remember", "Empty files confuse the build", "--command", "touch", "--guard")
    shell, key, _ = CALLS[kind]

    def reply(*commands):
        return {"calls": [{"tool": shell, "input": {key: command}} for command in commands]}

    first = reply("touch a.new", "touch b.new", "echo > free.new", "touch c.new")
    server.scripts["act"] = [first, reply("touch b.new", "touch d.new")]
    task = {"description": "act", "prompt": "SCRIPT:act", "run_in_background": False}
    server.scripts["delegate"] = [{"tool": "Agent", "input": task}]
    session(client, server, "SCRIPT:delegate" if in_sub_agent else "SCRIPT:act", *options)
    assert sorted(path.stem for path in project.glob("*.new")) == ["b", "d", "free"]
