import pytest

from tests.support.scripted import script_model
from tests.support.transcripts import append, user
from tests.support.vaults import commit_code, commit_files, git, page

TEXT = "Refresh tokens work only once, and a retry logs the user out."
TOPICS = """Assorted notes.

## Passwords

Passwords are hashed with argon2 in `app.py`, and logins are throttled. ^hash

## Ranking

Product results are boosted by margin and by stock level, then reviews.

## Warehouse

Inventory files arrive over SFTP every night and go to the importer.

## Newsletters

Campaign mail is sent in batches from a separate domain for reputation.
"""


def wiki(ws, **pages):
    return commit_files(ws, {f"wiki/{name}.md": data for name, data in pages.items()})


def files(ws):
    return {path.name: path.read_bytes() for path in (ws.vault / "wiki").glob("*.md")}


def faults(kb):
    return [f for f in kb("lint", "--json").json["findings"] if f["severity"] != "info"]


def kinds(run):
    return [item["kind"] for item in run.json["items"]]


def pair(verdict, same=(), **more):
    rows = [{"a": a, "b": b, "text": text} for a, b, text in same]
    answer = {"reason": "one rule", "verdict": verdict, "same": rows, "title": "", "summary": ""}
    return {"pairs": [{"number": 1, **answer, **more}]}


@pytest.fixture
def twins(ws):
    wiki(
        ws,
        a=page("Single use", TEXT, tags=["domain/auth"], created="2026-01-01"),
        b=page("No retries", TEXT, tags=["tokens"], aliases=["Once"], refs=["app.py"], owner="ops"),
        hub=page("Hub", "See [[b|the rule]].\n\n- [[a]]\n- [[b]]", tags=["Auth"]),
    )
    return ws


def test_same_text_becomes_one_file_and_keeps_everything(twins, kb):
    before, head = files(twins), twins.store.head()
    assert kinds(kb("reorganize", "-n", "--json")) == ["merge", "tag"]
    assert kb("review", "--json").json["proposals"] == []
    run = kb("reorganize", "--json")
    assert (run.code, files(twins), twins.store.head()) == (4, before, head)
    assert (run.json["before"]["duplicates"], run.json["after"]["duplicates"]) == (1, 0)
    assert "duplicates 1 → 0" in kb("review").out
    assert kb("review", "accept").code == 0
    assert git(twins.vault, "rev-parse", "HEAD~1") == head
    assert kb("log", "--json").json["commits"][0]["op"] == "reorganize"
    kept = twins.head().page("wiki/a.md")
    assert sorted(files(twins)) == ["a.md", "hub.md"]
    assert (kept.body, kept.tags, kept.refs) == (
        TEXT + "\n",
        ("domain/auth", "tokens"),
        ("app.py",),
    )
    assert (kept.aliases, kept.value("owner")) == (("No retries", "Once"), "ops")
    assert twins.head().page("wiki/hub.md").body == "See [[a|the rule]].\n\n- [[a]]\n"
    assert (faults(kb), kinds(kb("reorganize", "--json"))) == ([], [])


def test_of_a_file_and_its_copy_the_one_named_for_its_title_stays(ws, kb):
    wiki(ws, **dict.fromkeys(("copy", "single-use"), page("Single use", TEXT)))
    kb("reorganize", "--yes")
    assert list(files(ws)) == ["single-use.md"]


def test_a_merge_keeps_the_evidence_of_both(ws, kb, tmp_path):
    for number, text in enumerate(("Always use pnpm for installs.", "Never deploy on Fridays.")):
        kb("capture", append(tmp_path / f"{number}.jsonl", user(text, sessionId=f"s{number}")))
    kb("compile")
    one, other = ws.head().pages()
    cited = other.body[other.body.index("([[") :].split("\n")[0]
    copy = page("Copy", f"Always use pnpm for installs. {cited}", one.type, sources=other.sources)
    commit_files(ws, {"wiki/copy.md": copy})
    assert [i["losses"] for i in kb("reorganize", "--yes", "--json").json["items"]][:1] == [[]]
    [kept] = [found for found in ws.head().pages() if "pnpm" in found.body]
    assert kept.body.count("#^e") == 2
    assert set(kept.sources) == {*one.sources, *other.sources}


