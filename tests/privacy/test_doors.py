"""Every command, MCP tool and hook event, in a project where there is plenty to leak.

A new one fails here until it has a row below.
"""

import asyncio
import json
import re
from pathlib import Path

import pytest
from mcp import Client

import kbgit
from kbgit.cli.registry import COMMANDS, HIDDEN
from kbgit.features.setup.wiring.install import AGENTS
from kbgit.mcp.server import build_server
from tests.support import hooks, transcripts
from tests.support.scripted import script_model
from tests.support.secrets import made_up_secrets
from tests.support.team import Team, plain_commit, traces
from tests.support.vaults import commit_code, git, page, write_files

# What is planted on this machine must not enter git either.
SECRET = made_up_secrets(1)["github classic"][1]
PRIVATE = "zorblatt"
EXCLUDED = "quuxwage"
# These came with a teammate's commit, which had passed no gate.
PULLED_SECRET = made_up_secrets(2)["github classic"][1]
PULLED_PRIVATE = "vermicelli"
ESCAPES = "\x1b[8m\x1b]0;title\x07\x9b2J"

MARKED = f"{SECRET} <private>{PRIVATE}</private>"
PULLED = f"{PULLED_SECRET} <private>{PULLED_PRIVATE}</private> {ESCAPES}"
QUESTION = "How does the deploy gateway rotate its credentials?"
CHANGE = {"reason": f"Add {MARKED}", "pages": [{"title": "Submitted", "text": f"Use {MARKED}."}]}

# In the order in which they run. Those that take pages away come last.
COMMAND_LINES = {
    "init": ["--agent none"],
    "status": [""],
    "config": [""],
    "doctor": [""],
    "search": ["deploy gateway", "deploy --sources"],
    "show": ["held", "typed", "pulled", "pulled@HEAD", "context.md", "typed --depth 2"],
    "map": [""],
    "why": ["shop.py", "hr/pay.py"],
    "context": ["--mode eager"],
    "lint": ["--all", "--deep", "--format sarif"],
    "stale": ["", "--format markdown"],
    "graph": ["", "--format dot"],
    "diff": ["", "--commit HEAD"],
    "blame": ["held", "typed", "pulled"],
    "commit": ["-m {marked}"],
    "log": [""],
    "ask": ["{question}"],
    "refresh": [""],
    "capture": ["../session.jsonl"],
    "sources": [""],
    "compile": [""],
    "worker": [""],
    "remember": ["{marked}"],
    "submit": [""],
    "ingest": ["docs --extract-only", "docs", "."],
    "import": ["."],
    "reorganize": ["-n"],
    "dream": [""],
    "review": [""],
    "pack": [
        "show project --full",
        "export project --out ../out/pack",
        "export project --into ../out/AGENTS.md",
    ],
    "view": ["--no-open --sources --out ../out/site"],
    "verify": ["typed"],
    "pull": [""],
    "push": ["-n", ""],
    "mv": ["typed moved"],
    "rm": ["moved"],
    "rollback": [""],
    "forget": ["--secrets -n"],
    "uninstall": [""],
}
NOT_RUN_AS_COMMANDS = {
    "hook": "has a test of its own below",
    "mcp": "has a test of its own below",
    "demo": "works in a scratch project, and reads nothing of the user's",
}
# Each of these runs a second time, with a model.
ASK_A_MODEL = ("lint", "ask", "refresh", "capture", "compile", "ingest", "reorganize")

TOOL_CALLS = {
    "search": [{"query": "deploy gateway"}],
    "show": [{"page": name} for name in ("held", "typed", "pulled@HEAD", "context.md", MARKED)],
    "map": [{}],
    "why": [{"path": "shop.py"}],
    "history": [{}],
    "pack": [{"full": True}],
    "remember": [{"text": f"Remember {MARKED}", "title": f"Title {MARKED}"}],
    "submit": [CHANGE],
    "flag": [{"page": "typed", "reason": f"Wrong: {MARKED}"}],
}

