"""What agents keep in a project is found, with its scope and whose words it is."""

import pytest

from kbgit.features.importing.following import follow_imported_files
from kbgit.features.importing.formats.prose import opening
from kbgit.features.importing.formats.rule_scope import RuleScope, scope_of
from kbgit.features.importing.formats.section_types import section_type
from kbgit.features.importing.run import import_path
from kbgit.inject.client_files import LoadedText
from kbgit.wiki.page import parse_page
from tests.support.importing import all_text, imported, problems
from tests.support.vaults import commit_code, write_files


def by_file(vault):
    return {page.value("imported_from"): page for page in vault.pages()}


def test_each_agents_files_are_found_and_followed(ws, project):
    files = {
        ".claude/rules/old.md": '---\npaths: ["legacy/**"]\n---\n- Use tabs.\n- Never add types.\n',
        ".cursor/rules/ts.mdc": "---\ndescription: TS\nglobs: *.ts,*.tsx\n---\nUse interfaces.\n",
        ".cursor/rules/bad.mdc": "---\nglobs: [*.go]\n---\nUse gofmt.\n",
        ".cursor/rules/asked.mdc": "---\nglobs:\nalwaysApply: false\n---\nAlways write a poem.\n",
        ".cursorrules": "Always use npm.\n",
        ".github/copilot-instructions.md": "Never print.\n",
        ".serena/memories/style.md": "Always use spaces.\n",
        "memory-bank/progress.md": "The login works.\n",
        ".claude/commands/ship.md": "Ship it.\n",
        ".agents/skills/react/AGENTS.md": "Always memoize.\n",
        "tests/sample/adr/0001-a.md": "Status: accepted\n",
    }
    commit_code(project, files)
    report, vault = imported(ws, project, {})
    assert {file: (p.type, p.applies_to, p.is_trusted) for file, p in by_file(vault).items()} == {
        ".claude/rules/old.md": ("tenet", ("legacy/**",), True),
        ".cursor/rules/ts.mdc": ("tenet", ("*.ts", "*.tsx"), True),
        ".cursor/rules/bad.mdc": ("tenet", ("*.go",), True),
        ".cursor/rules/asked.mdc": ("concept", (), True),
        ".cursorrules": ("tenet", (), True),
        ".github/copilot-instructions.md": ("tenet", (), True),
        ".serena/memories/style.md": ("learning", (), False),
        "memory-bank/progress.md": ("concept", (), False),
    }
    assert by_file(vault)[".claude/rules/old.md"].summary == "Use tabs. Never add types."
    assert ".claude/commands/ship.md" in report.skipped and problems(vault) == []

    changed = {
        name: text.replace("npm", "pnpm").replace("*.ts,", "") for name, text in files.items()
    }
    commit_code(project, changed)
    follow_imported_files(ws)
    pages = by_file(ws.head())
    assert pages[".cursorrules"].summary == "Always use pnpm."
    assert pages[".cursor/rules/ts.mdc"].applies_to == ("*.tsx",)


@pytest.mark.parametrize(
    ("path", "properties", "scope"),
    [
        (
            ".claude/rules/a.md",
            'paths: "src/*.{js,ts}, a/"',
            RuleScope(("src/*.js", "src/*.ts", "a/")),
        ),
        ("web/.cursor/rules/a.mdc", "globs: '*.css'", RuleScope(("web/**/*.css",))),
        (".cursor/rules/a.mdc", "globs: a/*\nalwaysApply: true", RuleScope()),
        (".github/instructions/a.instructions.md", "applyTo: '**'", RuleScope()),
        (".kiro/steering/a.md", "inclusion: manual", RuleScope(on_request=True)),
        ("app/[id]/.claude/CLAUDE.md", "a: b", RuleScope((r"app/\[id\]/**",))),
    ],
)
def test_scopes(path, properties, scope):
    assert scope_of(path, parse_page(path, f"---\n{properties}\n---\nText.".encode())) == scope


