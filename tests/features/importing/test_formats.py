import pytest

from kbgit.features.importing.formats.decision_status import status_lines, status_of
from kbgit.store.create import create_vault
from kbgit.vault.workspace import enable, open_workspace
from kbgit.wiki.page import parse_page
from tests.support.importing import all_text, imported, problems, reached
from tests.support.vaults import write_files

MEMORY = {
    "MEMORY.md": "# Memory\n\n- [Role](user_role.md) — a data scientist\n- [Freeze](freeze.md)\n",
    "user_role.md": "---\nname: Role\ndescription: d\ntype: user\n---\nA data scientist.\n",
    "terse.md": "---\nname: terse\nmetadata:\n  type: feedback\n---\nNo summaries, please.\n",
    "broken.md": "---\nname: a: b\ndescription: [x\ntype: feedback\n---\nDislikes mocks.\n",
    "feedback_tabs.md": "Prefers tabs.\n",
    "freeze.md": "---\nname: merge-freeze\ndescription: Why: the release\ntype: project\n---\n"
    "No merges after Thursday. See [[Bug tracker]].\n",
    "bugs.md": "---\nname: Bug tracker\nmetadata:\n  type: reference\n---\nBugs go in INGEST.\n",
    "plain.md": "The build needs Java 21.\n",
}
PERSONAL = ("data scientist", "No summaries", "Dislikes mocks", "Prefers tabs")


def test_claude_memory_keeps_personal_memories_out_of_the_project(ws, tmp_path):
    report, vault = imported(ws, tmp_path / "memory", MEMORY)
    assert report.format == "claude-memory"
    assert vault.page_paths() == ["wiki/bugs.md", "wiki/freeze.md", "wiki/plain.md"]
    assert not any(words in all_text(vault) for words in (*PERSONAL, "user_role"))
    assert "kb init --global" in report.skipped["user_role.md"]
    freeze = vault.page("wiki/freeze.md")
    assert (freeze.title, freeze.summary) == ("Merge freeze", "Why: the release")
    assert (freeze.type, freeze.is_trusted) == ("learning", False)
    assert reached(vault, freeze.path) == ["wiki/bugs.md"]
    assert problems(vault) == []


def test_personal_memories_go_to_the_personal_vault(ws, tmp_path, home):
    create_vault(home / "kb")
    enable(open_workspace(home / "kb"))
    report, vault = imported(ws, tmp_path / "memory", MEMORY)
    mine = all_text(ws.personal.head())
    assert all(words in mine and words not in all_text(vault) for words in PERSONAL)
    assert "No merges" not in mine and report.personal.outcome.commit


@pytest.mark.parametrize("way", [("", "--format", "obsidian"), ("/memory/user_role.md",), ("",)])
def test_no_way_of_naming_them_publishes_personal_memories(ws, kb, tmp_path, way):
    folder = tmp_path / "notes"
    write_files(folder / "memory", MEMORY)
    write_files(folder, {"other.md": "Text.", "CLAUDE.local.md": "Prefers tabs."})
    assert kb("import", f"{folder}{way[0]}", *way[1:]).code == 0
    assert not any(words in all_text(ws.head()) for words in PERSONAL)


def test_memories_written_into_the_index_are_kept(ws, tmp_path):
    index = MEMORY["MEMORY.md"] + "\n## Build\n\n- Run make twice.\n"
    _, vault = imported(ws, tmp_path / "memory", {**MEMORY, "MEMORY.md": index})
    assert "Run make twice." in all_text(vault) and "data scientist" not in all_text(vault)


