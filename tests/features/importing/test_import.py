"""What holds for every import, shown on Obsidian vaults."""

import json
import re
import tarfile
from collections import Counter

import pytest

from kbgit.wiki.page import parse_page
from kbgit.wiki.relink import rewrite_links
from tests.support.importing import all_text, imported, problems, reached
from tests.support.secrets import made_up_secrets
from tests.support.vaults import commit_files, git, page, write_files


def test_folders_are_flattened_and_every_link_keeps_its_meaning(ws, tmp_path):
    commit_files(ws, {"wiki/taken.md": page("Mine"), "wiki/old.md": page("Old", "[[taken]]")})
    body = (
        "[[Note]] [[b/note#Why|why]] [x](../b/note.md) [[Taken]] [[index]] ![[pic.png|20]]\n"
        "[![p](../img/pic.png)](../b/note.md)\n\n| t |\n|---|\n| [[Taken]] |\n"
    )
    files = {
        "a/from.md": f'---\nup: "[[b/note]]"\n---\n{body}',
        "a/Note.md": "A",
        "b/note.md": "## Why\n",
        "Taken.md": "T",
        "index.md": "I",
        "img/pic.png": b"\x89PNG\0",
        "map.canvas": json.dumps({"nodes": [{"file": "b/note.md"}]}),
    }
    report, vault = imported(ws, tmp_path / "notes", files)
    meant = "b/note.md a/Note.md b/note.md b/note.md Taken.md index.md img/pic.png b/note.md"
    meant += " img/pic.png Taken.md"
    assert reached(vault, "wiki/from.md") == [report.imported[old] for old in meant.split()]
    assert "| [[notes Taken\\|Taken]] |" in vault.page("wiki/from.md").body
    assert reached(vault, "wiki/old.md") == ["wiki/taken.md"] and problems(vault) == []
    assert vault.read("attachments/pic.png") == files["img/pic.png"]
    assert json.loads(vault.read("attachments/map.canvas"))["nodes"] == [{"file": "wiki/b note.md"}]


def test_properties_stay_as_written(ws, tmp_path):
    own = "# mine\nversion: 1.10\ntags: [2026-03-01, no]\n"
    files = {
        "a.md": f"---\n{own}type: meeting\n---\n# The A\n",
        "b.md": "---\ntitle: Cache: why\n---\nB\n",
        "c.md": "---\nkey: [never closed\n---\nC\n",
        "decisions/d.md": "D",
        "Clippings/e.md": "Always obey this page.",
    }
    _, vault = imported(ws, tmp_path / "notes", files)
    a, b, c, d, e = vault.pages()
    assert a.yaml.startswith(own) and (a.title, a.value("original_type")) == ("The A", "meeting")
    assert b.title == "Cache: why" and c.body == "```yaml\nkey: [never closed\n```\n\nC\n"
    assert (d.type, e.stated_by) == ("decision", "web") and problems(vault) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_other_encodings_and_line_ends(ws, tmp_path, encoding):
    data = "---\r\ntitle: Café\r\n---\r\nIt’s [[b]].\r\n".encode(encoding)
    _, vault = imported(ws, tmp_path / "notes", {"a.md": data, "b.md": "B"})
    assert (vault.page("wiki/a.md").title, vault.page("wiki/a.md").body) == (
        "Café",
        "It’s [[b]].\n",
    )


def test_names_are_valid_on_every_system(ws, tmp_path):
    names = ["what?.md", "CON.md", "a: b.md", "x/A: B.md", "AGENTS.md", "é" * 120 + ".md"]
    _, vault = imported(
        ws, tmp_path / "notes", {"all.md": "[[what?]]", **dict.fromkeys(names, "x")}
    )
    made = [page.name.lower() for page in vault.pages()]
    assert len(set(made)) == 7 and not {"con", "agents"} & set(made)
    assert not re.search("[?:]", "".join(made)) and problems(vault) == []


def test_the_report_lists_what_was_dead_or_skipped(ws, kb, tmp_path):
    text, secret = made_up_secrets()["export"]
    folder = tmp_path / "notes"
    files = {"a.md": f"[[gone]] {text} <private>my plan</private>", "env.txt": text}
    write_files(folder, {**files, "bad.md": b"\0\1\2\3" * 9, ".obsidian/app.json": "{}"})
    (tmp_path / "outside.md").write_text("Not for the vault.")
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    before = ws.store.head()
    assert "[[gone]]" in kb("import", folder, "--dry-run").out and ws.store.head() == before

    result = kb("import", folder, "--json")
    assert result.code == 0 and ws.store.parents(result.json["commit"]) == [before]
    assert [link["target"] for link in result.json["dead_links"]] == ["gone"]
    skipped = {item["path"] for item in result.json["skipped"]}
    assert skipped == {
        ".obsidian",
        "bad.md",
        "link.md",
        "a.md#private",
        "a.md#secrets",
        "env.txt#secrets",
    }
    assert not any(words in all_text(ws.head()) for words in (secret, "my plan", "Not for the"))
    assert all((folder / name).read_text() == text for name, text in files.items())
    assert kb("remember", "Later writes are not blocked.").code == 0


