from kbgit.features.freshness.refresh_answer import REWRITE, Judgement, Question, judge, rewritten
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


CITATION = "([[120000-batches#^e0123456789|assistant]])"
CITED = PAGE + f"\n## Limits\n\n- The server takes 200. {CITATION}\n".encode()


def test_a_corrected_statement_keeps_its_source_and_gains_no_label():
    def repeat_the_line(task, prompt, schema, check):
        (line,) = [line for line in prompt.split("\n") if "server" in line]
        edits = [{"statement": 2, "text": line.replace("200", "900")}]
        return {
            "reason": "It grew.",
            "verdict": REWRITE,
            "title": "",
            "summary": "",
            "edits": edits,
        }

    page = parse_page("wiki/batches.md", CITED)
    judgement = judge(repeat_the_line, [Question.of(page, ["A diff"], is_whole=True)])[page.path]
    assert rewritten(CITED, judgement).decode().endswith(f"\n- The server takes 900. {CITATION}\n")
