"""Push and pull over HTTP, with a password that only a credential helper knows."""

import pytest

from kbgit.base.failures import failures
from kbgit.features.sync.automatic import sync_unattended
from kbgit.vault.workspace import open_workspace
from tests.support.git_server import PASSWORD, USER, git_server
from tests.support.team import Team
from tests.support.vaults import git

INIT = ("init", "--agent", "none", "--backend", "offline", "--yes")
HELPER = f"!f() {{ echo username={USER}; echo password={PASSWORD}; }}; f"


@pytest.fixture
def clones(tmp_path):
    team = Team(tmp_path)
    with git_server(tmp_path) as url:
        folders = team.clone("a"), team.clone("b")
        for folder in folders:
            git(folder, "remote", "set-url", "origin", f"{url}/remote.git")
        yield folders


@pytest.mark.parametrize("scope", ["--global", "--local"])
def test_memory_travels_through_the_users_helper(clones, kb, scope):
    a, b = clones
    for clone in clones:
        git(clone, "config", scope, "credential.helper", HELPER)
    assert kb(*INIT, cwd=a).code == 0
    kb("remember", "Zebras cross at noon", cwd=a)
    assert kb("push", "--yes", cwd=a).code == 0
    assert kb(*INIT, cwd=b).code == 0
    assert kb("search", "zebras", cwd=b).code == 0
    kb("remember", "Otters swim at dusk", cwd=b)
    kb("remember", "Herons wait at dawn", cwd=a)
    assert kb("push", "--yes", cwd=b).code == 0
    assert kb("pull", "--json", cwd=a).json["case"] == "merged"
    assert kb("search", "otters", cwd=a).code == 0


def test_without_credentials_it_fails_and_never_prompts(clones, kb, tmp_path, monkeypatch):
    a, _ = clones
    assert kb(*INIT, cwd=a).code == 0
    run = kb("push", "--private", cwd=a)
    assert run.code == 3 and "credential helper" in run.err
    dialog = tmp_path / "dialog"
    dialog.write_text(f"#!/bin/sh\ntouch {tmp_path}/prompted\n")
    dialog.chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(dialog))
    ws = open_workspace(cwd=a)
    ws.settings.set("auto_sync", "true")
    sync_unattended(ws)
    assert failures(ws.places) and not (tmp_path / "prompted").exists()


def test_a_password_in_the_address_is_never_shown(clones, kb):
    a, _ = clones
    url = git(a, "remote", "get-url", "origin").replace("://", f"://{USER}:{PASSWORD}@")
    git(a, "remote", "set-url", "origin", url)
    kb(*INIT, cwd=a)
    run = kb("push", "--yes", cwd=a)
    assert run.code == 0 and PASSWORD not in run.out + run.err
