"""Unusual code repositories, and refs that try to leave one."""

import os
from pathlib import Path

import pytest

from kbgit.code.repository import Repository
from kbgit.code.trees import checked_out
from kbgit.features.freshness.stale import stale
from kbgit.features.freshness.states import recheck_all_pages
from tests.support.anchored import (
    CHANGED,
    CODE,
    ELSEWHERE,
    FILE,
    REF,
    anchor_page,
    hook_state,
    seen_from,
    state,
)
from tests.support.vaults import commit_code, git, make_project, make_workspace, write_files


def goes_stale_only_when_changed(ws):
    root = ws.code_root
    anchor_page(ws, REF)
    assert (hook_state(ws), state(ws)) == ("fresh", "fresh")
    commit_code(root, {FILE: ELSEWHERE})
    assert (state(ws), hook_state(ws)) == ("fresh", "fresh")
    commit_code(root, {FILE: CHANGED})
    assert (hook_state(ws), state(ws), hook_state(ws)) == ("changed", "stale", "stale")
    git(root, "mv", "src", "lib")
    assert state(ws) == "stale"


def test_sha256(tmp_path):
    root = make_project(tmp_path / "code", "--object-format=sha256")
    commit_code(root, {FILE: CODE})
    goes_stale_only_when_changed(make_workspace(root))


def test_reftable(tmp_path, monkeypatch):
    if newer := os.environ.get("KB_TEST_NEW_GIT"):
        monkeypatch.setenv("PATH", f"{Path(newer).parent}{os.pathsep}{os.environ['PATH']}")
    git(tmp_path, "init", "--ref-format=reftable", "probe", check=False)
    if not (tmp_path / "probe").exists():
        pytest.skip("needs git 2.45, on PATH or as KB_TEST_NEW_GIT")
    root = make_project(tmp_path / "code", "--ref-format=reftable")
    commit_code(root, {FILE: CODE})
    goes_stale_only_when_changed(make_workspace(root))


def test_bare_with_worktrees(project, ws, tmp_path):
    commit_code(project, {FILE: CODE})
    git(tmp_path, "clone", "-q", "--bare", str(project), "bare.git")
    git(tmp_path / "bare.git", "worktree", "add", "-q", str(tmp_path / "tree"), "main")
    in_tree = seen_from(ws, tmp_path / "tree")
    goes_stale_only_when_changed(in_tree)
    assert state(seen_from(in_tree, tmp_path / "bare.git")) == "stale"


def test_eol_crlf(project, ws):
    commit_code(project, {".gitattributes": "* text eol=crlf\n", FILE: CODE, "a.txt": "a\nb\n"})
    anchor_page(ws, REF, "a.txt")
    for path in (FILE, "a.txt"):
        (project / path).unlink()
    git(project, "checkout", "--", ".")
    assert b"\r\n" in (project / FILE).read_bytes()
    assert (hook_state(ws), state(ws)) == ("fresh", "fresh")
    write_files(project, {"a.txt": "a\r\nc\r\n"})
    assert (hook_state(ws), state(ws)) == ("changed", "stale")


def test_sparse(project, ws):
    first = commit_code(project, {FILE: CODE})
    anchor_page(ws, REF)
    commit_code(project, {FILE: CHANGED})
    git(project, "checkout", "-q", first)
    git(project, "sparse-checkout", "set", "--sparse-index", "docs")
    assert not (project / FILE).exists()
    assert (state(ws), hook_state(ws)) == ("fresh", "fresh")
    git(project, "checkout", "-q", "main")
    assert (hook_state(ws), state(ws)) == ("changed", "stale")


def test_nothing_is_written_even_to_a_partial_clone(project, ws, tmp_path):
    git(project, "config", "uploadpack.allowFilter", "true")
    commit_code(project, {FILE: CODE})
    anchor_page(ws, REF, "src", "app.py#x")
    git(project, "mv", "src", "lib")
    commit_code(project, {"lib/tokens.py": CHANGED, "app.py": "y = 1\n"})
    git(tmp_path, "clone", "-q", "--filter=blob:none", project.as_uri(), "partial")
    other = seen_from(ws, tmp_path / "partial")
    os.utime(other.code_root / "README.md", (1, 1))

    def files():
        found = (other.code_root / ".git").rglob("*")
        return {path: path.read_bytes() for path in found if path.is_file()}

    before = files()
    assert state(other) == "gone"
    assert files() == before


def test_no_commit_yet(tmp_path):
    git(tmp_path, "init", "-q", "new")
    write_files(tmp_path / "new", {FILE: CODE})
    ws = make_workspace(tmp_path / "new")
    anchor_page(ws, REF)
    write_files(tmp_path / "new", {FILE: ELSEWHERE})
    assert state(ws) == "fresh"
    write_files(tmp_path / "new", {FILE: CHANGED})
    assert state(ws) == "stale"


def test_odd_file_names(project, ws):
    names = ["-a b.py", "é缓存[1]*.py", ":x.py"]
    commit_code(project, dict.fromkeys(names, CODE))
    anchor_page(ws, *(f"{name}#Store" for name in names))
    commit_code(project, dict.fromkeys(names, CHANGED))
    assert [found.commit_count for found in stale(ws).pages[0].refs] == [1, 1, 1]


def test_links_and_ignored_files_are_not_read(project, ws, tmp_path):
    write_files(tmp_path, {"outside/tokens.py": "private"})
    commit_code(project, {FILE: CODE, ".gitignore": ".env\n", ".env": "private"})
    (project / "link.py").symlink_to(tmp_path / "outside/tokens.py")
    (project / FILE).unlink()
    (project / "src").rmdir()
    (project / "src").symlink_to(tmp_path / "outside")
    os.mkfifo(project / "pipe")
    paths = ("link.py", FILE, ".env", "pipe", "../outside/tokens.py")
    with Repository(project) as repository:
        tree = checked_out(repository)
        assert b"private" not in [tree.read(path) for path in paths]
    assert [text.split()[0] for text in anchor_page(ws, *paths).anchors] == ["link.py"]
    recheck_all_pages(ws)
    assert hook_state(ws) == "gone"
