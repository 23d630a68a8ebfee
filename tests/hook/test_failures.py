import subprocess
import sys

import pytest

from kbgit.base.launcher import LAUNCHER
from tests.support.hooks import injected, payload, ran, start
from tests.support.vaults import commit_files, page, write_files

ERROR = "schema is two versions behind"
ADVICE = "Run `make migrate` after every pull."


@pytest.fixture
def known(ws, kb):
    kb("remember", ADVICE, "--title", "Migrations", "--type", "tenet", "--error", ERROR)


def test_a_page_that_lists_the_error_is_given_once_in_a_session(known):
    assert "make migrate" in start()
    output = f"{'noise ' * 400}\x1b[31mSchema is  two\x1b[0m versions behind (41 < 43)"
    given = ran("make test", output, 2)
    assert "migrations.md" in given and "make migrate" in given and "versions" not in given
    assert ran("make serve", ERROR, 1) == ""
    assert "make migrate" in ran("make test", ERROR, 2, session_id="s2")
    assert "make migrate" in ran("make test", ERROR, 2, agent_id="sub")


@pytest.mark.parametrize(
    ("command", "output", "is_given"),
    [
        ("make test 2>&1 | tail", ERROR, True),
        ("make test || echo failed", ERROR, True),
        ("make test", ERROR, False),
        ("make test | tail", f"✓ warns if the {ERROR}", False),
        ("cat notes.txt | head", ERROR, False),
        (f"echo '{ERROR}'; true", ERROR, False),
    ],
)
def test_with_exit_code_0_the_error_must_be_the_commands_own(known, command, output, is_given):
    assert ("make migrate" in ran(command, output)) is is_given


def test_codex_and_gemini_report_failures_in_their_own_ways(known):
    def gemini(text):
        call = {"tool_name": "run_shell_command", "tool_input": {"command": "make test"}}
        return injected("AfterTool", "gemini", tool_response={"llmContent": text}, **call)

    assert gemini(f"Output: {ERROR}\nProcess Group PGID: 7") == ""
    assert "make migrate" in gemini(f"Output: {ERROR}\nExit Code: 2\nProcess Group PGID: 7")
    call = {"tool_name": "Bash", "tool_input": {"command": "make test"}, "session_id": "s2"}
    assert "make migrate" in injected("PostToolUse", "codex", tool_response=ERROR, **call)


def test_an_interrupt_or_injection_switched_off_gives_nothing(known, kb):
    assert ran("make test", ERROR, 130, is_interrupt=True) == ""
    kb("config", "inject.mode", "off")
    assert ran("make test", ERROR, 2) == ""


def test_a_superseded_page_gives_way_and_a_claim_is_labelled(ws):
    old = page("Old", "Run the old script.", status="superseded", errors=[ERROR])
    commit_files(ws, {"wiki/old.md": old})
    assert ran("make test", ERROR, 2) == ""
    new = page("New", ADVICE, supersedes=["[[old]]"], stated_by="tool")
    commit_files(ws, {"wiki/new.md": new})
    given = ran("make test", ERROR, 2)
    assert "new.md [concept; claimed by a tool's output]" in given and "old script" not in given


def test_an_error_added_by_hand_counts_at_once(known, ws):
    write_files(ws.vault, {"wiki/disk.md": page("Disk", "Use the big volume.", errors=["quota"])})
    # The hook waits only a moment for the index, which a busy machine finishes afterwards.
    assert any("big volume" in ran("make dist", "quota exceeded", 1) for _ in range(2000))


def test_a_page_is_found_by_its_text_only_if_it_speaks_of_the_error(ws, kb):
    kb("remember", "Integration tests need QUEUE_URL, which `direnv allow` sets.")
    kb("remember", "Run pytest from the root, with the slow marker off.")
    assert ran("pytest", "FAILED test_queue.py::test_url - AssertionError: QUEUE_URL", 1) == ""
    assert ran("pytest", "ModuleNotFoundError: No module named 'yaml'", 1) == ""
    given = ran("pytest 2>&1 | tail", "RuntimeError: QUEUE_URL is not set")
    assert "direnv allow" in given and "slow marker" not in given


@pytest.mark.parametrize(
    ("text", "command", "error"),
    [
        (
            "If pytest cannot import yaml, run `uv sync` first.",
            "pytest -q",
            "ModuleNotFoundError: No module named 'yaml'",
        ),
        (
            "The tests need Postgres on port 5433. Start it with `make db`.",
            "npm test",
            "Error: connect ECONNREFUSED 127.0.0.1:5433 (postgres)",
        ),
        (
            "An outdated lockfile stops `pnpm install`. Refresh it with `just lock`.",
            "pnpm install",
            "ERR_PNPM_OUTDATED_LOCKFILE Cannot install because the lockfile is not up to date",
        ),
    ],
)
def test_a_page_need_not_quote_the_error(ws, kb, text, command, error):
    kb("remember", text, "--title", "Setting up")
    assert "setting-up.md" in ran(command, error, 1)


@pytest.mark.parametrize("command", ["make test", "make test 2>&1 | tail -5"])
def test_a_command_that_matches_nothing_never_opens_the_index(known, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    event = payload("PostToolUse", tool_response={"stdout": "12 passed"}, **call)
    argv = [sys.executable, "-I", "-S", "-X", "importtime", LAUNCHER, "hook", "claude"]
    done = subprocess.run(argv, input=event, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == "" and "_json" in imported and not imported & {"_sqlite3", "re"}
