import pytest

from kbgit.cli.app import load_command
from kbgit.cli.main import main
from kbgit.cli.registry import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_and_the_common_options(kb, name):
    run = kb(name, "--help")
    assert run.code == 0
    assert all(part in run.out for part in (f"kb {name}", "Example", "--json", "--yes", "-p,"))


def test_help_groups_the_commands(kb):
    assert all(f"{group}:" in kb("--help").out for group in ("Set up", "Recall", "History"))


@pytest.mark.parametrize(("typed", "meant"), [("recall", "search"), ("serach", "search")])
def test_a_near_miss_gets_a_suggestion(kb, typed, meant):
    run = kb(typed, "x")
    assert (run.code, f"`kb {meant}`" in run.err) == (2, True)


@pytest.mark.parametrize(("args", "code"), [(("log",), 3), (("log", "--nope"), 2), (("nope",), 2)])
def test_an_error_is_one_json_object(kb, args, code):
    run = kb(*args, "--json")
    assert (run.code, run.json["exit_code"], bool(run.json["hint"])) == (code, code, True)


def test_a_bug_is_logged_and_shows_no_traceback(ws, monkeypatch, capsys, home):
    monkeypatch.setattr("kbgit.cli.commands.log.log", lambda *args, **options: 1 / 0)
    assert main(["log"]) == 3
    assert "Traceback" not in capsys.readouterr().err
    assert "ZeroDivisionError" in (home / ".cache/kb/kb.log").read_text()


def test_page_text_cannot_drive_the_terminal(ws, kb):
    kb("remember", "Plain \x1b]0;title\x07 text", "--title", "T")
    assert "\x1b" not in kb("diff").out


def test_completion_knows_page_names(ws, kb, kb_process):
    kb("remember", "Retry policy")
    words = {"_KB_COMPLETE": "complete_bash", "COMP_WORDS": "kb blame ret", "COMP_CWORD": "2"}
    assert kb_process(env=words).out.split() == ["retry-policy"]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("kb re", "remember refresh review reorganize"), ("kb config back", "backend")],
)
def test_completion_knows_commands_and_settings(kb_process, typed, offered):
    last = str(typed.count(" "))
    words = {"_KB_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": last}
    assert kb_process(env=words).out.split() == offered.split()


def test_help_gives_each_command_its_own_first_line(kb):
    listing = " ".join(kb("--help").out.split())
    for name in COMMANDS:
        assert f"{name} {load_command(name).help.splitlines()[0]}" in listing


@pytest.mark.parametrize("args", ["compile", "dream", "pack build project", "config model x"])
@pytest.mark.parametrize("flags", [(), ("-n",)])
def test_every_writer_says_whether_it_was_a_dry_run(ws, kb, args, flags):
    kb("remember", "Always squash commits.")  # An empty pack is refused.
    assert kb(*args.split(), *flags, "--json").json["dry_run"] is bool(flags)


@pytest.mark.parametrize("name", ["capture", "ingest", "import", "lint", "graph"])
def test_a_missing_file_fails_in_the_same_way(ws, kb, name):
    run = kb(name, "nowhere", "--json")
    assert (run.code, "nowhere" in run.json["error"]) == (3, True)


def test_linting_a_folder_with_no_pages_says_so(kb, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "no markdown pages" in kb("lint", tmp_path / "empty").err
