"""What a person sees, on a real pseudo-terminal."""

import pytest

from tests.support.compiling import add_note
from tests.support.terminal import on_terminal
from tests.support.vaults import commit_files, page


@pytest.fixture(autouse=True)
def remembered(ws, kb):
    kb("remember", "Retry policy", "--ref", "app.py")


@pytest.mark.parametrize("typed", ["n\n", "\n", "\x04"])
def test_saying_no_is_not_an_error(ws, typed):
    code, shown = on_terminal("forget", "retry-policy", typed=typed)
    assert (code, "Cancelled" in shown, "error" in shown) == (4, True, False)
    assert "wiki/retry-policy.md" in ws.head().paths


def test_saying_no_to_a_document_ends_in_the_same_way(ws, project):
    (project / "notes.md").write_text("# Queue\n\nWe decided to use Postgres for the job queue.\n")
    before = ws.head().paths
    code, shown = on_terminal("ingest", "notes.md", typed="n\n")
    assert (code, "Cancelled" in shown, ws.head().paths) == (4, True, before)


def test_saying_yes_goes_ahead(ws):
    assert on_terminal("forget", "retry-policy", typed="y\n")[0] == 0
    assert "wiki/retry-policy.md" not in ws.head().paths


@pytest.mark.parametrize("args", ["show retry-policy", "why app.py", "pack show project"])
def test_the_wrapper_is_for_agents_only(kb, args):
    shown = on_terminal(*args.split())[1]
    assert "Retry policy" in shown and "kb-memory" not in shown
    assert "<kb-memory" in kb(*args.split()).out


def test_colour_gives_way_to_no_color():
    assert "\x1b[" in on_terminal("log", NO_COLOR="")[1]
    assert "\x1b[" not in on_terminal("log", NO_COLOR="1")[1]


def test_compile_draws_a_bar_only_on_a_terminal(ws, kb):
    add_note(ws, 1, ("rule", "Never push to main."))
    assert kb("compile", "--dry-run").err == ""
    code, shown = on_terminal("compile", TERM="xterm")
    assert code == 0 and "Writing pages" in shown and "━" in shown


def test_reorganize_draws_a_bar(ws):
    same = "The cache must be warmed before the nightly export starts."
    commit_files(ws, {"wiki/a.md": page("Warm", same), "wiki/b.md": page("Warming", same)})
    assert "━" in on_terminal("reorganize", "--dry-run", TERM="xterm")[1]
