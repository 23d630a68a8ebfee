"""Notes that kb 0.1 committed whole are cut down to what was learned."""

import shlex
import subprocess

import pytest

from kbgit.base.git import GitError
from kbgit.features.capture import dialogue
from kbgit.features.compile.language.sentences import Passage
from kbgit.features.sync.automatic import sync_unattended
from kbgit.features.sync.pull import pull
from kbgit.features.sync.push import push
from kbgit.vault.local_notes import local_paths
from kbgit.vault.publish import write
from kbgit.wiki import ledger
from kbgit.wiki.change import Change
from kbgit.wiki.evidence import make_evidence
from kbgit.wiki.note import Note, NoteItem, render_note
from kbgit.wiki.snapshot import hash_blob
from tests.support.compiling import answer
from tests.support.scripted import script_model
from tests.support.team import Team, places_of, sync, traces
from tests.support.transcripts import note_answer
from tests.support.vaults import commit_files, git, make_workspace, page, write_files

LETTER = "help me write my resignation letter before the board meets on Friday morning"
DECISION = "We decided to use Postgres for the job queue."
CHORE = "TODO: phone the dentist."


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def old_note(ws, prompt, *items, time="100000"):
    """Commit a note and keep its dialogue, as kb 0.1 did. Each item is (kind, sentence)."""
    path = f"sessions/2026-03-01/{time}-{'-'.join(prompt.split()[:5])}-ab{time[:4]}.md"
    quotes = tuple(make_evidence("user", text) for _, text in items)
    note = Note(
        title=prompt[:70],
        context=f"Began with: {prompt}",
        exchanges=(f"User: {prompt}",),
        items=tuple(
            NoteItem(kind, q.text, (q.id,)) for (kind, _), q in zip(items, quotes, strict=True)
        ),
        evidence=quotes,
        files=(f"{prompt.split()[4]}.txt",),
        meta={"created": "2026-03-01T10:00:00Z", "session": time, "made_by": "offline"},
    )
    data, subject = render_note(note), f"Capture: {prompt[:59]}…"
    write(ws, lambda head: Change("capture", subject, head.commit, {path: data}, (path,)))
    said = tuple(Passage("user", text) for text in (prompt, *(text for _, text in items)))
    dialogue.save_dialogue(ws.places, dialogue.Dialogue(path, hash_blob(data), (time,), said))
    return path


def old_sessions(ws, kb):
    old_note(ws, LETTER, time="090000")
    path = old_note(ws, LETTER, ("decision", DECISION), ("action", CHORE))
    assert kb("compile", cwd=ws.code_root).code == 0
    return path


def published(team):
    """Everything that the remote's branch reaches."""
    return git(team.remote, "log", "-p", "--stat=300", "kb/memory").lower()


def push_with_git(team, ws):
    git(ws.vault, "push", "-q", "--no-verify", str(team.remote), "HEAD:kb/memory")


def run_printed(result):
    (command,) = result.json["commands"]
    subprocess.run(shlex.split(command), check=True, capture_output=True)


def assert_whole(ws, kb):
    assert kb("lint", cwd=ws.code_root).code == 0
    (decision,) = (path for path in ws.head().page_paths() if "postgres" in path)
    assert DECISION in kb("blame", decision, cwd=ws.code_root).out
    assert not ledger.pending_sources(ws.head())
    assert not git(ws.vault, "status", "--porcelain")


def test_a_plain_git_push_of_an_old_note_is_refused(team, kb):
    ws = team.join("a")
    old_sessions(ws, kb)
    with pytest.raises(GitError, match="kb push"):
        git(ws.vault, "push", "-q")
    assert "resignation" not in published(team)


@pytest.mark.parametrize("automatic", [False, True])
def test_unpushed_notes_are_cut_down_before_they_leave(team, kb, automatic):
    ws = team.join("a")
    before = team.tip()
    old_sessions(ws, kb)
    write_files(ws.vault, {"daily/2026-04-01.md": "My own day.\n"})
    if automatic:
        ws.settings.set("auto_sync", "true")
        sync_unattended(ws)
    else:
        assert kb("push", cwd=ws.code_root).code == 0
    assert team.tip() == ws.store.head()
    assert git(ws.vault, "merge-base", before, "HEAD") == before
    assert "postgres" in published(team)
    assert not traces("resignation", team.remote) + traces("dentist", team.remote)
    assert published(team).count("kb-op: capture") == 1
    assert_whole(ws, kb)
    sources = kb("sources", "--json", cwd=ws.code_root).json["sources"]
    assert [(s["state"], LETTER in s["context"], s["actions"]) for s in sources] == [
        ("local", True, []),
        ("compiled", True, [CHORE]),
    ]
    assert (ws.vault / "daily/2026-04-01.md").read_text() == "My own day.\n"
    assert kb("push", cwd=ws.code_root).out == "Nothing to push\n"


