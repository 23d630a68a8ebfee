import pytest

from kbgit.base.errors import NotFound, UsageError
from kbgit.vault.lookup import find_page
from tests.support.shelf import put


@pytest.mark.parametrize(
    "name",
    [
        "wiki/retry-policy.md",
        ".kb/wiki/retry-policy.md",
        "Wiki/Retry-Policy",
        "retry-policy.md",
        "[[retry-policy|it]]",
        "retry policy",
        "when to retry: café",
        "When to retry: cafe\u0301",
        "RP",
    ],
)
def test_ways_to_name_a_page(ws, name):
    path = put(ws, "retry-policy", "When to retry: café", aliases="[RP]")
    assert find_page(ws, name) == find_page(ws, str(ws.vault / path)) == path


def test_sources_are_found_by_name(ws):
    path = put(ws, "sessions/2026-01-01/note", "Note")
    assert find_page(ws, "note") == path


def test_a_near_miss_gets_a_suggestion(ws):
    put(ws, "retry-policy", "Retry policy")
    with pytest.raises(NotFound) as error:
        find_page(ws, "retry-polcy")
    assert error.value.hint == "did you mean retry-policy?"


def test_a_shared_title_is_refused_unless_one_page_is_current(ws):
    put(ws, "a", "Same")
    put(ws, "b", "Same")
    with pytest.raises(UsageError, match="names 2 pages"):
        find_page(ws, "Same")
    put(ws, "a", "Same", status="superseded")
    assert find_page(ws, "Same") == "wiki/b.md"


@pytest.mark.parametrize("name", ["../README.md", ".git/config", "wiki/out.md", "a\0b", "\udcff"])
def test_nothing_outside_the_vault_is_found(ws, project, name):
    put(ws, "x", "X")
    (ws.vault / "wiki/out.md").symlink_to(project / "README.md")
    with pytest.raises(NotFound):
        find_page(ws, name)
