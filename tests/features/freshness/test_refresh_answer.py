from kbgit.features.freshness.refresh_answer import REWRITE, Judgement, rewritten
from kbgit.wiki.page import parse_page

PAGE = b"---\ntitle: Batches hold 100\ntype: decision\nsummary: Send 100.\n---\nBatches hold 100.\n"


def rewrite(title, summary):
    judgement = Judgement(REWRITE, "It grew.", title, summary, ((0, "Batches hold 500."),), True)
    page = parse_page("wiki/batches.md", rewritten(PAGE, judgement))
    return page.title, page.summary, page.body.strip()


def test_a_rewrite_can_correct_everything_that_an_agent_is_shown():
    new = ("Batches hold 500", "Send 500.")
    assert rewrite(*new) == (*new, "Batches hold 500.")


def test_an_empty_title_or_summary_keeps_the_old_one():
    assert rewrite("", "") == ("Batches hold 100", "Send 100.", "Batches hold 500.")