def test_a_second_run_replaces_the_proposal_and_yes_leaves_none(twins, kb):
    kb("reorganize")
    wiki(twins, c=page("Third", TEXT))
    assert kinds(kb("reorganize", "--json")).count("merge") == 2
    assert len(kb("review", "--json").json["proposals"]) == 1
    assert kb("reorganize", "--yes", "--json").json["commit"] == twins.store.head()
    assert kb("review", "--json").json["proposals"] == []


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_items_that_share_a_page_are_accepted_apart(twins, kb, order):
    kb("reorganize")
    kb("review", "accept", "--item", order[0])
    assert ("b.md" in files(twins)) == (order[0] == 2)
    assert twins.head().page("wiki/hub.md").tags == (("Auth",), ("domain/auth",))[order[0] - 1]
    assert kb("review", "accept", "--item", order[1]).code == 0
    assert "b.md" not in files(twins)
    assert twins.head().page("wiki/hub.md").tags == ("domain/auth",)


def test_a_rejected_item_is_not_proposed_again(twins, kb):
    kb("reorganize")
    kb("review", "reject", "--item", 1)
    assert kinds(kb("reorganize", "--json")) == ["tag"]
    kb("review", "reject")
    wiki(twins, a=page("Single use", TEXT, tags=["domain/auth"], summary="Once."))
    run = kb("reorganize", "--json")
    assert (run.code, kinds(run), run.json["proposal"]) == (0, [], None)


def test_a_page_edited_since_the_proposal_is_not_merged_away(twins, kb):
    kb("reorganize")
    (twins.vault / "wiki/b.md").write_bytes(page("No retries", "Tokens now work twice."))
    run = kb("review", "accept", "--keep-both")
    assert (run.code, "wiki/b.md" in run.err, "b.md" in files(twins)) == (4, True, True)


def test_a_link_made_since_the_proposal_follows_the_merge(twins, kb):
    kb("reorganize")
    wiki(twins, late=page("Late", "Compare [[b]]."))
    kb("review", "accept")
    assert twins.head().page("wiki/late.md").body == "Compare [[a]].\n"


def test_a_bad_reorganisation_rolls_back_under_later_work(twins, kb, tmp_path):
    windows = b"\xef\xbb\xbf---\r\n# mine\r\ntitle: Odd\r\ntype: concept\r\n---\r\n[[b]]  \r\n"
    old = page("Old VPN", "Deprecated: it was shut down.")
    wiki(twins, odd=windows, notes=page("Notes", TOPICS, refs=["app.py"]), old=old)
    before = files(twins)
    assert kinds(kb("reorganize", "--json"))[:4] == ["retire", "merge", "split", "tag"]
    bad = kb("review", "accept", "--json").json["commit"]
    reorganised = files(twins)
    kb("capture", append(tmp_path / "s.jsonl", user("Never deploy on Fridays.")))
    kb("compile")
    later = {name: data for name, data in files(twins).items() if name not in reorganised}
    assert later
    assert kb("rollback", bad).code == 0
    assert files(twins) == before | later
    assert (faults(kb), kinds(kb("reorganize", "--json"))) == ([], [])


def test_a_split_moves_text_and_links_follow_it(ws, kb):
    reader = page("Reader", "[[notes#Ranking]], [[notes#^hash]] and [[notes]].")
    wiki(ws, notes=page("Notes", TOPICS, refs=["app.py"], stated_by="assistant"), reader=reader)
    run = kb("reorganize", "--only", "split", "--yes", "--json")
    assert [item["losses"] for item in run.json["items"]] == [[]]
    head = ws.head()
    assert head.page("wiki/reader.md").body.startswith(
        "[[notes-ranking#Ranking]], [[notes-passwords#"
    )
    assert head.page("wiki/notes.md").body.startswith("Assorted notes.\n\n## Parts")
    assert [found.name for found in head.pages() if found.refs] == ["notes-passwords"]
    assert not head.page("wiki/notes-ranking.md").is_trusted
    assert (faults(kb), kinds(kb("reorganize", "--json"))) == ([], [])