def test_a_dry_run_shows_the_cut_notes_and_changes_nothing(team, kb):
    ws = make_workspace(team.clone("a"))
    old_sessions(ws, kb)
    before = ws.store.head()
    shown = kb("push", "--dry-run", cwd=ws.code_root).out
    assert DECISION in shown and "resignation" not in shown
    assert (ws.store.head(), local_paths(ws.places)) == (before, [])


def test_redo_still_reads_the_sessions_of_cut_notes(team, kb, monkeypatch, tmp_path):
    ws = team.join("a")
    old_sessions(ws, kb)
    push(ws)
    found = note_answer(("decision", "Postgres holds the jobs.", DECISION))
    script = script_model(monkeypatch, tmp_path, [note_answer(), found, answer()])
    assert kb("compile", "--redo", cwd=ws.code_root).code == 0
    assert [request["task"] for request in script.requests] == ["capture", "capture", "compile"]


def test_a_rollback_and_a_proposal_lose_the_prompt_too(team, kb):
    ws = team.join("a")
    path = old_sessions(ws, kb)
    edits = {"wiki/idea.md": page("Idea", "Try it.", sources=[path])}
    subject = f"Compile: {LETTER[:59]}…"
    write(ws, lambda head: Change("compile", subject, head.commit, edits, (path,), approval="why"))
    assert kb("rollback", ws.store.head(), cwd=ws.code_root).code == 0
    (proposal,) = kb("status", "--json", cwd=ws.code_root).json["proposals"]
    push(ws, proposal=proposal)
    push(ws)
    assert not traces("resignation", team.remote)
    for named in git(ws.vault, "log", "--format=%(trailers:key=Kb-Reverts,valueonly)").split():
        git(ws.vault, "cat-file", "-e", named)


def test_pushed_notes_stay_until_the_command_cuts_them_and_teammates_follow(team, kb):
    a, b = team.join("a"), team.join("b")
    old_sessions(a, kb)
    push_with_git(team, a)
    pull(b)
    commit_files(b, {"wiki/first.md": page("First")})
    sync(b, a)
    assert "resignation" in published(team)
    old_note(b, "draft a note about my divorce", ("rule", "Never skip the tests."), time="110000")
    old_note(b, "what should I tell the landlord", time="120000")
    assert kb("compile", cwd=b.code_root).code == 0

    assert kb("forget", "--old-notes", cwd=a.code_root).code == 4
    run_printed(kb("forget", "--old-notes", "--yes", "--json", cwd=a.code_root))
    assert pull(b).case == "replayed"
    sync(b, a)

    for word in ("resignation", "dentist", "divorce", "should-i", "landlord"):
        assert word not in published(team)
    assert not traces("resignation", *places_of(b)) and traces("landlord", b.places.state)
    assert traces("resignation", a.places.state) and not traces("landlord", *places_of(a))
    for ws in (a, b):
        assert ws.store.head() == team.tip()
        assert len(ws.head().page_paths()) == 3 and len(ws.head().page_paths("sessions/")) == 2
        assert_whole(ws, kb)
    again = kb("forget", "--old-notes", "--yes", cwd=b.code_root)
    assert again.out == "Every session note holds only what was learned\n"


def test_two_people_run_the_command_at_once(team, kb):
    a, b = team.join("a"), team.join("b")
    old_sessions(a, kb)
    push_with_git(team, a)
    first, _ = (kb("forget", "--old-notes", "--yes", "--json", cwd=ws.code_root) for ws in (a, b))
    run_printed(first)
    sync(b, a)
    assert "resignation" not in published(team)
    assert_whole(b, kb)


def test_the_forced_push_after_a_forgetting_takes_no_old_note_along(team, kb):
    ws = team.join("a")
    commit_files(ws, {"wiki/plan.md": page("Plan", "We buy Quillfeather.")})
    push(ws)
    old_sessions(ws, kb)
    run_printed(kb("forget", "Quillfeather", "--yes", "--json", cwd=ws.code_root))
    assert "resignation" not in published(team) and "postgres" in published(team)


def test_the_command_works_without_a_remote_and_keeps_hand_edits(ws, kb):
    path = old_note(ws, LETTER, ("decision", DECISION))
    commit_files(ws, {path: ws.head().read(path) + b"\n## Afterwards\n\nIt worked well.\n"})
    assert kb("forget", "--old-notes", "--yes").code == 0
    (note,) = ws.head().pages("sessions/")
    assert [section.heading for section in note.sections] == ["Decisions", "Evidence", "Afterwards"]
    assert not traces("resignation", ws.vault / ".git")
