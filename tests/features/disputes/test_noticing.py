import json

import pytest

from kbgit.features.disputes.noticing import ask_unattended
from kbgit.features.edit.remember import remember
from kbgit.features.history.disputes import list_disputes, settle
from kbgit.features.history.rollback import rollback
from kbgit.features.sync.pull import pull
from kbgit.features.sync.push import push
from tests.support.compiling import add_note, answer, current, draft, fact
from tests.support.hooks import prompt
from tests.support.scripted import script_model
from tests.support.team import Team, sync, traces
from tests.support.vaults import commit_files, page

ALWAYS, NEVER = "Always squash commits.", "Never squash commits."
ZPL = "Send shipping labels to the printer as ZPL."
PNG = "The printer takes shipping labels as PNG only."
CLASH = {"contradictions": [{"why": "two formats", "first": "p1.1", "second": "p2.1"}]}


def marked(ws):
    return [found.name for found in ws.head().pages() if "dispute" in found.text]


@pytest.fixture
def rivals(ws):
    remember(ws, ALWAYS)
    assert "contradict each other" in remember(ws, NEVER).warnings[0]
    return ws


@pytest.fixture
def clones(tmp_path):
    team = Team(tmp_path)
    a = team.join("a")
    push(a)
    return a, team.join("b"), team.join("c")


def test_an_agent_is_given_both_sides(rivals, kb):
    brief = kb("context").out
    assert "disputed, contradicts never-squash-commits.md" in brief
    assert "disputed, contradicts always-squash-commits.md" in brief
    given = prompt("Do we squash commits?")
    assert f"The other side, never-squash-commits.md: {NEVER}" in given
    assert kb("lint", "--strict").code == 0


def test_keeping_one_side_supersedes_the_other(rivals, kb):
    [dispute] = kb("review", "--json").json["disputes"]
    assert kb("review", "accept", dispute["id"], "--keep", "2").code == 0
    assert (list(current(rivals)), marked(rivals)) == (["never-squash-commits"], [])


def test_keeping_both_lasts(rivals, kb):
    settle(rivals, list_disputes(rivals)[0].id, None)
    assert kb("reorganize", "--only", "dispute", "--json").json["disputes"] == []
    assert (len(current(rivals)), marked(rivals)) == (2, [])


@pytest.mark.parametrize("command", [("rollback",), ("rm", "never-squash-commits", "--yes")])
def test_a_dispute_ends_with_one_of_its_pages(rivals, kb, command):
    assert kb(*command).code == 0
    assert (list(current(rivals)), marked(rivals)) == (["always-squash-commits"], [])


def test_a_dispute_ends_when_a_page_is_corrected_by_hand(rivals, kb):
    file = rivals.vault / "wiki/never-squash-commits.md"
    file.write_text(file.read_text().replace("Never squash commits", "Never squash releases"))
    assert list_disputes(rivals) == []
    kb("commit")
    assert marked(rivals) == []


def test_a_dispute_follows_a_rename(rivals, kb):
    assert kb("mv", "never-squash-commits", "history").code == 0
    assert [found.other for found in list_disputes(rivals)] == ["wiki/history.md"]


def test_other_scopes_and_web_text_dispute_nothing(ws):
    commit_files(ws, {"wiki/blog.md": page("Blog", NEVER, stated_by="web")})
    remember(ws, ALWAYS, applies_to=["pay/**"])
    remember(ws, NEVER, applies_to=["web/**"])
    remember(ws, ALWAYS, title="Squashing")
    assert marked(ws) == []


def test_every_clone_ends_with_the_same_dispute(clones):
    a, b, c = clones
    remember(a, ALWAYS)
    push(a)
    for ws in (b, c):
        commit_files(ws, {"wiki/never.md": page("Never squash commits", NEVER, "tenet")})
        assert "wiki/never.md" in " ".join(pull(ws).notices)
    sync(a, b, c)
    [dispute] = list_disputes(a)
    assert list_disputes(b) == list_disputes(c) == [dispute]


@pytest.mark.parametrize("keep", [1, None])
def test_what_one_clone_settled_stays_settled(clones, keep):
    a, b, c = clones
    remember(a, ALWAYS)
    push(a)
    for ws in (b, c):
        commit_files(ws, {"wiki/never.md": page("Never squash commits", NEVER, "tenet")})
        pull(ws)
    settle(b, list_disputes(b)[0].id, keep)
    sync(b, c, a)
    assert [marked(ws) for ws in clones] == [[], [], []]


def test_a_bare_rollback_after_a_pull_takes_my_side_back(clones):
    a, b, _ = clones
    remember(a, ALWAYS)
    push(a)
    remember(b, NEVER)
    pull(b)
    rollback(b)
    assert (list(current(b)), marked(b)) == (["always-squash-commits"], [])


def test_the_model_is_asked_once_and_only_about_likely_pairs(ws, monkeypatch, tmp_path):
    script = script_model(monkeypatch, tmp_path, [CLASH])
    for text in (ZPL, "Gift vouchers cannot be refunded.", PNG):
        remember(ws, text)
    assert script.requests == []
    ask_unattended(ws)
    ask_unattended(ws)
    [request] = script.requests
    assert json.loads(request["prompt"])["pairs"] == ["p1 p2"]
    assert "voucher" not in request["prompt"]
    assert len(list_disputes(ws)) == 1


def test_a_pull_asks_the_model_and_outlives_its_failure(clones, monkeypatch, tmp_path):
    a, b, c = clones
    remember(a, ZPL)
    push(a)
    for ws in (b, c):
        commit_files(ws, {"wiki/png.md": page("Label format", PNG)})
    script_model(monkeypatch, tmp_path, [CLASH])
    assert "contradicts" in " ".join(pull(b).notices)
    script_model(monkeypatch, tmp_path, ["not an answer"])
    pulled = pull(c)
    assert pulled.commit and "not checked for contradictions" in " ".join(pulled.notices)


def test_a_push_shares_the_dispute_that_its_pull_finds(clones):
    a, b, c = clones
    for ws, text in ((a, ALWAYS), (b, NEVER)):
        remember(ws, text)
        push(ws)
    pull(c)
    assert (c.store.head(), len(list_disputes(c))) == (b.store.head(), 1)


def test_forgetting_one_side_leaves_no_trace_on_the_other(rivals, kb):
    assert kb("forget", "never-squash-commits", "--yes").code == 0
    assert (marked(rivals), traces("never-squash", rivals.vault)) == ([], [])


def test_a_compile_asks_the_model_about_its_new_page(ws, kb, monkeypatch, tmp_path):
    remember(ws, ZPL)
    add_note(ws, 1, ("fact", PNG))
    script_model(monkeypatch, tmp_path, [answer(draft("Label format", fact(PNG))), CLASH])
    run = kb("compile")
    assert (run.code, len(list_disputes(ws))) == (0, 1)
    assert "contradict each other" in run.err
