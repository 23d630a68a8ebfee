import shlex
import subprocess
from pathlib import Path

import pytest

from kbgit.base import inbox
from kbgit.base.errors import NeedsApproval
from kbgit.features.capture.run import capture
from kbgit.features.forget import run as forget_module
from kbgit.features.forget.run import forget
from kbgit.features.sync.automatic import sync_unattended
from kbgit.features.sync.erasing import replay as forget_replay
from kbgit.features.sync.pull import pull
from kbgit.features.sync.push import push
from kbgit.store.proposals import list_proposals
from kbgit.vault.publish import write
from kbgit.wiki import ledger
from kbgit.wiki.change import Change
from kbgit.wiki.clock import now
from kbgit.wiki.evidence import cite, make_evidence
from kbgit.wiki.note import Note, render_note
from tests.support import repository_model
from tests.support.compiling import answer, draft, fact
from tests.support.scripted import script_model
from tests.support.team import Team, places_of, plain_commit, sync, traces
from tests.support.transcripts import append, note_answer, tool_call, user
from tests.support.vaults import commit_code, commit_files, git, page, write_files

SECRET = "Plum_Orchard/77"
NOTE = "sessions/2026-01-05/supplier-talk.md"
QUOTE = make_evidence("user", "The supplier is Quillfeather Mills.", NOTE)
OTHER = make_evidence("user", "Invoices are due on the ninth.", NOTE)


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def forget_now(ws, what):
    return forget(ws, what, confirm=lambda plan: True)


def run(command):
    return subprocess.run(shlex.split(command), capture_output=True).returncode


def remote_history(team):
    return git(team.remote, "log", "-p", "kb/memory").lower()


def with_source(ws):
    note = render_note(Note("Supplier talk", evidence=(QUOTE, OTHER)))
    meta = {"sources": [NOTE], "stated_by": "user"}
    files = {
        NOTE: note,
        "wiki/supplier.md": page("Supplier", f"- {QUOTE.text} {cite(QUOTE)}", **meta),
        "wiki/billing.md": page(
            "Billing", f"- We pay the [[supplier]].\n- Due on the ninth day. {cite(OTHER)}", **meta
        ),
    }
    commit_files(ws, files)
    commit_files(ws, ledger.consume(ws.head(), NOTE, "offline"))
    write_files(ws.places.state, {"dialogue/supplier-talk.jsonl": f'{{"text": "{QUOTE.text}"}}\n'})


def test_text_goes_from_history_names_proposals_state_caches_and_backup(ws, kb):
    name = kb("remember", f"{SECRET} opens the staging gate", "--json").json["page"]
    commit_files(ws, {"wiki/gate.md": page("Gate", f"See [[{name[5:-3]}]].")})
    edits = {"wiki/idea.md": page("Idea", f"Change {SECRET} soon.")}
    write(ws, lambda head: Change("dream", "Add", head.commit, edits, approval="why"))
    write_files(ws.places.state, {"dialogue/x.jsonl": f'{{"text": "{SECRET}"}}\n'})
    write_files(ws.vault, {"wiki/held.md": f"---\ntitle: [\n---\n{SECRET}\n"})
    write_files(ws.vault, {".git/objects/ab/cd.lock": SECRET, ".git/kb-staged": SECRET})
    git(ws.vault, "tag", "-a", "-m", "Release", "v1")
    assert kb("search", "orchard").code == 0
    before = ws.store.head()

    asked = kb("forget", SECRET)
    assert asked.code == 4 and "mask the text" in asked.err and "orchard" not in asked.err.lower()
    assert kb("forget", SECRET, "-n").code == 0 and ws.store.head() == before
    done = kb("forget", "-", "--yes", stdin=SECRET + "\n")

    assert done.code == 0 and "force" not in done.out
    assert not traces("orchard", *places_of(ws))
    assert kb("search", "staging gate", "--json").json["results"]
    assert b"Change REDACTED soon" in list_proposals(ws.store)[0].change.edits["wiki/idea.md"]
    assert (ws.vault / "wiki/held.md").exists()
    (ws.vault / "wiki/held.md").unlink()
    assert kb("lint").code == 0 and not git(ws.vault, "status", "--porcelain")
    git(ws.vault, "fsck", "--strict")


def test_a_page_goes_under_every_name_with_its_quotes(ws, kb):
    with_source(ws)
    assert kb("mv", "supplier", "vendor").code == 0
    assert kb("forget", "vendor", "--yes").code == 0
    assert not traces("Quillfeather", *places_of(ws))
    assert ws.head().page_paths() == ["wiki/billing.md"] and OTHER.text in ws.head().page(NOTE).body
    assert "supplier.md" not in git(ws.vault, "log", "--all", "--format=", "--name-only")
    assert not ledger.pending_sources(ws.head()) and ledger.is_removed(ws.head(), QUOTE.id)
    assert kb("lint").code == 0


