"""`kb lint` and `kb graph`, and the gate under plain git and the pre-commit framework."""

import json
import os
import subprocess
import sys
import tarfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from kbgit.base.paths import bundled
from tests.support.secrets import made_up_secrets
from tests.support.vaults import commit_code, commit_files, git, make_project, page, write_files

LINKED = {"wiki/a.md": page("A", "See [[b]]."), "wiki/b.md": page("B", aliases=["Bee"])}


def run(folder, *args):
    done = subprocess.run(args, cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def commit(folder, *args):
    return run(folder, "git", "commit", "-m", "Edit", *args)


def state_of(folder):
    return {path: path.stat().st_mtime_ns for path in Path(folder).rglob("*")}


def test_a_new_vault_is_clean(ws, kb):
    assert kb("lint", "--json", "--strict").json["findings"] == []
    assert kb("lint").out == "Checked 0 pages: no problems\n"


def test_only_errors_fail_unless_strict(ws, kb):
    commit_files(ws, {"wiki/a.md": page("A", "[[#Nowhere]]")})
    assert (kb("lint").code, kb("lint", "--strict").code) == (0, 1)


@pytest.mark.parametrize("child", ["fork(work)", "fork(lambda: 1 / 0)", "None"])
def test_lint_on_two_cores_finds_the_same_whatever_becomes_of_the_child(ws, child):
    text, _ = next(iter(made_up_secrets().values()))
    files = {
        "wiki/a.md": page("A", f"{text}\n\n[[gone]]"),
        "wiki/b.md": page("B"),
        "raw/c.md": text,
    }
    write_files(ws.vault, files)
    # A process of its own, since there is no fork beside threads.
    script = f"""
from kbgit.base.forked import fork
from kbgit.features.check.lint import lint_vault
from kbgit.lint import run
from kbgit.vault.workspace import open_workspace

alone = lint_vault(open_workspace()).findings
assert [f.path for f in alone if f.rule == "secret-value"] == ["raw/c.md", "wiki/a.md"]
run._PAGES_WORTH_A_FORK, run.fork = 1, lambda work: {child}
assert lint_vault(open_workspace()).findings == alone
"""
    assert run(ws.code_root, sys.executable, "-c", script) == (0, "")


def test_fix_commits_a_held_edit_as_typed_and_then_its_repair(ws, kb):
    commit_files(ws, LINKED)
    before = ws.store.head()
    write_files(ws.vault, {"wiki/c.md": "# Sea\n\n[[Bee]]\n", "wiki/d.md": page("D", "[[gone]]")})
    assert len(kb("lint", "--fix", "--dry-run", "--json").json["fixed"]) == 2
    assert (ws.vault / "wiki/c.md").read_text() == "# Sea\n\n[[Bee]]\n"

    result = kb("lint", "--fix", "--json")
    (as_typed,) = ws.store.parents(result.json["commit"])
    assert ws.store.parents(as_typed) == [before]
    assert ws.store.snapshot(as_typed).read("wiki/c.md") == b"# Sea\n\n[[Bee]]\n"
    assert ws.head().read("wiki/c.md") == page("Sea", "# Sea\n\n[[b|Bee]]")
    assert [f["path"] for f in result.json["findings"] if f["severity"] == "error"] == ["wiki/d.md"]
    assert result.code == 1 and git(ws.vault, "status", "--porcelain") == "?? wiki/d.md"
    assert kb("log", "--json").json["commits"][0]["op"] == "lint"
    assert kb("lint", "--fix", "--json").json["commit"] is None


def test_stale_pages_and_long_instructions_warn_and_block_nothing(ws, kb, project):
    kb("remember", "The value of x is one.", "--ref", "app.py")
    commit_code(project, {"app.py": "x = 2\n", "api/CLAUDE.md": "Rule.\n" * 201})
    result = kb("lint", "--json")
    warnings = {f["rule"] for f in result.json["findings"] if f["severity"] == "warning"}
    assert (result.code, warnings) == (0, {"stale-page", "long-instructions"})
    assert kb("remember", "Deploys run on Fridays.").code == 0


def test_any_folder_is_checked_with_no_vault_and_no_writes(kb, tmp_path, home):
    write_files(tmp_path, {"notes/a.md": "[[gone]] ![[p.png]]", "notes/p.png": b""})
    before = state_of(tmp_path), state_of(home)
    result = kb("lint", "notes", "--json", cwd=tmp_path)
    assert (result.code, result.json["findings"][0]["target"]) == (1, "gone")
    assert kb("lint", "notes", "--format", "github", cwd=tmp_path).out.startswith(
        "::error file=notes/a.md,line=1,"
    )
    assert json.loads(kb("lint", tmp_path, "--format", "sarif").out)["runs"][0]["results"]
    assert kb("graph", tmp_path / "notes", "--json").json["edges"] == [
        {"from": "a.md", "to": "p.png", "type": "embed", "line": 1}
    ]
    assert kb("lint", tmp_path, "--fix").code == 2
    assert kb("lint", tmp_path / "nowhere").code == 3
    assert (state_of(tmp_path), state_of(home)) == before


def test_a_file_that_cannot_be_named_in_utf8_is_reported(kb_process, tmp_path):
    try:
        (tmp_path / os.fsdecode(b"caf\xe9.md")).write_text("[[gone]]")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert kb_process("lint", tmp_path).code == 1
    assert kb_process("lint", tmp_path, "--json").json["findings"][0]["target"] == "gone"


def test_graph_formats_keep_titles_as_text(ws, kb):
    title = 'A "b" <c> \\'
    commit_files(ws, {**LINKED, "wiki/a.md": page(title, "[[b]] [[b]]", supersedes=["[[b]]"])})
    assert [edge["type"] for edge in kb("graph").json["edges"]] == ["supersedes", "link", "link"]
    dot = kb("graph", "--format", "dot").out
    assert r'label="A \"b\" <c> \\"' in dot and '"wiki/a.md" -> "wiki/b.md" [weight=2];' in dot
    tree = ElementTree.fromstring(kb("graph", "--format", "graphml").out)
    assert tree.find(".//{*}node/{*}data").text == title
    assert len(tree.findall(".//{*}edge")) == 2


def test_explain(kb):
    assert "never by title or alias" in kb("lint", "--explain", "dead-link").out
    assert kb("lint", "--explain", "nope").code == 2


def test_links_equal_obsidians_own_lists(kb, shared, tmp_path):
    data = shared / "data" / "obsidian-demo"
    with tarfile.open(data / "vault.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    graph = kb("graph", tmp_path, "--json").json

    def differences(edges, name):
        theirs = json.loads((data / name).read_text())
        ours = Counter((edge["from"], edge["to"]) for edge in edges if edge["from"] in theirs)
        listed = Counter(
            {
                (a, b): n
                for a, links in theirs.items()
                if a.endswith(".md")
                for b, n in links.items()
            }
        )
        return dict(ours - listed), dict(listed - ours)

    assert differences(graph["unresolved"], "unresolvedLinks.json") == ({}, {})
    # The vault's history shows this link being added three months after the lists were made.
    extra = (
        "How To/Find tasks in notes with particular tag.md",
        "Test Data/yaml_all_property_types_populated.md",
    )
    assert differences(graph["edges"], "resolvedLinks.json") == ({extra: 1}, {})


def test_git_commit_is_blocked_by_what_is_staged_and_only_that(ws):
    commit_files(ws, LINKED)
    write_files(ws.vault, {"wiki/c.md": page("C", "[[gone]]")})
    git(ws.vault, "add", "-A")
    write_files(ws.vault, {"wiki/c.md": page("C")})
    code, said = commit(ws.vault)
    assert code == 1 and "wiki/c.md:5 links to [[gone]]" in said

    git(ws.vault, "add", "-A")
    write_files(ws.vault, {"wiki/c.md": "Unstaged and broken."})
    assert commit(ws.vault)[0] == 0
    assert (ws.vault / "wiki/c.md").read_text() == "Unstaged and broken."
    for way in ("--all", "wiki/c.md"):
        assert "has no frontmatter" in commit(ws.vault, way)[1]


def test_git_commit_checks_deletions_and_forgives_inherited_errors(ws):
    commit_files(ws, LINKED)
    git(ws.vault, "rm", "-q", "wiki/b.md")
    assert "wiki/a.md:5 links to [[b]]" in commit(ws.vault)[1]
    assert commit(ws.vault, "--no-verify")[0] == 0
    write_files(ws.vault, {"wiki/a.md": page("A", "Now see [[b]].")})
    assert commit(ws.vault, "--all")[0] == 0


def test_git_commit_waits_for_an_interrupted_write(ws):
    write_files(ws.vault, {".git/kb-journal": ""})
    code, said = commit(ws.vault, "--allow-empty")
    assert code == 1 and "kb status" in said


def test_the_templates_hook_under_pre_commit(ws, tmp_path):
    commit_files(ws, LINKED)
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", str(ws.vault), str(clone))
    assert run(clone, "pre-commit", "install")[0] == 0
    git(clone, "rm", "-q", "wiki/b.md")
    code, said = commit(clone)
    assert code == 1 and "Failed" in said and "links to [[b]]" in said

    commit(clone, "--no-verify")
    write_files(clone, {"wiki/c.md": page("C")})
    git(clone, "add", "-A")
    assert commit(clone)[0] == 0
    assert run(clone, "pre-commit", "run", "--all-files")[0] == 1


def test_the_published_hooks_under_pre_commit(ws, kb, project, tmp_path):
    """They run the kb under test: `language: python` would install another from the network."""
    manifest = Path(bundled(".pre-commit-hooks.yaml"))
    assert run(project, "pre-commit", "validate-manifest", manifest)[0] == 0
    hooks = make_project(tmp_path / "hooks")
    revision = commit_code(hooks, {manifest.name: manifest.read_text()})
    chosen = [{"id": name, "language": "system"} for name in ("kb-lint", "kb-stale")]
    config = {"repos": [{"repo": str(hooks), "rev": revision, "hooks": chosen}]}
    write_files(project, {".pre-commit-config.yaml": yaml.safe_dump(config)})
    kb("remember", "The value of x is one.", "--ref", "app.py")
    run(project, "pre-commit", "install")
    git(project, "add", "-A")
    assert commit(project)[0] == 0

    git(project, "rm", "-q", "app.py")
    write_files(ws.vault, {"wiki/c.md": page("C", "[[gone]]")})
    code, said = commit(project)
    assert code == 1 and "hook id: kb-stale" in said and "links to [[gone]]" in said


@pytest.mark.parametrize("flag", ["--staged", "--uncommitted"])
def test_an_imported_dead_link_blocks_no_commit_of_code(ws, kb, project, tmp_path, flag):
    write_files(tmp_path, {"notes/plan.md": "Write [[the rest]] later.\n"})
    assert kb("import", tmp_path / "notes").code == 0 and kb("lint").code == 1
    write_files(project, {"new.py": "x = 1\n"})
    git(project, "add", "new.py")
    assert kb("lint", flag).code == 0
    write_files(ws.vault, {"wiki/c.md": page("C", "[[gone]]")})
    found = kb("lint", flag)
    assert found.code == 1 and "[[gone]]" in found.out and "the rest" not in found.out


def test_no_fix_is_offered_where_kb_does_not_write(kb, tmp_path):
    write_files(tmp_path, {"notes/a.md": "[[rollback-plan]]", "notes/rollback-plans.md": "x"})
    out = kb("lint", tmp_path / "notes").out
    assert "did you mean [[rollback-plans]]?\n" in out and "--fix" not in out
