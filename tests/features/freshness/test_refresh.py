"""A scripted model shows that answers are applied, and nothing about their quality."""

from datetime import UTC, datetime, timedelta

import pytest

from kbgit.base.verdicts import label
from kbgit.features.freshness.anchoring import anchor_edits
from kbgit.features.freshness.unattended import refresh_unattended
from kbgit.store.proposals import list_proposals
from kbgit.wiki import clock
from tests.support.anchored import (
    CHANGED,
    CHANGED_AGAIN,
    CODE,
    FILE,
    PAGE,
    REF,
    anchor_page,
    commit_on,
    state,
)
from tests.support.scripted import script_model
from tests.support.vaults import commit_code, commit_files, git, page, write_files

BODY = "Tokens rotate once.\n\n## Notes\n\n- Keep this.\n- Drop this.\n"


def answer(verdict, *edits):
    edits = [{"statement": number, "text": text} for number, text in edits]
    texts = {"reason": "The mode changed.", "title": "", "summary": ""}
    return {**texts, "verdict": verdict, "edits": edits}


@pytest.fixture(autouse=True)
def anchored(project, ws):
    commit_code(project, {FILE: CODE})
    anchor_page(ws, REF, body=BODY)


@pytest.fixture
def changed(project, anchored):
    commit_code(project, {FILE: CHANGED}, "Rotate twice")


@pytest.fixture
def model(monkeypatch, tmp_path):
    return script_model(monkeypatch, tmp_path)


def test_a_confirmation_is_committed(ws, kb, model, changed):
    model.add(answer("confirm"))
    done = kb("refresh", "--json")
    assert (done.code, done.json["commit"], state(ws)) == (0, ws.store.head(), "fresh")
    prompt = model.requests[0]["prompt"]
    assert "[1] Tokens rotate once." in prompt and "Rotate twice" in prompt
    assert "-        return self.rotate(token, 'once')\n+" in prompt and "unrelated" not in prompt


def test_a_rewrite_waits_for_review(ws, kb, model, changed):
    model.add(answer("rewrite", (1, "Tokens rotate twice, see [[nowhere]]."), (3, "")))
    assert (kb("refresh").code, state(ws)) == (4, "stale")
    assert "waits for `kb review" in kb("refresh").out and len(model.requests) == 1
    assert kb("review", "accept", "--yes").code == 0
    body = "Tokens rotate twice, see nowhere.\n\n## Notes\n\n- Keep this.\n"
    assert (ws.head().page(PAGE).body, state(ws)) == (body, "fresh")


def test_a_rejected_retirement_is_not_proposed_again(ws, kb, model, changed):
    model.add(answer("retire"))
    kb("refresh")
    kb("review", "reject", "--yes")
    refresh_unattended(ws)
    assert (kb("refresh").code, len(model.requests)) == (0, 1)
    kb("refresh", "tokens")
    kb("review", "accept", "--yes")
    assert (ws.head().page(PAGE).status, kb("stale").code) == ("retired", 0)


def test_confirming_deleted_code_needs_a_person(project, kb, model):
    commit_code(project, {FILE: ""})
    model.add(answer("confirm"))
    assert kb("refresh").code == 4


@pytest.mark.parametrize("bad", ["Which page?", answer("rewrite"), answer("rewrite", (9, "No."))])
def test_a_bad_answer_changes_nothing(ws, kb, model, changed, bad):
    model.add(bad)
    head = ws.store.head()
    assert (kb("refresh").code, ws.store.head(), list_proposals(ws.store)) == (3, head, [])


def test_secrets_and_excluded_code_stay_out_of_the_prompt(project, ws, kb, model):
    model.add(answer("confirm"))
    write_files(project, {FILE: CODE.replace("once", "postgres://app:s3cr3tpw9@db/x")})
    kb("refresh", "-n")
    ws.settings.set("capture.exclude", "src/")
    assert kb("refresh").code == 4
    first, second = (request["prompt"] for request in model.requests)
    assert "postgres://" in first and "s3cr3tpw9" not in first and "postgres" not in second


