"""Nobody's work is lost to a rollback, a held file, `git clean` or a rename."""

import os
import shutil
import subprocess

import pytest

from kbgit.features.sync import withholding
from kbgit.features.sync.pull import pull
from kbgit.features.sync.push import push
from kbgit.store.authorship import in_background
from kbgit.store.proposals import list_proposals
from kbgit.vault.workspace import open_workspace
from kbgit.wiki import limits
from tests.support.team import Team, plain_commit, sync, traces
from tests.support.vaults import commit_files, git, page, write_files

BROKEN = page("Cache", "Five minutes.\n\nSee [[nowhere]].")


@pytest.fixture
def pair(tmp_path):
    """Two clones, which share one git identity."""
    team = Team(tmp_path)
    return team.join("a"), team.join("b")


def pages(ws):
    return sorted(path.stem for path in (ws.vault / "wiki").glob("*.md"))


def cleaned(ws):
    git(ws.code_root, "clean", "-qffdx")
    assert not ws.vault.exists()
    return open_workspace(cwd=ws.code_root)


def test_a_bare_rollback_passes_over_merges_and_teammates(pair, kb):
    a, b = pair
    commit_files(a, {"wiki/theirs.md": page("Theirs")})
    push(a)
    commit_files(b, {"wiki/mine.md": page("Mine")})
    sync(b, a)
    plain_commit(a, {"wiki/plain.md": page("Plain")})
    commit_files(a, {"wiki/later.md": page("Later")})
    push(a)
    assert pull(b).case == "fast-forward"
    b = cleaned(b)
    assert kb("rollback", cwd=b.code_root).code == 0
    assert pages(b) == ["later", "plain", "theirs"]


def test_a_bare_rollback_with_nothing_of_mine_is_refused(pair, kb):
    a, b = pair
    plain_commit(a, {"wiki/theirs.md": page("Theirs")})
    sync(a, b)
    run = kb("rollback", cwd=b.code_root)
    assert (run.code, "kb rollback REV" in run.err, pages(b)) == (1, True, ["theirs"])
    assert (kb("rollback", cwd=a.code_root).code, pages(a)) == (0, [])


def test_a_bare_rollback_passes_over_the_worker_and_obsidian(ws, kb):
    with in_background():
        commit_files(ws, {"wiki/learned.md": page("Learned")}, "compile")
        commit_files(ws, {"wiki/upkeep.md": page("Upkeep")}, "refresh")
    assert kb("rollback", "-n", "--json").json["pages"] == ["wiki/learned.md"]
    commit_files(ws, {"wiki/mine.md": page("Mine")}, "remember")
    with in_background():
        commit_files(ws, {"wiki/later.md": page("Later")}, "compile")
    commit_files(ws, {".obsidian/graph.json": "{}"})
    kb("rollback")
    assert pages(ws) == ["later", "learned", "upkeep"]


@pytest.mark.parametrize("typed", ["# Notes\n\nTyped.\n", "---\ntitle: Notes: why\n---\nTyped.\n"])
def test_rolling_back_a_lint_fix_gives_the_page_as_typed(ws, kb, typed):
    write_files(ws.vault, {"wiki/notes.md": typed})
    kb("lint", "--fix")
    assert ws.head().page("wiki/notes.md").type == "concept"
    assert kb("rollback").code == 0
    assert (ws.vault / "wiki/notes.md").read_text() == typed


def test_a_held_file_stays_on_the_branch_whatever_its_holder_does(pair, kb):
    a, b = pair
    commit_files(a, {"budget.csv": "1\n", ".github/workflows/kb.yml": "on: push\n"})
    push(a)
    commit_files(b, {"wiki/b.md": page("B")})
    push(b)
    assert kb("review", "reject", cwd=b.code_root).code == 0
    b = cleaned(b)
    write_files(b.vault, {"wiki/b.md": page("B", "Edited.")})
    git(b.vault, "commit", "-qam", "Edit", "--no-verify")
    (b.vault / ".git/index").write_bytes(b"damaged")
    sync(b, a)
    assert (a.vault / "budget.csv").read_text() == "1\n" and a.store.head() == b.store.head()
    assert not (b.vault / "budget.csv").exists() and not (b.vault / ".github").exists()
    assert (list_proposals(b.store), git(b.vault, "status", "--porcelain")) == ([], "")


