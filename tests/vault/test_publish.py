import shutil
from pathlib import Path

import pytest

from kbgit.base.errors import Rejected
from kbgit.vault import publish as publish_module
from kbgit.vault.hand_edits import HELD
from kbgit.vault.publish import begin, publish
from kbgit.wiki import limits
from kbgit.wiki.change import Change
from tests.support.vaults import commit_files, git, page, write_files


def test_a_dead_link_is_refused_and_nothing_is_written(ws):
    head = ws.store.head()
    with pytest.raises(Rejected, match="nowhere"):
        commit_files(ws, {"wiki/a.md": page("A", "[[nowhere]]")})
    assert (ws.store.head(), list(ws.vault.glob("wiki/*"))) == (head, [])


def test_a_commit_has_trailers_that_git_reads(ws):
    edits = {"wiki/a.md": page("A")}
    publish(ws, Change("compile", "Why", ws.store.head(), edits, ("s.md",), "m", 0.03))
    assert git(ws.vault, "log", "-1", "--format=%(trailers)").split("\n")[:4] == [
        "Kb-Op: compile",
        "Kb-Source: s.md",
        "Kb-Model: m",
        "Kb-Cost: 0.0300",
    ]


def test_good_hand_edits_are_committed_first_and_bad_ones_block_nothing(ws, kb):
    bad = page("Bad", "[[nowhere]]")
    write_files(ws.vault, {"wiki/good.md": page("Good"), "wiki/bad.md": bad})
    assert kb("remember", "Deploys run on Fridays").code == 0
    ops = [commit["op"] for commit in kb("log", "--json").json["commits"]]
    assert ops == ["remember", "commit", "init"]
    assert "wiki/bad.md" not in ws.head()
    assert (ws.vault / "wiki/bad.md").read_bytes() == bad
    assert ws.store.snapshot(ws.store.ref(HELD)).read("wiki/bad.md") == bad
    run = kb("commit")
    assert (run.code, "wiki/bad.md:5" in run.err) == (1, True)


def test_deleting_a_linked_page_by_hand_is_held(ws, kb):
    commit_files(ws, {"wiki/a.md": page("A", "[[b]]"), "wiki/b.md": page("B")})
    (ws.vault / "wiki/b.md").unlink()
    write_files(ws.vault, {"wiki/c.md": page("C")})
    run = kb("commit", "--json")
    assert (run.json["held"], run.json["pages"]) == (["wiki/b.md"], ["wiki/c.md"])


def test_an_oversized_file_is_held(ws, kb, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    write_files(ws.vault, {"raw/big.bin": b"x" * 200_000})
    run = kb("commit")
    assert (run.code, "unpushable" in run.err, "raw/big.bin" in ws.head()) == (1, True, False)


def test_a_dry_run_commits_not_even_hand_edits(ws, kb):
    write_files(ws.vault, {"wiki/good.md": page("Good")})
    head = ws.store.head()
    assert kb("remember", "See [[good]]", "-n", "--json").json["pages"] == ["wiki/see-good.md"]
    assert ws.store.head() == head


def test_a_change_made_without_the_lock_merges_with_later_work(ws):
    commit_files(ws, {"wiki/a.md": page("A", "- one")})
    base = begin(ws)
    commit_files(ws, {"wiki/a.md": page("A", "- one\n- two")})
    publish(ws, Change("compile", "Add", base.commit, {"wiki/a.md": page("A", "- zero\n- one")}))
    assert ws.head().page("wiki/a.md").body == "- zero\n- one\n- two\n"


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("ghp_" + "a1B2" * 9, "has a secret in its name"),
        ("two\nlines", "is not a path that a vault can hold"),
        ("linked", "is a symbolic link"),
    ],
)
def test_a_page_that_its_name_keeps_out_is_reported(ws, kb, tmp_path, name, said):
    write_files(ws.vault, {"wiki/good.md": page("Good"), f"wiki/{name}.md": page("Odd")})
    if name == "linked":
        file = ws.vault / "wiki/linked.md"
        file.symlink_to(file.rename(tmp_path / "elsewhere.md"))
    run = kb("commit")
    assert (run.code, said in run.err, ws.head().page_paths()) == (1, True, ["wiki/good.md"])
    assert said in kb("status").out
    assert not ws.store.ref(HELD)


def test_history_reads_whatever_encoding_the_user_gave_git(ws, kb):
    git(ws.code_root, "config", "--global", "i18n.logOutputEncoding", "GBK")
    kb("remember", "缓存")
    assert kb("log", "--json").json["commits"][0]["subject"] == "Remember wiki/缓存.md"


def test_a_write_that_was_deleted_before_its_backup_is_not_acknowledged(ws, kb, monkeypatch):
    assert kb("remember", "Tokens are single-use").code == 0
    backup = publish_module.update_backup

    def after_git_clean(store, places):
        shutil.rmtree(ws.vault)
        backup(store, places)

    with monkeypatch.context() as patch:
        patch.setattr(publish_module, "update_backup", after_git_clean)
        lost = kb("remember", "Retries are capped")
    assert lost.code == 3 and "run the command again" in lost.err
    assert kb("remember", "Retries are capped").code == 0
    assert len(list((ws.vault / "wiki").glob("*.md"))) == 2


@pytest.mark.parametrize("others", [0, 120])
def test_a_secret_in_a_held_edit_reaches_no_reader(ws, kb, project, others):
    secret = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
    files = {f"wiki/p{n}.md": page(f"Page {n}") for n in range(others)}
    files["wiki/deploy.md"] = page("Deploy robot", f"It signs in with {secret}.", refs=["app.py"])
    write_files(ws.vault, files)
    for command in (("search", "deploy robot"), ("show", "deploy"), ("why", "app.py")):
        assert "signs in with [REDACTED]" in kb(*command).out
    cached = (path for path in Path(ws.places.cache).rglob("*") if path.is_file())
    assert not [path for path in cached if secret.encode() in path.read_bytes()]
