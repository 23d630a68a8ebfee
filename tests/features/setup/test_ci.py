"""Runs the workflows' own steps on shallow clones of a local remote."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from kbgit.base.errors import KbError, UsageError
from kbgit.features.setup.ci import (
    LINT_WORKFLOW,
    STALE_WORKFLOW,
    check_install_url,
    write_workflows,
)
from tests.support.anchored import CHANGED, CODE, FILE, PAGE, REF, anchor_page
from tests.support.team import plain_commit
from tests.support.vaults import commit_code, git, page, write_files

URL = "git+https://example.com/tools/kb"
ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture
def remote(project, ws, tmp_path):
    """`work` changes one page's code. Another page went stale on `main` after it branched."""
    write_workflows(ws, URL)
    commit_code(project, {FILE: CODE})
    anchor_page(ws, REF)
    anchor_page(ws, "app.py", path="wiki/app.md")
    git(project, "switch", "-qc", "work")
    commit_code(project, {FILE: CHANGED}, "Rotate twice")
    git(project, "switch", "-q", "main")
    commit_code(project, {"app.py": "x = 2\n"})
    git(project, "switch", "-qc", "merge")
    git(project, "merge", "-q", "--no-edit", "work")
    git(tmp_path, "clone", "-q", "--bare", str(project), "remote.git")
    return tmp_path / "remote.git"


def last_step(file):
    parsed = yaml.safe_load(file.read_text())
    (job,) = parsed["jobs"].values() if "jobs" in parsed else [parsed["runs"]]
    return job["steps"][-1]


def check_out(remote, branch, *options):
    git(
        remote.parent, "clone", "-q", "--depth=1", *options, "-b", branch, remote.as_uri(), "runner"
    )
    return remote.with_name("runner")


def run(step, folder, **variables):
    """As a runner would: with a new HOME, and no `kb init`."""
    temp = folder.with_name("temp")
    temp.mkdir(exist_ok=True)
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(temp),
        "RUNNER_TEMP": str(temp),
        "GITHUB_STEP_SUMMARY": str(temp / "summary"),
        "GITHUB_BASE_REF": "main",
        "GITHUB_ACTION_PATH": str(ROOT),
        **step.get("env", {}),
        **variables,
    }
    (temp / "summary").write_text("")
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    return done, (temp / "summary").read_text()


@pytest.mark.parametrize("branch", ["merge", "work"])
def test_a_pull_request_to_the_code(ws, remote, branch):
    git(ws.vault, "push", "-q", str(remote), "kb/memory")
    runner = check_out(remote, branch)
    done, summary = run(last_step(runner / STALE_WORKFLOW), runner)
    assert done.returncode == 0, done.stderr
    (annotation,) = done.stdout.splitlines()
    assert annotation.startswith(f"::warning file={FILE},line=3,") and PAGE in annotation
    assert "Tokens" in summary and "Rotate twice" in summary and "App" not in summary


def test_memory_that_was_never_pushed_fails_the_job(remote):
    runner = check_out(remote, "merge")
    done, summary = run(last_step(runner / STALE_WORKFLOW), runner)
    assert done.returncode == 3 and "is not on origin. Run 'kb push'" in summary


def test_memory_on_another_branch_fails_the_job(ws, remote):
    git(ws.vault, "push", "-q", str(remote), "kb/memory:team/notes")
    runner = check_out(remote, "merge")
    done, summary = run(last_step(runner / STALE_WORKFLOW), runner)
    assert done.returncode == 3 and "team/notes holds memory" in summary


@pytest.mark.parametrize("pointer", ["readable", "unreadable", "missing"])
def test_memory_on_its_own_remote(project, ws, remote, tmp_path, pointer):
    memory = tmp_path / "the memory.git"
    if pointer == "readable":
        git(tmp_path, "clone", "-q", "--bare", str(ws.vault), memory.name)
    ws.settings.set("remote", str(memory))
    write_workflows(ws, URL)
    files = {}
    if pointer != "missing":
        files[".kb-remote"] = f'\ufeffremote: "{memory}"  # ours\r\n'
    commit_code(project, files)
    git(project, "push", "-q", str(remote), "merge")
    runner = check_out(remote, "merge")
    done, summary = run(last_step(runner / STALE_WORKFLOW), runner)
    if pointer == "readable":
        assert done.returncode == 0 and PAGE in done.stdout
    else:
        assert done.returncode == 3 and "KB_MEMORY_REMOTE" in summary


@pytest.mark.parametrize("options", [(), ("--filter=blob:none",)])
def test_code_that_moved_before_the_clone_begins(project, ws, kb, tmp_path, monkeypatch, options):
    write_workflows(ws, URL)
    commit_code(project, {FILE: CODE})
    anchor_page(ws, FILE)
    git(project, "mv", FILE, "src/keys.py")
    commit_code(project, {"src/keys.py": CODE + "# Moved here.\n"})
    commit_code(project, {"app.py": "x = 2\n"})
    git(project, "switch", "-qc", "work")
    commit_code(project, {"src/keys.py": CHANGED})
    git(tmp_path, "clone", "-q", "--bare", str(project), "remote.git")
    git(tmp_path / "remote.git", "config", "uploadpack.allowFilter", "true")
    git(ws.vault, "push", "-q", str(tmp_path / "remote.git"), "kb/memory")
    git(tmp_path, "clone", "-q", str(ws.vault), "memory")
    monkeypatch.chdir(runner := check_out(tmp_path / "remote.git", "work", *options))
    for rule in ("content", "age"):
        refused = kb("stale", "--vault-path", tmp_path / "memory", "--by", rule)
        assert refused.code == 3 and "git fetch --unshallow" in refused.err
    done, summary = run(last_step(runner / STALE_WORKFLOW), runner)
    assert "::warning file=src/keys.py" in done.stdout and "1 stale" in summary


