from kbgit.vault.publish import publish
from kbgit.wiki import ledger
from kbgit.wiki.change import Change, Item
from tests.support.vaults import commit_files, page


def propose(ws):
    edits = {"wiki/a.md": page("A", "The limit is 5 requests."), "wiki/b.md": page("B")}
    items = (Item("Change a", ("wiki/a.md",), "key-a"), Item("Add b", ("wiki/b.md",), "key-b"))
    return publish(
        ws, Change("reorganize", "Tidy", ws.store.head(), edits, approval="why", items=items)
    )


def test_a_proposal_changes_nothing_until_it_is_accepted(ws, kb):
    proposal = propose(ws).proposal
    assert (propose(ws).proposal, ws.head().page_paths()) == (proposal, [])
    assert "+ The limit is 5 requests." in kb("review").out
    assert kb("review", "accept").code == 0
    assert kb("log", "--json").json["commits"][0]["op"] == "reorganize"
    assert (len(ws.head().page_paths()), kb("review", "--json").json["proposals"]) == (2, [])


def test_items_are_settled_one_by_one_and_a_rejection_lasts(ws, kb):
    proposal = propose(ws).proposal
    kb("review", "accept", proposal, "--item", "2")
    assert [i["reason"] for i in kb("review", "--json").json["proposals"][0]["items"]] == [
        "Change a"
    ]
    kb("review", "reject", proposal)
    head = ws.head()
    assert head.page_paths() == ["wiki/b.md"]
    assert (ledger.is_rejected(head, "key-a"), ledger.is_rejected(head, "key-b")) == (True, False)


def test_rolling_back_an_accepted_item_rejects_it(ws, kb):
    propose(ws)
    kb("review", "accept")
    kb("rollback")
    assert ledger.is_rejected(ws.head(), "key-b")


def test_a_proposal_is_rechecked_when_its_base_has_moved(ws, kb):
    commit_files(ws, {"wiki/a.md": page("A", "The limit is 3 requests.")})
    propose(ws)
    commit_files(ws, {"wiki/a.md": page("A", "The limit is 9 requests.")})
    run = kb("review", "accept", "--yes")
    assert (run.code, "out of date" in run.err) == (4, True)
    assert kb("review", "accept", "--keep-both").code == 0
    [dispute] = kb("review", "--json").json["disputes"]
    keep = dispute["versions"].index("The limit is 9 requests.") + 1
    kb("review", "accept", dispute["id"], "--keep", keep)
    assert ws.head().read("wiki/a.md") == page("A", "The limit is 9 requests.")


def test_with_nothing_pending_accept_says_so(ws, kb):
    assert (kb("review").code, kb("review", "accept").code) == (0, 1)
