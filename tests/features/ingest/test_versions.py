import pytest

from kbgit.features.compile.checks.grounding import Grounded, check_fact
from kbgit.features.compile.drafts import Fact
from kbgit.features.ingest.pipeline import ingest
from kbgit.wiki.evidence import make_evidence
from kbgit.wiki.source import Source

FIRST = """# Deploy policy v1

Always keep backups for 30 days. The dashboard shows every running deploy.
"""
SECOND = FIRST.replace("v1", "v2").replace("30", "90")


@pytest.mark.parametrize("texts", [(FIRST, SECOND), (SECOND, FIRST)])
def test_a_later_version_marks_what_it_overturns(ws, kb, texts):
    for text in texts:
        assert not ingest(ws, Source.text(text)).failed
    old = ws.head().page("wiki/summary-of-deploy-policy-v1.md")
    assert "Overturned by [[summary-of-deploy-policy-v2]]: Always keep backups for 30" in old.body
    assert old.body.count("Overturned") == 1
    assert not old.is_current
    assert "Overturned" not in ws.head().page("wiki/summary-of-deploy-policy-v2.md").body
    rules = [page for page in ws.head().pages() if page.type == "tenet" and page.is_current]
    assert ["90 days" in page.body for page in rules] == [True]
    assert kb("lint").code == 0


@pytest.mark.parametrize(
    ("claim", "is_kept"),
    [
        ("In version 2, backups are kept for 90 days.", True),
        ("Deploy policy v2 keeps backups for 90 days.", True),
        ("In version 3, backups are kept for 90 days.", False),
        ("Backups are kept for 2 days.", False),
    ],
)
def test_a_takeaway_may_name_the_version_in_the_title(ws, claim, is_kept):
    ingest(ws, Source.text(SECOND))
    note = "raw/notes/deploy-policy-v2.md"
    quote = make_evidence("document", "Always keep backups for 90 days.", note)
    checked = check_fact(ws.head(), Fact(claim, (quote.id,)), {quote.id: quote})
    assert isinstance(checked, Grounded) == is_kept


def test_a_one_page_document_has_a_few_takeaways(ws):
    lines = [f"Station {n} measures the river level every hour." for n in range(30)]
    ingest(ws, Source.text("# Gauges\n\n" + "\n\n".join(lines)))
    assert 3 <= ws.head().page("wiki/summary-of-gauges.md").body.count("\n- ") <= 8
