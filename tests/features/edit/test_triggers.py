import json

import pytest

from kbgit import Vault
from kbgit.wiki.merge.properties import merge_yaml
from tests.support.vaults import write_files


def why(kb, path):
    return [page["path"] for page in json.loads(kb("why", path, "--json").out)["pages"]]


def test_triggers_are_stored_as_typed_and_add_up(ws, kb):
    first = ("--error", "error: [E1], no lock", "--command", "git push", "--applies-to", "*.sql")
    assert kb("remember", "Start the queue first.", "--title", "Queue", *first).code == 0
    Vault.open().remember(
        "It listens on 5672.", title="Queue", errors="refused", commands=["git push"]
    )
    page = ws.head().page("wiki/queue.md")
    assert page.errors == ("error: [E1], no lock", "refused")
    assert (page.commands, page.applies_to) == (("git push",), ("*.sql",))


def test_a_trigger_ends_before_its_secret(ws, kb):
    done = kb("remember", "Log in again.", "--error", "rejected token ghp_" + "a1B2" * 9)
    assert ws.head().page("wiki/log-in-again.md").errors == ("rejected token",)
    assert "secret was masked" in done.err


@pytest.mark.parametrize("option", [("--error", " "), ("--applies-to", "../other/**")])
def test_a_trigger_that_could_not_work_is_refused(ws, kb, option):
    assert kb("remember", "Start the queue first.", *option).code == 2


def test_an_agent_can_submit_triggers(ws):
    page = {"title": "Queue", "text": "Start it first.", "errors": ["refused"]}
    Vault.open().submit({"reason": "Keep it", "pages": [page]})
    assert ws.head().page("wiki/queue.md").errors == ("refused",)


def test_why_lists_where_a_page_applies_and_changes_never_make_it_stale(ws, kb, project):
    patterns = ("--applies-to", "db/migrations/*", "--applies-to", "!README.md")
    kb("remember", "Never edit a merged migration.", "--title", "Migrations", *patterns)
    kb("remember", "Annotate every function.", "--title", "Types", "--applies-to", "*.py")
    assert why(kb, "db/migrations/0009_not_there.sql") == why(kb, "db") == ["wiki/migrations.md"]
    assert why(kb, "db/migrations/README.md") == why(kb, "db/seed.sql") == []
    write_files(project, {"app.py": "x = 2\n"})
    assert why(kb, "app.py") == ["wiki/types.md"]
    assert kb("stale").code == 0


def test_two_clones_triggers_merge_as_lists():
    merged, lost = merge_yaml("title: A\n", "title: A\nerrors: one\n", "title: A\nerrors: two\n")
    assert "one" in merged and "two" in merged and not lost
