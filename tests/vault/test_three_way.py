from kbgit.vault.merging.three_way import merge_snapshots
from kbgit.wiki import ledger
from kbgit.wiki.relink import delete, move
from kbgit.wiki.snapshot import memory_snapshot

CITE = "([[note#^e0123456789|user]])"


def page(title, body):
    return f"---\ntitle: {title}\ntype: concept\n---\n{body}\n".encode()


BASE = memory_snapshot(
    {
        "wiki/cache.md": page("Cache", "- Keys expire."),
        "wiki/api.md": page("API", "- Reads use the [[cache]] first."),
    }
)


def merge(ours, theirs, base=BASE):
    ours, theirs = base.with_edits(ours), base.with_edits(theirs)
    edits, conflicts = merge_snapshots(base, ours, theirs)
    result = ours.with_edits(edits)
    assert not result.changed_paths(theirs.with_edits(merge_snapshots(base, theirs, ours)[0]))
    return result, conflicts


def test_edits_and_new_links_follow_a_rename():
    theirs = {
        "wiki/cache.md": page("Cache", "- Keys expire.\n- Values are small."),
        "wiki/api.md": page("API", "- Reads use the [[cache]] last."),
        "wiki/new.md": page("New", "See [[cache#Why|it]]."),
    }
    result, conflicts = merge(move(BASE, "wiki/cache.md", "wiki/store.md"), theirs)
    assert not conflicts and "wiki/cache.md" not in result
    assert result.page("wiki/store.md").body == "- Keys expire.\n- Values are small.\n"
    assert result.page("wiki/api.md").body == "- Reads use the [[store]] last.\n"
    assert result.page("wiki/new.md").body == "See [[store#Why|it]].\n"


def test_a_rename_is_followed_though_the_page_grew():
    grown = page("Store", "- Keys expire.\n- One more thing.\n- And quite another matter.")
    ours = {**move(BASE, "wiki/cache.md", "wiki/store.md"), "wiki/store.md": grown}
    result, conflicts = merge(ours, {"wiki/cache.md": page("Cache", "- Keys expire.\n- Theirs.")})
    assert not conflicts and "Theirs." in result.page("wiki/store.md").body


def test_two_renames_of_one_page_agree():
    result, conflicts = merge(*(move(BASE, "wiki/cache.md", f"wiki/{n}.md") for n in "yx"))
    assert not conflicts and sorted(result.paths) == ["wiki/api.md", "wiki/x.md"]
    assert "[[x]]" in result.page("wiki/api.md").body


def test_a_rename_onto_a_page_that_the_other_side_made_keeps_both():
    theirs = {"wiki/store.md": page("Store", "- Disks fill.")}
    result, _ = merge(move(BASE, "wiki/cache.md", "wiki/store.md"), theirs)
    assert sorted(result.page("wiki/store.md").body.splitlines()) == [
        "- Disks fill.",
        "- Keys expire.",
    ]


def test_only_links_that_the_merge_broke_are_mended():
    theirs = {
        "wiki/new.md": page("New", "See [[cache]] and [[never-was]]."),
        "wiki/api.md": page("API", "- Reads use the [[cache]] last."),
    }
    result, conflicts = merge(delete(BASE, ["wiki/cache.md"]), theirs)
    assert not conflicts
    assert result.page("wiki/new.md").body == "See cache and [[never-was]].\n"
    assert result.page("wiki/api.md").body == "- Reads use the cache last.\n"


def test_one_source_compiled_into_two_names_gives_one_page():
    ours = {
        "wiki/ttl.md": page("TTL", f"- Five minutes. {CITE}"),
        "wiki/a.md": page("A", "[[ttl]]"),
    }
    result, conflicts = merge(ours, {"wiki/expiry.md": page("Expiry", f"- 300 s. {CITE}")})
    assert not conflicts and "wiki/ttl.md" not in result
    assert len(result.page("wiki/expiry.md").statements) == 1
    assert result.page("wiki/expiry.md").aliases == ("TTL",)
    assert result.page("wiki/a.md").body == "[[expiry]]\n"


def test_names_that_differ_only_in_case_become_one_page():
    result, _ = merge({"wiki/Db.md": page("One", "- a")}, {"wiki/db.md": page("Two", "- b")})
    assert "wiki/db.md" not in result and result.page("wiki/Db.md").body == "- a\n- b\n"


def test_two_sources_of_one_name_are_both_kept_unedited():
    result, conflicts = merge({"raw/spec.md": b"one\n"}, {"raw/spec.md": b"two\n"})
    assert not conflicts
    assert sorted(result.read(path) for path in result.page_paths("raw/")) == [b"one\n", b"two\n"]


def test_a_file_and_a_folder_of_one_name_are_both_kept():
    result, _ = merge({"attachments/x": b"file"}, {"attachments/x/y": b"inner"})
    assert "attachments/x" not in result
    assert {b"file", b"inner"} <= set(map(result.read, result.paths))


def test_both_versions_of_a_binary_file_are_kept():
    base = BASE.with_edits({"attachments/x.png": b"\0"})
    result, conflicts = merge({"attachments/x.png": b"\0a"}, {"attachments/x.png": b"\0b"}, base)
    assert list(conflicts) == ["attachments/x.png"]
    assert {b"\0a", b"\0b"} <= set(map(result.read, result.paths))


def test_a_source_that_both_compiled_is_not_pending_again():
    def compiled(body):
        note = {"sessions/2026-01-05/talk.md": page("Talk", body)}
        return {**note, **ledger.consume(BASE.with_edits(note), *note, "offline")}

    result, conflicts = merge(compiled("- a"), compiled("- b"))
    assert not conflicts and not ledger.pending_sources(result)
