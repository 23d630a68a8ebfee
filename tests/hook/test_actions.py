import pytest

from tests.support.hooks import injected, prompt, ran, read, start
from tests.support.vaults import commit_files, page, write_files

RULE = "Migrations must be reversible."
PUSH = "Ours is called `fork`."


@pytest.fixture
def rules(ws, project):
    write_files(project, {"db/old.sql": "", "db/my file.sql": "", "db/seed/a.sql": ""})
    pages = {
        "wiki/undo.md": page("Migrations", RULE, applies_to=["db/**", "!db/seed/**"]),
        "wiki/push.md": page("Push to fork", PUSH, "tenet", commands=["git push origin"]),
    }
    commit_files(ws, pages)
    return ws


def before(tool, **arguments):
    return injected("PreToolUse", tool_name=tool, tool_input=arguments)


def test_a_command_brings_its_page_only_if_it_runs(rules):
    running = [
        "git push origin main",
        "make && GIT_TRACE=1 /usr/bin/git push origin",
        "git -C . push -u origin main",
        "echo $(git push origin) | tail",
        "bash -c 'git push origin'",
    ]
    others = [
        "git push fork",
        "git push originals",
        "echo git push origin",
        "git commit -m 'x; git push origin'",
        "cat <<END\ngit push origin\nEND",
    ]
    assert [x for x in running + others if PUSH in ran(x, session_id=x)] == running


def test_a_file_brings_its_page_through_the_shell(rules):
    touching = [
        "cat db/old.sql",
        "cd db && sed -n 1p 'my file.sql'",
        "cat > db/new.sql <<END\nx\nEND",
        "echo x | tee -a db/new.sql",
        "sed -i.bak s/a/b/ db/old.sql",
        "cp app.py db",
        "git rm db/old.sql",
        "rm -rf db",
        "apply_patch <<END\n*** Add File: db/new.sql\nEND",
    ]
    others = ["echo db/old.sql", "cat db/none.sql", "touch db/seed/b.sql", "touch ../db/a.sql"]
    assert [x for x in touching + others if RULE in ran(x, session_id=x)] == touching


@pytest.mark.parametrize(
    "agent, event, tool, arguments",
    [
        ("claude", "PreToolUse", "Write", {"file_path": "db/new/a.sql"}),
        ("claude", "PostToolUse", "Edit", {"file_path": "db/old.sql"}),
        ("codex", "PostToolUse", "apply_patch", {"command": "*** Add File: db/new.sql\n+x"}),
        ("gemini", "AfterTool", "write_file", {"file_path": "db/new.sql"}),
        ("gemini", "AfterTool", "run_shell_command", {"command": "touch a", "dir_path": "db"}),
    ],
)
def test_a_written_file_brings_its_page_once(rules, agent, event, tool, arguments):
    call = {"tool_name": tool, "tool_input": arguments}
    assert "undo.md" in injected(event, agent, **call)
    assert injected(event, agent, **call) == read("db/old.sql") == ""


def test_a_file_in_a_prompt_brings_its_page(rules):
    naming = ["fix @db/old.sql.", "see (@db/old.sql#L3-4)", '@"db/my file.sql" ok', "in @db/"]
    others = ["mail a@db/old.sql", "fix @db/none.sql", "@ db"]
    assert [x for x in naming + others if RULE in prompt(x, session_id=x)] == naming


def test_a_rule_in_the_brief_is_recalled_once_when_it_can_be_broken(rules):
    assert "push.md" in start()
    assert "push.md" in before("Bash", command="git push origin")
    assert ran("git push origin") == ""


def test_one_call_gets_few_pages(ws):
    commit_files(ws, {f"wiki/r{n}.md": page(f"Rule {n}", applies_to=["*.py"]) for n in range(8)})
    call = {"tool_name": "Write", "tool_input": {"file_path": "a.py"}, "tool_use_id": "1"}
    text = injected("PreToolUse", **call)
    assert text.count("\n- ") == 5 and "Left out: 3" in text
    assert injected("PostToolUse", **call) == ""


def test_a_personal_page_comes_in_any_project(ws, kb):
    kb("init", "--global", "--agent", "none")
    kb("remember", "Sign every tag.", "--global", "--command", "git tag")
    assert "personal" in ran("git tag v1")
