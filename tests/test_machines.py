"""Machines that differ from the one that runs the tests, each imitated."""

import io
import json
import os
import random
import shutil
import stat
import subprocess
import sys
from types import SimpleNamespace

import pytest

from kbgit import Vault
from kbgit.base import attendance, wake
from kbgit.base.errors import KbError
from kbgit.base.files import remove_tree
from kbgit.base.git import supported_git_version
from kbgit.base.launcher import claude_runs_launcher
from kbgit.cli import keys
from kbgit.features.setup.wiring import commented_json, hook_commands
from kbgit.hook import main as hook_main
from kbgit.inject import child
from kbgit.llm import client
from kbgit.store import worktree
from tests.support.hooks import payload
from tests.support.vaults import write_files

ALL_AGENTS = ("--agent", "claude", "--agent", "codex", "--agent", "gemini")
COMMENTED = """\
// My settings
{
    "theme": "http://dark/* not a comment */", // at night
    /* "hooks": {}, */
    "hooks": {"SessionEnd": [ // mine
        {"hooks": [{"type": "command", "command": "bye"}]} // last
    ]}
}
"""


def test_a_python_whose_posix_spawn_has_no_setsid(monkeypatch):
    def refuse(*args, **options):
        raise NotImplementedError("posix_spawn: setsid unavailable on this platform")

    monkeypatch.setattr(os, "posix_spawnp", refuse)
    script = "import os; print(os.getsid(0) == os.getpid())"
    assert child.run_briefly([sys.executable, "-S", "-c", script], 60) == b"True\n"
    assert child.run_briefly(["no-such-program"], 60) is None


def test_an_old_git_is_refused_by_name(ws, kb, tmp_path, monkeypatch):
    old = '[ "$3" = --version ] && echo git version 2.30.2 && exit'
    write_files(tmp_path, {"old/git": f'#!/bin/sh\n{old}\nexec {shutil.which("git")} "$@"\n'})
    (tmp_path / "old/git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'old'}{os.pathsep}{os.environ['PATH']}")
    supported_git_version.cache_clear()
    for args in (["log"], ["init", "--yes"], ["doctor"]):
        run = kb(*args)
        assert run.code and "needs git 2.31 or later" in run.out + run.err


def test_an_ascii_locale_reads_as_utf8(project, kb, home):
    kb("init", "--yes")
    kb("remember", "Always ask Zoë first.", "--title", "Zoë", "--type", "tenet")
    (project / ".kb/wiki/café.md").write_text("# Café\n\nZoë's table.\n", encoding="utf-8")
    env = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    search = [sys.executable, "-m", "kbgit", "search", "Zoë", "--json"]
    assert subprocess.check_output(search, env=env).decode() == kb("search", "Zoë", "--json").out


def test_the_api_refuses_to_misname_pages_in_latin1(ws, monkeypatch):
    monkeypatch.setattr(sys, "getfilesystemencoding", lambda: "iso8859-1")
    for start in (Vault.open, Vault.init):
        with pytest.raises(KbError, match="iso8859-1"):
            start()


@pytest.mark.parametrize("name", ["runs.json", "runs.jsonl"])
def test_a_deeply_nested_log_is_refused(ws, project, kb, name):
    (project / name).write_text('{"a":' * 100_000 + "1" + "}" * 100_000)
    run = kb("ingest", name, "--type", "solution")
    assert run.code and name in run.err and "nested too deeply" in run.err


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_geminis_comments_survive(project, kb, home, line_end):
    path = home / ".gemini/settings.json"
    path.parent.mkdir()
    typed = COMMENTED.replace("\n", line_end).encode()
    path.write_bytes(typed)
    assert kb("init", "--yes", "--agent", "gemini").code == 0
    wired = path.read_text()
    assert commented_json.comments(wired) == commented_json.comments(COMMENTED)
    assert "kb" in json.loads(commented_json.without_comments(wired))["mcpServers"]
    kb("uninstall", "--yes")
    assert path.read_bytes() == typed and os.listdir(path.parent) == ["settings.json"]

    kb("init", "--yes", "--agent", "gemini")
    path.write_text(path.read_text().replace('"mcpServers": {', '"mcpServers": { // added later'))
    kb("uninstall", "--yes")
    left = path.read_text()
    assert commented_json.comments(left) == [*commented_json.comments(COMMENTED), "// added later"]
    assert "kbgit" not in left and '"bye"' in left


