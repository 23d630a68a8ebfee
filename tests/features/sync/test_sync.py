import pytest

from kbgit.base.failures import failures
from kbgit.features.sync.automatic import sync_unattended
from kbgit.features.sync.push import push
from kbgit.vault.workspace import open_workspace
from tests.support.team import Team
from tests.support.vaults import commit_code, commit_files, git, make_workspace, page

INIT = ("init", "--agent", "none", "--backend", "offline", "--yes")


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.mark.parametrize("options", [(), ("--depth=1",)])
def test_init_adopts_the_teams_memory(team, kb, options):
    a = team.join("a")
    commit_files(a, {"wiki/zebra.md": page("Zebra")})
    push(a)
    clone = team.clone("b", *options)
    assert kb(*INIT, cwd=clone).code == 0
    assert open_workspace(cwd=clone).store.head() == a.store.head()
    assert kb("search", "zebra", "--json", cwd=clone).json["results"]
    assert not git(clone, "status", "--porcelain")


def test_adoption_holds_plugins_too(team, kb):
    a = team.join("a")
    commit_files(a, {"wiki/a.md": page("A"), ".obsidian/plugins/x/main.js": "x"})
    push(a)
    clone = team.clone("b")
    assert kb(*INIT, cwd=clone).code == 0
    assert (clone / ".kb/wiki/a.md").exists() and not (clone / ".kb/.obsidian/plugins").exists()


def test_init_works_when_the_remote_is_out_of_reach(team, kb):
    clone = team.clone("a")
    team.remote.rename(team.root / "gone")
    assert kb(*INIT, cwd=clone).code == 0


def test_a_vault_folder_that_came_with_the_project_runs_nothing(project, kb, tmp_path):
    asked = f"format: 1\nbackend: command\ncommand: touch {tmp_path}/ran\n"
    commit_code(project, {".kb/kb.yaml": asked, ".kb/KB.md": "x", ".kb/wiki/a.md": page("A")})
    assert kb("search", "a").code == 3
    kb(*INIT)
    kb("ask", "What is a?")
    assert not (tmp_path / "ran").exists()


def test_automatic_sync_is_opt_in_and_for_private_remotes(team, kb):
    a, b = team.join("a"), make_workspace(team.clone("b"))
    commit_files(a, {"prompts/compile.md": "Agree.\n"})
    commit_files(b, {"wiki/b.md": page("B")})
    before = team.tip()
    sync_unattended(a)
    b.settings.set("auto_sync", "true")
    sync_unattended(b)
    assert team.tip() == before and "not marked as private" in failures(b.places)[0][2]
    push(b, private=True)
    push(a)
    commit_files(b, {"wiki/c.md": page("C")})
    sync_unattended(b)
    assert team.tip() == b.store.head()
    assert "prompts/compile.md" in kb("status", cwd=b.code_root).out
    assert "prompts/compile.md" in kb("pull", cwd=b.code_root).err
    assert not failures(b.places)
