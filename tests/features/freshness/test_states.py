"""What leaves a page fresh, what is caught, and what is not merged yet."""

import shutil
from pathlib import Path

import pytest

from kbgit.features.freshness.stale import stale
from tests.support.anchored import (
    CHANGED,
    CHANGED_AGAIN,
    CODE,
    ELSEWHERE,
    FILE,
    REF,
    anchor_page,
    commit_on,
    report,
    seen_from,
    state,
)
from tests.support.vaults import commit_code, git, write_files

METHOD = "    def refresh(self, token: str):\n        return self.rotate(token, 'once')\n\n"


@pytest.fixture
def code(project, ws):
    commit_code(project, {FILE: CODE}, "Add tokens")
    return project


@pytest.fixture
def anchored(code, ws):
    anchor_page(ws, REF)
    return code


@pytest.fixture
def on_branch(code, ws):
    """The page describes a commit on `work`, and `main` has moved on."""
    git(code, "switch", "-qc", "work")
    commit_code(code, {FILE: CHANGED}, "Rotate twice")
    anchor_page(ws, REF)
    git(code, "switch", "-q", "main")
    commit_code(code, {FILE: ELSEWHERE}, "Edit elsewhere")
    return code


def subjects(ws):
    return [commit.subject for commit in report(ws).refs[0].commits]


def squash(root):
    git(root, "merge", "-q", "--squash", "work")
    git(root, "commit", "-qm", "Squashed")


def clone(root, *options):
    git(root.parent, "clone", "-q", *options, root.as_uri(), "clone")
    return root.with_name("clone")


@pytest.mark.parametrize(
    "text", [ELSEWHERE, CODE.replace("'", '"').replace("str):", "str,\n    ):  # Why.")]
)
def test_an_edit_elsewhere_or_a_reformat(anchored, ws, text):
    commit_code(anchored, {FILE: text})
    assert state(ws) == "fresh"


def test_change_then_revert(anchored, ws):
    commit_code(anchored, {FILE: CHANGED})
    assert state(ws) == "stale"
    git(anchored, "revert", "--no-edit", "HEAD")
    assert state(ws) == "fresh"


def test_squash(on_branch, ws):
    assert state(ws) == "unmerged"
    squash(on_branch)
    assert state(ws) == "fresh"
    commit_code(on_branch, {FILE: ELSEWHERE}, "Go back")
    assert (state(ws), subjects(ws)[0]) == ("stale", "Go back")


def test_squash_seen_by_someone_who_never_had_the_branch(on_branch, ws):
    other = seen_from(ws, clone(on_branch, "--single-branch"))
    assert state(other) == "unmerged"
    squash(on_branch)
    git(other.code_root, "pull", "-q")
    assert state(other) == "fresh"
    commit_code(other.code_root, {FILE: ELSEWHERE}, "Go back")
    assert (state(other), subjects(other)[0]) == ("stale", "Go back")


def test_work_that_changed_again_before_its_squash(on_branch, ws):
    git(on_branch, "switch", "-q", "work")
    commit_code(on_branch, {FILE: CHANGED_AGAIN})
    git(on_branch, "switch", "-q", "main")
    squash(on_branch)
    assert state(ws) == "stale"


def test_still_unmerged_when_main_changes_the_same_symbol(on_branch, ws):
    commit_code(on_branch, {FILE: CHANGED_AGAIN})
    assert state(ws) == "unmerged"


def test_rebase(on_branch, ws):
    git(on_branch, "rebase", "-q", "main", "work")
    assert state(ws) == "fresh"


def test_amended_work_is_stale(anchored, ws):
    write_files(anchored, {FILE: CHANGED})
    git(anchored, "commit", "-qa", "--amend", "--no-edit")
    assert state(ws) == "stale"


def test_shallow_clone(anchored, ws):
    commit_code(anchored, {FILE: ELSEWHERE})
    other = seen_from(ws, clone(anchored, "--depth=1"))
    assert state(other) == "fresh"
    commit_code(other.code_root, {FILE: CHANGED})
    assert state(other) == "stale"


