import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kbgit
from kbgit import NeedsApproval, NotFound, Source, Vault
from tests.support.team import Team, plain_commit, sync
from tests.support.transcripts import append, assistant, user
from tests.support.vaults import commit_code, commit_files, git, make_project, page, write_files

DOCS = Path(__file__).parents[1] / "docs"


def test_every_public_name_loads_and_importing_kb_loads_nothing():
    assert all(getattr(kbgit, name).__name__ == name for name in kbgit.__all__)
    script = "import sys, kbgit; print([m for m in sys.modules if m.startswith('kbgit.')])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_vault_opens_by_its_folder_or_its_project(project, home, monkeypatch):
    made = Vault.init(project)
    monkeypatch.chdir(home)
    assert Vault.open(project).path == Vault.open(project / ".kb").path == made.path
    assert not (home / ".claude").exists()


def test_the_operations_work_together(project):
    vault = Vault.init(project)
    saved = vault.remember("The widget count stays at one.", type="decision", refs="app.py")
    vault.remember("A widget is painted blue.", title="Paint", tags=["domain/ui"])
    results = vault.search("widget", limit=3)
    assert [hit.path for hit in results.of_type("decision")] == [saved.page]
    assert "Paint" in results.to_context_string()
    assert [hit.title for hit in vault.search("widget", tags="domain/ui")] == ["Paint"]
    commit_code(project, {"app.py": "x = 2\n"})
    assert [page.path for page in vault.stale().pages] == [saved.page]
    assert vault.why("app.py").pages[0].state == "stale"
    vault.verify(saved.page)
    assert vault.show(saved.page).state == "fresh"
    assert vault.mv("Paint", "colour").page == "wiki/colour.md"
    assert vault.rm("colour").summary == "-1 learning"
    assert vault.rollback().summary == vault.diff().summary == "+1 learning"
    assert [entry.op for entry in vault.log(limit=2).commits] == ["rollback", "rm"]
    assert vault.blame(saved.page).statements[0].commit == saved.commit
    assert "widget count" in vault.context().text
    assert vault.ask("What colour is a widget painted?").citations[0].title == "Paint"
    assert (vault.status().pages, vault.proposals(), vault.disputes()) == (2, [], [])
    with pytest.raises(NotFound):
        vault.show("nothing like it")


def test_upkeep_and_the_site(project, tmp_path):
    vault = Vault.init(project)
    text = "---\ntitle: {}\ntype: learning\n{}---\n{}\n"
    same = "The cache must be warmed before the nightly export starts."
    pages = {
        "wiki/a.md": text.format("Warm the cache", "", same),
        "wiki/b.md": text.format("Cache warming", "", same),
        "wiki/old.md": text.format("Old", "status: archived\n", "Ships sail at dawn."),
    }
    write_files(vault.path, pages)
    vault.commit()
    assert vault.reorganize(yes=True).outcome.commit == vault.log(ops="reorganize").commits[0].id
    assert [page.path for page in vault.archived()] == ["wiki/old.md"]
    assert (vault.restore("old").pages, vault.dream().items) == (("wiki/old.md",), ())
    site = vault.view(tmp_path / "site")
    assert (site.pages, site.index.is_file()) == (2, True)


def test_a_dry_run_of_ingest_writes_nothing(project):
    vault = Vault.init(project)
    write_files(project, {"notes.md": "# Notes\n\nWe decided to deploy only from the main branch."})
    head = vault.status().commit
    assert vault.extract(Source.file("notes.md")).documents
    vault.ingest(Source.file("notes.md"), dry_run=True)
    assert vault.status().commit == head
    vault.ingest(Source.file("notes.md"))
    assert len(vault.search("deploy main branch")) > 0


def test_what_cannot_be_undone_needs_a_yes(project, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git(project, "remote", "add", "origin", str(tmp_path / "remote.git"))
    git(project, "push", "-q", "origin", "main")
    vault = Vault.init(project)
    page = vault.remember("The launch is on Tuesday").page
    for call in (vault.push, lambda: vault.forget(page)):
        with pytest.raises(NeedsApproval):
            call()
    assert vault.push(yes=True).commit == git(tmp_path / "remote.git", "rev-parse", "kb/memory")


def test_the_manual_lists_every_method_and_its_example_runs(project):
    manual = (DOCS / "python.md").read_text()
    assert [name for name in vars(Vault) if name[0] != "_" and f"`{name}(" not in manual] == []
    Vault.init(project)
    scope = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], scope)
    assert scope["results"][0].type == "decision"


