from kbgit.base.failures import record_failure
from kbgit.vault.spend import record_call
from tests.support.vaults import commit_files, page, write_files


def test_a_new_vault_has_nothing_waiting(ws, kb):
    found = kb("status", "--json").json
    assert (found["pending"], found["pages"], found["last_failure"]) == (0, 0, None)


def test_pending_work_spend_and_failures(ws, kb):
    commit_files(ws, {"sessions/2026-01-01/a.md": page("A", type="session")})
    write_files(ws.vault, {"wiki/good.md": page("Good"), "wiki/bad.md": page("Bad", "[[gone]]")})
    record_call(ws, "compile", "model", 0.25, unattended=True)
    record_failure(ws.places, "compile", "the model is away")
    found = kb("status", "--json").json
    assert found["pending"] == 1
    assert (found["hand_edits"], found["held_edits"]) == (["wiki/good.md"], ["wiki/bad.md"])
    text = kb("status").out
    assert all(part in text for part in ("1 source", "$0.25", "the model is away", "[[gone]]"))


def test_a_broken_vault_still_has_a_status(ws, kb):
    (ws.vault / ".git" / "HEAD").write_text("junk\n")
    kb("worker")
    run = kb("status", "--json")
    assert run.code == 0
    assert [failure["task"] for failure in run.json["failures"]] == ["vault"]
    assert "unreadable" in kb("status").out


def test_an_offline_vault_is_told_once_what_a_model_would_add(ws, kb, monkeypatch):
    advice = "kb config backend claude-code"
    kb("status", "--json")
    with monkeypatch.context() as with_model:
        with_model.setenv("KB_BACKEND", "command")
        assert advice not in kb("status").out
    assert [advice in kb("status").out for _ in range(2)] == [True, False]
