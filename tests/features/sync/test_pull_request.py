"""A remote whose hook protects the memory branch, and the ways in which a host merges."""

import shlex
import subprocess

import pytest

from kbgit.features.sync.pull import pull
from kbgit.features.sync.push import push
from tests.support.team import Team, plain_commit, traces
from tests.support.vaults import git, make_workspace, page, write_files

PROTECT = """#!/bin/sh
while read -r old new ref; do
  [ "$ref" = refs/heads/kb/memory ] && [ -z "$AS_HOST" ] && echo "%s" >&2 && exit 1
done
exit 0
"""
TOKEN = "ghp_" + "k3Jd8sL0qP2mZx7Vb5Nc9Rt4Wy6Ue1Ha3GfQ"


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def ann(team, monkeypatch):
    ws = team.join("ann")
    protect(team, "GH006: Protected branch update failed")
    monkeypatch.chdir(ws.code_root)
    return ws


def protect(team, reason):
    hook = team.remote / "hooks" / "pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(PROTECT % reason)
    hook.chmod(0o755)


def on_host(team, *commands, files=None):
    """Run git commands on the memory branch, as the host's merge button would."""
    host = team.root / "host"
    if not host.exists():
        team.clone("host", "-b", "kb/memory")
    git(host, "fetch", "-q")
    write_files(host, files or {})
    for command in commands:
        git(host, *command.split())
    git(team.remote, "fetch", "-q", str(host), "HEAD:refs/heads/kb/memory")


def squash(team, branch):
    on_host(team, f"merge -q --squash origin/{branch}", "commit -q --no-edit")


def test_a_protected_branch_is_offered_a_pull_request(team, ann, kb):
    kb("remember", "Always deploy from the release branch", "--type", "tenet")
    refused = kb("push")
    assert refused.code == 4 and "kb push --pull-request" in refused.err
    assert ": GH006: Protected branch update failed (pre-receive hook declined)\n" in refused.err
    assert "GH006" in kb("status", "--json").json["push_refused"]
    pushed = kb("push", "--yes", "--json").json
    assert "now: Always deploy from the release branch" in pushed["summary"]
    assert pushed["messages"][-1].endswith("now: Always deploy from the release branch")
    assert pushed["summary"] in git(team.remote, "log", "-1", "--format=%B", pushed["branch"])
    status = kb("status", "--json").json
    assert (status["push_refused"], status["pull_request"]) == ("", pushed["branch"])
    kb("remember", "Never deploy on a Friday")
    assert kb("push", "--pull-request", "--json").json["branch"] == pushed["branch"]
    assert team.tip(pushed["branch"]) == ann.store.head()


@pytest.mark.parametrize("how", ["merge --no-ff --no-edit", "merge --squash", "cherry-pick"])
def test_nothing_is_left_to_push_once_it_is_merged(team, ann, kb, how):
    kb("remember", "Always deploy from the release branch")
    branch = push(ann, pull_request=True).branch
    on_host(team, "commit -q --allow-empty -m Meanwhile")
    source = f"HEAD..origin/{branch}" if how == "cherry-pick" else f"origin/{branch}"
    on_host(team, f"{how} {source}", "commit -q --allow-empty -m Taken")
    assert kb("status", "--json").json["behind"] >= 2
    pull(ann)
    status = kb("status", "--json").json
    assert (status["unpushed"], status["behind"]) == (0, 0)
    assert kb("push").out == "Nothing to push\n"


def test_later_work_survives_a_squash_and_what_was_removed_stays_removed(team, ann, kb):
    plain_commit(ann, {"wiki/bad.md": page("Bad", "Wrong."), "wiki/ok.md": page("Ok", "Right.")})
    first = push(ann, pull_request=True).branch
    plain_commit(ann, {"wiki/later.md": page("Later", "Newer.")}, "Write later")
    squash(team, first)
    on_host(team, "rm -q wiki/bad.md", "commit -q -m Remove")
    pull(ann)
    assert ann.head().page_paths() == ["wiki/later.md", "wiki/ok.md"]
    assert not (ann.vault / "wiki/bad.md").exists()
    assert git(ann.vault, "log", "--format=%s", "origin/kb/memory..") == "Write later"
    second = push(ann, pull_request=True)
    assert second.branch != first and "Newer." in second.summary and "Right." not in second.summary


def test_a_reviewers_commit_on_the_request_is_taken_in(team, ann, kb):
    plain_commit(ann, {"wiki/a.md": page("A", "One.")})
    branch = push(ann, pull_request=True).branch
    reviewer = team.clone("reviewer", "-b", branch)
    write_files(reviewer, {"wiki/a.md": page("A", "Corrected.")})
    git(reviewer, "commit", "-qam", "Correct")
    git(reviewer, "push", "-q")
    plain_commit(ann, {"wiki/b.md": page("B", "Two.")})
    summary = push(ann, pull_request=True).summary
    assert "Corrected." in summary and "Two." in summary and team.tip(branch) == ann.store.head()


def test_forgetting_a_page_takes_it_out_of_the_summary(ann, kb):
    plain_commit(ann, {"wiki/plan.md": page("Zebu", "Buy Ox.")})
    push(ann, pull_request=True)
    assert kb("forget", "plan", "--yes").code == 0
    assert not traces("Buy Ox", ann.vault) and not traces("Zebu", ann.vault)


