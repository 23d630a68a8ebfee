"""An answer, a summary or a pack's block goes with the page that it rests on."""

import shutil
import subprocess
import time

import pytest

from kbgit.features.query.ask import ask
from kbgit.inject import child
from tests.support import hooks
from tests.support.scripted import script_model
from tests.support.sites import Built
from tests.support.team import Team, sync, traces
from tests.support.vaults import commit_files, git, page, write_files

QUESTION = "Why does the gateway log users out on a token refresh?"
CLAIM = "A second gateway attempt burns the token and logs users out."
GATEWAY = "wiki/gateway.md"
OLD = page("Gateway", "The gateway retries every request.", type="tenet")
CORRECTED = page("Gateway", "The gateway gave up on that long ago.", type="tenet")


def add_pages(ws):
    commit_files(ws, {"wiki/tokens.md": page("Tokens", "Retrying a refresh logs the user out.")})
    commit_files(ws, {GATEWAY: OLD})


def file_answer(ws, monkeypatch, tmp_path):
    claims = [
        {"text": "A retry ends the session.", "page": "tokens", "quote": "logs the user out"},
        {"text": CLAIM, "page": "gateway", "quote": "retries every request"},
    ]
    title = "Why the gateway logs users out on a token refresh"
    answer = {"known": True, "claims": claims, "new_insight": True, "title": title}
    script_model(monkeypatch, tmp_path, [answer])
    [path] = ask(ws, QUESTION).outcome.pages
    return path


@pytest.fixture
def filed(ws, monkeypatch, tmp_path):
    add_pages(ws)
    path = file_answer(ws, monkeypatch, tmp_path)
    assert is_injected(path)
    return path


def is_injected(path):
    name, session = path.removeprefix("wiki/"), str(time.time_ns())
    on_prompt = name in hooks.prompt(QUESTION, session_id=session)
    return on_prompt or name in hooks.start(session_id=session)


def test_an_answer_waits_for_its_question_and_is_in_no_brief(filed):
    brief = hooks.start()
    assert "gateway.md" in brief
    assert filed.removeprefix("wiki/") not in brief


def edit_by_hand(ws, kb):
    write_files(ws.vault, {GATEWAY: CORRECTED})


def edit_and_commit(ws, kb):
    edit_by_hand(ws, kb)
    assert kb("commit").code == 0


def edit_with_git(ws, kb):
    edit_by_hand(ws, kb)
    git(ws.vault, "commit", "-qam", "Correct it", "--no-verify")


def delete_by_hand(ws, kb):
    (ws.vault / GATEWAY).unlink()
    assert kb("commit").code == 0


def delete_with_git(ws, kb):
    git(ws.vault, "rm", "-q", GATEWAY)
    git(ws.vault, "commit", "-qm", "Remove it", "--no-verify")


def remove(ws, kb):
    assert kb("rm", "gateway").code == 0


def forget(ws, kb):
    assert kb("forget", "gateway", "--yes").code == 0


def roll_back(ws, kb):
    added = git(ws.vault, "log", "--format=%H", "--", GATEWAY).split()[-1]
    assert kb("rollback", added).code == 0


CHANGES = [
    edit_and_commit,
    edit_with_git,
    delete_by_hand,
    delete_with_git,
    remove,
    forget,
    roll_back,
]


@pytest.mark.parametrize("change", [edit_by_hand, *CHANGES])
def test_an_answer_goes_with_its_page(ws, kb, filed, change):
    change(ws, kb)
    assert not is_injected(filed)
    found = [
        hit for hit in kb("search", QUESTION, "--json").json["results"] if hit["path"] == filed
    ]
    assert [hit["status"] for hit in found] in ([], ["retired"])


def test_an_answer_goes_if_the_index_catches_up_just_as_the_hook_stops_waiting(
    ws, kb, filed, monkeypatch
):
    def finish_too_late(command, seconds, stop):
        subprocess.run(command, check=True)

    monkeypatch.setattr(child, "run_briefly", finish_too_late)
    edit_by_hand(ws, kb)
    assert filed.removeprefix("wiki/") not in hooks.prompt(QUESTION, session_id="late")


