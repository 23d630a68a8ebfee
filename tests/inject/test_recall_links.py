import pytest

from kbgit.inject.recall_links import is_only_links, with_warnings
from tests.support.hooks import prompt
from tests.support.shelf import indexed, put
from tests.support.vaults import commit_code


@pytest.mark.parametrize(
    ("text", "expected"),
    [("- [[a]]", True), ("1. [[a|b]], ![[c#d]]", True), ("See [[a]]", False), ("- 12", False)],
)
def test_a_bare_list_of_links(text, expected):
    assert is_only_links(text) is expected


def test_every_form_of_link_gets_its_warning():
    text = "[[Old]], [[wiki/old.md#Why|this]] and [[new]], [[old"
    warned = with_warnings(text, {"old": "stale"}.get)
    assert warned == "[[Old]] (stale), [[wiki/old.md#Why|this]] (stale) and [[new]], [[old"


def test_a_link_does_not_bring_back_a_superseded_claim(ws):
    put(ws, "seat-holds-live-in-redis", "Seat holds live in Redis", status="superseded")
    body = "Lock the row before counting.\n\n## Related\n\n- [[seat-holds-live-in-redis]]"
    put(ws, "locking", "Lock the sailing row", body)
    indexed(ws)
    assert prompt("where do seat holds live?") == ""
    given = prompt("lock the sailing row when counting seat holds, wherever they live")
    assert ("Lock the row before counting" in given, "redis" in given) == (True, False)


def test_a_link_in_a_sentence_says_what_became_of_its_page(ws, project, kb):
    kb("remember", "Batches hold 100 messages.", "--title", "Batch", "--ref", "app.py")
    put(ws, "old", "Old queue", status="superseded")
    put(ws, "sound", "Sound advice")
    put(ws, "quiet", "Quiet hours", "Quiet hours delay texts: [[batch]], [[old]], [[sound]].")
    indexed(ws)
    commit_code(project, {"app.py": "x = 2\n"})
    (line,) = [row for row in prompt("do quiet hours delay texts?").split("\n") if "[[" in row]
    assert "[[batch]] (code changed" in line
    assert line.endswith("[[old]] (superseded), [[sound]].")
