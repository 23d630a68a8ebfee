import time

import pytest

from tests.support.anchored import (
    CHANGED,
    CODE,
    ELSEWHERE,
    FILE,
    PAGE,
    REF,
    anchor_page,
    commit_on,
)
from tests.support.vaults import commit_code, commit_files, git, page, write_files


@pytest.fixture(autouse=True)
def start(project, ws):
    return commit_on(project, "2020-01-01", {FILE: CODE}, "Add tokens")


def listed(done):
    return [(found["path"], found["state"]) for found in done.json["pages"]]


def test_nothing_stale(ws, kb):
    anchor_page(ws, REF)
    done = kb("stale")
    assert (done.code, done.out) == (0, "Checked 1 page: none is stale\n")


def test_worst_first_with_commits(project, ws, kb):
    anchor_page(ws, REF)
    anchor_page(ws, "app.py#x", path="wiki/x.md")
    anchor_page(ws, REF, path="wiki/old.md", status="retired")
    commit = commit_on(project, "2030-02-03", {FILE: CHANGED, "app.py": ""}, "Rotate twice")
    done = kb("stale", "--json")
    assert (done.code, listed(done)) == (1, [("wiki/x.md", "gone"), (PAGE, "stale")])
    (ref,) = done.json["pages"][1]["refs"]
    assert (ref["path"], ref["symbol"]) == (FILE, "Store.refresh")
    assert [(c["id"], c["subject"]) for c in ref["commits"]] == [(commit, "Rotate twice")]
    assert f"  {REF} changed\n    {commit[:7]} 2030-02-03 Test: Rotate twice" in kb("stale").out


def test_unmerged_and_minor_do_not_fail(project, ws, kb):
    anchor_page(ws, REF)
    anchor_page(ws, "new.py", path="wiki/new.md", touched={"new.py": [b"a = 1\n"]})
    commit_code(project, {FILE: CODE.replace(": str", ": bytes")})
    done = kb("stale", "--json")
    assert (done.code, listed(done)) == (0, [("wiki/new.md", "unmerged")])
    assert [found["path"] for found in done.json["minor"]] == [PAGE]


def test_by_age_flags_any_commit_to_the_file(project, ws, kb):
    anchor_page(ws, REF)
    assert kb("stale", "--by", "age").code == 0
    commit_code(project, {FILE: ELSEWHERE})
    assert kb("stale").code == 0
    assert listed(kb("stale", "--by", "age", "--json")) == [(PAGE, "stale")]
    assert kb("stale", "--by", "age", "--since", "HEAD").code == 0


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ({"updated": "2019-01-01"}, [(PAGE, "stale")]),
        ({"created": "2019-01-01T00:00:00Z", "verified": "2021-01-01"}, []),
        ({"updated": "last week"}, []),
        ({}, []),
    ],
)
def test_a_ref_with_no_anchor_goes_by_age(project, ws, kb, dates, expected):
    commit_files(ws, {PAGE: page("Tokens", refs=[REF], **dates)})
    assert listed(kb("stale", "--json")) == expected
    commit_on(project, "2099-01-01", {FILE: ELSEWHERE})
    assert listed(kb("stale", "--json")) == [(PAGE, "stale")]


def test_with_no_anchor_edits_and_deletions_still_show(project, ws, kb):
    commit_files(ws, {PAGE: page("Tokens", refs=[REF], updated=time.strftime("%Y-%m-%d"))})
    assert kb("stale").code == 0
    write_files(project, {FILE: CHANGED})
    assert listed(kb("stale", "--json")) == [(PAGE, "stale")]
    write_files(project, {FILE: ""})
    assert listed(kb("stale", "--json")) == [(PAGE, "gone")]


def test_since_leaves_out_what_was_stale_before(project, ws, kb, start):
    anchor_page(ws, REF)
    anchor_page(ws, "app.py", path="wiki/app.md")
    middle = commit_code(project, {FILE: CHANGED})
    commit_code(project, {"app.py": "x = 2\n", FILE: CHANGED + "y = 1\n"}, "Two")
    done = kb("stale", "--since", middle, "--json")
    assert listed(done) == [("wiki/app.md", "stale")]
    assert [c["subject"] for c in done.json["pages"][0]["refs"][0]["commits"]] == ["Two"]
    assert listed(kb("stale", "--since", f"{start}..{middle}", "--json")) == [(PAGE, "stale")]
    assert kb("stale", "--since", "HEAD").code == kb("stale", "--uncommitted").code == 0
    assert listed(kb("stale", "--since", "2099-01-01", "--json")) == []
    assert kb("stale", "--since", "7d").code == 1
    write_files(project, {"app.py": "x = 3\n"})
    assert listed(kb("stale", "--uncommitted", "--json")) == [("wiki/app.md", "stale")]


@pytest.mark.parametrize("revision", ["nowhere", "--all", "", "^HEAD"])
def test_an_unknown_revision(kb, revision):
    done = kb("stale", f"--since={revision}")
    assert done.code == 2 and "has no commit" in done.err


def test_page_text_stays_text(project, ws, kb):
    title = "<img src=x> [a](b) | @all\n::error::no"
    anchor_page(ws, REF, title=title)
    commit_code(project, {FILE: CHANGED}, "<script>")
    (line,) = kb("stale", "--format", "github").out.splitlines()
    assert line.startswith(f"::warning file={FILE},line=2,title=")
    row = kb("stale", "--format", "markdown").out.splitlines()[-1]
    assert r"\<img src\=x\> \[a\]\(b\) \| \@all" in row and "<script>" not in row


def test_a_range_annotates_the_changed_line(project, ws, kb, start):
    anchor_page(ws, "src", f"{FILE}#unrelated")
    commit_code(project, {FILE: CHANGED.replace("return 1", "return 2")})
    lines = kb("stale", "--since", start, "--format", "github").out.splitlines()
    places = [line.partition(",title=")[0] for line in lines]
    assert places == [f"::warning file={FILE},line=3", f"::warning file={FILE},line=10"]


def test_inside_a_git_hook(project, ws, kb, monkeypatch):
    anchor_page(ws, REF)
    write_files(project, {FILE: CHANGED})
    git(project, "add", "-A")
    index = (project / ".git/index").read_bytes()
    monkeypatch.setenv("GIT_DIR", ".git")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    assert kb("stale").code == 1
    assert (project / ".git/index").read_bytes() == index


@pytest.mark.parametrize(
    "commands",
    [
        [("mv", PAGE, "renamed")],
        [("mv", "other", "another")],
        [("rm", "other")],
        [("rm", PAGE), ("rollback",)],
        [("verify", PAGE), ("rollback",)],
        [("mv", PAGE, "renamed"), ("mv", "other", "another"), ("rollback",)],
    ],
)
def test_housekeeping_does_not_renew_a_page_with_no_date(project, ws, kb, monkeypatch, commands):
    written = {PAGE: page("Tokens", "See [[other]].", refs=[REF]), "wiki/other.md": page("Other")}
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2021-01-01T12:00:00Z")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2021-01-01T12:00:00Z")
    commit_code(ws.vault, written)
    monkeypatch.delenv("GIT_AUTHOR_DATE")
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    commit_on(project, "2022-01-01", {FILE: CHANGED})
    assert [kb(*command, "--yes").code for command in commands] == [0] * len(commands)
    [(path, state)] = listed(kb("stale", "--json"))
    assert state == "stale"
    write_files(ws.vault, {path: (ws.vault / path).read_text() + "\nThey rotate twice.\n"})
    assert (kb("commit").code, kb("stale").code) == (0, 0)
