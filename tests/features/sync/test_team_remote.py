"""A project can say where its memory is, and nothing goes there without a yes to that address."""

from unittest.mock import PropertyMock, patch

import pytest

from kbgit.cli.invocation import Invocation
from kbgit.features.sync.team_remote import FILE, TeamRemote, public_address, read_team_remote
from tests.support.team import Team
from tests.support.vaults import commit_code, git, write_files

INIT = ("init", "--agent", "none")
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    team.private = tmp_path / "memory.git"
    git(tmp_path, "init", "-q", "--bare", team.private)
    return team


def share(team, kb, *setup):
    """Ann keeps memory on the private remote and commits what kb wrote. Returns Bob's clone."""
    ann = team.clone("ann")
    for command in (*setup, ("remember", "Invoices are in euros"), ("push", "--yes")):
        assert kb(*command, cwd=ann).code == 0
    commit_code(ann, {})
    git(ann, "push", "-q")
    return team.clone("bob")


def test_without_a_yes_to_the_address_nothing_is_shared_anywhere(team, kb):
    bob = share(team, kb, (*INIT, "--remote", team.private))
    before = git(team.private, "for-each-ref")
    assert f"kb init --remote {team.private}" in kb(*INIT, "--yes", cwd=bob).out
    kb("remember", "Prices include tax", cwd=bob)
    for command in (("push", "--yes"), ("push", "--private"), ("pull",)):
        run = kb(*command, cwd=bob)
        assert run.code == 4
        assert str(team.private) in run.err
    assert (team.tip(), git(team.private, "for-each-ref")) == ("", before)
    assert not (bob / ".kb/wiki/invoices-are-in-euros.md").exists()

    assert "Adopted" in kb(*INIT, "--remote", team.private, cwd=bob).out
    assert kb("push", "--yes", cwd=bob).code == 0
    assert "prices-include-tax" in git(team.private, "ls-tree", "-r", "kb/memory")
    assert (team.tip(), git(bob, "status", "--porcelain")) == ("", "")


@pytest.mark.parametrize("answer", ["y", "n"])
def test_a_person_is_shown_the_address_and_asked(team, kb, answer):
    setup = (INIT, ("config", "remote", team.private), ("config", "branch", "notes"))
    bob = share(team, kb, *setup)
    with patch.object(Invocation, "interactive", new_callable=PropertyMock, return_value=True):
        run = kb(*INIT, stdin=f"{answer}\n", cwd=bob)
    assert f"{team.private} (branch notes)" in run.err
    assert (bob / ".kb/wiki/invoices-are-in-euros.md").exists() == (answer == "y")


def test_a_branch_that_lacks_the_file_is_still_told(team, kb):
    bob = share(team, kb, (*INIT, "--remote", team.private))
    git(bob, "checkout", "-q", "HEAD~")
    kb(*INIT, cwd=bob)
    assert (kb("push", "--yes", cwd=bob).code, team.tip()) == (4, "")


def test_choosing_another_remote_leaves_the_teams_file_alone(team, kb):
    bob = share(team, kb, (*INIT, "--remote", team.private))
    kb(*INIT, cwd=bob)
    assert "still offers" in kb("config", "remote", "origin", cwd=bob).err
    assert kb("push", "--yes", cwd=bob).code == 0
    assert team.tip()
    assert git(bob, "status", "--porcelain") == ""


def test_the_file_is_written_only_when_needed_and_not_again_once_deleted(team, kb):
    ann = team.clone("ann")
    kb(*INIT, cwd=ann)
    kb("push", "--yes", cwd=ann)
    assert not (ann / FILE).exists()
    git(ann / ".kb", "remote", "set-url", "origin", team.private)
    kb("push", "--yes", cwd=ann)
    assert read_team_remote(ann) == TeamRemote(str(team.private))
    (ann / FILE).unlink()
    kb("push", "--yes", cwd=ann)
    assert not (ann / FILE).exists()


def test_a_credential_is_never_written(ws, project, kb):
    kb("config", "remote", f"https://ann:{TOKEN}@git.example/shop/memory.git")
    assert TOKEN not in (project / FILE).read_text()
    assert read_team_remote(project).address == "https://git.example/shop/memory.git"


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("git@git.example:shop/memory.git", "git@git.example:shop/memory.git"),
        ("ssh://git:hunter2@git.example:22/m.git", "ssh://git@git.example:22/m.git"),
        ("https://abc123@git.example/m.git", "https://git.example/m.git"),
        ("https://ann:p@ss/w#rd@git.example/m.git", "https://git.example/m.git"),
        ("https://git.example/m.git?access=abc", "https://git.example/m.git"),
        (f"https://git.example/{TOKEN}/m.git", ""),
        ("ann:hunter2@git.example:m.git", ""),
        ("ext::sh -c true", ""),
        ("helper://git.example/m", ""),
        ("--upload-pack=true", ""),
        ("/srv/m.git\x1b[2K", ""),
    ],
)
def test_only_a_plain_address_is_published_or_offered(url, public):
    assert public_address(url) == public


def test_the_file_chooses_nothing_else(project, kb):
    text = "\ufeffremote: /srv/m.git\r\nbackend: command\r\nauto_sync: true\r\n"
    commit_code(project, {FILE: text})
    assert "/srv/m.git" in kb(*INIT, "--yes").out
    for key in ("remote", "backend", "auto_sync"):
        assert kb("config", key, "--json").json["origin"] == "default"


@pytest.mark.parametrize("text", ["", "remote: [", "remote: ext::true", "remote: /m\nbranch: -f"])
def test_a_malformed_file_stops_a_push_but_not_init(team, kb, text):
    bob = team.clone("bob")
    write_files(bob, {FILE: text})
    assert kb(*INIT, cwd=bob).code == 0
    run = kb("push", "--yes", cwd=bob)
    assert (run.code, FILE in run.err, team.tip()) == (3, True, "")