def run_action(remote, **inputs):
    defaults = {"KB_CHECK": "stale", "KB_MEMORY_BRANCH": "kb/memory", "KB_FAIL_ON_STALE": "false"}
    defaults |= {"KB_BASE_REF": "", "KB_MEMORY_REMOTE": ""}
    return run(last_step(ROOT / "action.yml"), check_out(remote, "merge"), **defaults | inputs)


def test_the_action_can_fail_the_job(ws, remote):
    git(ws.vault, "push", "-q", str(remote), "kb/memory")
    done, summary = run_action(remote, KB_FAIL_ON_STALE="true")
    assert done.returncode == 1 and PAGE in done.stdout and "1 stale" in summary


def test_the_action_fails_if_it_finds_no_memory(remote):
    done, summary = run_action(remote)
    assert done.returncode == 3 and ".kb-remote" in summary


@pytest.mark.parametrize("event", ["pull_request", "push"])
def test_only_new_errors_fail_a_change_to_the_memory_branch(ws, remote, event):
    plain_commit(ws, {"wiki/old.md": page("Old", "See [[long gone]].")})
    git(ws.vault, "push", "-q", str(remote), "kb/memory")
    variables = {"GITHUB_BASE_REF": "kb/memory", "KB_BEFORE": ""}
    if event == "push":
        variables = {"GITHUB_BASE_REF": "", "KB_BEFORE": ws.store.head()}
    plain_commit(ws, {"wiki/clean.md": page("Clean", "See [[old]].")})
    git(ws.vault, "push", "-q", str(remote), "HEAD:refs/heads/change")
    runner = check_out(remote, "change")
    assert event in yaml.safe_load((runner / LINT_WORKFLOW).read_text())[True]
    step = last_step(runner / LINT_WORKFLOW)
    assert run(step, runner, **variables)[0].returncode == 0
    commit_code(runner, {"wiki/new.md": page("New", "See [[nowhere]].")})
    done, _ = run(step, runner, **variables)
    assert done.returncode == 1 and "::error file=wiki/new.md,line=5," in done.stdout
    assert "old.md" not in done.stdout


def test_doctor_checks_that_the_workflows_are_there(project, ws, kb):
    write_workflows(ws, URL)
    assert f"{STALE_WORKFLOW} is not committed" in kb("doctor").out
    (project / STALE_WORKFLOW).unlink()
    assert f"{STALE_WORKFLOW} is missing" in kb("doctor").out


@pytest.mark.parametrize("url", [URL, ""])
def test_actionlint(project, ws, url):
    program = os.environ.get("KB_TEST_ACTIONLINT") or shutil.which("actionlint")
    if not program:
        pytest.skip("needs actionlint, as KB_TEST_ACTIONLINT")
    write_workflows(ws, url)
    uses = (
        "on: pull_request\njobs:\n  kb:\n    runs-on: ubuntu-latest\n    steps:\n"
        "      - uses: ./\n        with: {check: stale, fail-on-stale: true}\n"
    )
    action = (ROOT / "action.yml").read_text()
    write_files(project, {"action.yml": action, ".github/workflows/uses.yml": uses})
    # It runs shellcheck too, if that is beside it.
    env = {"PATH": str(Path(program).parent)}
    for files in ([], [ws.vault / LINT_WORKFLOW]):
        done = subprocess.run([program, *files], cwd=project, env=env, capture_output=True)
        assert done.returncode == 0, done.stdout.decode() + done.stderr.decode()


def test_a_dry_run_and_a_file_that_is_not_ours(project, ws):
    write_workflows(ws, URL, dry_run=True)
    assert not (project / ".github").exists() and LINT_WORKFLOW not in ws.head()
    write_files(project, {STALE_WORKFLOW: "name: mine\n"})
    with pytest.raises(KbError, match="did not write it"):
        write_workflows(ws, URL)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("https://example.com/tools/kb", URL),
        ("git@example.com:tools/kb.git", "git+ssh://git@example.com/tools/kb.git"),
        ("https://example.com/kb.whl", "https://example.com/kb.whl"),
    ],
)
def test_install_urls(given, expected):
    assert check_install_url(given) == expected


@pytest.mark.parametrize("url", ["", "-e x", "a\nb", "${{ secrets.A }}", "https://a:b@example.com"])
def test_bad_install_urls(url):
    with pytest.raises(UsageError):
        check_install_url(url)


def test_with_no_url_the_workflows_read_a_repository_variable(project, kb):
    done = kb("init", "--agent", "none", "--ci")
    assert done.code == 0 and "KB_INSTALL_URL" in done.out
    assert "${{ vars.KB_INSTALL_URL }}" in (project / STALE_WORKFLOW).read_text()


def test_writing_them_again_keeps_the_url_and_the_users_settings(project, ws, kb):
    write_workflows(ws, URL)
    file = project / STALE_WORKFLOW
    secret = "${{ secrets.KB_MEMORY_REMOTE }}"
    edited = f'KB_FAIL_ON_STALE: "true"\n          KB_MEMORY_REMOTE: {secret}'
    file.write_text(file.read_text().replace('KB_FAIL_ON_STALE: "false"', edited))
    run = kb("init", "--agent", "none", "--ci")
    assert run.code == 0 and "Set the repository variable" not in run.out
    variables = last_step(file)["env"]
    assert (variables["KB_FAIL_ON_STALE"], variables["KB_MEMORY_REMOTE"]) == ("true", secret)
    assert URL in file.read_text() and URL.encode() in ws.head().read(LINT_WORKFLOW)
    write_workflows(ws, f"{URL}@v2")
    assert f"{URL}@v2" in file.read_text()