def test_any_edit_of_commented_json_keeps_its_comments():
    chance = random.Random(1)

    def value(depth):
        if depth == 0:
            return chance.choice([1, "a//b", None])
        items = [value(chance.randrange(depth)) for _ in range(chance.randrange(4))]
        return chance.choice([items, dict(zip(chance.sample("abc", 3), items, strict=False))])

    for _ in range(300):
        lines = json.dumps({"a": value(3), "b": value(3)}, indent=1).split("\n")
        endings = ["", "\n", ' // c, "]\n', " /* } */"]
        typed = "".join(line + chance.choice(endings) for line in lines)
        wanted = {key: value(3) for key in chance.sample("abc", 2)}
        edited = commented_json.rewritten(typed, wanted, "  ")
        assert json.loads(commented_json.without_comments(edited)) == wanted
        assert sorted(commented_json.comments(edited)) == sorted(commented_json.comments(typed))


class Endless(io.RawIOBase):
    """A pipe that never ends, and fails a reader who does not stop."""

    given = 0

    def readable(self):
        return True

    def readinto(self, buffer):
        self.given += len(buffer)
        if self.given > 100 << 20:
            pytest.fail("read past the limit")
        return len(buffer)


@pytest.mark.parametrize("args", [["remember", "-"], ["forget", "-"], ["submit"], ["ingest", "-"]])
def test_endless_input_is_refused(ws, args, monkeypatch, capsys):
    from kbgit.cli.main import main

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Endless())))
    assert main(args) != 0
    assert "stdin is over" in capsys.readouterr().err


def test_a_hook_ignores_endless_input(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Endless())))
    assert hook_main.main(["claude"]) == 0
    assert "over 64 MiB" in capsys.readouterr().err


def test_doctor_notices_a_hook_that_silently_does_nothing(project, kb, monkeypatch, tmp_path):
    monkeypatch.setattr(hook_commands, "LAUNCHER", str(tmp_path / "kbgit/hook/launch.py"))
    kb("init", "--yes")
    assert "the hook does not run: it gave no answer" in kb("doctor").out


def installed_hook(home, file):
    return json.loads((home / file).read_text())["hooks"]["SessionStart"][0]["hooks"][0]


def test_claudes_hook_on_windows_runs_with_no_shell(project, kb, home, monkeypatch):
    monkeypatch.setattr(hook_commands, "_IS_WINDOWS", True)
    kb("init", "--yes")
    kb("remember", "Always squash merges.", "--type", "tenet")
    command = hook_commands.as_client_runs(installed_hook(home, ".claude/settings.json"))
    event = payload("SessionStart", source="startup")
    assert command[0] == sys.executable and claude_runs_launcher()
    assert "squash merges" in subprocess.check_output(command, input=event, text=True)
    uninstalled = [word.replace("launch.py", "gone.py") for word in command]
    assert subprocess.check_output(uninstalled, input=event, text=True) == ""


def test_hooks_on_windows_use_each_clients_shell(project, kb, home, monkeypatch):
    kb("init", "--yes", *ALL_AGENTS)
    launcher = r"C:\Ann O'Neil\kbgit\hook\launch.py"
    monkeypatch.setattr(hook_commands, "_IS_WINDOWS", True)
    monkeypatch.setattr(hook_commands, "LAUNCHER", launcher)
    monkeypatch.setattr(hook_commands, "sys", SimpleNamespace(executable=r"C:\A B\python.exe"))
    kb("init", "--yes")
    assert hook_commands.as_client_runs(installed_hook(home, ".codex/hooks.json")) == (
        rf'cmd /C if exist "{launcher}" "C:\A B\python.exe" -I -S "{launcher}" hook codex'
    )
    shell, *_, script = hook_commands.as_client_runs(installed_hook(home, ".gemini/settings.json"))
    quoted = r"'C:\Ann O''Neil\kbgit\hook\launch.py'"
    run = rf"& 'C:\A B\python.exe' -I -S {quoted} hook gemini"
    assert shell == "powershell.exe"
    assert script == f"if (Test-Path -LiteralPath {quoted}) {{ {run} }}"
    kb("uninstall", "--yes")
    assert not any((home / folder).exists() for folder in (".claude", ".codex", ".gemini"))