def test_dead_advice_is_retired_but_not_if_pinned(ws, kb, project):
    commit_code(project, {"old.py": "y = 2\n"})
    kb(
        "remember",
        "The importer reads fixed-width files.",
        "--title",
        "Importer",
        "--ref",
        "old.py",
    )
    kb("remember", "Keep a checksum of each batch.", "--title", "Sums", "--ref", "old.py", "--pin")
    git(project, "rm", "-q", "old.py")
    git(project, "commit", "-qm", "Drop it")
    wiki(
        ws,
        was=page("Was", "Use Memcached for rate limits.", "decision", created="2025-01-01"),
        now=page(
            "Now",
            "Use Redis instead of Memcached for rate limits.",
            "decision",
            created="2025-06-01",
        ),
    )
    kb("reorganize", "--yes")
    statuses = {found.name: found.status for found in ws.head().pages()}
    assert statuses == {"importer": "retired", "sums": "", "was": "superseded", "now": ""}
    assert ws.head().page("wiki/now.md").values("supersedes") == ("[[was]]",)


def test_links_come_from_names_and_shared_code_and_not_from_likeness(ws, kb):
    wiki(
        ws,
        outbox=page("Outbox table", "Mail is queued in one transaction."),
        signup=page("Signup", "The welcome message goes through the outbox table."),
        one=page("One", "Startup is lazy.", refs=["app.py"]),
        two=page("Two", "Shutdown waits for requests.", refs=["app.py"]),
        alike=page("Alike", "A welcome message is translated by locale, region and brand."),
    )
    assert sorted(kinds(kb("reorganize", "--yes", "--json"))) == ["link", "link"]
    edges = {(edge["from"][5:-3], edge["to"][5:-3]) for edge in kb("graph", "--json").json["edges"]}
    assert edges == {("signup", "outbox"), ("two", "one")}


def test_upkeep_does_not_make_a_stale_page_fresh(ws, kb, project):
    wiki(
        ws,
        a=page("A", "x is one.", refs=["app.py"], tags=["Auth"]),
        b=page("B", tags=["domain/auth"]),
    )
    kb("verify", "a")
    commit_code(project, {"app.py": "x = 2\n"})
    assert kinds(kb("reorganize", "--yes", "--json")) == ["tag"]
    assert [found["path"] for found in kb("stale", "--json").json["pages"]] == ["wiki/a.md"]


@pytest.fixture
def paraphrases(ws):
    other = "A refresh token is good for one use; retrying signs the user out.\n\nAsk security."
    wiki(ws, a=page("Refresh tokens", TEXT), b=page("Refresh token reuse", other))
    return ws


def test_a_paraphrase_waits_for_a_model(paraphrases, kb):
    run = kb("reorganize", "--json")
    assert "merge" not in kinds(run)
    assert [found["pages"] for found in run.json["undecided"]] == [["wiki/b.md", "wiki/a.md"]]


def test_what_a_models_merge_loses_is_listed(paraphrases, kb, monkeypatch, tmp_path):
    wiki(paraphrases, c=page("Printing", "Labels need ZPL."))
    script = script_model(monkeypatch, tmp_path, [pair("merge", [(1, 1, "")])])
    [item] = kb("reorganize", "--json").json["items"]
    assert [(loss["kind"], loss["page"]) for loss in item["losses"]] == [("fact", "wiki/b.md")]
    assert "good for one use" in kb("review").out.partition(" 1. ")[0]
    kb("reorganize")
    kb("review", "accept")
    assert paraphrases.head().page("wiki/a.md").body == f"{TEXT}\n\nAsk security.\n"
    [request] = script.requests
    assert "ZPL" not in request["prompt"]


def test_yes_drops_no_words_of_a_person(paraphrases, kb, monkeypatch, tmp_path):
    script_model(monkeypatch, tmp_path, [pair("merge", [(1, 1, ""), (1, 2, "")])])
    [item] = kb("reorganize", "--yes", "--json").json["items"]
    body = paraphrases.head().page("wiki/a.md").body
    assert (item["losses"], "good for one use" in body, "Ask security" in body) == ([], True, True)