READ = {"tool_name": "Read", "tool_input": {"file_path": "shop.py"}}
FAILED = {
    "tool_name": "Bash",
    "tool_input": {"command": f"deploy --token {SECRET}"},
    "error": "Exit code 1\nerror: the deploy gateway cannot rotate its credentials",
}
EVENTS = {
    "SessionStart": {},
    "SubagentStart": {"agent_id": "a1"},
    "UserPromptSubmit": {"prompt": f"{QUESTION} {MARKED}"},
    "BeforeAgent": {"prompt": f"{QUESTION} {MARKED}"},
    "PreToolUse": READ,
    "BeforeTool": READ,
    "PostToolUse": READ,
    "AfterTool": READ,
    "PostToolUseFailure": FAILED,
    "PreCompact": {},
    "PreCompress": {"trigger": "manual"},
    "SubagentStop": {},
    "Stop": {},
    "AfterAgent": {},
    "SessionEnd": {},
}


def rule(title, words):
    body = f"The deploy gateway must rotate its credentials daily: {words}"
    return page(f"{title} deploy gateway credentials", body, "tenet", refs=["shop.py"], pinned=True)


def shop(number):
    return f'def order():\n    """Take an order. {MARKED}"""\n    return {number}\n'


@pytest.fixture
def planted(tmp_path, monkeypatch, kb):
    ws = Team(tmp_path).join("ann")
    monkeypatch.chdir(ws.code_root)
    kb("config", "capture.exclude", "hr/")
    instructions = "# Rules\n\nAlways deploy with {}.\n"
    project = {
        "shop.py": shop(1),
        "hr/pay.py": f'def pay():\n    """Pay {EXCLUDED}."""\n',
        "CLAUDE.md": instructions.format(MARKED),
        "hr/CLAUDE.md": instructions.format(EXCLUDED),
        "docs/guide.md": instructions.format(MARKED),
        "docs/hr/pay.md": instructions.format(EXCLUDED),
    }
    commit_code(ws.code_root, project)
    kb("remember", "Orders and pay are monthly.", "--ref", "shop.py", "--ref", "hr/pay.py")
    changed = {"shop.py": shop(2), "hr/pay.py": f"def pay():\n    return '{EXCLUDED}'\n"}
    commit_code(ws.code_root, changed, f"Change {ESCAPES} with {PULLED_SECRET}")
    plain_commit(ws, {"wiki/pulled.md": rule(f"Pulled {PULLED_SECRET}", PULLED)}, f"Add {PULLED}")
    git(ws.vault, "push", "-q", "--no-verify", "origin", "HEAD:kb/memory")
    typed = {
        "wiki/held.md": rule(f"Held {SECRET}", MARKED),
        "wiki/typed.md": rule("Typed", f"<private>{PRIVATE}</private>"),
        "context.md": f"Working on the deploy, with {MARKED}\n",
        "prompts/ask.md": f"Answer briefly. {MARKED}\n",
        "raw/clipping.md": f"# Clipping\n\nWe deploy with {MARKED}.\n",
    }
    write_files(ws.vault, typed)
    transcripts.append(
        tmp_path / "session.jsonl",
        transcripts.user(f"We decided to deploy the gateway with {MARKED} every Monday."),
        *transcripts.command(f"deploy --token {SECRET}", f"error: {SECRET} has expired", 1),
        transcripts.user("Look at the pay."),
        transcripts.tool_call("Read", file_path="hr/pay.py"),
        transcripts.assistant(f"We decided to pay {EXCLUDED} monthly."),
    )
    return ws


def assert_screened(text, door):
    # Only a stretch of each secret, so that one which was cut short or escaped is found too.
    for word in (SECRET[4:16], PRIVATE, EXCLUDED, PULLED_SECRET[4:16], PULLED_PRIVATE):
        assert word.lower() not in text.lower(), f"{door} lets {word} through"


def assert_inert(text, door):
    assert not set(text) & set("\x1b\x07\x9b"), f"{door} passes on a terminal escape"