def test_a_page_that_was_already_removed(ws, kb):
    commit_files(ws, {"wiki/plan.md": page("Plan", "We buy Quillfeather in March.")})
    commit_files(ws, {"wiki/plan.md": None})
    assert kb("forget", "plan", "--yes").code == 0
    assert not traces("Quillfeather", *places_of(ws))


def test_a_source_goes_with_what_rests_on_it_alone(ws, kb):
    with_source(ws)
    done = kb("forget", NOTE, "--yes", "--json").json
    assert done["removed"] == [NOTE, "wiki/supplier.md"]
    for text in ("Quillfeather", "the ninth", "supplier-talk"):
        assert not traces(text, *places_of(ws))
    assert ws.head().read("wiki/billing.md") == page(
        "Billing", "- We pay the supplier.", stated_by="user"
    )
    assert kb("lint").code == 0


@pytest.mark.parametrize(
    ("what", "code"), [("", 2), ("ab", 2), ("wiki", 2), ("kb.yaml", 2), ("never was here", 1)]
)
def test_bad_requests_change_nothing(ws, kb, what, code):
    before = ws.store.head()
    assert kb("forget", what, "--yes").code == code and ws.store.head() == before


def test_an_interrupted_erasure_is_finished_later(ws, monkeypatch):
    commit_files(ws, {"wiki/a.md": page("A", SECRET)})
    monkeypatch.setattr(forget_module, "finish_erasing", lambda ws: None)
    forget_now(ws, SECRET)
    assert traces(SECRET, *places_of(ws))
    sync_unattended(ws)
    assert not traces(SECRET, *places_of(ws))


@pytest.fixture
def leaked(team):
    a, b = team.join("a"), team.join("b")
    files = {
        "wiki/gate.md": page("Gate", f"- The code is {SECRET}.\n- It is green."),
        "wiki/plum-orchard-77-works.md": page("Works", f"{SECRET} works."),
    }
    commit_files(a, files)
    sync(a, b)
    return a, b


def assert_forgotten_everywhere(team, *clones, word="orchard"):
    sync(*clones)
    assert word not in remote_history(team)
    for ws in clones:
        assert ws.store.head() == team.tip() and not traces(word, *places_of(ws))


def test_other_clones_replay_their_own_changes(team, leaked):
    a, b = leaked
    edited = page("Gate", f"- The code is {SECRET}.\n- It is green.\n- It squeaks.")
    commit_files(b, {"wiki/gate.md": edited, "wiki/copy.md": page("Copy", f"Also {SECRET}!")})
    (command,) = forget_now(a, SECRET).commands
    with pytest.raises(NeedsApproval) as refusal:
        push(a)
    assert "--force-with-lease" in command and command in refusal.value.hint
    assert not traces("orchard", *places_of(a))
    assert run(command) == 0
    pulled = pull(b)
    assert pulled.case == "replayed" and not pulled.disputes
    assert_forgotten_everywhere(team, a, b)
    assert "It squeaks" in a.head().page("wiki/gate.md").body and "wiki/copy.md" in a.head()


def test_a_pull_that_was_killed_before_it_erased_is_finished_by_the_next(leaked, monkeypatch):
    a, b = leaked
    assert run(*forget_now(a, SECRET).commands) == 0
    monkeypatch.setattr(forget_replay, "finish_erasing", lambda ws: None)
    pull(b)
    assert traces("orchard", *places_of(b))
    pull(b)
    assert not traces("orchard", *places_of(b))


def force_push(ws):
    with pytest.raises(NeedsApproval) as refusal:
        push(ws)
    assert run(refusal.value.hint.partition(": ")[2]) == 0


def test_work_pushed_before_the_force_is_kept(team, leaked):
    a, b = leaked
    (command,) = forget_now(a, SECRET).commands
    commit_files(b, {"wiki/late.md": page("Late", f"Late news of {SECRET}.")})
    push(b)
    assert run(command) != 0
    force_push(a)
    assert_forgotten_everywhere(team, a, b)
    assert b.head().page("wiki/late.md").body == "Late news of REDACTED.\n"


def test_two_people_forget_at_once(team, leaked):
    a, b = leaked
    c = team.join("c")
    commit_files(c, {"wiki/mine.md": page("Mine")})
    assert run(forget_now(a, SECRET).commands[0]) == 0
    forget_now(b, "is green")
    force_push(b)
    assert_forgotten_everywhere(team, a, b, c)
    assert_forgotten_everywhere(team, a, b, c, word="green")
    assert "wiki/mine.md" in a.head()


