import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbgit.base.inbox import dequeue, enqueue, open_sessions, queued
from kbgit.features.capture.redo import recapture
from kbgit.features.capture.run import capture
from kbgit.features.freshness.touched import drop_old_copies, touched_files
from kbgit.vault.local_notes import local_paths, whole_note
from kbgit.vault.workspace import open_workspace
from kbgit.wiki.clock import now
from kbgit.wiki.note import read_note
from tests.support.compiling import answer, draft, fact, wiki
from tests.support.hooks import payload, send, start
from tests.support.scripted import script_model
from tests.support.secrets import made_up_secrets
from tests.support.transcripts import (
    append,
    assistant,
    note_answer,
    notes,
    tool_call,
    tool_result,
    user,
)
from tests.support.vaults import commit_code, git, write_files

DECISION = "We decided to use Postgres for the job queue."
RULE = "Never run migrations against the replica."


@pytest.fixture
def file(tmp_path):
    return tmp_path / "session.jsonl"


def items(ws):
    return [item.text for page in ws.head().pages("sessions/") for item in read_note(page).items]


def everything_stored(ws, home):
    files = [path for path in home.rglob("*") if path.is_file()]
    history = ws.store.git("log", "--all", "-p").stdout
    return b"".join([history, *(path.read_bytes() for path in files)]).decode(errors="replace")


def test_a_note_is_one_commit_and_nothing_is_compiled(ws, project, kb, file):
    edit = tool_call("Edit", file_path=str(project / "app.py"))
    outside = tool_call("Write", file_path="/etc/hosts")
    append(file, user(DECISION), edit, outside, assistant("The worker now polls the jobs table."))
    done = kb("capture", file, "--json").json
    note = read_note(ws.head().page(done["notes"][0]))
    assert done["commit"] == ws.store.head()
    assert [(item.kind, item.text) for item in note.items] == [("decision", DECISION)]
    assert whole_note(ws.places, ws.head(), note.path).files == ("app.py",)
    assert "polls the jobs table" in kb("show", note.path, "--approve").out
    assert note.meta["code_branch"] == "main"
    assert note.meta["code_commit"] == git(project, "rev-parse", "HEAD")
    assert not ws.head().page_paths()
    assert kb("capture", file).out == "Nothing new to capture\n"


def test_a_dry_run_writes_nothing_and_calls_no_model(ws, kb, file, monkeypatch, tmp_path):
    script = script_model(monkeypatch, tmp_path, [note_answer(("decision", DECISION, DECISION))])
    assert "Would capture 1 note" in kb("capture", append(file, user(DECISION)), "-n").out
    assert (notes(ws), script.requests) == ([], [])
    assert len(capture(ws, [file]).notes) == 1


def test_a_file_that_is_no_transcript_stops_the_command_at_once(ws, kb, file):
    run = kb("capture", append(file, user(DECISION)), "README.md")
    assert (run.code, notes(ws)) == (3, [])
    assert "README.md is not a transcript" in run.err


def test_the_only_decision_is_in_turn_2_of_80(ws, file):
    chatter = [user(f"now look at case {number}") for number in range(78)]
    capture(ws, [append(file, user("hello"), user(DECISION), *chatter)])
    assert items(ws) == [DECISION]


def test_a_half_written_line_is_read_when_complete(ws, file):
    line = json.dumps(user(RULE)) + "\n"
    start = append(file, user(DECISION)).read_text()
    file.write_text(start + line[:90])
    capture(ws, [file])
    assert items(ws) == [DECISION]
    file.write_text(start + line)
    capture(ws, [file])
    assert sorted(items(ws)) == [RULE, DECISION]


