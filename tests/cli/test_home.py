from kbgit.cli.registry import DAILY
from tests.support.anchored import CHANGED, CODE, FILE, PAGE, REF, anchor_page
from tests.support.vaults import commit_code, git, page, write_files


def test_help_leads_with_the_daily_commands(kb):
    first = kb("--help").out.partition("Every day:\n")[2].partition("\n\n")[0]
    assert [line.split()[0] for line in first.splitlines()] == list(DAILY)


def test_outside_a_project_bare_kb_is_help(kb):
    assert kb().out == kb("--help").out


def test_a_project_with_no_vault_is_told_to_init(project, kb):
    assert "Next: run `kb init`" in kb().out
    kb("init", "--global", "--agent", "none", "--yes")
    assert "no memory yet" in kb().out


def test_bare_kb_gives_the_status_and_one_next_step(ws, kb):
    write_files(ws.vault, {"wiki/a.md": page("A")})
    run = kb()
    assert (run.code, run.out.count("Next:")) == (0, 1)
    assert "Back end" in run.out and "Next: run `kb commit`" in run.out


def test_a_page_that_the_code_has_left_is_the_next_step(project, ws, kb):
    commit_code(project, {FILE: CODE})
    anchor_page(ws, REF)
    commit_code(project, {FILE: CHANGED})
    assert "Next: run `kb review`" in kb().out
    kb("verify", PAGE)
    assert "Next: run `kb review`" not in kb().out


def test_outdated_hooks_are_the_next_step(project, kb, home):
    kb("init", "--yes")
    assert "Next: work with your agent" in kb().out
    settings = home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace("kbgit/hook/", "older/kbgit/hook/"))
    assert "Next: run `kb init` to bring" in kb().out
    settings.write_text("{")
    assert "Next: run `kb doctor`" in kb().out


def test_a_push_is_advised_only_with_pages_and_to_the_teams_remote(project, kb, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", str(project), "code.git")
    git(project, "remote", "add", "origin", str(tmp_path / "code.git"))
    kb("init", "--yes")
    assert "Next: work with your agent" in kb().out
    kb("remember", "Never deploy on a Friday")
    assert "Next: run `kb push`" in kb().out
    write_files(project, {".kb-remote": f"remote: {tmp_path / 'memory.git'}\n"})
    assert "Next: run `kb init --remote " in kb().out
