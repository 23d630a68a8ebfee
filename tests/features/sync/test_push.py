import pytest

from kbgit.base import inbox
from kbgit.base.errors import KbError, Rejected
from kbgit.features.sync import push as push_module
from kbgit.features.sync.push import push
from kbgit.features.sync.push_scan import scan_outgoing
from kbgit.store.proposals import list_proposals
from kbgit.vault.publish import write
from kbgit.vault.workspace import open_workspace
from kbgit.wiki.change import Change
from tests.support.scripted import script_model
from tests.support.team import Team, plain_commit
from tests.support.transcripts import append, user
from tests.support.vaults import commit_files, git, make_workspace, page

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "Zz9Yy8"


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def test_shows_what_becomes_visible_and_asks_until_private(team, kb):
    ws = make_workspace(team.clone("a"))
    commit_files(ws, {"wiki/old.md": page("Old"), "wiki/cache.md": page("Cache")})
    commit_files(ws, {"attachments/one.txt": "same", "attachments/two.txt": "same"})
    commit_files(ws, {"wiki/old.md": None})
    asked = kb("push", cwd=ws.code_root)
    assert asked.code == 4 and "--yes" in asked.err and not team.tip()
    assert "wiki/cache.md" in asked.err and "wiki/old.md (deleted, but in the history)" in asked.err
    assert kb("push", "--dry-run", "--json", cwd=ws.code_root).json["commits"] == 4
    assert "one.txt" in asked.err and "two.txt" in asked.err
    assert not team.tip()
    assert kb("push", "--yes", "--json", cwd=ws.code_root).json["commit"] == team.tip()
    commit_files(ws, {"wiki/b.md": page("B")})
    assert kb("push", cwd=ws.code_root).code == 4
    assert kb("push", "--private", cwd=ws.code_root).code == 0
    commit_files(ws, {"wiki/c.md": page("C")})
    assert kb("push", cwd=ws.code_root).code == 0
    assert team.tip() == ws.store.head()
    assert kb("push", cwd=ws.code_root).out == "Nothing to push\n"


def test_a_separate_remote_and_branch_ask_again(team, kb):
    ws = team.join("a")
    git(team.root, "init", "-q", "--bare", "other.git")
    ws.settings.set("remote", "../other.git")
    ws.settings.set("branch", "notes")
    assert kb("push", cwd=ws.code_root).code == 4
    assert kb("push", "--yes", cwd=ws.code_root).code == 0
    assert git(team.root / "other.git", "rev-parse", "notes") == ws.store.head()


@pytest.mark.parametrize("in_message", [False, True])
def test_a_secret_in_any_outgoing_commit_stops_it(team, kb, in_message):
    ws = team.join("a")
    before = team.tip()
    body, message = ("Fine.", f"Use {TOKEN}") if in_message else (f"Use {TOKEN}", "Edit")
    plain_commit(ws, {"wiki/key.md": page("Key", body)}, message)
    plain_commit(ws, {"wiki/key.md": page("Key", "Ask for the token.")})
    run = kb("push", "--yes", cwd=ws.code_root)
    assert (run.code, team.tip()) == (1, before)
    assert "holds a secret" in run.err and TOKEN not in run.err + run.out
    assert kb("forget", "--secrets", "--yes", cwd=ws.code_root).code == 0
    assert kb("push", cwd=ws.code_root).code == 0


def test_losing_a_race_merges_and_tries_again(team, monkeypatch):
    a, b = team.join("a"), team.join("b")
    commit_files(a, {"wiki/a.md": page("A")})
    commit_files(b, {"wiki/b.md": page("B")})
    send = push_module.transport.send

    def after_the_other(*args):
        monkeypatch.setattr(push_module.transport, "send", send)
        push(b)
        return send(*args)

    monkeypatch.setattr(push_module.transport, "send", after_the_other)
    assert push(a).commit == team.tip()
    assert a.head().page_paths() == ["wiki/a.md", "wiki/b.md"]


def test_a_proposal_becomes_a_branch(team, kb):
    ws = team.join("a")
    edits = {"wiki/idea.md": page("Idea")}
    parked = write(ws, lambda head: Change("dream", "Add", head.commit, edits, approval="why"))
    before = team.tip()
    assert kb("push", "--proposal", parked.proposal, cwd=ws.code_root).code == 0
    branch = f"kb/memory-proposal-{parked.proposal}"
    assert git(team.remote, "diff", "--name-only", "kb/memory", branch) == "wiki/idea.md"
    assert team.tip() == before
    assert kb("push", "--proposal", "nope", cwd=ws.code_root).code == 1


def test_errors_name_the_next_step(ws, kb, tmp_path):
    assert "kb config remote" in kb("push").err
    ws.settings.set("remote", str(tmp_path / "missing.git"))
    run = kb("push", "--yes")
    assert run.code == 3 and "missing.git" in run.err
    ws.settings.set("branch", "two words")
    assert kb("push").code == 2


def test_the_code_branch_is_never_taken_for_memory(team, kb):
    ws = make_workspace(team.clone("a"))
    ws.settings.set("branch", "main")
    before = team.tip("main")
    assert "not a kb vault" in kb("push", "--yes", cwd=ws.code_root).err
    assert team.tip("main") == before and "app.py" not in ws.head()


