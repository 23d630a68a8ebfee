"""Whatever is learned in a project lands in that project's vault, and in no other."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kbgit import KbError, Vault
from kbgit.base import inbox, relocation
from kbgit.base.paths import HOME_FILE, find_checkout
from kbgit.base.relocation import project_places
from kbgit.store.backup import open_backup
from kbgit.vault.workspace import open_workspace
from tests.support import hooks
from tests.support.vaults import commit_code, commit_files, git, make_project, page, write_files

INIT = ("init", "--agent", "none")


def places_in(folder):
    return project_places(find_checkout(str(folder)))


def files_of(*folders):
    found = (path for folder in folders for path in Path(folder).rglob("*"))
    return {path: path.read_bytes() for path in found if path.is_file()}


def copy_of(project, name="copy"):
    return shutil.copytree(project, project.with_name(name), symlinks=True)


def add_submodule(project):
    library = make_project(project.with_name("library"))
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib/a b")
    commit_code(project, {})
    return project / "lib/a b"


@pytest.mark.parametrize("is_from_an_earlier_release", [False, True])
def test_a_copy_has_its_own_vault_from_its_first_hook(ws, project, kb, is_from_an_earlier_release):
    commit_files(ws, {"wiki/a.md": page("A")})
    kb("config", "capture.exclude", "hr/")
    if is_from_an_earlier_release:
        (project / ".git" / HOME_FILE).unlink()
    copy = copy_of(project)
    before = files_of(project, ws.places.state)

    hooks.injected("Stop", cwd=copy)
    copied = open_workspace(cwd=copy)
    assert (copied.vault, len(inbox.queued(copied.places))) == (copy / ".kb", 1)
    assert open_backup(copied.places).head() == copied.store.head()
    assert copied.settings.items("capture.exclude") == ("hr/",)

    assert kb("remember", "Invoices are in euros", cwd=copy).code == 0
    git(copy, "clean", "-ffdxq")
    assert "wiki/invoices-are-in-euros.md" in open_workspace(cwd=copy).head()
    assert files_of(project, ws.places.state) == before


def test_a_hook_that_another_overtakes_is_not_sent_to_the_original(ws, project, monkeypatch):
    copy, locate = copy_of(project), relocation._locate

    def overtaken(checkout, known):
        monkeypatch.setattr(relocation, "_locate", locate)
        places_in(copy)
        return locate(checkout, known)

    monkeypatch.setattr(relocation, "_locate", overtaken)
    places = places_in(copy)
    assert places.vault == str(copy / ".kb")
    assert places.id != ws.places.id


def test_racing_hooks_agree_on_the_copy_and_a_later_copy_starts_afresh(ws, project):
    copy = copy_of(project)
    with ThreadPoolExecutor(4) as pool:
        (first,) = {places.id for places in pool.map(places_in, [copy] * 4)}
    shutil.rmtree(copy)
    assert places_in(copy_of(project)).id not in (first, ws.places.id)


def test_a_copy_is_separate_while_the_original_vault_is_deleted(ws, project):
    commit_files(ws, {"wiki/a.md": page("A")})
    copy = copy_of(project)
    git(project, "clean", "-ffdxq")
    assert places_in(copy).id != ws.places.id
    assert open_workspace(cwd=project).places.id == ws.places.id


def test_a_copy_whose_vault_was_deleted_starts_empty(ws, project, kb):
    commit_files(ws, {"wiki/a.md": page("A")})
    copy = copy_of(project)
    shutil.rmtree(copy / ".kb")
    before = files_of(project, ws.places.state)
    hooks.injected("Stop", cwd=copy)
    assert kb(*INIT, cwd=copy).code == 0
    fresh = open_workspace(cwd=copy)
    assert fresh.vault == copy / ".kb"
    assert "wiki/a.md" not in fresh.head()
    assert files_of(project, ws.places.state) == before


def test_a_project_that_moved_is_the_original_of_its_later_copies(ws, project):
    moved = project.rename(project.with_name("moved"))
    hooks.injected("Stop", cwd=moved)
    assert places_in(copy_of(moved)).id != ws.places.id
    assert places_in(moved).id == ws.places.id


@pytest.mark.parametrize("pointer", ["none", "file", "link"])
def test_a_vault_outside_the_project_follows_a_move_but_not_a_copy(project, kb, tmp_path, pointer):
    outside = tmp_path / "outside"
    assert kb(*INIT, "-p", outside).code == 0
    if pointer == "file":
        write_files(project, {".kb": str(outside)})
    elif pointer == "link":
        (project / ".kb").symlink_to(outside)
    copy = copy_of(project)
    assert places_in(copy) is None
    assert kb("remember", "Invoices are in euros", cwd=copy).code == 3
    assert places_in(project.rename(tmp_path / "moved")).vault == str(outside)
    assert kb(*INIT, "-p", outside, cwd=copy).code == 0
    assert places_in(copy).vault == places_in(tmp_path / "moved").vault == str(outside)


def test_a_vault_in_another_folder_of_the_project_travels_with_it(project, kb, tmp_path):
    kb(*INIT, "-p", "notes/memory")
    original = places_in(project)
    copied = places_in(copy_of(project))
    moved = places_in(project.rename(tmp_path / "moved"))
    assert (moved.vault, moved.id) == (str(tmp_path / "moved/notes/memory"), original.id)
    assert copied.vault == str(tmp_path / "copy/notes/memory")
    assert copied.id != original.id


def test_a_session_in_a_submodule_has_the_parents_memory(ws, project, kb):
    inside = add_submodule(project)
    assert kb("remember", "Never push on Fridays", "--pin", cwd=inside).code == 0
    assert "never-push-on-fridays" in hooks.start(cwd=inside)
    hooks.injected("Stop", cwd=inside)
    assert len(inbox.queued(ws.places)) == 1
    assert open_workspace(cwd=inside).code_root == project


def test_a_submodule_can_have_its_own_vault(ws, project, kb):
    inside = add_submodule(project)
    assert kb(*INIT, "-p", ".kb", cwd=inside).code == 0
    assert places_in(inside).vault == str(inside / ".kb")
    assert places_in(project).vault == str(ws.vault)
    assert git(inside, "status", "--porcelain") == ""


def test_a_repository_that_is_merely_inside_another_is_not_part_of_it(ws, project):
    assert places_in(make_project(project / "clients/acme")) is None


def test_init_refuses_another_projects_vault(ws, project, kb, tmp_path):
    other = make_project(tmp_path / "other")
    run = kb(*INIT, "-p", ws.vault, cwd=other)
    assert run.code == 3
    assert f"belongs to the project {project}" in run.err


def test_init_sets_up_a_project_that_is_named_from_outside(project, kb, home):
    assert kb(*INIT, "-p", project / ".kb", cwd=home).code == 0
    assert places_in(project).vault == str(project / ".kb")
    assert git(project, "status", "--porcelain") == ""


@pytest.mark.parametrize("command", [INIT, (*INIT, "-p", ".kb"), ("status",)])
def test_a_linked_worktree_in_the_vaults_place_is_named_as_the_cause(project, kb, command):
    git(project, "worktree", "add", "-q", "-b", "kb/memory", ".kb")
    before = sorted(os.listdir(project / ".kb"))
    run = kb(*command)
    assert run.code == 3
    assert "git worktree remove" in run.err
    assert sorted(os.listdir(project / ".kb")) == before


@pytest.mark.parametrize(
    "command",
    [
        ("remember", "Invoices are in euros"),
        ("ingest", "."),
        ("import", "README.md"),
        ("capture", "--all"),
        ("config", "capture.exclude", "hr/"),
    ],
)
def test_a_project_with_no_vault_adds_nothing_to_the_personal_one(project, home, kb, command):
    kb(*INIT, "--global")
    head = git(home / "kb", "rev-parse", "HEAD")
    run = kb(*command, "--yes")
    assert run.code == 3
    assert "kb init" in run.err
    assert "--global" in run.err
    assert git(home / "kb", "rev-parse", "HEAD") == head


def test_the_personal_vault_is_still_read_there_and_written_when_named(project, home, kb):
    kb(*INIT, "--global")
    assert kb("remember", "Prefer small commits", "--global").code == 0
    assert kb("ingest", "README.md", "--global", "--yes").code == 0
    assert kb("remember", "Prefer tabs", "-p", "~/kb").code == 0
    assert kb("remember", "Prefer tea", cwd=home).code == 0
    assert "prefer-small-commits" in kb("search", "small commits").out
    with pytest.raises(KbError, match="has no vault"):
        Vault.open().remember("Invoices are in euros")
    assert Vault.open(home / "kb").remember("Prefer short names").outcome.commit