def test_a_fork_and_a_rewritten_file_add_only_what_is_new(ws, file, tmp_path):
    first = user(DECISION)
    capture(ws, [append(file, user("hello"), assistant("Hello."), first)])
    capture(ws, [append(tmp_path / "fork.jsonl", {**first, "sessionId": "fork"})])
    file.unlink()
    capture(ws, [append(file, user(RULE), first, assistant("Noted. " * 200))])
    assert sorted(items(ws)) == [RULE, DECISION]


@pytest.mark.parametrize("damage", [b"", b"not a database" * 100])
def test_damaged_positions_are_rebuilt_and_nothing_is_captured_twice(ws, kb, file, damage):
    capture(ws, [append(file, user(DECISION))])
    Path(ws.places.in_state("positions.db")).write_bytes(damage)
    run = kb("capture", append(file, user(RULE)))
    assert "damaged, and have been rebuilt" in run.err
    assert sorted(items(ws)) == [RULE, DECISION]


def test_a_damaged_event_is_reported(ws, kb):
    write_files(ws.places.state, {f"inbox/{'1' * 20}-ab": b""})
    assert "damaged" in kb("capture").err
    assert kb("capture").err == ""


@pytest.mark.parametrize(
    "step", ["note.write", "positions.Positions.mark_seen", "dialogue.keep_draft"]
)
def test_an_interrupted_capture_is_finished_once(ws, file, monkeypatch, step):
    def interrupt(*args):
        raise KeyboardInterrupt

    capture(ws)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"kbgit.features.capture.{step}", interrupt)
        capture(ws, [append(file, user(DECISION))])
    capture(ws, [append(file, user(RULE))])
    assert sorted(items(ws)) == [RULE, DECISION]


def test_secrets_and_private_text_reach_no_disk_model_or_commit(
    ws, project, home, file, monkeypatch, tmp_path
):
    script = script_model(monkeypatch, tmp_path, [note_answer(("decision", "Postgres.", DECISION))])
    shapes = [made_up_secrets()[name] for name in ("export", "url", "rsa key", "github classic")]
    leak = "\n".join(text for text, _ in shapes)
    write_files(project, {"settings.py": leak})
    edit = tool_call("Write", file_path="settings.py")
    asked = user(f"{DECISION} <private>Initech pays late.</private>\n{leak}")
    capture(ws, [append(file, asked, edit, tool_result(leak, True), assistant(leak))])
    stored = everything_stored(ws, home) + str(script.requests)
    assert DECISION in stored
    for secret in ["Initech", *(secret[-60:-30] or secret for _, secret in shapes)]:
        assert secret not in stored


def test_excluded_files_are_left_out(ws, file):
    ws.settings.set("capture.exclude", "hr/")
    edit = tool_call("Edit", file_path="hr/pay.csv")
    capture(ws, [append(file, user(DECISION), edit, assistant("The total is now 420,000."))])
    assert items(ws) == [DECISION]
    assert "pay.csv" not in notes(ws)[0]
    assert "420" not in notes(ws)[0]


def test_what_is_said_during_a_pause_is_never_captured(ws, project, kb, file, tmp_path):
    def say(text):
        append(file, user(text))
        enqueue(ws.places, "claude", "Stop", str(file), "s", str(project))

    say(DECISION)
    kb("capture", "--pause")
    say("Always hide the salaries.")
    assert "paused" in kb("capture").err
    assert notes(ws) == []
    later = now().replace("Z", ".999999Z")
    other = append(tmp_path / "other.jsonl", user("Always hide the bonus.", timestamp=later))
    capture(ws, [other])
    kb("capture", "--resume")
    say(RULE)
    capture(ws)
    capture(ws, [file, other])
    assert items(ws) == [DECISION, RULE]


