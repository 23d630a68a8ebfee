"""What an earlier version stored still opens, whole. The fixtures are never regenerated."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from kbgit import Vault
from tests.support.vaults import git

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"
ID = "0123456789abcdef"


def restore(stream, folder, branch):
    folder.mkdir()
    git(folder, "init", "-q", f"--initial-branch={branch}")
    subprocess.run(
        ["git", "fast-import", "--quiet"], input=stream.read_bytes(), cwd=folder, check=True
    )
    git(folder, "reset", "-q", "--hard")
    (folder / ".git" / "kb-id").write_text(f"{ID}\n")


@pytest.fixture
def vault(tmp_path, home, monkeypatch):
    """The project, its vault, and the user's own files for it, with no caches."""
    project, data = tmp_path / "project", home / ".local/share/kb/vaults" / ID
    restore(FIXTURE / "project.stream", project, "main")
    restore(FIXTURE / "vault.stream", project / ".kb", "kb/memory")
    shutil.copytree(FIXTURE / "data", data)
    (data / "location").write_text(str(project / ".kb"))
    (data / "enabled").touch()
    with closing(sqlite3.connect(data / "positions.db")) as db:
        db.executescript((FIXTURE / "positions.sql").read_text())
    (home / ".config/kb/vaults").mkdir(parents=True)
    shutil.copy(FIXTURE / "settings.yaml", home / ".config/kb/vaults" / f"{ID}.yaml")
    monkeypatch.chdir(project)
    return Vault.open(project)


def test_pages_history_and_evidence_read_as_they_were_written(vault, kb):
    head = git(vault.path, "rev-parse", "HEAD")
    assert (kb("lint").code, vault.status().pages) == (0, 9)
    assert vault.search("session cache")[0].title.startswith("Use SQLite instead of Redis")
    assert vault.search("缓存")[0].path == "wiki/warming.md"
    assert "because it needs no server" in kb("blame", vault.search("SQLite")[0].path).out
    assert [entry.op for entry in vault.log(limit=7).commits] == (
        "capture pack rollback remember commit ingest rm".split()
    )
    assert "Refresh tokens are single-use" in kb("pack", "show", "project@1.1.0").out
    assert "use-redis-for" not in vault.context().text
    assert kb("config", "daily_calls").out == "7\n"
    assert git(vault.path, "rev-parse", "HEAD") == head


def test_stored_fingerprints_still_tell_fresh_from_stale(vault):
    code = Path("src/tokens.py")
    code.write_text(code.read_text().replace("drop(token)", "keep(token)"))
    assert {page.path for page in vault.stale().pages} == {"wiki/batch-size.md", "wiki/revoking.md"}
    assert vault.show("refresh-tokens-are-single-use").state == "fresh"


def test_unfinished_work_can_be_finished_and_finished_work_is_not_done_again(vault):
    vault.capture(FIXTURE / "transcript.jsonl")
    assert len(vault.sources(pending=True)) == 1
    assert vault.compile().pages == ("wiki/always-run-the-migrations-before-the-tests.md",)
    assert vault.accept().summary == "-1 process, ~1 process"
    assert "version: 1.10  # kept as written" in (vault.path / "wiki/warming.md").read_text()
    removal = vault.log(ops="rm").commits[0].id
    assert vault.rollback(removal).pages == ("wiki/never-deploy-on-a-friday.md",)


def test_its_notes_are_cut_down_at_the_first_push_and_nothing_else_changes(vault, kb, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    kb("config", "remote", tmp_path / "remote.git")
    assert kb("push", "--yes").code == 0
    assert "Began with" not in git(tmp_path / "remote.git", "log", "-p", "kb/memory")
    assert (kb("lint").code, vault.status().pages, len(vault.status().proposals)) == (0, 9, 1)
    assert "because it needs no server" in kb("blame", vault.search("SQLite")[0].path).out
    assert all("Began with" in s.context for s in vault.sources() if s.kind == "session")
    vault.capture(FIXTURE / "transcript.jsonl")
    assert len(vault.sources(pending=True)) == 1
    assert vault.accept().summary == "-1 process, ~1 process"