def test_a_folder_is_diffed_by_file(project, ws, kb, model):
    anchor_page(ws, "src", path="wiki/folder.md")
    commit_code(project, {"src/new.py": "added = 1\n"})
    model.add(answer("confirm"))
    assert kb("refresh").code == 0
    assert "+++ src/new.py\n@@ -0,0 +1 @@\n+added = 1" in model.requests[0]["prompt"]


def test_a_generated_page_is_left_to_ingest(project, ws, kb, model):
    anchor_page(ws, "app.py", path="wiki/app.md", generated="repository")
    commit_code(project, {"app.py": "x = 2\n"})
    assert "`kb ingest .` rebuilds it" in kb("refresh").out and model.requests == []


def test_offline(kb, changed):
    done = kb("refresh")
    assert done.code == 3 and "kb verify" in done.err


def test_the_worker_looks_only_at_the_default_branch(project, ws, model):
    model.add(answer("confirm"))
    git(project, "switch", "-qc", "work")
    commit_code(project, {FILE: CHANGED})
    refresh_unattended(ws)
    assert model.requests == []
    git(project, "branch", "-f", "main")
    write_files(project, {FILE: ""})
    refresh_unattended(ws)
    git(project, "checkout", "--", ".")
    assert (len(model.requests), state(ws)) == (1, "fresh")


def confirmations(count):
    return {"pages": [{"page": number, **answer("confirm")} for number in range(1, count + 1)]}


def a_day_passes(monkeypatch):
    tomorrow = datetime.now(UTC) + timedelta(hours=25)
    monkeypatch.setattr(clock, "now", lambda: tomorrow.strftime("%Y-%m-%dT%H:%M:%SZ"))


def test_the_worker_asks_in_batches_within_the_daily_cap(ws, model, project, kb):
    for number in range(11):
        anchor_page(ws, REF, path=f"wiki/page{number}.md")
    commit_code(project, {FILE: CHANGED})
    model.add(confirmations(10))
    ws.settings.set("daily_calls", "1")
    refresh_unattended(ws)
    assert len(kb("stale", "--json").json["pages"]) == 2
    assert model.requests[0]["prompt"].count("'twice'") == 1
    ws.settings.set("daily_calls", "2")
    refresh_unattended(ws)
    assert (len(model.requests), kb("stale").code) == (2, 0)


def test_one_bad_verdict_does_not_void_its_batch(ws, model, project, kb):
    anchor_page(ws, REF, path="wiki/other.md")
    commit_code(project, {FILE: CHANGED})
    model.add({"pages": [{"page": 1, **answer("confirm")}, {"page": 2, **answer("rewrite")}]})
    results = [page["result"] for page in kb("refresh", "--json").json["pages"]]
    assert (results, len(model.requests)) == (["confirm", "failed"], 1)


def test_the_worker_makes_one_round_a_day(ws, model, project, changed, monkeypatch):
    model.add(answer("confirm"))
    refresh_unattended(ws)
    commit_code(project, {FILE: CHANGED_AGAIN})
    refresh_unattended(ws)
    assert (len(model.requests), state(ws)) == (1, "stale")
    a_day_passes(monkeypatch)
    refresh_unattended(ws)
    assert (len(model.requests), state(ws)) == (2, "fresh")


ATTRIBUTED = "Rotate tokens.\n\n- According to the assistant: It happens once.\n"


