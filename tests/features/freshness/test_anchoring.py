import pytest

from kbgit.features.freshness.anchoring import anchor_edits
from kbgit.wiki.writing import append_to_section
from tests.support.anchored import CHANGED, CODE, FILE, PAGE, REF, anchor_page, commit_on, state
from tests.support.vaults import commit_code, commit_files, git, page, write_files


@pytest.fixture(autouse=True)
def tokens(project, ws):
    commit_on(project, "2020-01-01", {FILE: CODE, ".gitignore": ".env\n", ".env": "A=1\n"})


def add_a_line(ws, touched=None):
    data = append_to_section(ws.head().read(PAGE), "", ["More."])
    commit_files(ws, anchor_edits(ws, ws.head(), {PAGE: data}, touched))


def test_paths_in_the_text_become_refs(ws):
    body = f"See app.py, `{REF}` in {FILE}, src/, .env and no/such.py."
    assert anchor_page(ws, body=body).refs == ("app.py", REF)


@pytest.mark.parametrize(
    ("body", "refs"),
    [
        (f"`refresh` in {FILE} is single-use.", [f"{FILE}#refresh"]),
        (f"In `{FILE}`, Store.refresh calls rotate().", [REF, f"{FILE}#rotate"]),
        (f"It can refresh once; see {FILE}.", [FILE]),
        (f"`invented` in {FILE} is single-use.", [FILE]),
        (f"`refresh` is single-use. {FILE} is small.", [FILE]),
        (f"- `refresh` is single-use\n- {FILE} is small", [FILE]),
        ("`refresh` is not in .gitignore", []),
    ],
)
def test_a_symbol_in_the_sentence_stands_for_its_file(ws, body, refs):
    assert list(anchor_page(ws, body=body).refs) == refs


@pytest.mark.parametrize("ref", [REF, FILE])
def test_a_declared_ref_is_neither_widened_nor_repeated(ws, ref):
    assert anchor_page(ws, ref, body=f"`refresh` in {FILE} is single-use.").refs == (ref,)


def test_a_compiled_ref_to_a_file_gives_way_to_its_symbol(ws):
    body = f"`Store.refresh` in {FILE} is single-use."
    assert anchor_page(ws, FILE, "app.py", body=body, made_by="offline").refs == ("app.py", REF)
    other = anchor_page(ws, FILE, REF, path="wiki/other.md", made_by="offline")
    assert other.refs == (REF,)


def test_an_edit_beside_the_named_symbol_leaves_the_page_fresh(project, ws):
    anchor_page(ws, body=f"`Store.refresh` in {FILE} is single-use.")
    commit_code(project, {FILE: CODE + "LIMIT = 3\n"})
    assert state(ws) == "fresh"
    commit_code(project, {FILE: CHANGED})
    assert state(ws) == "stale"


def test_a_symbol_that_is_not_there_falls_back_to_its_file(ws):
    assert anchor_page(ws, f"{FILE}#invented").refs == (FILE,)
    assert state(ws) == "fresh"


def test_an_added_line_leaves_a_stale_page_stale(project, ws):
    anchor_page(ws, REF)
    commit_code(project, {FILE: CHANGED})
    add_a_line(ws)
    assert state(ws) == "stale"


def test_the_same_holds_for_a_ref_that_had_no_anchor(project, ws):
    git(project, "checkout", "-q", "--orphan", "dated")
    commit_on(project, "2020-01-01", {})
    commit_files(ws, {PAGE: page("Tokens", refs=[REF], updated="2021-01-01")})
    commit_code(project, {FILE: CHANGED})
    add_a_line(ws)
    assert ws.head().page(PAGE).anchors and state(ws) == "stale"


def test_a_session_that_changed_both_code_and_page_renews_the_anchor(project, ws):
    anchor_page(ws, REF)
    add_a_line(ws, {FILE: [CHANGED.encode()]})
    assert state(ws) == "unmerged"
    write_files(project, {FILE: CHANGED})
    assert state(ws) == "fresh"


def test_remember_takes_paths_from_the_working_folder(project, ws, kb):
    refs = ["--ref", "tokens.py#Store.refresh", "--ref", project / "app.py", "--ref", "README.md"]
    done = kb("remember", "Tokens are single-use.", *refs, "--json", cwd=project / "src")
    assert ws.head().page(done.json["page"]).refs == (REF, "app.py", "README.md")


@pytest.mark.parametrize(
    ("ref", "code", "words"),
    [
        (f"{FILE}#Store.refesh", 1, f"did you mean {REF}?"),
        ("tokens.py", 1, f"did you mean {FILE}?"),
        (".env", 1, "git does not track .env"),
        ("../elsewhere.py", 2, "not a path inside"),
        ("", 2, "not a path inside"),
    ],
)
def test_a_bad_ref_is_refused(kb, ref, code, words):
    done = kb("remember", "Tokens are single-use.", "--ref", ref)
    assert done.code == code and words in done.err