def test_my_version_of_a_held_file_stays_until_i_accept_the_newest(pair, kb):
    a, b = pair
    commit_files(b, {"budget.csv": "mine\n"})
    sync(b, a)
    kb("review", "accept", cwd=a.code_root)
    for text in ("second\n", "third\n"):
        commit_files(a, {"budget.csv": text})
        sync(a, b)
    b = cleaned(b)
    assert (b.vault / "budget.csv").read_text() == "mine\n"
    [proposal] = list_proposals(b.store)
    assert "- mine" in kb("review", proposal.id, cwd=b.code_root).out
    assert "Take budget.csv" in kb("review", "accept", cwd=b.code_root).out
    assert (b.vault / "budget.csv").read_text() == "third\n"
    assert (git(b.vault, "ls-files", "-t", "budget.csv"), push(b).commits) == ("H budget.csv", 0)


def test_a_held_file_is_not_overwritten_unseen_and_goes_when_its_author_removes_it(pair, kb):
    a, b = pair
    commit_files(a, {"budget.csv": "theirs\n"})
    sync(a, b)
    write_files(b.vault, {"budget.csv": "mine\n"})
    assert kb("commit", "--json", cwd=b.code_root).json["held"] == ["budget.csv"]
    commit_files(a, {"budget.csv": None})
    sync(a, b)
    assert (list_proposals(b.store), (b.vault / "budget.csv").read_text()) == ([], "mine\n")


def test_files_that_this_disk_cannot_hold_are_harmless(pair, kb, monkeypatch):
    a, b = pair
    files = {f"wiki/{name}.md": page(name) for name in ("Why cache?", "Cache", "cache")}
    plain_commit(a, {**files, "raw/big.bin": "x" * 200_000})
    git(a.vault, "push", "-q")
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    monkeypatch.setattr(withholding, "_IS_WINDOWS", True)
    monkeypatch.setattr(withholding, "_ignores_case", lambda ws: True)
    assert set(pull(b).refused) == {"wiki/Why cache?.md", "wiki/cache.md", "raw/big.bin"}
    commit_files(b, {"wiki/b.md": page("B")})
    push(b)
    assert pages(b) == ["Cache", "b"] and {*files, "raw/big.bin"} <= {*b.head().paths}
    git(a.vault, "pull", "-q")
    git(a.vault, "rm", "-q", "wiki/Cache.md")
    git(a.vault, "commit", "-qm", "Keep one", "--no-verify")
    git(a.vault, "push", "-q")
    pull(b)
    assert pages(b) == ["b", "cache"]


@pytest.mark.parametrize("name", ["Why cache?", "a: b", "nul", "Cache"])
def test_the_gate_refuses_a_name_that_is_not_portable(ws, kb, name):
    commit_files(ws, {"wiki/cache.md": page("Cache")})
    write_files(ws.vault, {f"wiki/{name}.md": page("Other")})
    assert kb("commit", "--json").json["held"] == [f"wiki/{name}.md"]
    assert "unportable-name" in kb("lint").out


@pytest.mark.parametrize("command", ["status", "diff", "lint", "commit", "search minutes"])
def test_edits_that_kb_has_seen_survive_git_clean(ws, kb, command):
    commit_files(ws, {"wiki/cache.md": page("Cache", "Five minutes."), "wiki/old.md": page("Old")})
    private = page("New", "Said. <private>Not said.</private>")
    typed = {"wiki/cache.md": BROKEN, "wiki/new.md": private, "attachments/a.png": b"\0\xff"}
    write_files(ws.vault, typed)
    (ws.vault / "wiki/old.md").unlink()
    kb(*command.split())
    for _ in range(2):
        ws = cleaned(ws)
        assert {path: (ws.vault / path).read_bytes() for path in typed} == typed
        assert pages(ws) == ["cache", "new"]
        kb("commit")


