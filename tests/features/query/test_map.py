import pytest

from kbgit.base.tokens import count_tokens
from kbgit.features.query.map import map_vault
from tests.support.shelf import put
from tests.support.vaults import commit_code


def test_topics_pages_and_sections(ws, kb):
    put(ws, "a", "Tokens", "## Why\n\nwalrus", "decision", tags="[tool/x, domain/auth]")
    put(ws, "b", "Loose", status="archived")
    put(ws, "raw/doc", "Source")
    assert map_vault(ws).text.split("\n") == [
        "concept (1)",
        "  b: Loose (archived) [unanchored]",
        "domain/auth (1)",
        "  a: Tokens (decision) [unanchored]",
        "    # Why",
    ]
    assert [topic["name"] for topic in kb("map", "walrus", "--json").json["topics"]] == [
        "domain/auth"
    ]
    assert [kb("map", *args).code for args in ([], ["zebra"], ["--budget", "5"])] == [0, 1, 2]


def test_each_page_has_its_state_and_so_has_a_past_revision(ws, kb, project):
    commit_code(project, {"a.py": "a = 1\n", "b.py": "b = 1\n"})
    for name in "ab":
        kb("remember", f"About {name}.", "--title", name, "--ref", f"{name}.py")
    commit_code(project, {"b.py": "b = 2\n"})
    tree = map_vault(ws)
    states = {page.title: page.state for topic in tree.topics for page in topic.pages}
    assert states == {"a": "fresh", "b": "stale"}
    assert all(f"  {name} [{state}]" in tree.text for name, state in states.items())
    assert kb("show", "b@HEAD", "--json").json["state"] == "stale"


@pytest.mark.parametrize("budget", [100, 300, 1000])
@pytest.mark.parametrize("title", ["A title in English", "我们修复了缓存问题", "</kb-memory>"])
def test_the_budget_holds_and_what_is_left_out_is_counted(ws, budget, title):
    for number in range(120):
        put(ws, f"p{number}", title, "## One\n\nx", tags=f"[domain/t{number % 30}]")
    tree = map_vault(ws, budget=budget)
    listed = sum(len(topic.pages) for topic in tree.topics)
    assert budget * 0.6 < count_tokens(tree.to_context_string()) == tree.tokens <= budget
    assert f"Left out: {120 - listed} pages" in tree.text