def test_the_site_retires_an_answer_that_plain_git_outdated(ws, kb, filed):
    assert not Built(ws).card(filed).get("retired")
    edit_with_git(ws, kb)
    assert Built(ws).card(filed)["retired"]


def test_an_answer_goes_with_a_page_that_a_teammate_corrected(tmp_path, monkeypatch):
    team = Team(tmp_path)
    ann, bob = team.join("ann"), team.join("bob")
    add_pages(ann)
    sync(ann, bob)
    monkeypatch.chdir(ann.code_root)
    filed = file_answer(ann, monkeypatch, tmp_path)
    assert is_injected(filed)
    commit_files(bob, {GATEWAY: CORRECTED})
    sync(bob, ann)
    assert not is_injected(filed)


def test_an_answer_stands_through_a_rename_and_returns_with_a_rollback(ws, kb, filed):
    assert kb("mv", "gateway", "proxy").code == 0
    assert is_injected(filed)
    assert kb("rm", "proxy").code == 0
    assert filed not in ws.head()
    assert kb("rollback").code == 0
    assert is_injected(filed)


def test_forgetting_a_removed_page_erases_the_answer_from_history(ws, kb, filed):
    remove(ws, kb)
    forget(ws, kb)
    assert not traces(CLAIM, ws.vault)


@pytest.mark.parametrize("change", CHANGES)
def test_an_exported_block_follows_the_page(ws, kb, change):
    add_pages(ws)
    assert kb("pack", "export", "project", "--into", "AGENTS.md").code == 0
    assert "retries every request" in (ws.code_root / "AGENTS.md").read_text()
    change(ws, kb)
    assert "retries every request" not in (ws.code_root / "AGENTS.md").read_text()


def test_an_exported_block_follows_an_uncommitted_edit_when_a_session_starts(ws, kb):
    add_pages(ws)
    kb("pack", "export", "project", "--into", "AGENTS.md")
    edit_by_hand(ws, kb)
    hooks.start()
    assert "gave up on that" in (ws.code_root / "AGENTS.md").read_text()


def test_an_exported_block_moves_with_its_project(ws, kb, tmp_path, monkeypatch):
    add_pages(ws)
    kb("pack", "export", "project", "--into", "AGENTS.md")
    monkeypatch.chdir(shutil.move(ws.code_root, tmp_path / "moved"))
    remove(ws, kb)
    assert "retries every request" not in (tmp_path / "moved/AGENTS.md").read_text()


def test_a_documents_summary_goes_when_the_document_is_deleted(ws, kb):
    write_files(ws.code_root, {"guide.md": "# Guide\n\nOrders ship daily from the depot.\n"})
    kb("ingest", "guide.md", "--yes")
    assert "wiki/summary-of-guide.md" in ws.head()
    (ws.vault / "raw/guide.md").unlink()
    assert kb("commit").code == 0
    assert not list(ws.vault.glob("wiki/*.md"))


@pytest.mark.parametrize(("body", "stays"), [("Jobs go to SQS.", False), ("Jobs: Postgres!", True)])
def test_a_generated_summary_goes_when_a_person_corrects_what_it_repeats(ws, kb, body, stays):
    meta = {"summary": "The queue is in Postgres.", "made_by": "model"}
    commit_files(ws, {"wiki/queue.md": page("Queue", "Jobs go to Postgres.", **meta)})
    write_files(ws.vault, {"wiki/queue.md": page("Queue", body, **meta)})
    assert kb("commit").code == 0
    assert ("queue is in Postgres" in (ws.vault / "wiki/queue.md").read_text()) == stays
    assert git(ws.vault, "status", "--porcelain") == ""


def test_an_answer_that_the_index_has_not_seen_is_retired_with_its_page(ws, filed):
    unseen = "wiki/unseen.md"
    write_files(ws.vault, {unseen: (ws.vault / filed).read_bytes()})
    git(ws.vault, "add", unseen)
    git(ws.vault, "-c", "core.hooksPath=no-hooks", "commit", "-qm", "Copy the answer")
    commit_files(ws, {GATEWAY: CORRECTED})
    assert ws.head().page(unseen).status == "retired"