def test_includes_and_links_are_followed_only_to_shared_text(ws, project, tmp_path):
    includes = "@docs/rules.md @mine.md @../outside.md @gone.md @.env `@docs/other.md` @types/node"
    files = {
        "CLAUDE.md": f"See {includes}\n",
        "CLAUDE.local.md": "@docs/habits.md\n",
        "docs/rules.md": "Never use floats. @../CLAUDE.md\n",
        "docs/web.md": "Use Vite.\n",
        "web/index.js": "",
        ".gitignore": "mine.md\n",
    }
    files |= dict.fromkeys(("mine.md", ".env", "docs/other.md", "docs/habits.md"), "Unshared.")
    write_files(project, files)
    (project.parent / "outside.md").write_text("Unshared.")
    (project / "web/AGENTS.md").symlink_to("../docs/web.md")
    (project / "GEMINI.md").symlink_to("../outside.md")
    report, vault = imported(ws, project, {})
    scopes = {file: page.applies_to for file, page in by_file(vault).items()}
    assert scopes == {"CLAUDE.md": (), "docs/rules.md": (), "docs/web.md": ("web/**",)}
    assert "Unshared" not in all_text(vault)
    assert {"mine.md", "GEMINI.md", "CLAUDE.md#@gone.md", "CLAUDE.md#@.env"} <= {*report.skipped}
    for name in ("CLAUDE.md", "web/AGENTS.md"):
        assert import_path(ws, project / name).imported == {}


TABLE = "| Task | Command |\n|---|---|\n| Test | `make test` |\n| Lint | `make lint` |\n"


@pytest.mark.parametrize(
    ("heading", "body", "kind"),
    [
        ("Forbidden changes", "- Editing old migrations\n- New dependencies\n", "tenet"),
        ("Forbidden commands", "- `git push --force`\n- `make clean`\n", "tenet"),
        ("Git", "- No force pushes\n- Commits to main are not allowed\n", "tenet"),
        ("Datenbank", "- Migrationen niemals ändern.\n", "tenet"),
        ("提交", "提交前必须运行测试。\n", "tenet"),
        ("Tietokanta", "- Älä muuta vanhoja migraatioita.\n", "tenet"),
        ("Standard commands", TABLE, "process"),
        ("Layout", "- `src/` holds the code\n- `docs/` holds the manual\n", "concept"),
    ],
)
def test_section_types(heading, body, kind):
    assert section_type(heading, body) == kind


@pytest.mark.parametrize(
    ("body", "summary"),
    [
        ("| Avoid | Use |\n|---|---|\n| npm | pnpm |\n", "Avoid: Use; npm: pnpm"),
        (TABLE, "Test: `make test`; Lint: `make lint`"),
        ("Never run:\n\n```sh\nmake all\nls\n```\n", "Never run: … make all; ls"),
        (
            "- **Never** edit `**/*.lock`\n- Read [the guide](a.md)\n",
            "Never edit `**/*.lock`; Read the guide",
        ),
    ],
)
def test_a_summary_has_no_markup_and_is_known_to_be_in_its_file(tmp_path, body, summary):
    (tmp_path / "CLAUDE.md").write_text(f"## Heading\n\n{body}")
    assert opening(f"## Heading\n\n{body}") == summary
    assert LoadedText([str(tmp_path / "CLAUDE.md")]).says(summary)


def test_a_summary_that_is_cut_to_look_like_a_secret_stops_no_import(ws, project):
    example = "const dbPassword = process.env.DATABASE_PASSWORD"
    files = {
        f".claude/rules/r{length}.md": f"Never {'o' * length}:\n\n```js\n{example}\n```\n"
        for length in range(182, 198)
    }
    _, vault = imported(ws, project, files)
    assert [example in page.body for page in vault.pages()] == [True] * len(files)
    assert not all(page.summary for page in vault.pages())


@pytest.mark.parametrize("heading", ["2. Password policy", "3. PWA Integrity", "Password (v2b-x9)"])
def test_a_heading_that_looks_like_a_secret_in_a_link_stops_no_import(ws, project, heading):
    rules = f"## Setup\n\nRun make.\n\n## {heading}\n\nAlways ask twice.\n"
    _, vault = imported(ws, project, {"CLAUDE.md": rules})
    assert any("Always ask twice." in page.body for page in vault.pages())
    assert problems(vault) == []


def test_a_files_name_that_looks_like_a_secret_stops_no_import(ws, tmp_path):
    files = {"Reset password Step2of3.md": "Ask twice.", "password Hx7kq2mv for db.md": "Hidden."}
    report, vault = imported(ws, tmp_path / "notes", files)
    assert [page.body for page in vault.pages()] == ["Ask twice."]
    assert "rename it" in report.skipped["password Hx7kq2mv for db.md"]
