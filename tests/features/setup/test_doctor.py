import json
import shutil
from pathlib import Path

import pytest

from tests.support.vaults import write_files


def errors(kb):
    run = kb("doctor", "--json")
    found = [check["name"] for check in run.json["checks"] if check["level"] == "error"]
    assert run.code == bool(found)
    return found


def switch_off_hooks(home, vault):
    path = home / ".claude/settings.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "disableAllHooks": True}))


def test_a_new_project_is_healthy(project, kb):
    kb("init", "--yes", "--agent", "claude", "--agent", "codex", "--agent", "gemini")
    assert {check["level"] for check in kb("doctor", "--json").json["checks"]} == {"ok"}


@pytest.mark.parametrize(
    "damage, check",
    [
        (lambda home, vault: (home / ".claude/settings.json").unlink(), "wiring"),
        (lambda home, vault: (home / ".claude.json").write_text("{"), "wiring"),
        (switch_off_hooks, "wiring"),
        (lambda home, vault: (vault / ".git/hooks/pre-commit").unlink(), "vault"),
        (lambda home, vault: shutil.rmtree(next(vault.glob(".git/objects/??"))), "vault"),
        (lambda home, _: write_files(home, {".config/kb/config.yaml": "backend: x"}), "settings"),
    ],
)
def test_each_fault_is_named(project, kb, home, damage, check):
    kb("init", "--yes")
    damage(home, project / ".kb")
    assert errors(kb)[0] == check


def test_a_back_end_that_cannot_run(project, kb):
    assert "cannot be used yet" in kb("init", "--yes", "--backend", "claude-code").out
    assert errors(kb) == ["back end"]


@pytest.mark.parametrize("damage", [Path.unlink, lambda ref: ref.write_bytes(b"")])
def test_a_branch_that_lost_its_commit_is_not_started_anew(ws, kb, tmp_path, damage):
    commit = kb("remember", "Deploys run on Fridays", "--json").json["commit"]
    damage(ws.vault / ".git/refs/heads/kb/memory")
    for args in (["remember", "More"], ["log"], ["status"], ["doctor"], ["init", "--yes"]):
        run = kb(*args)
        assert "has lost its commit" in run.out + run.err
    ws.vault.rename(tmp_path / "damaged")
    assert kb("log", "--json").json["commits"][0]["id"] == commit
