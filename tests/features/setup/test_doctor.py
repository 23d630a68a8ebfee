import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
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


class ListsModels(BaseHTTPRequestHandler):
    def do_GET(self):
        is_known = self.path == "/v1/models" and "good-key" in str(self.headers)
        self.send_response(200 if is_known else 401)
        self.end_headers()


@pytest.mark.parametrize("backend", ["anthropic", "openai"])
def test_an_apis_login_is_tried(ws, kb, monkeypatch, backend):
    with HTTPServer(("127.0.0.1", 0), ListsModels) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        kb("config", "endpoint", f"http://127.0.0.1:{server.server_port}")
        kb("config", "backend", backend)
        monkeypatch.setenv("KB_API_KEY", "good-key")
        accepted = kb("doctor")
        monkeypatch.setenv("KB_API_KEY", "old-key")
        refused = kb("doctor")
        server.shutdown()
    assert "accepts the login" in accepted.out
    assert refused.code == 1 and "refuses the key" in refused.out


@pytest.mark.parametrize(
    ("provider", "variable", "lack"),
    [("bedrock", "AWS_REGION", "AWS region"), ("vertex", "ANTHROPIC_VERTEX_PROJECT_ID", "project")],
)
def test_a_cloud_that_no_call_could_reach_is_an_error(
    ws, kb, monkeypatch, provider, variable, lack
):
    pytest.importorskip("botocore", reason="needs the bedrock extra")
    settings = {"backend": "anthropic", "provider": provider, "endpoint": "http://127.0.0.1:9"}
    for key, value in settings.items():
        kb("config", key, value)
    monkeypatch.setenv("KB_API_KEY", "dummy")
    monkeypatch.setenv("CLOUD_ML_REGION", "global")
    lacking = kb("doctor")
    assert lacking.code == 1 and lack in lacking.out
    monkeypatch.setenv(variable, "us-east-1")
    assert f"the login to {provider} is untested" in kb("doctor").out
