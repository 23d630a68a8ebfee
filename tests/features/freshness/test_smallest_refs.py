import pytest

from kbgit.base.code_files import blob_id
from kbgit.base.verdicts import label
from kbgit.code.syntax.fingerprints import digest
from tests.support.anchored import (
    CHANGED,
    CHANGED_AGAIN,
    CODE,
    FILE,
    PAGE,
    REF,
    anchor_page,
    commit_on,
    hook_state,
    report,
    state,
)
from tests.support.vaults import commit_code, commit_files, git, page

# In each, `ship` holds 41, and something else holds 99.
DOCUMENTS = {
    "package.json#scripts.ship": '{"v": 99, // why\n "scripts": {\n"ship": "up 41",}}',
    "ci.yml#jobs.ship": "on: 99\njobs:\n  ship:\n    steps: [!Ref 41]\n",
    "a.toml#tool.ship": "v = 99\n[tool.ship]\nsize = 41\n",
    "Makefile#ship": "V := 99\nship: build\n\tup 41\n\nother:\n\tup 99\n",
    "a.md#How to ship/run": "# A\n99\n## How to ship/run\nUp.\n### More\n41\n## Other\n99\n",
    "a.py#ship": "def ship(n):\n    return ship(n - 41)\n\n\ndef other():\n    return 99\n",
}


@pytest.mark.parametrize("ref", DOCUMENTS)
def test_a_part_is_compared_alone_and_followed_when_renamed(project, ws, ref):
    path, text = ref.partition("#")[0], DOCUMENTS[ref]
    commit_on(project, "2020-01-01", {path: text})
    assert anchor_page(ws, ref).refs == (ref,)
    commit_code(project, {path: text.replace("99", "98").replace("\n", "\r\n").encode("utf-8-sig")})
    assert state(ws) == "fresh"
    commit_code(project, {path: text.replace("41", "42")})
    assert state(ws) == "stale"
    commit_code(project, {path: text.replace("ship", "send")})
    (finding,) = report(ws).refs
    assert (finding.state, finding.moved_to) == ("fresh", ref.replace("ship", "send"))
    commit_code(project, {path: text.replace("ship", "send").replace("41", "42")})
    assert state(ws) == "gone"


def test_a_twin_that_was_always_there_is_no_rename(project, ws):
    commit_on(project, "2020-01-01", {"a.py": "def a(): return 1\ndef b(): return 1\n"})
    anchor_page(ws, "a.py#a")
    commit_code(project, {"a.py": "def b(): return 1\n"})
    assert state(ws) == "gone"


def test_the_label_says_which_ref_was_deleted(project, ws, kb):
    commit_on(project, "2020-01-01", {FILE: CODE, "b.py": "b = 1\n"})
    anchor_page(ws, REF, "b.py")
    git(project, "rm", "-q", "b.py")
    assert label(state(ws)) == label(hook_state(ws)) == "stale: b.py was deleted"
    assert "b.py was deleted" in kb("lint").out


def test_an_older_anchor_to_a_name_that_is_no_key_still_stands_for_the_file(project, ws):
    old = b"a: 1\n"
    commit_on(project, "2020-01-01", {"ci.yml": old})
    anchor = f"ci.yml#deploy @1 blob={blob_id(old)} code={digest(old)}"
    commit_files(ws, {PAGE: page("Tokens", refs=["ci.yml#deploy"], anchors=[anchor])})
    assert state(ws) == "fresh"
    commit_code(project, {"ci.yml": "a: 2\n"})
    assert state(ws) == "stale"


def test_only_the_commits_that_changed_a_symbol_are_listed(project, ws):
    commit_on(project, "2020-01-01", {FILE: CODE})
    anchor_page(ws, REF)
    git(project, "checkout", "-qb", "side")
    commit_on(project, "2020-01-02", {FILE: CHANGED}, "The one")
    git(project, "checkout", "-q", "-")
    commit_on(project, "2020-01-03", {FILE: CODE + "A = 1\n"})
    git(project, "merge", "-q", "--no-edit", "side")
    assert [commit.subject for commit in report(ws).refs[0].commits] == ["The one"]
    commit_on(project, "2020-01-04", {FILE: CHANGED + "A = 2\n"})
    commit_on(project, "2020-01-05", {FILE: CHANGED_AGAIN}, "Another")
    (finding,) = report(ws).refs
    assert [commit.subject for commit in finding.commits] == ["Another", "The one"]
    assert finding.commit_count == 2
