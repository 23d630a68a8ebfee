import os
import time

import pytest

from kbgit.features.upkeep.dream import dream_if_due
from kbgit.features.upkeep.fixes.idle import DAY
from kbgit.inject import usage
from kbgit.wiki.evidence import cited_ids, make_evidence
from tests.support.compiling import add_note
from tests.support.scripted import script_model
from tests.support.transcripts import append, user
from tests.support.vaults import commit_files, page

RULE = "Always use pnpm for installs."
OLD = "2020-01-01"


@pytest.fixture
def say(ws, kb, tmp_path):
    def session(*texts):
        for text in texts:
            day = len(list(tmp_path.glob("*.jsonl"))) + 1
            record = user(text, sessionId=f"s{day}", timestamp=f"2026-03-{day:02}T10:00:00Z")
            assert kb("capture", append(tmp_path / f"{day}.jsonl", record)).code == 0

    return session


def results(run):
    return [(found["result"], found["sessions"]) for found in run.json["recurring"]]


def test_what_recurs_is_promoted_with_its_evidence(ws, kb, say):
    say(RULE, "Never deploy on Fridays.", "We always use pnpm for installs!")
    assert results(kb("dream", "-n", "--json")) == [("promoted", 2)]
    assert not ws.head().page_paths()
    assert kb("dream", "--json").json["commit"] == ws.store.head()
    [made] = ws.head().pages()
    assert (len(cited_ids(made.body)), len(made.sources), made.stated_by) == (2, 2, "user")
    assert kb("log", "--json").json["commits"][0]["op"] == "dream"
    assert results(kb("dream", "--json")) == [("known", 2)]
    kb("compile")
    assert sum("pnpm" in found.body for found in ws.head().pages()) == 1
    assert kb("lint").code == 0


@pytest.mark.parametrize("undo", ["rollback", "rm"])
def test_what_a_person_removed_stays_out(ws, kb, say, undo):
    say(RULE, RULE)
    [made] = kb("dream", "--json").json["promotion"]["pages"]
    assert kb(undo, *[made][: undo == "rm"]).code == 0
    say("We always use pnpm for installs!")
    assert results(kb("dream", "--json")) == [("left", 3)]
    assert not ws.head().page_paths()


def test_what_was_reversed_or_differs_is_not_promoted(ws, kb, say):
    say(RULE, RULE, "Never use pnpm for installs.")
    say("Always retry payments 3 times.", "Always retry payments 5 times.")
    assert results(kb("dream", "--json")) == [("left", 2)]
    assert not ws.head().page_paths()


def test_idle_pages_are_archived_found_and_restored(ws, kb):
    old = {"type": "tenet", "created": OLD}
    pages = {
        "idle": page("Idle", "Feed the zebra printer by hand.", **old),
        "pinned": page("Pinned", pinned=True, **old),
        "proven": page("Proven", effectiveness=2, **old),
        "confirmed": page("Guess", type="hypothesis", status="confirmed", created=OLD),
        "read": page("Read", **old),
        "edited": page("Edited", **old),
        "undated": page("Undated"),
    }
    commit_files(ws, {f"wiki/{name}.md": data for name, data in pages.items()})
    commit_files(ws, {"wiki/edited.md": page("Edited", "Other text.", **old)})
    kb("show", "read")
    run = kb("dream", "--json")
    assert (run.code, [item["pages"] for item in run.json["items"]]) == (4, [["wiki/idle.md"]])
    assert "zebra" in kb("pack", "show", "project").out
    kb("review", "accept")
    assert "zebra" not in kb("context").out + kb("pack", "show", "project", "--full").out
    assert kb("search", "zebra", "--json").json["results"][0]["path"] == "wiki/idle.md"
    assert kb("dream", "--archived").out == "idle: Idle\n"
    assert kb("dream", "--restore", "Idle").code == 0
    assert "zebra" in kb("context").out
    assert kb("dream", "--json").json["items"] == []
    assert kb("dream", "--restore", "idle").code == 2