def test_personal_pages_never_go_to_a_teams_remote(team, kb, home):
    ws = team.join("a")
    assert kb("init", "--global", "--agent", "none", "--yes", cwd=home).code == 0
    assert kb("remember", "I like tabs", "--global", cwd=ws.code_root).code == 0
    personal = open_workspace(home / "kb")
    with pytest.raises(KbError, match="no remote"):
        push(open_workspace(home / "kb", ws.code_root), private=True)
    personal.settings.set("remote", str(team.remote))
    with pytest.raises(KbError, match="personal pages never go"):
        push(personal, private=True)
    assert not push(ws).commits
    git(team.root, "init", "-q", "--bare", "mine.git")
    personal.settings.set("remote", str(team.root / "mine.git"))
    assert push(personal, private=True).commit


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_a_proposal_that_was_merged_as_a_pull_request_stops_waiting(team, how):
    ws, host = team.join("a"), team.join("host")

    def propose(name):
        edits = {f"wiki/{name}.md": page(name)}
        return write(ws, lambda head: Change("dream", "Add", head.commit, edits, approval="why"))

    taken, waiting = propose("taken"), propose("waiting")
    branch = push(ws, proposal=taken.proposal).branch
    git(host.vault, "pull", "-q", "--no-rebase", "--no-commit", how, "origin", branch)
    git(host.vault, "commit", "-qm", "Accept", "--no-verify")
    push(host)
    assert push(ws).pulled[0].pages == ("wiki/taken.md",)
    assert [proposal.id for proposal in list_proposals(ws.store)] == [waiting.proposal]


def test_a_secret_in_a_name_that_a_file_once_had_stops_it(team, kb):
    ws = team.join("a")
    before = team.tip()
    plain_commit(ws, {"wiki/key.md": page("Key")})
    for old, new in (("key", TOKEN), (TOKEN, "key")):
        git(ws.vault, "mv", f"wiki/{old}.md", f"wiki/{new}.md")
        git(ws.vault, "commit", "-q", "--no-verify", "-m", "Rename")
    run = kb("push", "--yes", cwd=ws.code_root)
    assert (run.code, team.tip()) == (1, before)
    assert "has a secret in its name" in run.err and TOKEN not in run.err + run.out
    assert kb("forget", "--secrets", "--yes", cwd=ws.code_root).code == 0
    assert kb("push", cwd=ws.code_root).code == 0


def test_the_preview_shows_the_new_text_of_every_version(team, kb):
    ws = make_workspace(team.clone("a"))
    commit_files(ws, {"wiki/plan.md": page("Plan", "We ship in May.")})
    first = kb("push", cwd=ws.code_root).err
    assert "| We ship in May." in first and len(first.splitlines()) < 60
    kb("push", "--yes", cwd=ws.code_root)
    plain_commit(ws, {"wiki/plan.md": page("Plan", "We ship in May.\n\nSales doubt it.")}, "Vent")
    rows = "\n\n".join(f"Step {number}." for number in range(100))
    commit_files(
        ws, {"wiki/plan.md": page("Plan", "We ship in May."), "wiki/b.md": page("B", rows)}
    )
    asked = kb("push", cwd=ws.code_root).err
    assert "| Sales doubt it." in asked and "| Vent" in asked and "in May" not in asked
    assert "Step 99." not in asked and "more lines" in asked
    assert "Step 99." in kb("push", "--dry-run", cwd=ws.code_root).out


def end_session(ws, tmp_path):
    said = user("We decided to use Postgres for the job queue.", cwd=ws.code_root)
    file = append(tmp_path / "session.jsonl", said)
    inbox.enqueue(ws.places, "claude", "SessionEnd", str(file), "s", str(ws.code_root))


def test_a_session_that_just_ended_is_finished_first(team, kb, tmp_path):
    ws = team.join("a")
    end_session(ws, tmp_path)
    assert "1 queued session" in kb("push", "--dry-run", cwd=ws.code_root).err
    assert kb("push", "--yes", cwd=ws.code_root).code == 0
    assert "postgres" in git(team.remote, "ls-tree", "--name-only", "kb/memory", "wiki/")
    assert not inbox.queued(ws.places)


def test_a_session_that_fails_does_not_hold_up_the_rest(team, kb, tmp_path, monkeypatch):
    ws = team.join("a")
    commit_files(ws, {"wiki/b.md": page("B")})
    end_session(ws, tmp_path)
    script_model(monkeypatch, tmp_path, ["Which log do you mean?"])
    run = kb("push", "--yes", cwd=ws.code_root)
    assert (run.code, team.tip()) == (0, ws.store.head())
    assert "left for a later push" in run.err and inbox.queued(ws.places)


def test_status_counts_the_commits_that_the_remote_lacks(team, kb):
    ws = make_workspace(team.clone("a"))
    counts = [kb("status", "--json", cwd=ws.code_root).json["unpushed"]]
    push(ws, private=True)
    counts.append(kb("status", "--json", cwd=ws.code_root).json["unpushed"])
    for name in "ab":
        commit_files(ws, {f"wiki/{name}.md": page(name)})
    counts.append(kb("status", "--json", cwd=ws.code_root).json["unpushed"])
    assert counts == [1, 0, 2]


def test_a_secret_in_a_binary_file_that_looks_like_utf16_is_found(ws):
    wide = "Résumé of the build\n".encode("utf-16-le") * 40
    data = wide + b"\n token = ghp_" + b"a1B2c3D4e" * 4 + b"\n" + wide
    commit = ws.store.build_commit([ws.store.head()], {"attachments/tool.bin": data}, "Add\n")
    with pytest.raises(Rejected, match=r"tool\.bin:[0-9]+ holds a secret"):
        scan_outgoing(ws.store, [commit], "")