def test_memory_compiler(ws, tmp_path):
    files = {
        "knowledge/index.md": "[[concepts/auth]]",
        "knowledge/concepts/auth.md": "---\ntitle: Auth\nsources: [daily/2026-04-01.md]\n---\n"
        "[[qa/auth]] [[daily/2026-04-01.md]]\n",
        "knowledge/qa/auth.md": "---\ntitle: Why?\nfiled: 2026-04-05\n---\n[[concepts/auth]]\n",
        "daily/2026-04-01.md": "# Log\n\n## Sessions\n\n### Session\n\nChose JWT.\n\n### Flush\n\n"
        "FLUSH_ERROR: Exception: exit 1\nError output: Check stderr\n\n### Flush\n\nFLUSH_OK\n",
        "daily/2026-04-02.md": "# Log\n\n### Flush\n\nFLUSH_ERROR: again\n",
        "AGENTS.md": "The tool's own schema.",
        "pyproject.toml": "",
    }
    report, vault = imported(ws, tmp_path / "tool", files)
    assert report.format == "claude-memory-compiler"
    assert [page.type for page in vault.pages()] == ["concept", "qa"]
    assert reached(vault, "wiki/auth.md") == ["wiki/qa auth.md", "raw/2026-04-01.md"]
    assert vault.page("wiki/auth.md").sources == ("raw/2026-04-01.md",)
    assert vault.read("raw/2026-04-01.md") == b"# Log\n\n## Sessions\n\n### Session\n\nChose JWT.\n"
    assert "no part of" in report.skipped["AGENTS.md"]
    assert report.skipped["daily/2026-04-02.md"] == "it holds no memory"
    assert problems(vault) == []


def test_beaudry_kb(ws, tmp_path):
    files = {
        "wiki/stripe.md": '---\ntitle: Stripe\ntype: qa\nsource: "[[raw/api/doc.md]]"\n---\nx\n',
        "raw/api/doc.md": "The documentation.",
        "sessions/one.md": "---\ntranscript_path: /home/someone/t.jsonl\n---\nChose Stripe.\n",
        "context.md": "# Working Set\n\n- [[stripe|Stripe]]\n",
        "index.md": "",
        "log.md": "",
    }
    report, vault = imported(ws, tmp_path / "kb", files)
    assert report.format == "beaudry-kb" and set(report.skipped) == {"index.md", "log.md"}
    assert reached(vault, "wiki/stripe.md") == ["raw/doc.md"]
    assert vault.read("context.md").decode() == files["context.md"]
    assert b"Chose Stripe." in vault.read("raw/one.md") and "/home/" not in all_text(vault)

    _, vault = imported(ws, tmp_path / "second", {**files, "context.md": "Another set."})
    assert vault.read("context.md").decode() == files["context.md"]
    assert vault.page("wiki/second context.md").body == "Another set."


@pytest.mark.parametrize("name", ["", ".memsearch", ".memsearch/memory"])
def test_memsearch_journals_are_sources(ws, tmp_path, name):
    journal = "## Session\n\n### 10:00\n<!-- session:a transcript:/x/t.jsonl -->\n- Fixed.\n"
    report, vault = imported(
        ws, tmp_path / "app", {".memsearch/memory/2026-03-01.md": journal}, name
    )
    assert report.format == "memsearch" and vault.page_paths() == []
    assert vault.read("raw/2026-03-01.md") == (
        b"# Journal 2026-03-01\n\n## Session\n\n### 10:00\n- Fixed.\n"
    )


def test_basic_memory_links_by_title_and_permalink(ws, tmp_path):
    body = "- [method] Pour #tip\n- requires [[Mill: a guide]]\n- see [[gear/mill]]\n"
    files = {
        "coffee.md": f"---\ntitle: Coffee\ntype: note\npermalink: coffee\n---\n{body}",
        "things/g.md": '---\ntitle: "Mill: a guide"\npermalink: gear/mill\n---\nText.\n',
    }
    report, vault = imported(ws, tmp_path / "bm", files)
    coffee = vault.page("wiki/coffee.md")
    assert report.format == "basic-memory" and problems(vault) == []
    assert coffee.body.startswith("- [method] Pour #tip\n- requires [[g|Mill: a guide]]")
    assert reached(vault, coffee.path) == ["wiki/g.md"] * 2
    assert (coffee.value("permalink"), coffee.value("original_type")) == ("coffee", "note")


RECORDS = {
    "0001-use-mysql.md": "# 1. Use MySQL\n\nDate: 2025-01-02\n\n## Status\n\nAccepted\n\n"
    "Superseded by [2. Use Postgres](0002-use-postgres.md)\n\n## Decision\n\nMySQL.\n",
    "0002-use-postgres.md": "# ADR-0002: Use Postgres\n\n* Status: accepted\n\n## Decision\n",
    "0003-shard.md": "---\nstatus: draft, supersedes ADR-0002\n---\n# Shard\n\n## Decision\n",
    "README.md": "# Records\n",
}


