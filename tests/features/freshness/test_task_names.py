import pytest

from tests.support.anchored import anchor_page, commit_on, hook_state, report
from tests.support.vaults import git

MISE = '[tasks.fmt]\nrun = "gofmt -w ."\n\n[tasks."lint:full"]\nrun = "golangci-lint run"\n'
TASKFILE = "version: '3'\ntasks:\n  fmt: gofmt -w .\n  lint:full:\n    cmds: [golangci-lint run]\n"
SCRIPT = "#!/bin/sh\nexec ./check --all\n"
FILE_TASK = "mise-tasks/lint/full.sh"


def change(project, before, after):
    for path in before.keys() - after.keys():
        git(project, "rm", "-q", path)
    return commit_on(project, "2020-02-01", after)


@pytest.fixture
def quoting(project, ws):
    def start(command, files):
        commit_on(project, "2020-01-01", {"app.go": "package app\n", **files})
        anchor_page(ws, body=f"Run `{command}` first.", updated="2020-01-03T00:00:00Z")
        assert report(ws).state == hook_state(ws) == "unanchored"

    return start


def renamed(files):
    return {
        path.replace("full", "all"): text.replace("full", "all") for path, text in files.items()
    }


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("mise run lint:full", {"mise.toml": MISE}),
        ("mise r lint:full --fix", {".config/mise/config.toml": MISE}),
        ("mise run lint:full", {".mise/tasks/go.toml": MISE.replace("tasks.", "")}),
        ("mise run lint:full", {FILE_TASK: SCRIPT}),
        ("mise run lint:full", {"api/.mise-tasks/lint/full/_default": SCRIPT}),
        ("task lint:full", {"Taskfile.yml": TASKFILE}),
    ],
)
def test_a_renamed_task_contradicts_its_page(project, ws, quoting, command, files):
    quoting(command, files)
    commit = change(project, files, renamed(files))
    assert hook_state(ws) == "contradicted"
    (gone,) = report(ws).names
    assert (gone.name, gone.replacement, gone.commit.id) == ("lint:full", "lint:all", commit)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"mise.toml": MISE}, {"mise.toml": "", FILE_TASK: SCRIPT}),
        ({FILE_TASK: SCRIPT}, {"mise.toml": MISE}),
        (
            {"mise.toml": MISE},
            {"mise.toml": MISE.replace("full", "all") + 'alias = ["l", "lint:full"]\n'},
        ),
        ({FILE_TASK: SCRIPT}, {"mise-tasks/check": SCRIPT + '#MISE alias="lint:full"\n'}),
        ({"Taskfile.yml": TASKFILE}, {"Taskfile.yml": "includes:\n  lint: ./tasks/checks.yml\n"}),
    ],
)
def test_a_task_that_can_still_be_run_has_not_gone(project, ws, quoting, before, after):
    quoting("task lint:full" if "Taskfile.yml" in before else "mise run lint:full", before)
    change(project, before, after)
    assert report(ws).state == hook_state(ws) == "unanchored"


def test_a_command_of_mise_itself_is_no_task(project, ws, quoting):
    quoting("mise fmt", {"mise.toml": MISE})
    commit_on(project, "2020-02-01", {"mise.toml": ""})
    assert report(ws).names == ()
