from kbgit.base.inbox import enqueue
from tests.support.transcripts import append, notes, user
from tests.support.vaults import write_files

DECISION = "We decided to use Postgres for the job queue."


def states(kb, *options):
    return [(s["kind"], s["state"]) for s in kb("sources", *options, "--json").json["sources"]]


def queue(ws, tmp_path):
    file = append(tmp_path / "chat.jsonl", user(DECISION))
    enqueue(ws.places, "claude", "Stop", str(file), "s", str(ws.cwd))


def test_a_source_goes_from_queued_to_compiled(ws, kb, tmp_path):
    queue(ws, tmp_path)
    assert states(kb, "--pending") == [("transcript", "queued")]
    kb("capture")
    assert states(kb, "--pending") == [("session", "pending")]
    kb("compile")
    assert (states(kb), states(kb, "--pending")) == ([("session", "compiled")], [])


def test_a_note_can_be_skipped_and_queued_again(ws, kb, tmp_path):
    queue(ws, tmp_path)
    (note,) = kb("capture", "--json").json["notes"]
    kb("sources", "skip", note)
    kb("compile")
    assert (states(kb), ws.head().page_paths()) == ([("session", "skipped")], [])
    kb("sources", "requeue", DECISION.rstrip("."))
    kb("compile")
    assert len(ws.head().page_paths()) == 1


def test_a_transcript_can_be_skipped_and_queued_again(ws, kb, tmp_path):
    queue(ws, tmp_path)
    kb("sources", "skip", "chat")
    kb("capture")
    assert (states(kb), notes(ws)) == ([("transcript", "skipped")], [])
    kb("sources", "requeue", "chat")
    kb("capture")
    assert len(notes(ws)) == 1


def test_a_wrong_name_or_action_is_explained(ws, kb, tmp_path):
    queue(ws, tmp_path)
    run = kb("sources", "skip", "chatt")
    assert (run.code, "did you mean chat" in run.err) == (1, True)
    assert kb("sources", "drop", "chat").code == kb("sources", "skip").code == 2


def test_a_file_dropped_into_raw_is_pending_until_compiled(ws, kb):
    write_files(ws.vault, {"raw/a.md": "# Queue\n\nThe queue is a Postgres table.\n"})
    assert kb("status", "--json").json["pending_sources"] == ["raw/a.md"]
    assert kb("sources", "skip", "raw/a.md").code == 2
    kb("compile")
    assert states(kb) == [("document", "compiled")]
