from kbgit.features.upkeep.proposals import propose as propose_steps
from kbgit.features.upkeep.steps import MERGE, Step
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


def waiting_items(kb):
    [proposal] = kb("review", "--json").json["proposals"]
    return {item["number"]: item["reason"] for item in proposal["items"]}


def test_items_keep_their_numbers_when_others_are_settled(ws, kb):
    edits = {f"wiki/{name}.md": page(name) for name in "abcd"}
    items = tuple(Item(path, (path,)) for path in edits)
    publish(ws, Change("refresh", "Add", ws.store.head(), edits, approval="why", items=items))
    assert kb("review", "accept", "--item", "1").code == 0
    assert kb("review", "reject", "--item", "3").code == 0
    assert waiting_items(kb) == {2: "wiki/b.md", 4: "wiki/d.md"}
    again = kb("review", "accept", "--item", "1")
    assert again.code != 0 and "choose from 2, 4" in again.err
    assert kb("review", "accept", "--item", "4").code == 0
    assert ws.head().page_paths() == ["wiki/a.md", "wiki/d.md"]


def test_upkeep_steps_keep_their_numbers_and_say_when_they_are_out_of_date(ws, kb):
    pages = {f"wiki/{n}{side}.md": page(f"{n}{side}", f"Fact {n}.") for n in "abc" for side in "12"}
    commit_files(ws, pages)
    steps = [Step(MERGE, (f"wiki/{n}1.md", f"wiki/{n}2.md"), f"Merge {n}", n) for n in "abc"]
    change = Change("reorganize", "Tidy", ws.store.head(), {})
    propose_steps(ws, change, ws.head(), steps, accept=False, dry_run=False)
    assert kb("review", "accept", "--item", "1").code == 0
    assert waiting_items(kb) == {2: "Merge b", 3: "Merge c"}
    commit_files(ws, {"wiki/b1.md": page("b1", "Another fact entirely.")})
    listing = kb("review").out
    assert " 2. Merge b (out of date)\n" in listing and " 3. Merge c\n" in listing
    assert kb("review", "accept", "--item", "3").code == 0
    assert "wiki/c1.md" not in ws.head()


def test_a_disputed_page_is_not_accepted_in_place_of_its_dispute(ws, kb):
    assert "no dispute" in kb("review", "accept", "--keep", "1").err
    kb("remember", "Always squash commits.")
    assert "no dispute" in kb("review", "accept", "always-squash-commits", "--keep", "1").err
    kb("remember", "Never squash commits.")
    [dispute] = kb("review", "--json").json["disputes"]
    for options in ([], ["--keep", "1"]):
        run = kb("review", "accept", dispute["path"], *options)
        assert run.code == 2 and dispute["id"] in run.err
    assert kb("review", "accept", "--keep", "1").code == 0
    assert kb("review", "--json").json["disputes"] == []


def test_keep_is_refused_for_a_proposal(ws, kb):
    assert kb("review", "accept", propose(ws).proposal, "--keep", "1").code == 2
