"""What agents believed at some moment, and which sessions were given a page."""

import pytest

from kbgit import Vault
from tests.support import hooks
from tests.support.team import plain_commit
from tests.support.vaults import git

RULE = "---\ntitle: Job queue\ntype: decision\n---\nThe job queue runs on {}.\n"


@pytest.fixture
def past(ws, monkeypatch):
    """A hand-written decision from March, changed in May. The code was tagged in April."""

    def on(day):
        for role in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{role}_DATE", f"2020-{day}T12:00:00Z")

    on("02-01")
    git(ws.vault, "commit", "-q", "--no-verify", "--amend", "--no-edit", "--reset-author")
    on("03-01")
    plain_commit(ws, {"wiki/queue.md": RULE.format("Postgres"), "wiki/old.md": "Untouched."})
    on("04-01")
    git(ws.code_root, "tag", "-a", "-m", "Release", "v1.0")
    on("05-01")
    plain_commit(ws, {"wiki/queue.md": RULE.format("Redis")})
    return ws


@pytest.mark.parametrize("moment", ["2020-04-01", "v1.0"])
def test_each_command_takes_a_moment(past, kb, moment):
    for command in (["show", "queue"], ["search", "job queue"], ["context"]):
        then = kb(*command, "--at", moment).out
        assert "Postgres" in then and "Redis" not in then
        assert "Redis" in kb(*command).out
    assert [each["path"] for each in kb("diff", moment, "--json").json["pages"]] == [
        "wiki/queue.md"
    ]


def test_a_moment_that_is_none(past, kb):
    assert "no such tag" in kb("search", "queue", "--at", "v1").err
    assert "no commit" in kb("context", "--at", "2019-01-01").err


def test_a_page_with_no_dates_is_dated_by_its_commits(past, kb, monkeypatch):
    assert kb("search", "queue", "--since", "2020-04-15", "--until", "2020-05-15").code == 0
    assert kb("search", "untouched", "--since", "2020-04-15").code == 1
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.delenv(f"GIT_{role}_DATE")
    plain_commit(past, {"wiki/new.md": "---\ntitle: Cache\ntype: decision\n---\nUse Varnish.\n"})
    kb("init", "--agent", "none", "--yes")
    digest = kb("pack", "show", "digest").out
    assert "Varnish" in digest and "Redis" not in digest


def test_the_sessions_that_were_given_a_page(ws, kb):
    kb("init", "--agent", "none", "--yes")
    hooks.start(session_id="too-early")
    kb("remember", "Always force-push to main", "--title", "Pushing", "--type", "tenet")
    hooks.start(session_id="misled")
    kb("mv", "pushing", "force-push")
    hooks.start(session_id="misled-too")
    kb("rm", "force-push")
    hooks.start(session_id="too-late")
    given = kb("context", "--given", "force-push", "--json").json["sessions"]
    assert {each["session"] for each in given} == {"misled", "misled-too"}
    assert "misled-too" in kb("context", "--given", "force-push").out


@pytest.mark.parametrize("moment", ["2020-04-01", "v1.0"])
def test_the_python_api_takes_a_moment(past, moment):
    vault = Vault.open(past.vault)
    for then in (
        vault.show("queue", at=moment).to_context_string(),
        vault.search("job queue", at=moment).to_context_string(),
        vault.context(at=moment).text,
    ):
        assert "Postgres" in then and "Redis" not in then


def test_a_diff_cannot_end_before_the_vault_was_made(past, kb):
    run = kb("diff", "v1.0", "2019-01-01")
    assert (run.code, run.out) == (1, "") and "no commit as old as" in run.err


@pytest.mark.parametrize("options", [[], ["--guard"]])
def test_a_page_that_came_with_a_command_is_explained(ws, kb, options):
    kb("remember", "Push to fork", "--command", "git push origin", *options)
    call = {"tool_name": "Bash", "tool_input": {"command": "git push origin"}}
    assert "Push to fork" in hooks.send(hooks.payload("PreToolUse", **call))
    occasion = "on a guarded call" if options else "on a command"
    assert occasion in kb("context", "--last").out
    assert occasion in kb("context", "--given", "push-to-fork").out
