"""The loop, through the real clients. Each assertion is on what the model server received."""

import json
import time
from pathlib import Path

import pytest

from kbgit.base.failures import failures
from kbgit.base.inbox import queued
from kbgit.base.wake import waiting_calls, worker_is_running
from kbgit.vault.workspace import open_workspace
from tests.support.clients import Claude, Codex, Gemini
from tests.support.model_server import ModelServer
from tests.support.vaults import commit_files, page, write_files
from tests.support.website import website  # noqa: F401

REPOSITORY = Path(__file__).resolve().parents[2]
DECISION = "We decided to store invoice totals as integer cents, because floats lose precision."
BRIEF = "memory, kept by kb from earlier sessions"
QUESTION = "Why does retrying a refresh token log the user out?"
ON_PROMPT = "Retrying a refresh token logs the user out, because each token is single-use."
ON_FILE = "The value of x seeds the lottery, so changing it redraws every winner."
# A scripted turn can be over before an MCP server is up. Looking for its tools waits for it.
AWAIT_SERVERS = {"tool": "ToolSearch", "input": {"query": "select:mcp__kb__search"}}


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def connect(project, home, tmp_path, server, kb):
    """Sets a client up as a user would, with `kb init`."""

    def connect(kind, agent=None):
        client = kind(tmp_path / kind.name, server.url, home)
        done = kb("init", "--agent", agent or kind.name, "--yes")
        assert done.code == 0, done.err
        return client

    yield connect
    if (project / ".kb").exists():
        wait_for_worker()


def wait_for_worker():
    places, deadline = open_workspace().places, time.monotonic() + 180
    while waiting_calls(places) or queued(places) or worker_is_running(places):
        assert time.monotonic() < deadline, failures(places)
        time.sleep(0.2)
    assert not failures(places)


def session(client, server, prompt, *args):
    """Run one session, and return the last request that its model got."""
    server.requests.clear()
    client.run(prompt, Path.cwd(), *args)
    wait_for_worker()
    return server.posts[-1].text


def add_pages(kb):
    kb("config", "inject.mode", "lazy")  # Otherwise so small a vault is all in the brief.
    kb("remember", ON_PROMPT, "--title", "Tokens", "--type", "concept")
    kb("remember", ON_FILE, "--title", "Lottery", "--type", "concept", "--ref", "app.py")


@pytest.mark.parametrize("first, second", [(Claude, Claude), (Codex, Claude), (Claude, Gemini)])
def test_a_decision_reaches_the_next_session(connect, server, first, second):
    speaker, listener = connect(first), connect(second)
    session(speaker, server, DECISION)
    assert "integer cents" in session(listener, server, "Hello.")


@pytest.mark.parametrize(
    "kind, tool, arguments",
    [
        (Claude, "Read", {"file_path": "app.py"}),
        (Codex, "exec_command", {"cmd": "cat app.py"}),
        (Gemini, "read_file", {"file_path": "app.py"}),
    ],
)
def test_prompt_and_file_pages_arrive_once(connect, server, kb, kind, tool, arguments):
    client = connect(kind)
    add_pages(kb)
    server.scripts["read"] = [{"tool": tool, "input": arguments}] * 2
    last = session(client, server, f"{QUESTION}\n\nSCRIPT:read")
    first = next(post.text for post in server.posts if "SCRIPT:read" in post.text)
    assert ON_PROMPT in first and ON_FILE not in first
    assert [last.count(text) for text in (BRIEF, ON_PROMPT, ON_FILE)] == [1, 1, 1]
    assert sorted(path.stem for path in Path(".kb/wiki").iterdir()) == ["lottery", "tokens"]


def test_claude_briefs_sub_agents_and_again_after_compaction(connect, server):
    claude = connect(Claude)
    task = {"description": "look", "prompt": "Look around.", "run_in_background": False}
    server.scripts["main"] = [{"tool": "Agent", "input": task}]
    session(claude, server, "SCRIPT:main")
    (sub_agent,) = [post.text for post in server.posts if "SCRIPT:main" not in post.text]
    assert BRIEF in sub_agent
    session(claude, server, "/compact", "--continue")
    after = session(claude, server, "Go on.", "--continue")
    assert BRIEF in after and "SCRIPT:main" not in after


def test_claude_needs_approval_for_sources_but_not_for_pages(connect, server, project):
    claude = connect(Claude)
    files = {"sessions/2026-01-01/a.md": page("A", "Unreviewed words.", "session")}
    commit_files(open_workspace(), {**files, "wiki/a.md": page("A", "Lead.\n\nCurated words.")})
    paths = [str(project / ".kb" / path) for path in (*files, "wiki/a.md")]
    server.scripts["read"] = [{"tool": "Read", "input": {"file_path": path}} for path in paths]
    last = session(claude, server, "SCRIPT:read")
    assert "Curated words" in last and "Unreviewed words" not in last


def add_source():
    commit_files(open_workspace(), {"raw/a.md": "Unreviewed words.\n"})


def test_with_the_plugin_alone_claude_cannot_read_a_source_unasked(connect, server, project):
    claude = connect(Claude, agent="none")
    add_source()
    commands = ("kb show raw/a.md --approve", "cat .kb/raw/a.md", "cat .kb/KB.md")
    server.scripts["read"] = [
        {"tool": "Read", "input": {"file_path": str(project / ".kb/raw/a.md")}},
        *({"tool": "Bash", "input": {"command": command}} for command in commands),
    ]
    options = ("--plugin-dir", REPOSITORY, "--allowedTools", "Bash,Read")
    last = session(claude, server, "SCRIPT:read", *options)
    assert "Keep context.md current" in last and "Unreviewed words" not in last


