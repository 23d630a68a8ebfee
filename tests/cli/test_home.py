from kbgit.cli.registry import DAILY
from tests.support.vaults import page, write_files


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