def test_decision_records(ws, tmp_path):
    report, vault = imported(ws, tmp_path / "records", RECORDS)
    assert report.format == "decisions" and problems(vault) == []
    assert [(p.title, p.type, p.status, p.is_current) for p in vault.pages()][:3] == [
        ("Use MySQL", "decision", "superseded", False),
        ("Use Postgres", "decision", "active", True),
        ("Shard", "decision", "proposed", False),
    ]
    assert vault.page("wiki/0001-use-mysql.md").created == "2025-01-02"
    assert vault.page("wiki/0002-use-postgres.md").values("supersedes") == ("[[0001-use-mysql]]",)


@pytest.mark.parametrize(
    ("outcome", "summary"),
    [
        (
            "## Decision\n\nWe will use\n[Postgres](https://x.test).\n\nLater.",
            "We will use Postgres.",
        ),
        (
            '## Decision Outcome\n\nChosen: "B", because\n\n* it scales',
            'Chosen: "B", because it scales',
        ),
        ("## Decision Drivers\n\nSpeed.", "We need one."),
        ("## 3. Entscheidung\n\n### Speicher\n\nWir nehmen **SQLite**.", "Wir nehmen SQLite."),
    ],
)
def test_a_record_is_summarised_by_its_decision(ws, tmp_path, outcome, summary):
    record = f"# 1. Store\n\nDate: 2025-01-02\n\n## Context\n\nWe need one.\n\n{outcome}\n"
    _, vault = imported(ws, tmp_path / "adr", {"0001-store.md": record})
    assert vault.page("wiki/0001-store.md").value("summary") == summary


INSTRUCTIONS = (
    "# Shop\n\nSee [style](#code-style).\n\n## Commands\n\n```sh\n# not a heading\nmake\n```\n\n"
    "## Code style\n\n- Never use floats for money.\n\n### More\n\nSee [the app](app.py).\n"
)


def test_instructions_become_a_page_for_each_section(ws, project):
    report, vault = imported(ws, project, {"CLAUDE.md": INSTRUCTIONS}, "CLAUDE.md")
    assert report.format == "instructions" and problems(vault) == []
    assert {page.name: page.type for page in vault.pages()} == {
        "project CLAUDE": "overview",
        "CLAUDE - Commands": "process",
        "CLAUDE - Code style": "tenet",
    }
    style = vault.page("wiki/CLAUDE - Code style.md")
    assert reached(vault, "wiki/project CLAUDE.md")[0] == style.path
    assert style.body.endswith("### More\n\nSee the app (`app.py`).\n")
    assert [ref.partition("#")[0] for ref in style.refs] == ["CLAUDE.md"]


def test_a_project_gives_its_instructions_and_records_but_no_code(ws, project):
    files = {f"docs/adr/{name}": text for name, text in RECORDS.items()}
    files |= {"AGENTS.md": "Use pnpm.\n", "CLAUDE.md": "@AGENTS.md\n", "web/AGENTS.md": "Use Vite."}
    report, vault = imported(ws, project, files)
    assert report.format == "project" and len(vault.page_paths()) == 6
    assert set(report.skipped) == {"CLAUDE.md", "README.md"}
    scopes = {page.value("imported_from"): page.applies_to for page in vault.pages()}
    assert (scopes["AGENTS.md"], scopes["web/AGENTS.md"]) == ((), ("web/**",))
    assert not any(path.startswith("attachments/") for path in vault.paths)


def test_the_users_own_instructions_are_personal(ws, home):
    report, vault = imported(ws, home / ".claude", {"CLAUDE.md": INSTRUCTIONS}, "CLAUDE.md")
    assert vault.page_paths() == [] and "personal" in report.skipped["CLAUDE.md"]


def test_imported_journals_are_compiled_like_any_other_source(ws, kb, tmp_path):
    journal = "### 10:00\n- We decided to use Postgres for the orders table because of its locks.\n"
    imported(ws, tmp_path / "app", {".memsearch/memory/2026-03-01.md": journal})
    assert "uncompiled-source" in kb("lint").out
    assert kb("compile").code == 0
    assert any("Postgres" in page.body for page in ws.head().pages())
    assert "-source" not in kb("lint").out