def test_a_plain_git_merge_does_not_bring_it_back(team, leaked):
    a, b = leaked
    assert run(forget_now(a, SECRET).commands[0]) == 0
    git(b.vault, "pull", "-q", "--no-rebase", "--no-edit", "-Xtheirs")
    assert_forgotten_everywhere(team, a, b)


def test_a_forgotten_page_stays_gone_though_another_clone_edited_it(team, leaked, kb):
    a, b = leaked
    plain_commit(
        b, {"wiki/gate.md": page("Gate", "It is green."), "wiki/b.md": page("B", "[[gate]]")}
    )
    assert run(forget_now(a, "gate").commands[0]) == 0
    assert_forgotten_everywhere(team, a, b, word="the code is")
    assert "wiki/gate.md" not in a.head() and kb("lint", cwd=a.code_root).code == 0
    commit_files(b, {"wiki/gate.md": page("Gate", "A new one.")})
    sync(b, a)
    assert "wiki/gate.md" in a.head()


def test_a_rollback_cannot_undo_a_forgetting(team, leaked, kb):
    a, b = leaked
    (command,) = forget_now(a, SECRET).commands
    kb("rollback", "HEAD", cwd=a.code_root)
    assert run(command) == 0
    assert_forgotten_everywhere(team, a, b)


def test_text_goes_from_what_ingestion_keeps(ws, kb, tmp_path, monkeypatch):
    code = '"""Talks to Quillfeather."""\ndef order():\n    """Order from Quillfeather Mills."""\n'
    commit_code(ws.code_root, {"quillfeather.py": code, "cli.py": "import quillfeather\n"})
    write_files(tmp_path, {"memo.md": "# Memo\n\nWe decided to buy paper from Quillfeather.\n"})
    assert kb("ingest", str(tmp_path / "memo.md"), "--yes").code == 0
    for name, value in repository_model.environment(tmp_path / "log").items():
        monkeypatch.setenv(name, value)
    assert kb("ingest", ".", "--yes").code == 0
    holders = {part for path in traces("Quillfeather", *places_of(ws)) for part in path.parts}
    assert {"generated", "answers", "outlines"} <= holders

    assert kb("forget", "--text", "Quillfeather", "--yes").code == 0

    assert not traces("Quillfeather", *places_of(ws))
    assert kb("status", "--json").json["pending"] == 0
    assert "changed-source" not in kb("lint", "--json").out


def test_a_packs_block_in_the_project_is_rewritten(ws, kb):
    assert kb("remember", "Never call Quillfeather on Fridays.").code == 0
    assert kb("pack", "build", "project").code == 0
    assert kb("pack", "export", "project", "--into", "AGENTS.md", "--yes").code == 0
    assert "Quillfeather" in (ws.code_root / "AGENTS.md").read_text()
    assert kb("forget", "--text", "Quillfeather", "--yes").code == 0
    assert "quillfeather" not in (ws.code_root / "AGENTS.md").read_text().lower()


def test_personal_text_goes_from_the_projects_caches(ws, kb, home):
    assert kb("init", "--global", "--agent", "none", "--backend", "offline", "--yes").code == 0
    assert kb("remember", "Never call Quillfeather.", "-p", str(home / "kb")).code == 0
    write_files(ws.places.cache, {"last-injection": "Never call Quillfeather."})
    assert "-p ~/kb" in kb("forget", "Quillfeather Mills", "--yes").err
    assert kb("forget", "--text", "Quillfeather", "--yes", "-p", str(home / "kb")).code == 0
    assert not traces("Quillfeather", home, *places_of(ws))


def test_state_keeps_its_names_and_numbers_whatever_is_forgotten(ws, kb):
    commit_files(ws, {"wiki/a.md": page("A", "The dialogue cost 0.125000 in all.")})
    files = {"dialogue/one.jsonl": "Hello.", "spend/2026-01-05.tsv": "0.125000"}
    write_files(ws.places.state, files)
    for text in ("dialogue", "0.125000"):
        assert kb("forget", "--text", text, "--yes").code == 0
    assert {name: Path(ws.places.in_state(name)).read_text() for name in files} == files


def test_addresses_on_this_machine_are_left_whole(ws, kb):
    assert kb("remember", "Never call Quillfeather.").code == 0
    inbox.enqueue(ws.places, "claude", "Stop", "/srv/quillfeather/talk.jsonl", "s", "/srv")
    database = b"SQLite format 3\0/srv/quillfeather/talk.jsonl"
    write_files(ws.places.state, {"positions.db": database})
    assert kb("forget", "--text", "Quillfeather", "--yes").code == 0
    assert [item.transcript for item in inbox.queued(ws.places)] == ["/srv/quillfeather/talk.jsonl"]
    assert Path(ws.places.in_state("positions.db")).read_bytes() == database


