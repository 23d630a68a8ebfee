import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from kbgit.base.paths import find_checkout
from kbgit.base.relocation import project_places
from tests.support.hooks import start
from tests.support.vaults import commit_code, git, make_project, write_files

ALL = ("--agent", "claude", "--agent", "codex", "--agent", "gemini", "--yes")
MINE = {"hooks": [{"type": "command", "command": "echo é"}]}
SETTINGS = {
    ".claude/settings.json": json.dumps(
        {"hooks": {"Stop": [MINE], "SessionEnd": []}, "permissions": {"allow": ["mcp__kb__map"]}},
        separators=(",", " :  "),
    ),
    ".claude.json": '\ufeff{\r\n\t"mcpServers": {},\r\n\t"odd": "\\ud800"\r\n}',
    ".codex/config.toml": '# Mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y"  # kept\n',
    ".gemini/settings.json": "",
}


def agent_files(home):
    found = [path for top in home.glob(".[cg][lodem][adm]*") for path in (top, *top.rglob("*"))]
    return {path: path.is_file() and path.read_bytes() for path in found}


def test_init_says_what_it_will_change_and_asks(project, kb, home):
    for run, code in ((kb("init"), 4), (kb("init", "--dry-run"), 0)):
        assert run.code == code
        assert str(home / ".claude/settings.json") in run.out + run.err
    assert not (project / ".kb").exists() and not agent_files(home)


def test_init_is_idempotent_and_leaves_the_project_clean(project, kb, home):
    write_files(project, {".git/info/exclude": "*.log"})
    first = kb("init", *ALL, "--backend", "command", "--json").json
    assert first["created"] and any("/hooks" in notice for notice in first["notices"])
    before = agent_files(home), git(project / ".kb", "rev-parse", "HEAD")
    again = kb("init", "--json").json
    assert (again["steps"], again["backend"]) == ([], "command")
    assert (agent_files(home), git(project / ".kb", "rev-parse", "HEAD")) == before
    assert (project / ".git/info/exclude").read_text() == "*.log\n/.kb\n"
    assert git(project, "status", "--porcelain") == git(project / ".kb", "status", "-s") == ""
    assert kb("lint", "--json").json["findings"] == []


@pytest.mark.parametrize("files", [{}, SETTINGS])
def test_uninstall_restores_every_byte_and_keeps_the_vault(project, kb, home, files):
    write_files(home, files)
    before = agent_files(home)
    assert kb("init", *ALL).code == 0
    assert len(agent_files(home)) == 10
    assert kb("uninstall").code == 4
    assert kb("uninstall", "--yes").code == 0
    assert agent_files(home) == before
    assert (project / ".kb/KB.md").exists() and start() == ""
    assert kb("uninstall", "--json").json["steps"] == []


def test_uninstall_keeps_what_the_user_changed_since(project, kb, home):
    write_files(home, SETTINGS)
    kb("init", *ALL)
    path, toml = home / ".claude/settings.json", home / ".codex/config.toml"
    settings = json.loads(path.read_text())
    assert settings["hooks"]["Stop"][0] == MINE
    settings["hooks"]["PreCompact"][0]["hooks"] += MINE["hooks"]
    path.write_text(json.dumps({**settings, "theme": "dark"}))
    toml.write_text("# Later\n" + toml.read_text())
    kb("uninstall", "--yes")
    assert json.loads(path.read_text()) == {
        "hooks": {"Stop": [MINE], "SessionEnd": [], "PreCompact": [MINE]},
        "permissions": {"allow": ["mcp__kb__map"]},
        "theme": "dark",
    }
    assert toml.read_text().strip() == "# Later\n" + SETTINGS[".codex/config.toml"].strip()


def test_hooks_go_with_the_last_project(project, kb, home, tmp_path):
    other, deleted = make_project(tmp_path / "other"), make_project(tmp_path / "deleted")
    for folder in (project, other, deleted):
        kb("init", "--yes", cwd=folder)
    shutil.rmtree(deleted)
    assert "stays wired" in kb("uninstall", "--yes").out
    assert start() == "" and start(cwd=other)
    kb("uninstall", "--yes", cwd=other)
    assert not agent_files(home)


def test_one_agent_or_everything_can_be_uninstalled(project, kb, home):
    kb("init", *ALL)
    kb("uninstall", "--agent", "codex", "--yes")
    assert kb("status", "--json").json["agents"] == ["claude", "gemini"]
    assert start() and not (home / ".codex").exists()
    kb("uninstall", "--all", "--yes", cwd=home)
    assert not start() and not agent_files(home)


