import pytest

from tests.support.scripted import script_model
from tests.support.transcripts import append, note_answer, user
from tests.support.vaults import git

CAPTAIN = "Always call me Captain."
RULE = "Never run migrations against the replica."


def on_the_branch(ws):
    return git(ws.vault, "log", "-p", "--all")


@pytest.mark.parametrize("has_personal_vault", [False, True])
def test_a_preference_stays_mine_and_reaches_my_agent(ws, kb, tmp_path, has_personal_vault):
    if has_personal_vault:
        assert kb("init", "--global", "--agent", "none", "--yes").code == 0
    kb("capture", append(tmp_path / "session.jsonl", user(CAPTAIN), user(RULE)))
    kb("compile")
    assert "Captain" not in on_the_branch(ws)
    assert "replica" in on_the_branch(ws)
    assert "call me Captain" in kb("context").out


def test_a_model_can_tell_one_in_any_words(ws, kb, tmp_path, monkeypatch):
    said = "Bitte immer auf Deutsch antworten."
    script_model(monkeypatch, tmp_path, [note_answer(("preference", "Deutsch.", said))])
    kb("capture", append(tmp_path / "session.jsonl", user(said)))
    kb("commit")
    assert "Deutsch" not in on_the_branch(ws)
    assert said in kb("context").out


def test_remember_keeps_one_off_the_branch_too(ws, kb):
    run = kb("remember", CAPTAIN)
    assert (run.code, "context.local.md" in run.out + run.err) == (0, True)
    kb("commit")
    assert "Captain" not in on_the_branch(ws)
    assert CAPTAIN in kb("context").out