@pytest.mark.parametrize(
    ("reason", "hint"),
    [
        ("refusing to allow an OAuth App to create or update workflow", "`workflow` scope"),
        ("GH013: Commits must have verified signatures.", "does not sign"),
    ],
)
def test_other_rules_of_the_host_are_named(team, ann, kb, reason, hint):
    protect(team, reason)
    kb("remember", "Always deploy from the release branch")
    done = kb("push", "--yes")
    assert done.code == 3 and hint in done.err


def test_a_pull_names_what_changes_a_brief_and_who_changed_it(team, ann, kb):
    files = {
        "wiki/release.md": "---\ntitle: Release\ntype: process\n---\nTag first.\n",
        "wiki/fork.md": "---\ntitle: Fork\ntype: concept\nguard: true\n---\nNot origin.\n",
        "wiki/idea.md": "---\ntitle: Idea\ntype: concept\n---\nAn idea.\n",
    }
    on_host(team, "add .", "commit -q --author=Zoe<z@example.com> -m Add", files=files)
    out = kb("pull").out
    assert 'new process "Release" (wiki/release.md), by Zoe' in out
    assert 'new guard "Fork" (wiki/fork.md), by Zoe' in out and "Idea" not in out


def test_a_pull_names_a_dispute_that_a_teammate_already_met(team, ann, kb):
    (team.remote / "hooks" / "pre-receive").unlink()
    kb("remember", "Always squash commits")
    kb("push", "--yes")
    bob = str(team.join("bob").vault)
    kb("remember", "Never squash commits", "-p", bob)
    kb("push", "--yes", "-p", bob)
    out = kb("pull").out
    assert out.count("disputed: ") == 1
    assert "never-squash-commits.md: it contradicts wiki/always-squash-commits.md, by " in out


def test_a_plain_git_push_is_scanned(team):
    ws = team.join("bob")
    plain_commit(ws, {"wiki/fine.md": page("Fine", "Nothing secret.")})
    git(ws.vault, "push", "-q")
    before = team.tip()
    assert before == ws.store.head()
    plain_commit(ws, {"wiki/key.md": page("Key", f"Use {TOKEN}.")})
    plain_commit(ws, {"wiki/key.md": page("Key", "Ask for it.")})
    git(ws.vault, "push", "-q", check=False)
    git(ws.vault, "push", "-q", "origin", "HEAD:refs/heads/other", check=False)
    assert team.tip() == before and not traces(TOKEN, team.remote)


def test_a_page_made_personal_leaves_the_unpushed_history(team, kb, monkeypatch):
    ws = team.join("bob")
    monkeypatch.chdir(ws.code_root)
    kb("init", "--global", "--agent", "none", "--yes")
    shared = kb("remember", "Prefer tabs in every makefile", "--json").json["pages"][0]
    push(ws)
    mine = kb("remember", "The staging host is named after Haddock", "--json").json["pages"][0]
    assert kb("mv", mine, "--to", "personal").code == 0
    assert "kb forget" in kb("mv", shared, "--to", "personal").err
    push(ws)
    assert not traces("Haddock", team.remote) and "Haddock" in kb("show", mine).out


def test_an_older_vault_gets_a_readme_with_its_next_push(team, kb, monkeypatch):
    from kbgit.store import create

    template = create.template_files()
    del template["README.md"]
    with monkeypatch.context() as patched:
        patched.setattr(create, "template_files", lambda: template)
        ws = team.join("bob")
    assert "without kb" in git(team.remote, "show", "kb/memory:README.md")
    git(ws.vault, "rm", "-q", "README.md")
    git(ws.vault, "commit", "-qm", "We need none")
    push(ws)
    assert "README.md" not in ws.head()


def test_uninstall_warns_of_unpushed_work(ann, kb):
    assert "unpushed" not in kb("uninstall", "--dry-run").out
    kb("remember", "Always deploy from the release branch")
    assert "1 unpushed commit" in kb("uninstall").err
    run = kb("uninstall", "--yes")
    assert "1 unpushed commit" in run.out and "unpushed" not in run.err


def test_a_teammate_updates_a_request_that_conflicts_on_the_host(team, ann, kb):
    agent = make_workspace(team.clone("agent"))
    pull(agent)
    plain_commit(agent, {"wiki/ci.md": page("CI", "- Cache the wheels")})
    branch = push(agent, pull_request=True, private=True).branch
    on_host(team, "add .", "commit -q -m Add", files={"wiki/ci.md": page("CI", "- Pin the image")})
    assert kb("pull").code == kb("pull", "--branch", branch).code == 0
    squash(team, push(ann, pull_request=True).branch)
    pull(ann)
    assert ann.store.head() == team.tip()
    assert {"- Cache the wheels", "- Pin the image"} <= set(kb("show", "ci").out.splitlines())
    assert kb("pull", "--branch", "no:such").code == 1


def test_forgets_command_works_after_the_host_deleted_the_branch(team, ann, kb):
    plain_commit(ann, {"wiki/plan.md": page("Zebu", "Buy Ox.")})
    branch = push(ann, pull_request=True).branch
    git(team.remote, "branch", "-D", branch)
    (command,) = kb("forget", "plan", "--yes", "--json").json["commands"]
    assert branch in command and subprocess.run(shlex.split(command)).returncode == 0
