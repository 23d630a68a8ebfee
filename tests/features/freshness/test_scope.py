import pytest

from kbgit.features.freshness.scope import conversion
from kbgit.wiki.page import parse_page
from tests.support.anchored import CODE, FILE, REF, anchor_page, commit_on
from tests.support.vaults import commit_code, page

FILES = {FILE: CODE, "CHANGES.md": "# Changes\n", "package.json": "{}\n", "bun.lock": "a\n"}


@pytest.fixture(autouse=True)
def files(project, ws):
    commit_on(project, "2020-01-01", FILES)


def test_obeying_a_rule_leaves_it_fresh(project, ws, kb):
    kb("remember", "Always add an entry to CHANGES.md", "--title", "Entries")
    commit_code(project, {"CHANGES.md": "# Changes\n- An entry\n"})
    rule = ws.head().page("wiki/entries.md")
    assert (rule.refs, rule.applies_to) == ((), ("CHANGES.md",))
    assert "none is stale" in kb("stale").out


@pytest.mark.parametrize(
    ("page_type", "body", "refs", "scope"),
    [
        ("tenet", f"`Store.refresh` in {FILE} stays small.", (), (FILE,)),
        ("decision", f"Tokens live in {FILE}.", (), (FILE,)),
        ("decision", f"We decided that the limit in {FILE} is 100.", (FILE,), ()),
        ("tenet", f"Keep {FILE} small.\n\nAlways use tabs.", (), ()),
        ("decision", f"`Store.refresh` in {FILE} rotates.", (REF,), ()),
        ("learning", f"When you add a token, register it in {FILE}.", (), (FILE,)),
        ("learning", f"{FILE} rotates tokens. Keep {FILE} small.", (FILE,), ()),
        ("learning", "bun.lock copies from package.json.", (), ("bun.lock", "package.json")),
    ],
)
def test_named_code_is_sorted_into_evidence_and_scope(ws, page_type, body, refs, scope):
    made = anchor_page(ws, body=body, type=page_type)
    assert (made.refs, made.applies_to) == (refs, scope)


def test_a_ref_that_a_person_gives_stays_but_a_model_s_does_not(ws):
    given = anchor_page(ws, "package.json", type="tenet", body="See package.json.")
    assert given.refs == ("package.json",)
    compiled = anchor_page(ws, "package.json", FILE, path="wiki/other.md", made_by="a-model")
    assert (compiled.refs, compiled.applies_to) == ((FILE,), ("package.json",))


def test_an_older_page_is_converted_except_for_refs_that_were_given():
    anchors = ["CHANGES.md @1 blob=0123456789ab code=0123456789ab"]
    meta = {"type": "tenet", "refs": ["CHANGES.md", FILE], "anchors": anchors}
    data = page("Entries", body="Add to CHANGES.md.", **meta)
    converted = conversion(parse_page("wiki/a.md", data))
    assert converted == {"refs": [FILE], "anchors": [], "applies_to": ["CHANGES.md"]}