def test_the_worker_on_windows_is_locked_and_has_no_window(ws, monkeypatch):
    def lock_is_taken(*args):
        raise PermissionError

    started = []
    msvcrt = SimpleNamespace(LK_NBLCK=2, locking=lock_is_taken)
    with monkeypatch.context() as windows:
        windows.delenv("KB_NO_WORKER", raising=False)
        windows.setitem(sys.modules, "msvcrt", msvcrt)
        windows.setattr(wake, "sys", SimpleNamespace(platform="win32", executable="python.exe"))
        windows.setattr(subprocess, "Popen", lambda command, **options: started.append(options))
        wake.wake_worker(ws.places, str(ws.cwd))
        assert not started
        msvcrt.locking = lambda *args: None
        wake.wake_worker(ws.places, str(ws.cwd))
    no_window, new_group = 0x08000000, 0x200
    assert [options["creationflags"] for options in started] == [no_window | new_group]


def test_a_hooks_child_on_windows_has_no_window(monkeypatch):
    check_output = subprocess.check_output

    def on_windows(command, creationflags, **options):
        assert creationflags == 0x08000000
        return check_output(command, **options)

    monkeypatch.setattr(child, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(subprocess, "check_output", on_windows)
    assert child.run_briefly(["git", "--version"], 60).startswith(b"git version")
    assert child.run_briefly(["no-such-program"], 60) is None


def test_a_login_is_shared_on_windows_without_a_symbolic_link(tmp_path, monkeypatch):
    original, link = tmp_path / "auth.json", tmp_path / "shared.json"
    original.write_text("{}")
    monkeypatch.setattr(client, "os", SimpleNamespace(name="nt"))
    client.share_file(original, link)
    assert link.samefile(original) and not link.is_symlink()


def test_a_key_is_read_on_windows_without_termios(monkeypatch):
    monkeypatch.setattr(keys, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setitem(sys.modules, "termios", None)
    monkeypatch.setattr(keys.typer, "getchar", lambda: "y")
    assert keys.read_key() == "y"


def test_a_process_on_windows_counts_as_attended(monkeypatch):
    no_proc = SimpleNamespace(isdir=lambda path: False)
    monkeypatch.setattr(attendance, "os", SimpleNamespace(name="nt", path=no_proc))
    assert attendance._describe(os.getpid()) == (0, [], True)


def test_a_name_that_git_for_windows_does_not_index_is_not_marked(ws, monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr(worktree, "os", SimpleNamespace(name="nt", fsencode=os.fsencode))
        worktree._mark_withheld(ws.store, ["wiki/Why?.md", "KB.md"])
    assert b"S KB.md" in ws.store.git("ls-files", "-t").stdout


def test_read_only_objects_are_removed_on_windows(project, monkeypatch):
    unlink = os.unlink

    def on_windows(path, *, dir_fd=None):
        if not os.stat(path, dir_fd=dir_fd).st_mode & stat.S_IWRITE:
            raise PermissionError(path)
        unlink(path, dir_fd=dir_fd)

    monkeypatch.setattr(os, "unlink", on_windows)
    remove_tree(project / ".git")
    assert not (project / ".git").exists()


@pytest.mark.parametrize("has_state", [True, False])
def test_reading_works_with_a_read_only_home(ws, kb, home, has_state):
    kb("remember", "Always squash merges.", "--type", "tenet")
    as_user = []
    if os.geteuid() == 0:  # Root ignores permissions until it gives that right up.
        as_user = [shutil.which("setpriv", path=os.defpath) or pytest.skip("needs setpriv as root")]
        as_user.append("--bounding-set=-dac_override")
    if not has_state:
        shutil.rmtree(ws.places.state)
        shutil.rmtree(ws.places.cache)
    subprocess.check_call(["chmod", "-R", "a-w", home])
    try:
        for command, expected in (("status", "1 page"), ("context", "squash merges")):
            shown = subprocess.check_output([*as_user, sys.executable, "-m", "kbgit", command])
            assert expected in shown.decode()
    finally:
        subprocess.check_call(["chmod", "-R", "u+w", home])


def test_onnxruntime_is_told_to_send_no_telemetry_before_it_loads(monkeypatch):
    pytest.importorskip("numpy")
    from kbgit.index import onnx_model

    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ImportError):
        onnx_model.OnnxModel("model.onnx")
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1" and not hasattr(onnx_model, "onnxruntime")
