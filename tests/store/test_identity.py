"""The vault's commits carry the identity that git would use in the project."""

import pytest

from kbgit.features.sync.pull import pull
from kbgit.features.sync.push import push
from kbgit.vault.workspace import open_workspace
from tests.support.team import Team, plain_commit
from tests.support.vaults import commit_files, git, page

WORK = "me@work.example"


def addresses(vault, *options):
    return set(git(vault, "log", "--format=%ae %ce", *options).split())


@pytest.mark.parametrize("where", ["project", "gitdir:{}/.git", "hasconfig:remote.*.url:/work/**"])
@pytest.mark.parametrize("folder", [".kb", "../outside"])
def test_kb_and_plain_git_use_the_projects_address(project, home, kb, where, folder):
    git(project, "remote", "add", "origin", "/work/shop.git")
    if where == "project":
        git(project, "config", "user.email", WORK)
    else:
        (home / "work").write_text(f"[user]\n\temail = {WORK}\n")
        git(home, "config", "--global", f"includeIf.{where.format(project)}.path", "~/work")
    assert kb("init", "--agent", "none", "-p", folder).code == 0
    ws = open_workspace()
    plain_commit(ws, {"wiki/a.md": page("A")})
    assert kb("remember", "Invoices are in euros").code == 0
    assert addresses(ws.vault) == {WORK}


def test_a_merge_uses_it(tmp_path):
    team = Team(tmp_path)
    ann, bob = team.join("ann"), team.join("bob")
    commit_files(ann, {"wiki/a.md": page("A")})
    push(ann)
    git(bob.code_root, "config", "user.email", WORK)
    bob = open_workspace(cwd=bob.code_root)
    commit_files(bob, {"wiki/b.md": page("B")})
    pull(bob)
    assert addresses(bob.vault, "--merges", "-1") == {WORK}


def test_the_vault_follows_changes_but_keeps_an_address_of_its_own(ws, project, kb):
    def next_address(text):
        assert kb("remember", text).code == 0
        assert addresses(ws.vault, "-1") == {git(ws.vault, "config", "user.email")}
        return git(ws.vault, "config", "user.email")

    git(project, "config", "user.email", WORK)
    assert next_address("One is first") == WORK
    git(project, "config", "--unset", "user.email")
    assert next_address("Two is second") == "test@example.com"
    git(project, "config", "user.email", WORK)
    git(ws.vault, "config", "user.email", "vault@example.com")
    assert next_address("Three is third") == "vault@example.com"