def test_a_model_cannot_merge_what_disagrees(ws, kb, monkeypatch, tmp_path):
    wiki(
        ws,
        a=page("A", "Retry failed payments 3 times, with backoff."),
        b=page("B", "Retry failed payments 5 times."),
    )
    script_model(monkeypatch, tmp_path, [pair("merge", [(1, 1, "")])])
    run = kb("reorganize", "--yes", "--json")
    assert (run.code, sorted(files(ws)), len(run.json["failed"])) == (3, ["a.md", "b.md"], 1)


def test_what_the_model_left_alone_is_not_asked_again(paraphrases, kb, monkeypatch, tmp_path):
    script = script_model(monkeypatch, tmp_path, [pair("distinct")])
    for _ in range(2):
        assert kb("reorganize", "--json").json["undecided"] == []
    assert len(script.requests) == 1


def test_a_model_chooses_the_parts_of_a_split(ws, kb, monkeypatch, tmp_path):
    wiki(ws, notes=page("Notes", TOPICS))
    part = {"title": "Shop front", "summary": "Results rank by 7 things.", "units": [2, 4]}
    wrong = {"reason": "two subjects", "parts": [{**part, "units": [9]}]}
    script_model(monkeypatch, tmp_path, [wrong, {"reason": "two subjects", "parts": [part]}])
    kb("reorganize", "--yes")
    made = ws.head().page("wiki/shop-front.md")
    assert [section.heading for section in made.sections] == ["Ranking", "Newsletters", "Related"]
    assert (made.summary, "## Warehouse" in ws.head().page("wiki/notes.md").body) == ("", True)


def test_a_narrow_run_leaves_the_wider_proposal(twins, kb):
    waiting = kb("reorganize", "--json").json["proposal"]
    assert kinds(kb("reorganize", "--only", "tag", "--yes", "--json")) == ["tag"]
    assert kb("review", "accept", waiting).code == 0
    assert "b.md" not in files(twins)


def test_each_item_shows_only_its_own_change(twins, kb):
    kb("reorganize")
    merge, _, tag = kb("review").out.partition(" 2. Retag")
    assert ("the rule" in merge, "the rule" in tag) == (True, False)


def test_one_shared_word_is_no_reason_for_a_link(ws, kb):
    wiki(ws, a=page("A", "Always lint new code first."), b=page("B", "Always sign released code."))
    assert kinds(kb("reorganize", "--json")) == []


def test_an_unknown_kind_is_refused(ws, kb):
    run = kb("reorganize", "--only", "shuffle")
    assert (run.code, "merge, split" in run.err) == (2, True)


def test_the_model_reads_many_pairs_at_once_and_a_contradiction_is_a_dispute(
    paraphrases, kb, monkeypatch, tmp_path
):
    wiki(
        paraphrases,
        c=page("Label printing", "Labels are printed as ZPL.\n\nThe printer ignores PNG labels."),
        d=page("Label images", "Send labels to the printer as PNG."),
    )
    [distinct], [clash] = pair("distinct")["pairs"], pair("contradict", [(2, 1, "")])["pairs"]
    script = script_model(monkeypatch, tmp_path, [{"pairs": [distinct, {**clash, "number": 2}]}])
    run = kb("reorganize", "--json")
    assert [found["pages"] for found in run.json["disputes"]] == [["wiki/c.md", "wiki/d.md"]]
    [dispute] = kb("review", "--json").json["disputes"]
    assert dispute["versions"][0] == "c: The printer ignores PNG labels."
    assert len(script.requests) == 1

    assert kb("review", "accept", dispute["id"], "--keep", "2").code == 0
    kept = paraphrases.head().page("wiki/c.md")
    assert (kept.body, kept.is_current) == ("Labels are printed as ZPL.\n", True)
    assert "disputed" not in kept.text + paraphrases.head().page("wiki/d.md").text


def test_pages_that_may_disagree_are_linked_only_once_judged_distinct(
    ws, kb, monkeypatch, tmp_path
):
    wiki(
        ws,
        a=page("Rate cache", "`load_rates` keeps exchange rates in memory."),
        b=page("Fresh rates", "`load_rates` fetches exchange rates on each call."),
    )
    assert kinds(kb("reorganize", "-n", "--json")) == []
    script_model(monkeypatch, tmp_path, [pair("distinct")])
    assert kinds(kb("reorganize", "-n", "--json")) == ["connect"]
