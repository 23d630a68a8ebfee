"""Whatever was imported before stays one page."""

import json

from kbgit.features.importing.following import follow_imported_files
from kbgit.features.importing.record import record_path
from kbgit.features.importing.run import import_path
from kbgit.wiki.snapshot import hash_blob
from kbgit.wiki.writing import set_meta
from tests.support.importing import imported
from tests.support.vaults import commit_code, commit_files

NOTES = {"a.md": "The first note of three.", "sub/b.md": "The second note of three."}


def bodies(vault):
    return sorted(page.body for page in vault.pages())


def test_a_folder_and_then_its_parent_or_a_moved_copy(ws, tmp_path):
    imported(ws, tmp_path / "notes", NOTES, "sub")
    changed = {**NOTES, "sub/b.md": "Something else."}
    assert bodies(imported(ws, tmp_path / "notes", changed)[1]) == sorted(changed.values())
    changed["a.md"] = "The first note of four."
    assert bodies(imported(ws, tmp_path / "moved", changed)[1]) == sorted(changed.values())


def test_a_renamed_file_or_page(ws, kb, tmp_path):
    folder = tmp_path / "notes"
    imported(ws, folder, NOTES)
    assert kb("mv", "b", "second").code == 0
    (folder / "a.md").rename(folder / "c.md")
    import_path(ws, folder)
    _, vault = imported(ws, folder, {"c.md": "New.", "sub/b.md": "Newer."})
    assert {page.name: page.body for page in vault.pages()} == {"a": "New.", "second": "Newer."}


def test_a_section_that_two_agents_files_share(ws, project):
    text = "## Rules\n\nNever use floats.\n\n## Tool\n\nThis is for {}.\n"
    imported(ws, project, {"CLAUDE.md": text.format("one")}, "CLAUDE.md")
    _, vault = imported(ws, project, {"AGENTS.md": text.format("another")})
    assert "".join(bodies(vault)).count("Never use floats") == 1


def test_a_page_that_an_older_kb_misread_is_corrected_in_place(ws, project):
    rule = "---\npaths: [legacy/**]\n---\nUse tabs.\n"
    page = set_meta(rule.encode(), {"title": "Old", "type": "tenet"})
    row = ["wiki/old.md", hash_blob(rule.encode()), hash_blob(page)]
    record = record_path(project.resolve())
    commit_files(ws, {"wiki/old.md": page, record: json.dumps({".claude/rules/old.md": row})})
    _, vault = imported(ws, project, {".claude/rules/old.md": rule})
    assert [(each.name, each.applies_to) for each in vault.pages()] == [("old", ("legacy/**",))]


def test_a_pin_outlasts_several_changes(ws, tmp_path):
    _, vault = imported(ws, tmp_path / "notes", NOTES)
    commit_files(ws, {"wiki/a.md": set_meta(vault.read("wiki/a.md"), {"pinned": True})})
    for text in ("Two.", "Three."):
        page = imported(ws, tmp_path / "notes", {"a.md": text})[1].page("wiki/a.md")
        assert (page.body, page.pinned) == (text, True)


def test_another_repositorys_file_of_one_name_keeps_its_page(ws, project):
    commit_code(project, {"CLAUDE.md": "Always use npm.\n"})
    _, vault = imported(ws, project, {}, "CLAUDE.md")
    (page,) = vault.pages()
    theirs = {"code_repository": ["other root=0123456789ab origin=01234567"]}
    commit_files(ws, {page.path: set_meta(vault.read(page.path), theirs)})
    commit_code(project, {"CLAUDE.md": "Always use cargo.\n"})
    follow_imported_files(ws)
    assert bodies(ws.head()) == ["Always use npm.\n"]
    for _ in range(2):
        _, vault = imported(ws, project, {}, "CLAUDE.md")
        assert bodies(vault) == ["Always use cargo.\n", "Always use npm.\n"]
