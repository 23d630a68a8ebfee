import shutil

import pytest

from kbgit.base.errors import KbError
from kbgit.base.paths import find_checkout
from kbgit.base.relocation import project_places
from kbgit.store.create import create_vault
from kbgit.vault.workspace import open_workspace
from tests.support.vaults import commit_code, commit_files, git, page, write_files


def test_every_worktree_and_folder_finds_the_one_vault(ws, project, tmp_path):
    git(project, "worktree", "add", "-q", str(tmp_path / "other"))
    linked = open_workspace(cwd=tmp_path / "other")
    inside = open_workspace(cwd=ws.vault / "wiki")
    assert (linked.vault, linked.code_root) == (ws.vault, tmp_path / "other")
    assert (inside.vault, inside.code_root) == (ws.vault, project)


def test_the_vault_comes_back_after_git_clean(ws, project):
    commit_files(ws, {"wiki/a.md": page("A")})
    head = commit_files(ws, {"wiki/b.md": page("B")}).commit
    git(project, "clean", "-ffdxq")
    assert not ws.vault.exists()
    restored = open_workspace()
    assert restored.store.head() == head
    assert (restored.vault / "wiki/b.md").read_bytes() == page("B")
    assert git(restored.vault, "status", "--porcelain") == ""


def test_a_moved_project_keeps_its_state_and_a_copy_gets_its_own(ws, project, tmp_path):
    moved = project.rename(tmp_path / "moved")
    assert open_workspace(cwd=moved).places.id == ws.places.id
    copy = shutil.copytree(moved, tmp_path / "copy")
    copied = open_workspace(cwd=copy)
    assert copied.places.id != ws.places.id
    assert project_places(find_checkout(str(copy))).vault == str(copy / ".kb")


def test_a_newer_format_is_refused(ws, kb):
    write_files(ws.vault, {"kb.yaml": "format: 99\n"})
    run = kb("remember", "Anything", "--json")
    assert (run.code, "upgrade kb" in run.json["hint"]) == (3, True)


@pytest.mark.parametrize("line", ["{}", "\ufeff{}\r\n"])
def test_a_pointer_is_followed_unless_it_came_with_the_project(project, tmp_path, line):
    create_vault(tmp_path / "elsewhere")
    write_files(project, {".kb": line.format(tmp_path / "elsewhere")})
    assert open_workspace().vault == tmp_path / "elsewhere"
    commit_code(project, {})
    with pytest.raises(KbError, match="came with the project"):
        open_workspace()


def test_a_kb_folder_without_a_repository_is_no_vault(project, kb):
    head = commit_code(project, {".kb/kb.yaml": "format: 1\n", ".kb/KB.md": ""})
    assert kb("remember", "Anything").code == 3
    assert git(project, "rev-parse", "HEAD") == head


def test_a_pointer_outside_git_is_refused_rather_than_passed_over(home, tmp_path):
    create_vault(home / "kb")
    write_files(tmp_path, {"plain/.kb": str(tmp_path / "elsewhere")})
    with pytest.raises(KbError, match="not in a git project"):
        open_workspace(cwd=tmp_path / "plain")