def test_a_backlog_is_split_to_fit_and_a_bad_answer_loses_nothing(
    ws, kb, file, monkeypatch, tmp_path
):
    append(file, *(user(f"Case {number}. " + "Look at this. " * 500) for number in range(20)))
    other = append(tmp_path / "other.jsonl", user(DECISION))
    answers = [note_answer(), *["Which log do you mean?"] * 3, note_answer()]
    script = script_model(monkeypatch, tmp_path, answers)
    run = kb("capture", file, other)
    assert (run.code, len(script.requests), len(notes(ws))) == (3, 5, 1)
    assert kb("capture", file).code == 0
    prompts = [request["prompt"] for request in script.requests]
    assert max(map(len, prompts)) < 65_000
    accepted = "".join([prompts[0], *prompts[4:]])
    assert [accepted.count(f"Case {number}.") for number in range(20)] == [1] * 20


def test_a_subagent_gets_a_note_only_if_it_found_something(ws, file):
    cause = "The root cause is a stale lock file that the installer leaves behind."
    for name, report in (("a", cause), ("b", "I found three files.")):
        fields = {"isSidechain": True, "agentId": name}
        path = file.parent / file.stem / "subagents" / f"agent-{name}.jsonl"
        append(path, user(RULE, **fields), assistant(report, **fields))
    capture(ws, [append(file, user("why does it hang"))])
    assert (items(ws), len(notes(ws)), len(local_paths(ws.places))) == ([cause], 1, 2)


def test_the_note_and_the_edited_files_outlive_their_worktree(ws, project, file, tmp_path):
    commit_code(project, {".gitignore": "*.env\n"})
    tree = tmp_path / "My Tools" / "feature"
    git(project, "worktree", "add", "-qb", "feature", str(tree))
    write_files(tree, {"app.py": "x = 2\n", "local.env": "A=1\n"})
    edits = [tool_call("Edit", tree, file_path=name) for name in ("app.py", "local.env")]
    done = capture(open_workspace(cwd=tree), [append(file, user(DECISION, cwd=tree), *edits)])
    git(project, "worktree", "remove", "--force", str(tree))
    assert "code_branch: feature" in notes(ws)[0]
    assert touched_files(ws, done.notes[0]) == {"app.py": [b"x = 2\n"]}


def test_copies_of_edited_files_are_not_kept_for_ever(ws, file):
    append(file, user(DECISION), tool_call("Edit", file_path="app.py"))
    (note,) = capture(ws, [file]).notes
    drop_old_copies(ws)
    assert touched_files(ws, note)
    for copy in Path(ws.places.in_state("touched")).glob("*/*"):
        os.utime(copy, (0, 0))
    drop_old_copies(ws)
    assert not touched_files(ws, note)


def test_an_old_session_is_not_tied_to_todays_files(ws, file):
    os.utime(append(file, user(DECISION), tool_call("Edit", file_path="app.py")), (0, 0))
    assert touched_files(ws, capture(ws, [file]).notes[0]) == {}


@pytest.mark.parametrize(
    "edit", [None, ("type:", "pinned: true\ntype:"), ("## Decisions", "Mine.\n\n## Decisions")]
)
def test_a_model_upgrades_a_note_unless_a_person_touched_it(ws, file, monkeypatch, tmp_path, edit):
    (path,) = capture(ws, [append(file, user(DECISION), user("Jobs run twice at most."))]).notes
    if edit:
        (ws.vault / path).write_text((ws.vault / path).read_text().replace(*edit))
    script_model(
        monkeypatch, tmp_path, [note_answer(("fact", "Two tries.", "Jobs run twice at most."))]
    )
    recapture(ws, [path])
    assert items(ws) == ([DECISION] if edit else ["Two tries."])
    assert f"user: {DECISION}" in notes(ws)[0]


def test_eight_first_runs_at_once_capture_once(ws, file, kb_process):
    append(file, user(DECISION))
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda _: kb_process("capture", file), range(8)))
    assert [(run.code, run.err) for run in runs] == [(0, "")] * 8
    assert items(ws) == [DECISION]