def test_compile_takes_in_a_dropped_file_as_the_command_does(ws):
    write_files(ws.vault, {"raw/clip.md": "# Deploys\n\nNever deploy on Fridays.\n"})
    assert Vault.open(ws.vault).compile().pages


def test_a_session_becomes_a_source_and_then_a_page(ws, tmp_path):
    vault = Vault.open(ws.vault)
    transcript = tmp_path / "session.jsonl"
    append(transcript, user("Decision: we use Postgres for the job queue."), assistant("Noted."))
    (note,) = vault.capture(transcript).notes
    assert len(vault.sources(pending=True)) == 1
    assert vault.compile().sources == (note,)
    assert vault.sources(pending=True) == []
    assert "Postgres" in vault.map().to_context_string()


def test_import_and_the_checks(ws, tmp_path):
    vault = Vault.open(ws.vault)
    write_files(tmp_path, {"notes/ships.md": "# Ships\n\nShips sail at dawn.\n"})
    vault.import_path(tmp_path / "notes")
    assert vault.search("ships sail")[0].title == "Ships"
    linked = {
        "wiki/rollback-plans.md": page("Plans"),
        "wiki/deploy.md": page("Deploy", "See [[rollback-plan]]."),
    }
    plain_commit(ws, linked)
    assert "dead-link" in {finding.rule for finding in vault.lint().findings}
    assert "dead-link" in {finding.rule for finding in vault.fix().fixed}
    assert "dead-link" not in {finding.rule for finding in vault.lint().findings}
    assert len(vault.graph().edges) == 1
    assert {check.name: check.level for check in vault.doctor()}["vault"] == "ok"


def test_an_agents_change_and_a_refresh_with_nothing_stale(ws, monkeypatch):
    vault = Vault.open(ws.vault)
    change = {"pages": [{"title": "Tides", "type": "concept", "text": "Tides turn twice a day."}]}
    vault.submit({"reason": "Learned today", **change})
    assert vault.search("tides")[0].title == "Tides"
    monkeypatch.setenv("KB_BACKEND", "command")
    monkeypatch.setenv("KB_COMMAND", "false")
    assert vault.refresh().pages == ()


def test_a_pack_goes_to_another_vault_once_it_is_accepted(ws, kb, tmp_path):
    vault = Vault.open(ws.vault)
    vault.remember("Refresh tokens are single-use.", type="decision", tags="domain/auth")
    version = vault.build_pack("auth", tags="domain/auth").version
    assert {pack.name: pack.version for pack in vault.packs()}["auth"] == version
    assert "single-use" in vault.pack("auth").text
    folder = str(tmp_path / "pack")
    kb("pack", "export", "auth", "--out", folder)

    vault = Vault.init(make_project(tmp_path / "other"))
    proposal = vault.install_pack(folder).proposal
    assert vault.accept(proposal, dry_run=True).paths and not vault.search("refresh tokens")
    vault.reject(proposal)
    assert vault.proposals() == []
    assert vault.accept(vault.install_pack(folder).proposal).commit
    assert vault.search("refresh tokens")


def test_a_pull_leaves_a_dispute_to_settle(tmp_path):
    team = Team(tmp_path)
    ours, theirs = team.join("ours"), team.join("theirs")
    commit_files(ours, {"wiki/cache.md": page("Cache", "The TTL is five.")})
    sync(ours, theirs)
    commit_files(theirs, {"wiki/cache.md": page("Cache", "The TTL is six.")})
    commit_files(ours, {"wiki/cache.md": page("Cache", "The TTL is two.")})
    sync(theirs)
    vault = Vault.open(ours.code_root)
    vault.pull()
    (dispute,) = vault.disputes()
    vault.settle(dispute.id, dispute.versions.index("The TTL is six.") + 1)
    assert ours.head().page("wiki/cache.md").body.strip() == "The TTL is six."


def test_this_file_calls_every_public_method():
    called = {
        node.func.attr
        for node in ast.walk(ast.parse(Path(__file__).read_text()))
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        if ast.unparse(node.func.value) in ("vault", "Vault")
    }
    assert [name for name in dir(Vault) if name[0] != "_" and name not in called] == []
