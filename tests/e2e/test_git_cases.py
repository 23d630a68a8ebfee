"""Unusual repositories and git settings, from `kb init` to a push."""

import os
import subprocess

import pytest

from kbgit.base.git import run_git
from tests.support.team import Team
from tests.support.vaults import commit_code, git, make_project

INIT = ("init", "--agent", "none", "--backend", "offline", "--yes")
CODE = {"src/pay.py": "def charge():\n    return 1\n", "docs/a.md": "A\n"}


def sha256(team):
    return make_project(team.root / "code", "--object-format=sha256")


def reftable(team):
    probe = run_git(team.root, "init", "-q", "--ref-format=reftable", "probe", check=False)
    if probe.returncode:
        pytest.skip("needs git 2.45, on PATH or as KB_TEST_NEW_GIT")
    return make_project(team.root / "code", "--ref-format=reftable")


def shallow(team):
    commit_code(team.root / "start", {"later.py": ""})
    git(team.root / "start", "push", "-q", str(team.remote), "main")
    clone = team.clone("code", "--depth=1")
    assert git(clone, "rev-parse", "--is-shallow-repository") == "true"
    return clone


def sparse(team):
    commit_code(clone := team.clone("code"), CODE)
    git(clone, "sparse-checkout", "set", "--sparse-index", "src")
    return clone


def bare_with_worktrees(team):
    git(team.clone("code.git", "--bare"), "worktree", "add", "-q", "../work", "main")
    return team.root / "work"


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.mark.parametrize("make", [sha256, reftable, shallow, sparse, bare_with_worktrees])
def test_kinds_of_code_repository(team, kb, make, monkeypatch):
    if make is reftable and (newer := os.environ.get("KB_TEST_NEW_GIT")):
        monkeypatch.setenv("PATH", os.path.dirname(newer), prepend=os.pathsep)
    monkeypatch.chdir(code := make(team))
    commit_code(code, {"src/pay.py": "def charge():\n    return 2\n"})
    remote = () if git(code, "remote") else ("--remote", team.remote)
    assert kb(*INIT, *remote).code == 0
    assert kb("remember", "Charges are idempotent", "--ref", "src/pay.py#charge").code == 0
    assert kb("search", "charges", "--json").json["results"][0]["state"] == "fresh"
    commit_code(code, {"src/pay.py": "def charge():\n    return 3\n"})
    assert [page["state"] for page in kb("stale", "--json").json["pages"]] == ["stale"]
    assert kb("push", "--yes", "--json").json["commit"] == team.tip()
    assert not git(code, "status", "--porcelain")


def test_a_sha256_remote_cannot_hold_a_vault_and_kb_says_so(tmp_path, kb, monkeypatch):
    monkeypatch.chdir(code := make_project(tmp_path / "code", "--object-format=sha256"))
    git(code, "clone", "-q", "--bare", ".", "../remote.git")
    git(code, "remote", "add", "origin", "../remote.git")
    assert kb(*INIT).code == 0
    run = kb("push", "--yes")
    assert run.code == 3 and "SHA-256" in run.err and "kb config remote" in run.err


def test_inside_a_git_hook_the_code_repository_is_unchanged(team, kb):
    code = team.clone("code")
    kb(*INIT, cwd=code)

    def state():
        return git(code, "for-each-ref"), (code / ".git/index").read_bytes()

    before = state()
    hook = {"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index", "GIT_WORK_TREE": "."}
    env = {**os.environ, **{name: str(code / path) for name, path in hook.items()}}
    script = "kb remember 'Hooks are fine' && kb push --yes && kb pull"
    subprocess.run(["sh", "-c", script], cwd=code, env=env, check=True, capture_output=True)
    assert state() == before
    assert "hooks-are-fine" in git(team.remote, "ls-tree", "-r", "kb/memory")


def test_global_hooks_signing_and_no_name_stop_nothing(team, kb, home):
    a, b = team.clone("a"), team.clone("b")
    git(team.remote, "config", "core.hooksPath", "hooks")
    (home / "hooks").mkdir()
    for name in ("pre-commit", "pre-push", "commit-msg", "post-index-change", "gpg"):
        (home / "hooks" / name).write_text(f"#!/bin/sh\ntouch {home}/ran\nexit 1\n")
        (home / "hooks" / name).chmod(0o755)
    (home / ".gitconfig").write_text(
        f"[core]\nhooksPath = {home}/hooks\n[commit]\ngpgsign = true\n[push]\ngpgSign = true\n"
        f"[gpg]\nprogram = {home}/hooks/gpg\n[user]\nuseConfigOnly = true\n"
    )
    for clone in (a, b):
        assert kb(*INIT, cwd=clone).code == 0
        assert kb("remember", f"Clone {clone.name} writes", cwd=clone).code == 0
    for clone in (a, b):
        assert kb("push", "--yes", cwd=clone).code == 0
    assert kb("forget", "clone-b-writes", "--yes", cwd=b).code == 0
    assert not (home / "ran").exists()


@pytest.mark.parametrize("consent", ["--yes", "--private"])
def test_an_empty_remote_gets_a_warning(project, kb, consent):
    git(project, "init", "-q", "--bare", "../empty.git")
    git(project, "remote", "add", "origin", "../empty.git")
    kb(*INIT)
    assert "would become its default branch" in kb("push").err
    assert "would become its default branch" in kb("push", consent).err


def test_a_branch_that_a_mirror_push_deleted_is_restored(team, kb, monkeypatch):
    monkeypatch.chdir(code := team.clone("code"))
    kb(*INIT)
    kb("remember", "Mirrors delete branches")
    pushed = kb("push", "--private", "--json").json["commit"]
    git(code, "push", "-q", "--mirror")
    assert not team.tip()
    assert kb("pull").code == 0 and kb("search", "mirrors").code == 0
    assert kb("push").code == 0 and team.tip() == pushed


def test_a_huge_file_is_refused_before_it_is_committed_or_pushed(team, kb, monkeypatch):
    monkeypatch.chdir(code := team.clone("code"))
    kb(*INIT)
    vault = code / ".kb"
    with open(vault / "raw/dump.bin", "wb") as file:
        file.truncate(100 << 20)
    refused = kb("commit")
    assert refused.code == 1 and "raw/dump.bin" in refused.out + refused.err
    assert kb("remember", "Other writes go on").code == 0
    assert "dump.bin" not in git(vault, "log", "--all", "--name-only")
    git(vault, "add", "raw")
    git(vault, "commit", "-q", "--no-verify", "-m", "Force it in")
    assert "kb forget raw/dump.bin" in kb("push", "--yes").err and not team.tip()


def test_uninstall_restores_the_agents_settings_and_keeps_the_vault(project, kb, home):
    settings = home / ".claude/settings.json"
    settings.parent.mkdir()
    settings.write_text(before := '{\n    "model": "x",\n    "hooks": {}\n}\n')
    assert kb("init", "--agent", "claude", "--backend", "offline", "--yes").code == 0
    kb("remember", "The vault stays")
    assert settings.read_text() != before
    assert kb("uninstall", "--yes").code == 0
    assert settings.read_text() == before
    assert (project / ".kb/wiki/the-vault-stays.md").exists()


def test_the_vault_comes_back_after_git_clean_and_still_syncs(team, kb, monkeypatch):
    monkeypatch.chdir(code := team.clone("code"))
    kb(*INIT)
    kb("push", "--private")
    made = kb("remember", "Cleaning is safe", "--json").json["commit"]
    git(code, "clean", "-qffdx")
    assert kb("push").code == 0 and team.tip() == made
