"""A hand-written file keeps its private passages on disk, and git never sees them."""

import pytest

from tests.support.team import Team, plain_commit, sync, traces
from tests.support.vaults import commit_files, git, page, write_files

PRIVATE = "Zelda earns ninety"
PATH = "wiki/payroll-runs-monthly.md"
SAME_PAGE = ("--title", "Payroll runs monthly")
TYPED = page("Payroll runs monthly", f"It runs on the 25th. <private>{PRIVATE}</private>\n\nAsk.")


@pytest.fixture
def typed(ws, kb):
    write_files(ws.vault, {PATH: TYPED})
    assert kb("commit").code == 0
    return ws.vault / PATH


def assert_settled(ws, kb):
    assert PRIVATE.encode() not in ws.store.git("cat-file", "--batch-all-objects", "--batch").stdout
    assert git(ws.vault, "status", "--porcelain") == ""
    assert kb("commit", "--json").json["commit"] is None


def test_the_public_part_is_committed_and_the_file_is_left_as_typed(ws, kb, typed):
    assert typed.read_bytes() == TYPED
    assert b"It runs on the 25th." in ws.head().read(PATH)
    assert_settled(ws, kb)


def test_the_passage_survives_an_update_and_its_rollback(ws, kb, typed):
    assert kb("remember", "Bonuses come in March.", *SAME_PAGE).code == 0
    assert f"25th. <private>{PRIVATE}</private>\n" in typed.read_text()
    assert "Bonuses come in March." in typed.read_text()
    assert_settled(ws, kb)
    assert kb("rollback").code == 0
    assert typed.read_bytes() == TYPED
    assert_settled(ws, kb)


def test_later_edits_are_still_committed(ws, kb, typed):
    typed.write_bytes(TYPED.replace(b"25th", b"26th"))
    kb("commit")
    assert b"26th" in ws.head().read(PATH)
    typed.write_bytes(page("Payroll runs monthly", "Nothing is private now."))
    kb("commit")
    assert ws.head().read(PATH) == typed.read_bytes()
    assert_settled(ws, kb)
    typed.write_bytes(page("Payroll runs monthly", "Git sees this edit."))
    assert PATH in git(ws.vault, "status", "--porcelain")


def test_deleting_the_file_by_hand_removes_the_page(ws, kb, typed):
    typed.unlink()
    kb("commit")
    assert PATH not in ws.head()
    assert_settled(ws, kb)


def test_the_passage_follows_a_rename(ws, kb, typed):
    assert kb("mv", "payroll-runs-monthly", "wages").code == 0
    assert not typed.exists()
    assert PRIVATE in (ws.vault / "wiki/wages.md").read_text()
    assert_settled(ws, kb)


def test_removing_the_page_leaves_only_the_passage_since_git_cannot_bring_it_back(ws, kb, typed):
    assert kb("rm", "payroll-runs-monthly").code == 0
    assert typed.read_text() == f"<private>{PRIVATE}</private>"
    assert kb("search", "payroll").code == 1
    assert kb("commit", "--json").json["commit"] is None
    assert kb("rollback").code == 0
    assert "25th" in typed.read_text() and PRIVATE in typed.read_text()
    assert_settled(ws, kb)


def test_a_wholly_private_file_is_not_committed_even_by_name(ws, kb):
    write_files(ws.vault, {"wiki/my-resignation.md": f"<private>\n{PRIVATE}\n</private>\n"})
    done = kb("commit", "--json")
    assert (done.code, done.json["commit"]) == (0, None)


def test_a_passage_that_an_earlier_version_committed_stays_on_disk_when_kb_edits(ws, kb):
    plain_commit(ws, {PATH: TYPED})
    assert kb("remember", "Bonuses come in March.", *SAME_PAGE).code == 0
    assert PRIVATE in (ws.vault / PATH).read_text()
    assert PRIVATE.encode() not in ws.head().read(PATH)


def test_a_teammates_edit_arrives_around_the_passage_and_they_never_get_it(tmp_path, kb):
    team = Team(tmp_path)
    ann, bob = team.join("ann"), team.join("bob")
    write_files(ann.vault, {PATH: TYPED})
    sync(ann, bob)
    commit_files(bob, {PATH: bob.head().read(PATH).replace(b"Ask.", b"Ask finance.")})
    sync(bob, ann)
    assert (ann.vault / PATH).read_bytes() == TYPED.replace(b"Ask.", b"Ask finance.")
    assert not traces(PRIVATE, bob.vault)


def test_a_passage_that_plain_git_committed_stops_a_push_until_it_is_forgotten(tmp_path, kb):
    team = Team(tmp_path)
    ann = team.join("ann")
    plain_commit(ann, {PATH: TYPED})
    refused = kb("push", "--yes", "-p", ann.vault)
    assert refused.code == 1 and f"{PATH} holds a private passage" in refused.err
    assert kb("forget", "--secrets", "--yes", "-p", ann.vault).code == 0
    assert kb("push", "--yes", "-p", ann.vault).code == 0
    assert not traces(PRIVATE, team.join("bob").vault)


def test_lint_fixes_a_page_around_its_passage_and_says_nothing_of_it(ws, kb):
    write_files(ws.vault, {PATH: f"Monthly. <private>See [[{PRIVATE}]].</private>\n"})
    assert PRIVATE not in kb("lint").out
    assert kb("lint", "--fix").code == 0
    assert PRIVATE in (ws.vault / PATH).read_text() and ws.head().page(PATH).type == "concept"
    assert_settled(ws, kb)


def test_the_passage_comes_back_after_git_clean(ws, kb, typed):
    git(ws.code_root, "clean", "-ffdxq")
    assert kb("status").code == 0
    assert typed.read_bytes() == TYPED
    assert kb("commit", "--json").json["commit"] is None
    assert git(ws.vault, "status", "--porcelain") == ""