AWKWARD = [
    *("[[gone]]", "[a](b.md)", "![[x]]", "`", "```", "<!--", "%%", "---", "=======", "<<<<<<< a"),
    *("\n", "\n\n", "#", "\\", '"', "'", ": ", "^e0123456789", "\ud800", "\x1b", "\u2028", "\x85"),
    *("password:", "DB_PASSWORD=", "token=<your token>", "hunter2", "缓存", DECISION, "Never use"),
]


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=9), min_size=1, max_size=4))
def test_no_text_makes_a_note_that_the_gate_refuses(ws, file, messages):
    append(file, *(user(" ".join(words)) for words in messages))
    assert capture(ws, [file], dry_run=True).failed == []
    file.unlink()


def test_real_transcripts_compile_to_a_clean_vault(ws, kb, shared):
    files = [p for p in shared.glob("data/[ct]*/**/*.jsonl") if "payloads" not in p.name]
    assert kb("capture", *files).code == kb("compile").code == kb("lint").code == 0
    pages = "".join(page.text for page in ws.head().pages())
    assert "produce code" not in pages
    assert "MK_" not in "".join(notes(ws))


def test_a_session_killed_in_mid_turn_is_found(ws, kb, file):
    start(transcript_path=file)
    assert kb("status", "--json").json["pending"] == 0
    for said in (DECISION, RULE):
        append(file, user(said))
        assert str(file) in kb("status", "--json").json["pending_sources"]
        capture(ws)
        for entry in queued(ws.places):  # as the worker does once the session is idle
            dequeue(entry)
    assert sorted(items(ws)) == [RULE, DECISION]
    capture(ws)
    assert not queued(ws.places)
    send(payload("SessionEnd", transcript_path=file))
    assert not open_sessions(ws.places)


def test_an_open_session_is_not_watched_for_ever(ws, file):
    start(transcript_path=file)
    capture(ws)
    (entry,) = open_sessions(ws.places)
    os.utime(entry.events[0], (0, 0))
    capture(ws)
    assert not open_sessions(ws.places)


def test_a_named_transcript_stays_pending_after_a_bad_answer(ws, kb, file, monkeypatch):
    append(file, user(DECISION))
    with monkeypatch.context() as patch:
        patch.setenv("KB_BACKEND", "command")
        patch.setenv("KB_COMMAND", "echo Which log do you mean?")
        done = kb("capture", file, "--json")
    assert (done.code, done.json["failed"][0]["source"]) == (3, str(file))
    assert kb("status", "--json").json["pending"] == 1
    kb("compile")
    assert (items(ws), kb("status", "--json").json["pending"]) == ([DECISION], 0)


def test_one_batch_that_always_fails_does_not_block_the_later_ones(ws, file, monkeypatch, tmp_path):
    append(file, user("Look at this. " * 4000), user(DECISION))
    good = note_answer(("decision", DECISION, DECISION))
    script = script_model(monkeypatch, tmp_path, [*["Which log?"] * 6, good])
    assert capture(ws, [file]).failed and len(script.requests) == 3
    assert capture(ws).failed and items(ws) == [DECISION]
    script.add(note_answer())
    assert not capture(ws).failed and len(local_paths(ws.places)) == 2


def test_redo_learns_from_the_local_dialogue_what_offline_missed(
    ws, kb, file, monkeypatch, tmp_path
):
    casual = "hmm, jobs table then i guess, simpler to run"
    append(file, assistant("Kafka, or a jobs table?"), user(casual))
    capture(ws, [file])
    kb("compile")
    file.unlink()
    assert not wiki(ws)
    text = "A jobs table is simpler to run."
    answers = [note_answer(("decision", text, casual)), answer(draft("Queue", fact(casual, text)))]
    script = script_model(monkeypatch, tmp_path, answers)
    assert kb("compile", "--redo").code == 0
    assert "Kafka, or a jobs table?" in script.requests[0]["prompt"]
    assert casual in kb("blame", "queue").out
    assert (kb("compile", "--redo").code, len(script.requests)) == (0, 2)
