"""A vault that holds a string from before kb masked its kind is neither stuck nor published."""

from kbgit.privacy.redact import find_secrets
from tests.support.secrets import made_up_secrets
from tests.support.team import Team, plain_commit, traces
from tests.support.vaults import git, page

SECRET = made_up_secrets()["random"][1]


def store_old_page(ws):
    plain_commit(ws, {"wiki/sandbox.md": page("Sandbox", f"Billing uses {SECRET} in staging.")})


def test_it_is_written_to_and_a_push_names_the_way_forward(tmp_path, kb, monkeypatch):
    team = Team(tmp_path)
    ann = team.join("ann")
    monkeypatch.chdir(ann.code_root)
    store_old_page(ann)
    assert kb("remember", "It has no quota", "--title", "Sandbox").code == 0
    refused = kb("push", "--yes")
    assert refused.code == 1
    assert "kb forget --secrets" in refused.err
    assert kb("forget", "--secrets", "--yes").code == 0
    assert kb("push", "--yes").code == 0
    assert "It has no quota" in git(team.remote, "show", "kb/memory:wiki/sandbox.md")
    assert traces(SECRET, team.remote) == []


def test_one_that_the_remote_already_has_stops_nobody(tmp_path, kb, monkeypatch):
    ann = Team(tmp_path).join("ann")
    monkeypatch.chdir(ann.code_root)
    store_old_page(ann)
    git(ann.vault, "push", "-q", "--no-verify")
    assert kb("remember", "It has no quota", "--title", "Sandbox").code == 0
    assert kb("push", "--yes").code == 0


def test_what_kb_writes_itself_is_never_taken_for_a_secret(ws, kb):
    assert kb("remember", "The app keeps x at one", "--ref", "app.py").code == 0
    assert kb("ingest", ".", "README.md", "--yes").code == 0
    assert kb("pack", "build", "project").code == 0
    history = git(ws.vault, "log", "--patch", "--all")
    assert "app.py @1" in history
    assert find_secrets(f"{history}\n{ws.places.id} {ws.places.state}") == []