def test_committing_the_described_work(code, ws):
    write_files(code, {FILE: CHANGED, "src/new.py": "def f(): pass\n"})
    anchor_page(ws, REF, "src/new.py#f", "src")
    assert state(ws) == "fresh"
    git(code, "add", "-A")
    git(code, "stash", "-q")
    assert [found.state for found in report(ws).refs] == ["unmerged"] * 3
    git(code, "stash", "pop", "-q")
    commit_code(code, {})
    assert state(ws) == "fresh"
    git(code, "revert", "--no-edit", "HEAD")
    assert [found.state for found in report(ws).refs] == ["stale", "gone", "stale"]


def test_any_state_of_the_session_is_accepted(code, ws):
    anchor_page(ws, REF, touched={FILE: [CHANGED.encode(), CHANGED_AGAIN.encode()]})
    assert state(ws) == "unmerged"
    for text in (CHANGED, CHANGED_AGAIN):
        write_files(code, {FILE: text})
        assert state(ws) == "fresh"


def test_work_that_was_overtaken_before_it_was_compiled(code, ws):
    commit_code(code, {FILE: CHANGED})
    commit_code(code, {FILE: CHANGED_AGAIN}, "Overtake")
    anchor_page(ws, REF, touched={FILE: [CHANGED.encode()]})
    assert (state(ws), subjects(ws)) == ("stale", ["Overtake"])


def test_an_older_checkout_is_unmerged(anchored, ws):
    git(anchored, "checkout", "-q", "HEAD~")
    assert state(ws) == "unmerged"


@pytest.mark.parametrize("text", [CHANGED, CODE.replace("token: str", "token: str, force=False")])
def test_a_changed_body_or_signature(anchored, ws, text):
    write_files(anchored, {FILE: text})
    assert (state(ws), subjects(ws)) == ("stale", [])
    commit_code(anchored, {}, "Change it")
    assert (state(ws), subjects(ws)) == ("stale", ["Change it"])
    commit_code(anchored, {"app.py": "x = 2\n"}, "Unrelated")
    commit_code(anchored, {FILE: text + "# More.\n"}, "Comment")
    assert subjects(ws) == ["Change it"]


def test_a_cached_report_equals_a_new_one(anchored, ws):
    for number, text in enumerate([CHANGED, CHANGED_AGAIN, "", CODE, ELSEWHERE, CHANGED]):
        commit_code(anchored, {FILE: text}, f"Step {number}")
        cached = report(ws)
        shutil.rmtree(ws.places.in_cache("findings"), ignore_errors=True)
        assert cached == report(ws)


def test_deletions(anchored, ws):
    commit_code(anchored, {FILE: CODE.replace(METHOD, "")}, "Drop the method")
    assert (state(ws), subjects(ws)) == ("gone", ["Drop the method"])
    (anchored / FILE).unlink()
    assert state(ws) == "gone"


def test_an_older_commit_merged_later(code, ws):
    git(code, "switch", "-qc", "old")
    commit_on(code, "2001-01-01", {FILE: CHANGED}, "From long ago")
    git(code, "switch", "-q", "main")
    commit_code(code, {FILE: ELSEWHERE}, "Before the page")
    anchor_page(ws, REF)
    git(code, "merge", "-q", "--no-edit", "old")
    assert state(ws) == "stale"
    assert "From long ago" in subjects(ws) and "Before the page" not in subjects(ws)


def test_annotations_are_a_lesser_finding(anchored, ws):
    commit_code(anchored, {FILE: CODE.replace("token: str)", "token: bytes) -> str")})
    assert (state(ws), report(ws).minor) == ("fresh", True)


def test_a_syntax_error_is_not_a_deletion(anchored, ws):
    write_files(anchored, {FILE: CODE.replace("def refresh(", "def (refresh(")})
    assert state(ws) == "stale"