def test_linked_settings_stay_linked_with_their_mode(project, kb, home):
    write_files(home, {"dotfiles/claude.json": "{}", ".claude/keep": ""})
    (home / "dotfiles/claude.json").chmod(0o640)
    (home / ".claude/settings.json").symlink_to(home / "dotfiles/claude.json")
    kb("init", "--yes")
    assert "hook claude" in (home / "dotfiles/claude.json").read_text()
    assert (home / "dotfiles/claude.json").stat().st_mode & 0o777 == 0o640


def test_a_moved_installation_is_repaired_not_doubled(project, kb, home):
    kb("init", "--yes")
    path = home / ".claude/settings.json"
    wired = path.read_text()
    path.write_text(wired.replace("exec /", "exec /old/"))
    assert kb("doctor").code == 1
    kb("init", "--yes")
    assert path.read_text() == wired


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": []}', '{"hooks": {"Stop": 1}}', "// x\n{}"])
def test_settings_that_cannot_be_merged_stop_init_before_any_change(project, kb, home, text):
    write_files(home, {".claude/settings.json": text})
    run = kb("init", "--yes")
    assert run.code == 3 and "settings.json" in run.err
    assert (home / ".claude/settings.json").read_text() == text
    assert not (project / ".kb").exists()


@pytest.mark.parametrize(
    "args",
    [("--backend", "x"), ("--agent", "x"), ("stray",), ("--agent", "none", "--agent", "codex")],
)
def test_bad_options_change_nothing(project, kb, args):
    assert kb("init", "--yes", *args).code == 2
    assert not (project / ".kb").exists()


def test_folders_that_cannot_hold_a_vault(project, kb, home):
    assert "git init" in kb("init", "--yes", cwd=home).err
    write_files(home, {"kb/diary.md": "Mine"})
    assert "already holds files" in kb("init", "--global", "--yes").err
    commit_code(project, {".kb/x.md": "Theirs"})
    assert "own history" in kb("init", "--yes").err


def test_a_newer_format_is_refused(ws, kb):
    write_files(ws.vault, {"kb.yaml": "format: 99\n"})
    run = kb("init", "--yes")
    assert run.code == 3 and "upgrade kb" in run.err


def test_init_works_from_any_worktree(project, kb, tmp_path):
    git(project, "worktree", "add", "-q", str(tmp_path / "linked"))
    done = kb("init", "--agent", "none", "--json", cwd=tmp_path / "linked").json
    assert done["vault"] == str(project / ".kb")
    git(tmp_path, "clone", "-q", "--bare", str(project), "bare.git")
    git(tmp_path / "bare.git", "worktree", "add", "-q", str(tmp_path / "tree"))
    done = kb("init", "--agent", "none", "--json", cwd=tmp_path / "tree").json
    assert done["vault"] == str(tmp_path / "bare.git/.kb")
    assert start(cwd=tmp_path / "tree")


@pytest.mark.parametrize("folder", ["../elsewhere", "docs/my memory"])
def test_the_vault_can_be_elsewhere(project, kb, folder):
    assert kb("init", "--agent", "none", "-p", folder).code == 0
    assert project_places(find_checkout(str(project))).vault == str((project / folder).resolve())
    assert git(project, "status", "--porcelain") == ""


def test_eight_first_runs_at_once(project, kb_process, home):
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda _: kb_process("init", "--yes"), range(8)))
    assert [run.code for run in runs] == [0] * 8, [run.err for run in runs]
    assert len(json.loads((home / ".claude/settings.json").read_text())["hooks"]["Stop"]) == 1
    assert git(project / ".kb", "rev-list", "--count", "HEAD") == "1"
    assert (project / ".git/info/exclude").read_text().count("/.kb") == 1


def test_a_clone_adopts_the_teams_memory(project, kb, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", str(project), "remote.git")
    kb("init", "--agent", "none", "--remote", "../remote.git")
    kb("remember", "We never force-push.", "--type", "tenet")
    assert kb("push", "--yes").code == 0
    git(tmp_path, "clone", "-q", "remote.git", "clone")
    assert "Adopted" in kb("init", "--agent", "none", cwd=tmp_path / "clone").out
    assert "never force-push" in start(cwd=tmp_path / "clone")


def test_ci_writes_the_workflows(project, kb):
    run = kb("init", "--agent", "none", "--ci", "git+https://example.com/kb.git")
    assert run.code == 0, run.err
    for root in (project, project / ".kb"):
        (workflow,) = root.glob(".github/workflows/*")
        assert "example.com/kb.git" in workflow.read_text()