def test_a_fact_that_ends_with_a_link_is_no_line_of_the_index(ws, tmp_path):
    index = MEMORY["MEMORY.md"] + "- Deploys need two approvals, see [Freeze](freeze.md)\n"
    report, vault = imported(ws, tmp_path / "memory", {**MEMORY, "MEMORY.md": index})
    assert "two approvals" in all_text(vault) and "MEMORY.md#personal" in report.skipped
    assert report.skipped["MEMORY.md#index"].endswith(": 4")


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("## Context\n\n```yaml\nstatus: rejected\n```\n", ""),
        ("```yaml\nstatus: rejected\n```\n\n## Context\n\nText.", "rejected"),
        ("Status: Proposed, until it is accepted", "proposed"),
        ("Status: not accepted", "rejected"),
        ("- Status: accepted\n- Superseded by: none", "active"),
        ("## Status\n\n2024-01-02 Proposed\n\n2024-02-03 Accepted", "active"),
        ("## Status\n\n~~Accepted~~ Deprecated", "deprecated"),
        ("## Status\n\nVorgeschlagen | **Akzeptiert** | Abgelehnt", "active"),
        ("## ステータス\n\n却下", "rejected"),
        ("| Date | Status |\n|---|---|\n| 2024-01-02 | Draft |", "proposed"),
    ],
)
def test_a_records_status(text, status):
    assert status_of(status_lines(parse_page("a.md", f"# Title\n\n{text}\n".encode()))) == status


def test_a_partly_superseded_record_holds_and_says_so(ws, tmp_path):
    records = {
        "0001-a.md": "# A\n\nStatus: Partly superseded by ADR-2\n\n## Decision\n\nUse REST.\n",
        "0002-b.md": "2025-01-02\n\nStatus: Accepted, supersedes ADR-1\n\nUse gRPC inside.\n",
    }
    _, vault = imported(ws, tmp_path / "adr", records)
    assert [(page.status, page.summary, page.values("supersedes")) for page in vault.pages()] == [
        ("active", "Partly superseded by ADR-2. Use REST.", ()),
        ("active", "Use gRPC inside.", ()),
    ]


def test_an_obsidian_vault_is_read_as_its_settings_say(ws, tmp_path):
    files = {
        ".obsidian/templates.json": '{"folder": "Meta/Forms"}',
        ".obsidian/app.json": '{"userIgnoreFilters": ["Old/"]}',
        "Meta/Forms/rule.md": "---\ntype: tenet\n---\n{{title}}",
        "Old/note.md": "Gone.",
        "Guide/b.md": "![](../../images/a.png)",
        "images/a.png": b"\x89PNG",
    }
    report, vault = imported(ws, tmp_path / "notes", files)
    assert vault.page_paths() == ["wiki/b.md"]
    assert reached(vault, "wiki/b.md") == ["attachments/a.png"]
    assert {"Meta/Forms/rule.md", "Old/note.md"} <= {*report.skipped}


@pytest.mark.parametrize(
    "index",
    [
        "| File | About |\n|---|---|\n| `user_role.md` | Me |\n| `freeze.md` | Merges |\n",
        "| File | About |\n|---|---|\n| [Freeze](freeze.md) | Merges |\n",
        "- freeze.md: merges\n- `bugs.md` — where bugs go\n",
    ],
)
def test_an_index_in_any_form_is_no_memory(ws, tmp_path, index):
    report, _ = imported(ws, tmp_path / "memory", {**MEMORY, "MEMORY.md": f"# Index\n\n{index}"})
    assert "it is an index" in report.skipped["MEMORY.md"]


def test_a_line_of_the_index_about_another_file_is_a_memory(ws, tmp_path):
    index = "- `docs/HISTORY.md` — what has shipped\n"
    _, vault = imported(ws, tmp_path / "memory", {**MEMORY, "MEMORY.md": index})
    assert "what has shipped" in all_text(vault)


def test_a_folder_that_is_mostly_code_is_a_project_in_any_language(ws, tmp_path):
    code = {f"lib/{name}.dart": "void main() {}\n" for name in "abc"}
    files = {"AGENTS.md": "Always run the analyzer.\n", "README.md": "An app.\n", **code}
    report, vault = imported(ws, tmp_path / "app", files)
    assert report.format == "project" and "Always run the analyzer." in all_text(vault)
    assert not any(path.startswith("attachments/") for path in vault.paths)