@pytest.mark.parametrize("ref", [REF, FILE, "src"])
def test_renames_are_followed(code, ws, ref):
    anchor_page(ws, ref)
    (code / "src").rename(code / "lib")
    moved = ref.replace("src", "lib")
    assert (state(ws), report(ws).refs[0].moved_to) == ("fresh", moved)
    commit_code(code, {})
    commit_code(code, {"lib/tokens.py": CHANGED})
    assert (state(ws), report(ws).refs[0].moved_to) == ("stale", moved)


def test_a_moved_symbol_is_followed(code, ws):
    anchor_page(ws, f"{FILE}#unrelated")
    rest, function = CODE.split("\n\n\n")
    commit_code(code, {FILE: rest, "app.py": "x = 1\n" + function})
    assert (state(ws), report(ws).refs[0].moved_to) == ("fresh", "app.py#unrelated")
    write_files(code, {"app.py": function.replace("1", "2")})
    assert state(ws) == "stale"


def test_a_twin_that_was_always_there_is_no_move(code, ws):
    commit_code(code, {"twin.py": CODE})
    anchor_page(ws, REF)
    commit_code(code, {FILE: CODE.replace(METHOD, ""), "twin.py": ELSEWHERE})
    assert state(ws) == "gone"


def test_folders(code, ws):
    anchor_page(ws, "src/")
    write_files(code, {FILE: CODE + "# A comment.\n", "src/litter.log": "x"})
    assert state(ws) == "fresh"
    write_files(code, {"src/more.py": "y = 1\n"})
    assert state(ws) == "stale"


def test_other_files_compare_by_content(code, ws):
    anchor_page(ws, "README.md")
    assert state(ws) == "fresh"
    write_files(code, {"README.md": "# Shop \n"})
    assert state(ws) == "stale"


def test_many_anchor_commits_each_list_only_what_came_after(code, ws):
    for number in range(10):
        commit_code(code, {FILE: CODE.replace("once", str(number))}, f"Step {number}")
        anchor_page(ws, REF, path=f"wiki/p{number}.md")
    counts = [(page.path, page.refs[0].commit_count) for page in stale(ws).pages]
    assert counts == [(f"wiki/p{number}.md", 9 - number) for number in range(9)]


def test_damaged_caches_rebuild(anchored, ws):
    commit_code(anchored, {FILE: CHANGED})
    assert state(ws) == "stale"
    for kind in ("findings", "verdicts"):
        for file in Path(ws.places.in_cache(kind)).iterdir():
            file.write_bytes(b"")
    assert state(ws) == "stale"


def test_a_symbol_whose_text_is_untouched_is_not_hashed(anchored, ws, monkeypatch):
    commit_code(anchored, {FILE: "import os\n" + ELSEWHERE})
    monkeypatch.delattr("kbgit.code.versions.fingerprint")
    assert [(found.state, found.line) for found in report(ws).refs] == [("fresh", 3)]


def test_the_same_text_under_another_name_is_no_match(code, ws):
    both = "class A:\n    def f(self): return {}\nclass B:\n    def f(self): return {}\n"
    commit_code(code, {FILE: both.format(1, 2)})
    anchor_page(ws, f"{FILE}#A.f")
    commit_code(code, {FILE: both.format(2, 1)})
    assert state(ws) == "stale"


def test_among_moved_namesakes_the_file_with_the_same_name_wins(code, ws):
    commit_code(code, {"a.py": "def f(): return 1\n"})
    anchor_page(ws, "a.py#f")
    (code / "a.py").unlink()
    commit_code(code, {"lib/a.py": "def f(): return 2\n", "lib/b.py": "def f(): return 3\n"})
    assert [(found.state, found.moved_to) for found in report(ws).refs] == [("stale", "lib/a.py#f")]


def test_work_on_a_rebased_branch_is_still_unmerged(code, ws):
    git(code, "switch", "-qc", "work")
    commit_code(code, {FILE: CHANGED})
    anchor_page(ws, FILE)
    git(code, "switch", "-q", "main")
    commit_code(code, {"other.py": "x = 1\n"})
    git(code, "rebase", "-q", "main", "work")
    git(code, "switch", "-q", "main")
    commit_code(code, {FILE: ELSEWHERE})
    assert state(ws) == "unmerged"
