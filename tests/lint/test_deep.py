from itertools import combinations

from kbgit.lint import deep
from kbgit.wiki.page import parse_page
from tests.support.scripted import script_model
from tests.support.vaults import commit_files, page

PAGES = {
    "wiki/retries.md": page("Retries", "Intro.\n\nPayments are retried three times."),
    "wiki/payments.md": page("Payments", "Payments are never retried. Follow the usual drill."),
    "wiki/old.md": page("Old", "Payments are retried forever.", status="superseded"),
}


def claim(name, quote):
    return {"path": f"wiki/{name}.md", "quote": quote}


def test_only_findings_with_true_quotes_are_reported(ws, kb, monkeypatch, tmp_path):
    commit_files(ws, PAGES)
    never = claim("payments", "Payments are never retried.")
    answer = {
        "contradictions": [
            {"first": claim("retries", "retried three times"), "second": never, "why": "Count."},
            {"first": claim("retries", "retried nine times"), "second": never, "why": "Made up."},
            {"first": claim("nowhere", "retried three times"), "second": never, "why": "No page."},
        ],
        "gaps": [{**claim("payments", "Follow the usual drill."), "question": "Which drill?"}],
    }
    script = script_model(monkeypatch, tmp_path, [answer])
    found = [f for f in kb("lint", "--deep", "--json").json["findings"] if f["severity"] != "info"]
    assert [(f["rule"], f["path"], f["line"], f["message"]) for f in found] == [
        ("contradiction", "wiki/payments.md", 5, "contradicts wiki/retries.md:7: Count."),
        ("gap", "wiki/payments.md", 5, "leaves a question open: Which drill?"),
    ]
    (request,) = script.requests
    assert "three times" in request["prompt"] and "forever" not in request["prompt"]


def test_a_bad_answer_is_not_taken_for_a_clean_vault(ws, kb, monkeypatch, tmp_path):
    commit_files(ws, PAGES)
    script_model(monkeypatch, tmp_path, ["Which pages?"] * 3)
    run = kb("lint", "--deep")
    assert run.code == 3 and "did not read" in run.err
    assert "incomplete" in run.out and "no problems" not in run.out


def test_it_says_that_it_needs_a_model(ws, kb):
    run = kb("lint", "--deep")
    assert run.code == 3 and "needs a model" in run.err


def test_related_pages_meet_in_a_group_of_bounded_size():
    pages = [parse_page(f"wiki/{n}.md", page(str(n), "word " * 800)) for n in range(40)]

    def related(one):
        return [f"wiki/{(int(one.name) * 7 + step) % 40}.md" for step in (1, 2)]

    groups = list(deep.groups(pages, related))
    together = {
        frozenset(p.path for p in two) for group in groups for two in combinations(group, 2)
    }
    wanted = {frozenset((p.path, other)) for p in pages for other in related(p) if other != p.path}
    assert wanted <= together
    assert max(map(deep.prompt_size, groups)) <= 24_000
