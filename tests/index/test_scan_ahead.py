import os
from contextlib import closing
from types import SimpleNamespace

import pytest

from kbgit.features.query.search import search
from kbgit.index import scan, scan_ahead
from kbgit.index.scan_ahead import ScanAhead
from kbgit.rank.store import discard, index_file
from tests.support.shelf import put
from tests.support.vaults import write_files


def found(ws, scanned):
    with closing(ScanAhead(str(scanned))) as ahead:
        return [hit.path for hit in search(ws, "token", preset="fast", ahead=ahead)]


@pytest.fixture
def edited(ws):
    put(ws, "a", "Other")
    search(ws, "token", preset="fast")
    put(ws, "b", "Token")
    return ws


def test_a_scan_of_another_vault_is_ignored(edited, tmp_path):
    assert found(edited, tmp_path) == ["wiki/b.md"]


def test_a_first_index_is_built_from_the_scan(edited):
    discard(index_file(edited.places))
    assert found(edited, edited.vault) == ["wiki/b.md"]


def test_a_failed_scan_is_done_again(edited, monkeypatch):
    monkeypatch.setattr(scan_ahead, "_report", None)
    assert found(edited, edited.vault) == ["wiki/b.md"]


@pytest.mark.parametrize("child_fails", [False, True])
def test_a_scan_on_two_cores_finds_the_same(tmp_path, monkeypatch, child_fails):
    pages = [f"wiki/{folder}{n}.md" for folder in ("", "a/", "b.md/c/") for n in range(5)]
    write_files(tmp_path, dict.fromkeys([*pages, "wiki/x.txt", "wiki/.hidden/y.md"], ""))
    monkeypatch.setattr(scan, "_BATCH_SIZE", 2)
    alone = scan.list_entries(str(tmp_path), ["wiki"])
    assert sorted(alone.pages()) == sorted(pages)

    def fork(work):
        return SimpleNamespace(result=lambda: None if child_fails else work(), close=lambda: None)

    monkeypatch.setattr(scan, "_WORTH_A_FORK", 2)
    monkeypatch.setattr(scan, "fork", fork)
    listing = scan.list_entries(str(tmp_path), ["wiki"], may_fork=True)
    assert listing.pages() == alone.pages()
    assert listing.fingerprint() == alone.fingerprint()


def test_a_renamed_folder_changes_the_fingerprint(tmp_path):
    write_files(tmp_path, {"wiki/a/page.md": ""})
    before = scan.list_entries(str(tmp_path), ["wiki/a"])
    (tmp_path / "wiki/a").rename(tmp_path / "wiki/b")
    assert scan.list_entries(str(tmp_path), ["wiki/b"]).fingerprint() != before.fingerprint()


def test_what_goes_during_a_scan_is_left_out(tmp_path, monkeypatch):
    write_files(tmp_path, dict.fromkeys(["wiki/a.md", "wiki/b.md", "packs/c.md"], ""))
    listdir = os.listdir

    def list_then_delete(folder):
        names = listdir(folder)
        if "c.md" in names:
            (tmp_path / "wiki/a.md").unlink()
            (tmp_path / "packs").rename(tmp_path / "gone")
        return names

    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", list_then_delete)
        assert [*scan.scan(str(tmp_path), ["wiki", "packs"])] == ["wiki/b.md"]


def test_a_scan_without_descriptors_finds_the_same(tmp_path, monkeypatch):
    write_files(tmp_path, dict.fromkeys(["wiki/a.md", "wiki/deep/b.md"], ""))
    usual = scan.scan(str(tmp_path), ["wiki"])
    monkeypatch.setattr(os, "supports_dir_fd", set())  # As on Windows.
    assert len(usual) == 2
    assert scan.scan(str(tmp_path), ["wiki"]) == usual
