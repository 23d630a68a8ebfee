import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import kbgit
from kbgit.base import launcher
from kbgit.base.paths import bundled
from kbgit.features.setup.wiring import claude, gemini, hook_commands
from tests.support.hooks import payload


@pytest.mark.parametrize(
    ("agent", "file", "events", "event", "old_matcher"),
    [
        ("claude", ".claude/settings.json", claude.EVENTS, "PostToolUse", "Read"),
        ("gemini", ".gemini/settings.json", gemini._EVENTS, "AfterTool", "read_file"),
    ],
)
def test_init_upgrades_older_wiring_and_uninstall_still_restores(
    project, home, kb, monkeypatch, agent, file, events, event, old_matcher
):
    settings = home / file
    settings.parent.mkdir()
    theirs = {"matcher": "Edit", "hooks": [{"type": "command", "command": "make format"}]}
    settings.write_text(original := json.dumps({"hooks": {event: [theirs]}}))
    with monkeypatch.context() as older:
        older.setitem(events, event, old_matcher)
        older.delitem(events, "PostToolUseFailure", raising=False)
        kb("init", "--yes", "--agent", agent, "--backend", "offline")
    assert "out of date" in kb("doctor").out
    assert kb("init", "--yes").code == 0
    groups = json.loads(settings.read_text())["hooks"][event]
    assert [group["matcher"] for group in groups] == ["Edit", events[event]]
    assert "out of date" not in kb("doctor").out
    kb("uninstall", "--yes")
    assert settings.read_text() == original


@pytest.mark.skipif(sys.platform == "win32", reason="there the path names no version of Python")
@pytest.mark.parametrize("wiring", ["settings", "plugin"])
def test_hooks_outlive_a_reinstall_on_another_python(ws, kb, tmp_path, monkeypatch, wiring):
    kb("remember", "Never deploy on a Friday")
    tool = tmp_path / "tool"
    venv.create(tool, symlinks=True)
    (packages,) = tool.glob("lib/python*/site-packages")
    (packages / "kbgit").symlink_to(Path(kbgit.__file__).parent)
    with monkeypatch.context() as older:
        older.setattr(sys, "executable", str(tool / "bin/python"))
        for module in (hook_commands, launcher):
            older.setattr(module, "LAUNCHER", f"{tool}/lib/python3.0/kbgit/hook/launch.py")
        launcher.record_installation()
        command = ["sh", "-c", hook_commands.hook_fields("claude")["command"]]
    if wiring == "plugin":
        command = ["sh", bundled("hooks", "claude", "run"), "hook"]

    def start_session():
        event = payload("SessionStart")
        done = subprocess.run(command, input=event, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert "Never deploy on a Friday" in start_session()
    (packages / "kbgit").unlink()
    assert start_session() == ""
    shutil.rmtree(tool)
    assert start_session() == ""