LONG = "We decided to buy from Quillfeather because their paper is Thistlewhite and never jams."


@pytest.fixture
def session(tmp_path):
    return tmp_path / "session.jsonl"


@pytest.mark.parametrize("target", ["note", "page", "text"])
def test_a_long_sentence_goes_from_shortened_subjects_titles_and_names(ws, kb, session, target):
    (note,) = capture(ws, [append(session, user(LONG))]).notes
    (compiled,) = kb("compile", "--json").json["pages"]
    assert "…" in git(ws.vault, "log", "--format=%s")
    what = {"note": note, "page": compiled, "text": LONG}[target]
    assert kb("forget", what, "--yes").code == 0
    for words in ("their paper", "decided-to-buy", "decided to buy"):
        assert not traces(words, *places_of(ws))
    assert kb("lint").code == 0 and kb("status", "--json").json["pending"] == 0


def test_text_that_a_subject_cuts_in_two_goes(ws, kb, session):
    said = "We decided to buy the paper from the mill called Thistlewhite and Sons."
    capture(ws, [append(session, user(said))])
    assert "Thistlewhi…" in git(ws.vault, "log", "--format=%s")
    assert kb("forget", "Thistlewhite", "--yes").code == 0
    assert not traces("Thist", *places_of(ws))


def test_a_page_takes_a_models_wording_of_it_out_of_the_note(
    ws, kb, session, monkeypatch, tmp_path
):
    item = "Quillfeather supplies all paper."
    page_answer = answer(draft("Paper supplier", fact(LONG, "The paper is from Quillfeather.")))
    script_model(monkeypatch, tmp_path, [note_answer(("decision", item, LONG)), page_answer])
    capture(ws, [append(session, user(LONG))])
    kb("compile")
    assert kb("forget", "paper-supplier", "--yes").code == 0
    assert not traces("Quillfeather", *places_of(ws))


def test_a_short_name_goes_from_subjects(ws, kb):
    assert kb("remember", "Lawyers meet on Tuesdays.", "--title", "Divorce").code == 0
    assert kb("forget", "divorce", "--yes").code == 0
    assert not traces("divorce", *places_of(ws))


@pytest.mark.parametrize("also", [[], ["Never run migrations against the replica."]])
def test_a_note_goes_with_all_that_this_machine_kept(ws, project, kb, session, home, also):
    write_files(project, {"letter.txt": "I resign, as Quillfeather pays more.\n"})
    asked = user("help me tell the board about Quillfeather", timestamp=now())
    done = capture(
        ws, [append(session, asked, tool_call("Write", file_path="letter.txt"), *map(user, also))]
    )
    before = ws.store.head()
    assert len(traces("Quillfeather", *places_of(ws))) >= 4
    assert kb("forget", *done.notes, *done.local_notes, "--yes").code == 0
    assert not traces("Quillfeather", home, *places_of(ws))
    assert (ws.store.head() == before) == (not also)
    assert kb("capture", session).out == "Nothing new to capture\n"


def test_pull_and_status_say_when_plain_git_brought_it_back_to_the_remote(team, leaked, kb):
    def removal(ws):
        return kb("status", "--json", cwd=ws.code_root).json["removal_command"]

    a, b = leaked
    (command,) = forget_now(a, SECRET).commands
    assert removal(a) == command
    assert run(command) == 0 and removal(a) == ""
    git(b.vault, "pull", "-q", "--no-rebase", "--no-edit", "-Xtheirs")
    git(b.vault, "push", "-q")
    assert "orchard" in remote_history(team)
    assert removal(b).startswith("kb pull && git")

    said = kb("pull", cwd=a.code_root).out
    assert removal(a) and removal(a) in said and removal(a) in kb("status", cwd=a.code_root).out
    assert run(removal(a)) == 0
    assert "--force" not in kb("pull", cwd=a.code_root).out and removal(a) == ""
    assert_forgotten_everywhere(team, a, b)


def test_a_page_that_stays_loses_the_summary_that_a_forgotten_source_gave_it(ws, kb):
    meta = {"sources": [NOTE], "summary": "All paper comes from Quillfeather."}
    first = f"- {QUOTE.text} {cite(QUOTE)}"
    commit_files(ws, {NOTE: render_note(Note("Talk", evidence=(QUOTE,)))})
    for body in (first, f"{first}\n- We order monthly."):
        commit_files(ws, {"wiki/paper.md": page("Paper", body, **meta)})
    assert kb("forget", NOTE, "--yes").code == 0
    assert not traces("Quillfeather", *places_of(ws))
    assert ws.head().read("wiki/paper.md") == page("Paper", "- We order monthly.")