@pytest.mark.parametrize(
    ("days_ago", "is_known"),
    [((), False), ((3,), False), ((400, 300), False), ((400, 3), True)],
)
def test_a_clone_archives_only_once_its_record_covers_the_time(
    ws, kb, monkeypatch, days_ago, is_known
):
    commit_files(ws, {"wiki/idle.md": page("Idle", created=OLD), "wiki/read.md": page("Read")})
    now = time.time()
    os.utime(ws.places.in_state("enabled"), (now + 2 * DAY,) * 2)  # Joined after the vault began.
    for days in days_ago:
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda days=days: now - days * DAY)
            usage.record(ws.places, usage.SHOWN, ["wiki/read.md"])
    assert ("Kept 1 old page that may be in use" in kb("dream", "-n").out) != is_known
    done = kb("dream", "--json").json
    assert (len(done["items"]), done["use_unknown"]) == ((1, 0) if is_known else (0, 1))


def test_a_record_that_has_lost_its_start_proves_nothing(ws, kb, monkeypatch):
    commit_files(ws, {"wiki/idle.md": page("Idle", created=OLD)})
    monkeypatch.setattr(usage, "_LARGEST_LOG", 0)
    for path in ("wiki/idle.md", "wiki/other.md"):
        usage.record(ws.places, usage.SHOWN, [path])
    assert kb("dream", "--json").json["items"] == []


def test_a_page_pinned_since_the_proposal_stays(ws, kb):
    commit_files(ws, {"wiki/idle.md": page("Idle", created=OLD)})
    kb("dream")
    commit_files(ws, {"wiki/idle.md": page("Idle", created=OLD, pinned=True)})
    assert kb("review", "accept").code == 4
    assert kb("dream", "--yes").code == 0
    assert ws.head().page("wiki/idle.md").is_current
    assert kb("review", "--json").json["proposals"] == []


def test_a_rejected_archiving_is_not_proposed_again(ws, kb):
    commit_files(ws, {"wiki/idle.md": page("Idle", created=OLD)})
    kb("dream")
    kb("review", "reject")
    assert kb("dream", "--json").json["items"] == []


def test_the_worker_dreams_on_a_schedule_and_only_proposes(ws, kb):
    commit_files(ws, {"wiki/idle.md": page("Idle", created=OLD)})
    kb("worker")
    assert kb("review", "--json").json["proposals"] == []
    kb("config", "dream.days", "7")
    kb("worker")
    commit_files(ws, {"wiki/other.md": page("Other", created=OLD)})
    kb("worker")
    [proposal] = kb("review", "--json").json["proposals"]
    assert (len(proposal["items"]), ws.head().page("wiki/idle.md").is_current) == (1, True)


def test_the_worker_keeps_to_the_cap_and_the_model_to_the_evidence(
    ws, kb, say, monkeypatch, tmp_path
):
    say(RULE, RULE)
    [quote] = ws.head().page(ws.head().page_paths("sessions/")[0]).blocks
    answer = {"reason": "A rule.", "verdict": "promote", "type": "tenet", "evidence": [quote]}
    answer |= {"title": "Install with pnpm", "tags": []}
    answers = [{**answer, "text": "Deploy on Fridays."}, {**answer, "text": RULE}]
    script = script_model(monkeypatch, tmp_path, answers)
    kb("config", "dream.days", "7")
    kb("config", "daily_calls", "0")
    dream_if_due(ws)
    assert (script.requests, ws.head().page_paths()) == ([], [])
    assert kb("dream").code == 0
    assert ws.head().page("wiki/install-with-pnpm.md").body.startswith(RULE)


def test_one_sentence_recurs_however_its_notes_word_it(ws, kb):
    quote = make_evidence("user", "keep the changelog in step with every release tag")
    wordings = ("Keep the changelog in step.", "Every release tag has a changelog.", quote.text)
    for day, text in enumerate(wordings, 1):
        path = add_note(ws, day, ("rule", quote.text))
        note = ws.head().page(path).text
        commit_files(ws, {path: note.replace(quote.text, text, 1)})
    assert results(kb("dream", "--json")) == [("promoted", 3)]
