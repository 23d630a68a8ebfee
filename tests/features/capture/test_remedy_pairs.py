import pytest

from kbgit.features.capture.remedies.pairs import find_pairs
from kbgit.features.capture.transcripts.model import CommandRun, Turn

NO_MODULE = "ModuleNotFoundError: No module named 'yaml'"
EDIT = Turn("assistant", "", edited=("app.py",))
HIDDEN = None


def remedy(failed, error, *later, exit_code=1):
    """What is learned from a failure. Each of `later` is a command that worked, or a turn."""
    turns = [run(failed, error, exit_code), *(run(x) if isinstance(x, str) else x for x in later)]
    pairs = [pair for pair in find_pairs(turns) if pair.position == 0]
    return " && ".join([*pairs[0].steps, pairs[0].worked]) if pairs else None


def run(command, output="done", exit_code=0):
    return Turn("tool", "", ran=CommandRun(command, output, bool(exit_code)))


@pytest.mark.parametrize(
    ("failed", "error", "worked"),
    [
        ("pytest -q", NO_MODULE, "uv run pytest -q"),
        ("pytest tests/a.py", NO_MODULE, "PYTHONPATH=src pytest tests/b.py"),
        ("python manage.py check", "bash: python: command not found", "python3 manage.py check"),
        ("npm install", "ERROR This project is configured to use pnpm", "pnpm install"),
        ("npm test", "Error: QUEUE_URL is not set", "npm run test:local"),
        ("npm run tests", 'npm error Missing script: "tests"', "npm run test"),
        ("docker-compose up -d", "sh: 1: docker-compose: not found", "docker compose up -d"),
        ("make test", "schema is two versions behind", "make test DB=local"),
        ("cargo test", "error: no backend was selected", "cargo test --features sqlite"),
        ("git push origin main", "remote: Permission to up/app denied", "git push fork main"),
        ("git log --graphs", "fatal: unrecognized argument: --graphs", "git log --graph"),
        ("bun test", "error: QUEUE_URL is not set", "bun run test"),
        ("make it", "dial tcp db.local:5432: connect: connection refused", "DB=sqlite make it"),
        ("make it", "building part\n" * 40 + "schema is two versions behind", "make it DB=new"),
        ("make docs", "make: *** No rule to make target 'docs'.  Stop.", "cd site && make docs"),
        ("./gradlew test", "bash: ./gradlew: Permission denied", "bash ./gradlew test"),
    ],
)
def test_a_similar_command_that_worked_is_the_remedy(failed, error, worked):
    assert remedy(failed, error, "ls", worked) == worked


def test_a_step_is_the_remedy_if_the_same_command_then_works():
    later = ("cat setup.cfg", "cd . && pip install -e . 2>&1 | tail -3", "git status", "pytest")
    assert remedy("pytest", NO_MODULE, *later) == "pip install -e . && pytest"
    assert remedy("pytest", NO_MODULE, "./prepare-env && pytest") == "./prepare-env && pytest"
    error = "no required module provides package x"
    assert remedy("go vet", error, "go get x", "go vet") == "go get x && go vet"


def test_a_set_up_error_behind_a_pipe_is_a_failure():
    again = run("pytest -x | tail", NO_MODULE)
    assert (
        remedy("pytest | tail", NO_MODULE, again, "uv run pytest", exit_code=0) == "uv run pytest"
    )
    assert not remedy("cat ci.log | tail", NO_MODULE, "cat -n ci.log", exit_code=0)


@pytest.mark.parametrize(
    "later",
    [
        ["npm run lint"],
        ["npm run build -- --watch"],
        ["cat package.json"],
        ["npm run test -- --help"],
        ["CI=1 npm run test | grep passed"],
        ["npm run test src/one.test.js"],
        ["npm run test"],
        [EDIT, "CI=1 npm run test"],
        ["sed -i s/a/b/ app.js", "npm ci", "npm run test"],
        [HIDDEN, "CI=1 npm run test"],
        [*["ls"] * 6, "CI=1 npm run test"],
        [run("CI=1 npm run test", "1 failing", 1)],
        ["rm -rf node_modules", "npm ci", "npm run test"],
        ["npm ci --force && npm run test"],
        ["QUEUE_PASSWORD=hunter2 npm run test"],
    ],
)
def test_what_does_not_do_the_job_or_is_unsafe_is_no_remedy(later):
    assert remedy("npm run test", "Error: QUEUE_URL is not set", *later) is None


def test_an_edit_does_not_end_the_search_if_the_error_is_about_the_command():
    error = "error: unknown option '--fast'"
    assert remedy("tool check --fast", error, EDIT, "tool check") == "tool check"


@pytest.mark.parametrize(
    "error",
    [
        "FAILED tests/test_a.py::test_b - AssertionError: 1 != 2",
        "--- FAIL: TestQueue (0.00s)",
        "src/a.ts(3,1): error TS2307: Cannot find module 'b'",
        "app.py:3:1: F401 'os' imported but unused",
        "CONFLICT (content): Merge conflict in app.py",
        "check: notes.txt: No such file or directory",
        "Error: Cannot find module './helper'",
        "",
    ],
)
def test_the_days_own_errors_teach_nothing(error):
    assert remedy("make check", error, "make check --keep-going") is None