def test_a_plain_commit_that_kb_has_seen_survives_git_clean(ws, kb):
    kb("remember", "We use uv")
    plain_commit(ws, {"wiki/plain.md": page("Plain")})
    kb("status")
    assert pages(cleaned(ws)) == ["plain", "we-use-uv"]


def test_copies_hold_no_secret_and_nothing_forgotten(ws, kb):
    token = "ghp_" + "a1B2" * 9
    commit_files(ws, {"wiki/cache.md": page("Cache", "Five minutes.")})
    write_files(ws.vault, {"wiki/cache.md": BROKEN + f"Zanzibar {token}\n".encode()})
    kb("status")
    assert traces("zanzibar", ws.places.state) and not traces(token, ws.places.state)
    assert kb("forget", "cache", "--yes").code == 0
    assert not traces("zanzibar", ws.places.state)


def test_a_held_edit_and_its_links_follow_a_rename(ws, kb):
    commit_files(ws, {"wiki/cache.md": page("Cache", "Five minutes.")})
    write_files(ws.vault, {"wiki/cache.md": BROKEN, "wiki/draft.md": "See [[cache]].\n"})
    assert kb("rm", "cache").code == 1
    assert kb("mv", "cache", "draft").code == 2
    assert kb("mv", "cache", "expiry", "--title", "Expiry").code == 0
    ws = cleaned(ws)
    assert (pages(ws), (ws.vault / "wiki/expiry.md").read_bytes()) == (["draft", "expiry"], BROKEN)
    assert (ws.vault / "wiki/draft.md").read_text() == "See [[expiry]].\n"
    write_files(ws.vault, {"wiki/nowhere.md": page("Nowhere")})
    kb("commit")
    assert ws.head().read("wiki/expiry.md") == BROKEN.replace(b"Cache", b"Expiry")


def test_a_held_edit_follows_a_teammates_rename(pair, kb):
    a, b = pair
    commit_files(a, {"wiki/cache.md": page("Cache", "Five minutes.")})
    sync(a, b)
    write_files(b.vault, {"wiki/cache.md": BROKEN})
    kb("mv", "cache", "expiry", cwd=a.code_root)
    sync(a, b)
    assert (pages(b), (b.vault / "wiki/expiry.md").read_bytes()) == (["expiry"], BROKEN)


def test_pre_commit_installs_in_an_old_vault_and_the_gate_still_runs(ws, kb):
    git(ws.vault, "config", "core.hooksPath", ".git/hooks")
    commit_files(ws, {".pre-commit-config.yaml": "repos: []\n"})
    subprocess.run(["pre-commit", "install"], cwd=ws.vault, check=True, capture_output=True)
    assert "pre-commit" not in kb("init", "--agent", "none", "--yes").out
    write_files(ws.vault, {"wiki/cache.md": BROKEN})
    git(ws.vault, "add", "wiki")
    done = subprocess.run(["git", "commit", "-m", "Bad"], cwd=ws.vault, capture_output=True)
    assert (done.returncode, b"nowhere" in done.stderr) == (1, True)


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="only root can chown")
def test_safe_directory_given_in_the_environment_is_honoured(pair, kb, monkeypatch):
    a, _ = pair
    for path in (a.code_root, a.code_root / ".git", a.vault, a.vault / ".git"):
        shutil.chown(path, 12345)
    for name, value in {"COUNT": "1", "KEY_0": "safe.directory", "VALUE_0": "*"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    assert kb("remember", "We use uv", cwd=a.code_root).code == 0
    assert kb("push", "--json", cwd=a.code_root).json["commits"] == 1
    assert kb("status", "--json", cwd=a.code_root).json["failures"] == []


def test_a_held_file_stays_held_through_a_forgetting(pair, kb):
    a, b = pair
    commit_files(a, {"budget.csv": "1\n", "wiki/plan.md": page("Plan", "Zanzibar.")})
    sync(a, b)
    assert kb("forget", "plan", "--yes", cwd=b.code_root).code == 0
    assert git(b.vault, "status", "--porcelain") == "" and not (b.vault / "budget.csv").exists()
    assert kb("review", "accept", cwd=b.code_root).code == 0
    assert (b.vault / "budget.csv").read_text() == "1\n"
