import pytest

from kbgit.base.errors import NotFound, UsageError
from kbgit.features.history.disputes import list_disputes, settle
from kbgit.vault.merging.three_way import merge_snapshots
from kbgit.wiki.merge.disputes import file_record
from tests.support.vaults import commit_files, page

PATH = "wiki/cache.md"


def dispute(ws, base, ours, theirs, path=PATH):
    old, mine, yours = (ws.head().with_edits({path: data}) for data in (base, ours, theirs))
    edits, _ = merge_snapshots(old, mine, yours)
    commit_files(ws, ws.head().edits_to(mine.with_edits(edits)))
    return list_disputes(ws)


@pytest.mark.parametrize(
    ("keep", "kept"), [(1, "Six.\n\n"), (2, "Two.\n\n"), (None, "Six.\n\nTwo.\n\n")]
)
def test_a_statement(ws, keep, kept):
    (found,) = dispute(ws, *(page("Cache", f"{n}.\n\nEnd.") for n in ("Five", "Six", "Two")))
    assert (found.path, found.versions) == (PATH, ("Six.", "Two."))
    settle(ws, found.id, keep)
    assert ws.head().read(PATH) == page("Cache", f"{kept}End.")
    assert not list_disputes(ws)


def test_the_mark_stays_until_the_last_is_settled(ws):
    sides = (("5", "active"), ("6", "archived"), ("7", "retired"))
    first, second = dispute(ws, *(page("Cache", f"TTL is {n}.", status=s) for n, s in sides))
    assert first.versions == ("archived", "retired")
    settle(ws, first.id, 2)
    assert ws.head().page(PATH).flag("disputed") and ws.head().page(PATH).status == "retired"
    settle(ws, second.id, 1)
    assert not ws.head().page(PATH).flag("disputed")


def test_a_removed_page(ws):
    (found,) = dispute(ws, page("Cache", "A."), None, page("Cache", "A.\n\nB."))
    settle(ws, found.id, 2)
    assert PATH not in ws.head()


def test_a_file_that_is_not_a_page(ws):
    (found,) = dispute(ws, b"\0", b"\0a", b"\0b", "attachments/x.png")
    settle(ws, found.id, 2)
    assert ws.head().read("attachments/x.png") == b"\0b" and not list_disputes(ws)


def test_a_record_cannot_bring_in_a_plugin(ws):
    commit_files(ws, file_record(".obsidian/plugins/x/main.js", [b"x"]))
    with pytest.raises(UsageError):
        settle(ws, list_disputes(ws)[0].id, 1)


def test_a_page_edited_since_can_still_be_cleared(ws):
    dispute(ws, *(page("Cache", f"TTL is {n}.") for n in "567"))
    (ws.vault / PATH).write_bytes(ws.head().read(PATH).replace(b"is 7", b"was 7"))
    (found,) = list_disputes(ws)
    assert not found.versions
    with pytest.raises(NotFound):
        settle(ws, "dx", None)
    settle(ws, found.id, None)
    assert not list_disputes(ws)