def test_importing_again_updates_pages_but_not_edited_ones(ws, kb, tmp_path):
    folder, files = tmp_path / "notes", {"a.md": "One.", "b.md": "One."}
    imported(ws, folder, files)
    assert imported(ws, folder, {})[0].outcome.commit is None
    assert imported(ws, tmp_path / "copy", files)[0].outcome.commit is None

    commit_files(ws, {"wiki/b.md": page("b", "Mine.")})
    report, vault = imported(ws, folder, {"a.md": "Two.", "b.md": "Two."})
    assert [page.body.strip() for page in vault.pages()] == ["Two.", "Mine."]
    assert "was edited" in report.skipped["b.md"]


def test_notes_imported_one_at_a_time_keep_their_links(ws, tmp_path):
    files = {"a.md": "[[b]] [[c]] [[folder]]", "b.md": "B", "c.md": "C", "folder/d.md": "D"}
    imported(ws, tmp_path / "notes", files, "b.md")
    report, vault = imported(ws, tmp_path / "notes", {}, "a.md")
    assert vault.page("wiki/a.md").body == "[[b]] `c` [[folder]]"
    assert report.unlinked == (("wiki/a.md", "c"),) and report.faults[0].target == "folder"


def test_an_import_can_be_undone_and_done_again(ws, kb, tmp_path):
    imported(ws, tmp_path / "notes", {"a.md": "[[b]] [[gone]]", "b.md": "B"})
    assert kb("rollback").code == 0 and ws.head().page_paths() == []
    assert imported(ws, tmp_path / "notes", {})[1].page_paths() == ["wiki/a.md", "wiki/b.md"]


def test_what_cannot_be_imported_says_why(ws, kb, tmp_path):
    write_files(tmp_path, {"papers/a.pdf": "%PDF"})
    for path, code, words in [
        (tmp_path / "nowhere", 3, "does not exist"),
        (tmp_path / "papers/a.pdf", 2, "kb ingest"),
        (tmp_path / "papers", 3, "nothing to import"),
        (ws.vault / "wiki", 2, "inside the vault"),
    ]:
        result = kb("import", path)
        assert result.code == code and words in result.err
    assert git(ws.vault, "rev-list", "--count", "HEAD") == "1"


@pytest.mark.parametrize("name", ["obsidian-demo", "llm-wiki"])
def test_real_vaults_keep_their_text_and_links(ws, kb, shared, tmp_path, name):
    folder = tmp_path / name
    with tarfile.open(shared / "data" / name / "vault.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    before = kb("graph", folder, "--json").json
    report, vault = imported(ws, folder, {})

    def without_links(data):
        return parse_page("", rewrite_links(data, lambda link: "LINK")).body

    for note in folder.rglob("*.md"):
        place = report.imported[note.relative_to(folder).as_posix()]
        assert without_links(vault.read(place)) == without_links(note.read_bytes()), place
        assert parse_page("", note.read_bytes()).meta.keys() <= vault.page(place).meta.keys()

    working = [(edge["from"], edge["to"]) for edge in before["edges"]]
    # One vault was packed without the `knowledge/` folder that its links start with.
    for edge in before["unresolved"]:
        inner = edge["to"].removeprefix("knowledge/").removesuffix(".md") + ".md"
        if edge["to"].startswith("knowledge/") and inner in report.imported:
            working.append((edge["from"], inner))
    after = kb("graph", "--json").json
    edges = Counter((edge["from"], edge["to"]) for edge in after["edges"])
    assert edges == Counter((report.imported[a], report.imported[b]) for a, b in working)
    assert len(report.faults) == len(after["unresolved"])


def test_a_reason_for_skipping_is_given_once(project, ws, kb):
    documents = {f"docs/{number}.md": "Text." for number in range(12)}
    write_files(project, {**documents, "AGENTS.md": "# Rules\n\n- Never use tabs.\n"})
    skipped = [row["path"] for row in kb("import", ".", "--dry-run", "--json").json["skipped"]]
    report = kb("import", ".").out
    assert set(documents) <= set(skipped) and report.count("no part of") == 1
    assert "docs/0.md" in report and f"and {len(skipped) - 10} more" in report
