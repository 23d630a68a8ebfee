"""A ref that a compile chose flags its page only for a change that bears on it."""

import json

import pytest

from kbgit.base.verdicts import label
from kbgit.code.anchors import Anchorer
from kbgit.code.repository import Repository
from kbgit.code.trees import checked_out
from kbgit.features.freshness.refresh import find_cases
from tests.support.anchored import PAGE, anchor_page, commit_on, hook_state, report, state
from tests.support.vaults import commit_code, git, write_files

FILE = "src/upload.py"
STEPS = "".join(f"    step_{letter}(job)\n" for letter in "abcdefghijklmnopqrstuvwxyz")
CODE = f"""\
TRIES = 3
chunk_size_of_upload = 64


def sum_up(data):
    return hash(data)


def send(job):
    log("Sending an upload of some size", retry_policy)
    wait(job, retry_policy, mode="fast")
    sign(job, key=private_key)
{STEPS}"""
AWAY = CODE.replace("step_m(job)", "step_m(job, fast=True)")
TITLE = "The size of an upload is fixed"
BODY = "Each is signed with `private_key`, has a `sum_up`, and gets three tries."
BODY += "\n\n`send` sets a `mode`, and asks `retry_policy`."


def compiled(ws, ref=FILE, body=BODY, **meta):
    return anchor_page(ws, ref, body=body, **{"title": TITLE, "made_by": "a-model", **meta})


@pytest.fixture(autouse=True)
def code(project):
    commit_on(project, "2020-01-01", {FILE: CODE})


@pytest.mark.parametrize("ref", [FILE, f"{FILE}#send"])
def test_a_change_elsewhere_gives_a_quiet_label_and_no_flag(project, ws, kb, ref):
    compiled(ws, ref)
    commit_code(project, {FILE: AWAY})
    listed = kb("stale", "--json")
    (page,) = json.loads(listed.out)["minor"]
    assert (listed.code, page["state"], page["refs"][0]["commit_count"]) == (0, "fresh", 1)
    assert label(state(ws)) == label(hook_state(ws)) == "some of its code has changed"
    assert label(state(ws)) in kb("search", "size of an upload").out
    assert kb("stale", "--since", "HEAD~1").code == 0
    assert kb("stale", "--by", "age").code == 1

    kb("verify", PAGE)
    assert label(state(ws)) == ""
    commit_code(project, {FILE: AWAY.replace("step_q", "step_qq")})
    assert report(ws).minor
    commit_code(project, {FILE: AWAY.replace('"fast"', '"slow"')})
    assert state(ws) == hook_state(ws) == "stale"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("TRIES = 3", "TRIES = 5"),  # A number that the page spells out.
        ('"fast"', '"slow"'),  # The value of something that it names.
    ],
)
def test_a_new_value_for_what_the_page_gives_makes_it_stale(project, ws, old, new):
    compiled(ws)
    commit_code(project, {FILE: CODE.replace(old, new)})
    assert state(ws) == "stale"


@pytest.mark.parametrize(("ref", "expected"), [(FILE, "fresh"), (f"{FILE}#send", "stale")])
def test_a_name_that_moves_out_counts_for_a_symbol_and_not_for_a_file(project, ws, ref, expected):
    compiled(ws, ref)
    moved = {FILE: CODE.replace(", retry_policy", ""), "src/wait.py": "wait(retry_policy)\n"}
    commit_code(project, moved)
    assert report(ws).refs[0].state == expected


def test_a_long_file_that_was_anchored_before_its_commit_is_only_labelled(project, ws):
    write_files(project, {FILE: AWAY})
    compiled(ws)
    commit_code(project, {FILE: AWAY.replace("step_q", "step_qq")})
    assert report(ws).minor


@pytest.mark.parametrize("ref", [FILE, f"{FILE}#send"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def send(job)", "def send(job, quiet)"),
        ("Sending an upload", "Now sending an upload"),
        ("wait(job, ", "wait("),  # Beside a name that is on other lines too.
    ],
)
def test_a_change_near_the_words_of_the_page_is_not_enough(project, ws, ref, old, new):
    compiled(ws, ref)
    commit_code(project, {FILE: CODE.replace(old, new)})
    assert label(state(ws)) == "some of its code has changed"


def test_a_page_that_names_no_part_of_its_symbol_is_stale_once_that_is_rewritten(project, ws):
    compiled(ws, f"{FILE}#send", "`send` is slow.")
    commit_code(project, {FILE: AWAY})
    assert report(ws).minor
    commit_code(project, {FILE: CODE.replace("    step_", "    stage_")})
    assert state(ws) == "stale"


@pytest.mark.parametrize(
    ("size", "new_line", "expected"),
    [(3, "a = 0\nnew()", "stale"), (10, "a = 0\nnew()", "fresh"), (10, "a = f()", "stale")],
)
def test_short_code_may_grow_but_not_change(project, ws, size, new_line, expected):
    code = "".join(f"{letter} = 0\n" for letter in "abcdefghij"[:size])
    commit_code(project, {"short.py": code})
    compiled(ws, "short.py")
    commit_code(project, {"short.py": code.replace("a = 0", new_line)})
    assert report(ws).refs[0].state == expected


def test_the_arrival_of_the_work_that_a_page_tells_of_does_not_flag_it(project, ws):
    body = "`send` signs with `private_key`.\n\n## Fix\n\n- It failed without `load_key`."
    compiled(ws, f"{FILE}#send", body)
    commit_code(project, {FILE: CODE.replace("key=private_key", "key=load_key(private_key)")})
    assert report(ws).minor


def test_an_edit_to_the_page_is_weighed_too(project, ws):
    compiled(ws)
    commit_code(project, {FILE: CODE.replace("= 64", "= 128")})
    assert state(ws) == "fresh"
    file = ws.vault / PAGE
    file.write_text(file.read_text() + "\nA chunk is 64 bytes.\n")
    assert state(ws) == "stale"


def test_any_change_counts_for_a_ref_that_a_person_gave(project, ws, kb):
    compiled(ws, title="Tokens")
    kb("remember", "Ask first.", "--title", "Tokens", "--ref", FILE)
    anchor_page(ws, FILE, path="wiki/by-hand.md", body=BODY)
    commit_code(project, {FILE: AWAY})
    assert state(ws) == state(ws, "wiki/by-hand.md") == "stale"


def test_a_decision_rests_on_a_symbol_that_it_quotes_from_its_scope(ws):
    body = "We trust no upload.\n\n`sum_up()` is applied to each, and `missingName` to none."
    page = anchor_page(ws, body=body, type="decision", made_by="a-model", applies_to=[FILE])
    assert page.refs == (f"{FILE}#sum_up",)


def test_no_model_judges_a_page_whose_names_wait_on_a_branch(project, ws):
    def is_judged():
        with Repository(project) as repository:
            cases = find_cases(ws, ws.head(), Anchorer(checked_out(repository)))
        return any(case.has_changed for case in cases)

    git(project, "switch", "-qc", "work")
    commit_code(project, {"src/resume.py": "def resume_upload():\n    pass\n"})
    compiled(ws, body="A failed upload goes to `resume_upload()`.")
    git(project, "switch", "-q", "main")
    commit_on(project, "2020-01-02", {FILE: AWAY})
    assert state(ws) == "unmerged" and not is_judged()
    git(project, "merge", "-q", "--no-edit", "work")
    assert is_judged()