@pytest.mark.parametrize(
    ("op", "stated_by", "statement", "is_applied"),
    [
        ("compile", "assistant", 1, True),
        ("compile", "tool", 1, True),
        ("compile", "user", 2, True),
        ("compile", "user", 1, False),
        ("commit", "assistant", 1, False),
    ],
)
def test_the_worker_corrects_only_what_an_agent_said(
    ws, model, project, monkeypatch, op, stated_by, statement, is_applied
):
    meta = {"made_by": "command", "stated_by": stated_by, "updated": clock.now()}
    edits = {"wiki/app.md": page("App", ATTRIBUTED, refs=["app.py"], **meta)}
    commit_files(ws, anchor_edits(ws, ws.head(), edits), op)
    commit_code(project, {"app.py": "x = 2\n"})
    model.add(answer("rewrite", (statement, "It happens twice.")))
    refresh_unattended(ws)
    assert model.requests == []  # The page was compiled moments ago.
    a_day_passes(monkeypatch)
    refresh_unattended(ws)
    body = ws.head().page("wiki/app.md").body
    assert ("twice" in body, not list_proposals(ws.store)) == (is_applied, is_applied)
    assert "- According to the assistant: It happens" in body


def test_the_worker_asks_about_a_page_that_quotes_a_lost_name(project, ws, model):
    commit_code(project, {"package.json": '{"scripts": {"ship": "node up.js"}}\n'})
    anchor_page(ws, path="wiki/ship.md", body="Run `npm run ship`.")
    commit_code(project, {"package.json": '{"scripts": {"release": "node up.js"}}\n'})
    model.add(answer("rewrite", (1, "Run `npm run release`.")))
    refresh_unattended(ws)
    prompt = model.requests[0]["prompt"]
    assert "renamed to `release`" in prompt and '+{"scripts": {"release"' in prompt
    assert len(list_proposals(ws.store)) == 1


def test_the_model_sees_the_new_name_of_a_rewritten_symbol(project, kb, model):
    renamed = CODE.replace("refresh(self, token: str)", "renew(self)").replace("'once'", "1, 2")
    commit_code(project, {FILE: renamed})
    model.add(answer("retire"))
    kb("refresh")
    assert "+    def renew(self):" in model.requests[0]["prompt"]


def test_the_worker_does_not_repeat_a_question_that_failed(project, ws, model, changed):
    model.add("Which page?")
    refresh_unattended(ws)
    asked = len(model.requests)
    commit_code(project, {"app.py": "x = 2\n"})
    refresh_unattended(ws)
    assert len(model.requests) == asked > 0


def test_the_worker_follows_moves_with_no_model(project, ws):
    git(project, "mv", "src", "lib")
    commit_code(project, {})
    refresh_unattended(ws)
    assert ws.head().page(PAGE).refs == (REF.replace("src", "lib"),)
    git(project, "checkout", "-q", "HEAD~")
    assert state(ws) == "fresh"


@pytest.mark.parametrize("is_excluded", [False, True])
def test_the_worker_rechecks_a_quiet_label_and_asks_nobody(project, ws, kb, model, is_excluded):
    long_code = "".join(f"step_{number} = go()\n" for number in range(40))
    commit_code(project, {"steps.py": long_code})
    compiled = {"made_by": "a-model", "updated": "2020-01-01T00:00:00Z"}
    path = anchor_page(ws, "steps.py", path="wiki/order.md", **compiled).path
    if is_excluded:
        assert kb("config", "capture.exclude", "steps.py").code == 0
    commit_code(project, {"steps.py": long_code + "more = 1\n"})
    model.add(answer("confirm"))
    refresh_unattended(ws)
    assert len(model.requests) == 1 and not list_proposals(ws.store)
    # A model that could not see the change cannot clear the label.
    assert bool(label(state(ws, path))) == is_excluded


def test_a_rename_that_is_older_than_the_page_but_arrived_later(project, ws, kb, model):
    commit_on(project, "2020-01-01", {"Makefile": "ship:\n\t./up\n"})
    kb("remember", "Deploy with `make ship`.", "--title", "Deploying")
    commit_on(project, "2020-01-02", {"Makefile": "release:\n\t./up\n"})
    model.add(answer("rewrite", (1, "Deploy with `make release`.")))
    assert kb("refresh").code == 4
    assert "renamed to `release`" in model.requests[0]["prompt"]
