import json

import pytest

from kbgit.features.setup.wiring import claude, gemini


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