def assert_nothing_stored(ws):
    for word in (SECRET, PRIVATE, EXCLUDED):
        assert not traces(word, ws.store.git_dir, ws.places.cache)


def test_every_door_has_a_row():
    assert {*COMMAND_LINES, *NOT_RUN_AS_COMMANDS} == {*COMMANDS, *HIDDEN}
    assert set(TOOL_CALLS) == {tool.name for tool in asyncio.run(build_server().list_tools())}
    wired = (entries.hooks for agent in AGENTS.values() for entries in agent.entries())
    assert set(EVENTS) == {event for events in wired for event in events}


def test_commands_print_only_through_the_screen():
    root = Path(kbgit.__file__).parent
    call = re.compile(rb"(?<![\w.])print\(|typer\.echo\(")
    files = (file for file in root.rglob("*.py") if call.search(file.read_bytes()))
    printing = {file.relative_to(root).as_posix() for file in files}
    assert printing == {
        "cli/output.py",
        "cli/app.py",  # The version.
        "cli/quick_search.py",  # Results, which come from the screened index.
        "features/sync/push_hook.py",  # Git runs it, and it screens its one message.
        "hook/main.py",  # Whether its own modules load, for `kb doctor`.
    }


def test_commands(planted, kb, tmp_path, monkeypatch):
    script = script_model(monkeypatch, tmp_path, ["no answer"])
    masking = set()
    for name, lines in COMMAND_LINES.items():
        runs = [("command", "--json")] if name in ASK_A_MODEL else []
        runs += [("offline", "--yes"), ("offline", "--json")]
        for line in lines:
            words = [w.format(marked=f"Use {MARKED}", question=QUESTION) for w in line.split()]
            for backend, option in runs:
                monkeypatch.setenv("KB_BACKEND", backend)
                done = kb(name, *words, option, "--yes", stdin=json.dumps(CHANGE))
                assert done.code != 2, done.err
                assert_screened(done.out + done.err, f"kb {name} {line} {option}")
                assert_inert(done.out + done.err, f"kb {name} {line} {option}")
                masking |= {name} if "[REDACTED]" in done.out else set()
    assert masking >= {"search", "show", "context", "stale", "graph", "diff", "blame", "log"}
    for request in script.requests:
        assert_screened(json.dumps(request), f"the model's task {request['task']}")
    tasks = {request["task"] for request in script.requests}
    assert tasks >= {"lint", "ask", "refresh", "capture", "repo-purposes"}
    written = [file for file in (tmp_path / "out").rglob("*") if file.is_file()]
    assert {"AGENTS.md", "index.html", "pack.yaml"} <= {file.name for file in written}
    for file in (*written, planted.vault / "index.md", planted.vault / "log.md"):
        assert_screened(file.read_text(errors="replace"), file)
    assert_nothing_stored(planted)


def test_mcp_tools(planted):
    async def call_all():
        async with Client(build_server()) as client:
            return [
                (name, (await client.call_tool(name, arguments)).content[0].text)
                for name, calls in TOOL_CALLS.items()
                for arguments in calls
            ]

    answers = asyncio.run(call_all())
    for name, text in answers:
        assert_screened(text, name)
        assert_inert(text, name)
    assert {name for name, text in answers if "[REDACTED]" in text} >= {"search", "show", "map"}
    assert_nothing_stored(planted)


def test_hook_events(planted, kb, tmp_path):
    masking = set()
    for agent in AGENTS.values():
        for event in (event for entries in agent.entries() for event in entries.hooks):
            session = {
                "session_id": agent.name + event,
                "transcript_path": tmp_path / "session.jsonl",
            }
            text = hooks.injected(event, agent.name, **session, **EVENTS[event])
            assert_screened(text, event)
            assert_inert(text, event)
            masking |= {event} if "[REDACTED]" in text else set()
    assert masking >= {"SessionStart", "UserPromptSubmit", "PostToolUse", "AfterTool"}
    assert kb("worker").code == 0
    assert transcripts.notes(planted)
    assert_nothing_stored(planted)
