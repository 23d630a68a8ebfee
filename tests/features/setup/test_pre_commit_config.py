"""`kb init --pre-commit`, and the hooks that it adds, under the real pre-commit."""

import os
import shutil
import subprocess

import pytest
import yaml

from kbgit.features.setup.pre_commit_config import CONFIG_FILE, plan_hooks
from tests.support.vaults import git, write_files

INIT = ("init", "--agent", "none", "--backend", "offline", "--pre-commit")
META = "repo: meta\n{0}  hooks:\n{0}  - id: identity  # why\n"
LAYOUTS = {
    "indented": "# Ours\nrepos:\n    - "
    + META.format("    ")
    + "\n# Stop early\nfail_fast: true\n",
    "flush": "repos:\n# First\n- " + META.format(""),
    "windows": ("\ufeff# Ours\nrepos:\n- " + META.format("")).replace("\n", "\r\n"),
    "no last newline": "---\nrepos:\n- " + META.format("").rstrip(),
    "document end": "repos:\n- " + META.format("") + "...\n",
    "only comments": "# Nothing yet\n",
}


def hook_ids(text):
    return [hook["id"] for repo in yaml.safe_load(text)["repos"] for hook in repo["hooks"]]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_line_is_kept(tmp_path, layout):
    before = LAYOUTS[layout]
    (tmp_path / CONFIG_FILE).write_bytes(before.encode())
    after = plan_hooks(tmp_path).content.decode()
    assert hook_ids(after)[-2:] == ["kb-lint", "kb-stale"]
    remaining = iter(after.splitlines())
    assert all(line in remaining for line in before.splitlines())
    assert after.count("\r\n") in (0, after.count("\n"))


@pytest.mark.parametrize(
    "before",
    [
        "repos: []  # why\n",
        "{repos: []}  # why\n",
        "repos: [{repo: meta, hooks: [{id: identity}]}]  # why\n",
    ],
)
def test_lists_in_brackets(tmp_path, before):
    (tmp_path / CONFIG_FILE).write_text(before)
    after = plan_hooks(tmp_path).content.decode()
    assert hook_ids(after)[:2] == ["kb-lint", "kb-stale"] and "  # why\n" in after


@pytest.mark.parametrize("text", ["repos: [\n", "repos:\n- repo: local\n", "- a list\n"])
def test_a_bad_file_stops_init_before_anything_is_written(project, kb, text):
    write_files(project, {CONFIG_FILE: text})
    run = kb(*INIT)
    assert run.code == 3 and CONFIG_FILE in run.err
    assert (project / CONFIG_FILE).read_text() == text and not (project / ".kb").exists()


def run_hooks(folder, **env):
    command = [shutil.which("pre-commit"), "run"]
    done = subprocess.run(
        command, cwd=folder, env={**os.environ, **env}, capture_output=True, text=True
    )
    return done.returncode, done.stdout


def test_the_hooks_stop_a_stale_page_and_nobody_else(project, kb, tmp_path):
    assert "kb-stale" in kb(*INIT, "--dry-run").out and not (project / CONFIG_FILE).exists()
    kb(*INIT)
    assert kb(*INIT, "--json").json["steps"] == []
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Add hooks")
    kb("remember", "The value of x is one.", "--ref", "app.py")
    git(tmp_path, "clone", "-q", str(project), "teammate")
    for folder in (project, tmp_path / "teammate"):
        write_files(folder, {"app.py": "x = 2\n"})
        git(folder, "add", "-A")

    code, said = run_hooks(project)
    assert code == 1 and "hook id: kb-stale" in said and "hook id: kb-lint" not in said
    assert run_hooks(tmp_path / "teammate")[0] == 0

    without_kb = tmp_path / "bin"
    without_kb.mkdir()
    for name in ("git", "sh"):
        (without_kb / name).symlink_to(shutil.which(name))
    assert run_hooks(project, PATH=str(without_kb))[0] == 0


def test_no_vault_is_an_error_except_under_pre_commit(project, kb, monkeypatch):
    assert kb("stale").code == 3
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert (kb("stale").code, kb("stale", "-p", "missing").code) == (0, 3)