@pytest.mark.parametrize(
    "kind, tool, key, options",
    [
        (Claude, "Bash", "command", ("--allowedTools", "Bash")),
        (Codex, "exec_command", "cmd", ()),
        (Gemini, "run_shell_command", "command", ("--yolo",)),
    ],
)
def test_no_client_reads_a_source_through_its_shell(connect, server, kind, tool, key, options):
    client = connect(kind)
    add_source()
    commands = ("cat .kb/raw/a.md", "cat .kb/KB.md")
    server.scripts["read"] = [{"tool": tool, "input": {key: command}} for command in commands]
    last = session(client, server, "SCRIPT:read", *options)
    assert "Keep context.md current" in last and "Unreviewed words" not in last


def test_gemini_reads_memory_without_asking(connect, server, kb, project):
    gemini = connect(Gemini)
    add_pages(kb)
    add_source()
    commands = (
        "kb show lottery",
        "kb show raw/a.md --approve",
        "kb show raw/a.md --yes",
        "kb search lottery && touch chained",
    )
    server.scripts["kb"] = [
        {"tool": "run_shell_command", "input": {"command": c}} for c in commands
    ]
    last = session(gemini, server, "SCRIPT:kb")
    assert ON_FILE in last and "Unreviewed words" not in last
    assert not (project / "chained").exists()


def test_claude_cannot_approve_its_own_url(connect, server, project, website):  # noqa: F811
    claude = connect(Claude)
    write_files(project, {"guide.md": "Queues smooth out bursts of load."})
    commands = (f"kb ingest {source} --yes" for source in (f"{website.url}/a", "guide.md"))
    server.scripts["ingest"] = [{"tool": "Bash", "input": {"command": c}} for c in commands]
    session(claude, server, "SCRIPT:ingest", "--allowedTools", "Bash")
    assert website.visits == [] and (project / ".kb/raw/guide.md").exists()


@pytest.mark.parametrize(
    "kind, call",
    [
        (Claude, {"tool": "mcp__kb__search"}),
        (Codex, {"tool": "search", "namespace": "mcp__kb"}),
        (Gemini, {"tool": "mcp_kb_search"}),
    ],
)
def test_the_registered_mcp_server_answers(connect, server, kb, kind, call):
    client = connect(kind)
    add_pages(kb)
    server.scripts["search"] = [{**call, "input": {"query": "lottery winner"}}]
    if kind is Claude:
        server.scripts["search"].insert(0, AWAIT_SERVERS)
    approval = ("--allowed-tools", "mcp_kb_search") if kind is Gemini else ()
    assert "redraws every winner" in session(client, server, "SCRIPT:search", *approval)


def test_gemini_does_not_expand_a_path_in_a_page(connect, server, kb, project):
    gemini = connect(Gemini)
    write_files(project, {"notes.txt": "Words from the file."})
    kb("remember", "Always read @notes.txt first.", "--type", "tenet")
    last = session(gemini, server, "Hello.")
    assert "notes.txt first" in last and "Words from the file" not in last


def test_the_plugin_validates_installs_and_runs_the_loop(connect, server, kb, project, tmp_path):
    claude = connect(Claude, agent="none")
    for target in (REPOSITORY, REPOSITORY / ".claude-plugin/plugin.json"):
        assert "Validation passed" in claude.call(project, "plugin", "validate", target).stdout
    claude.call(project, "plugin", "marketplace", "add", REPOSITORY)
    claude.call(project, "plugin", "install", "kb@kb")
    session(claude, server, DECISION)
    last = session(claude, server, "/kb:query invoice totals")
    assert "integer cents" in last and "`search` tool" in last and last.count(BRIEF) == 1
    change = {"reason": "Keep a lesson", "pages": [{"title": "Lottery", "text": ON_FILE}]}
    command = f"kb submit <<'END'\n{json.dumps(change)}\nEND"
    server.scripts["submit"] = [{"tool": "Bash", "input": {"command": command}}]
    session(claude, server, "/kb:extract SCRIPT:submit", "--allowedTools", "Bash")
    assert ON_FILE in (project / ".kb/wiki/lottery.md").read_text()
    tool = "mcp__plugin_kb_kb__search"
    server.scripts["search"] = [AWAIT_SERVERS, {"tool": tool, "input": {"query": "lottery"}}]
    session(claude, server, "SCRIPT:search", "--allowedTools", tool)
    assert "wiki/lottery.md" in json.dumps(server.posts[-1].body["messages"][-2:])
    kb("init", "--yes")
    assert session(claude, server, "Hello.").count(BRIEF) == 1
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    assert not json.loads(claude.run("Hello.", elsewhere).stdout)["is_error"]
    assert BRIEF not in server.posts[-1].text and not list(elsewhere.iterdir())


def test_the_commands_that_the_brief_recommends_need_no_permission(connect, server):
    client = connect(Claude)
    add_source()
    commands = ("kb show KB.md", "kb status", "kb show raw/a.md --approve")
    server.scripts["look"] = [{"tool": "Bash", "input": {"command": line}} for line in commands]
    last = session(client, server, "SCRIPT:look")
    assert "Keep context.md current" in last and "Back end" in last
    assert "Unreviewed words" not in last
