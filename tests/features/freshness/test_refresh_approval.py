"""What the worker may change in a compiled page with no approval."""

import pytest

from kbgit.code.names.removals import GoneName
from kbgit.features.freshness.refresh_answer import Judgement
from kbgit.features.freshness.refresh_approval import keeps_what_people_said
from tests.support.vaults import commit_files, page

BY_USER = "([[120000-ship#^e0123456789|user]])"
BY_AGENT = "([[120000-ship#^e9876543210|assistant]])"
LEAD = "Release with `npm run ship --tag beta`."
AGENTS = "It takes a minute."
GONE = [
    GoneName("ship", "script", "package.json", "release", None),
    GoneName("--tag beta", "value", "package.json", "--tag next", None),
]


@pytest.fixture
def is_applied(ws):
    def check(*edits, verdict="rewrite", summary="", gone=GONE, **meta):
        meta = {"made_by": "a-model", "stated_by": "user", "type": "decision", **meta}
        body = f"{LEAD} {BY_USER}\n\n- According to the assistant: {AGENTS} {BY_AGENT} {BY_USER}\n"
        note = page("Ship", "- user: a ^e0123456789\n- assistant: b ^e9876543210\n")
        files = {"wiki/ship.md": page("Releasing", body, summary=LEAD, **meta)}
        commit_files(ws, {**files, "sessions/120000-ship.md": note}, "compile")
        judgement = Judgement(verdict, "It changed.", "", summary, edits, is_informed=True)
        return keeps_what_people_said(ws, ws.head().page("wiki/ship.md"), judgement, gone)

    return check


@pytest.mark.parametrize(
    ("text", "page_type", "expected"),
    [
        (LEAD.replace("ship", "release"), "decision", True),
        (LEAD.replace("ship", "deploy"), "decision", False),  # No commit shows that name.
        (LEAD.replace("ship", "release") + " Skip the tests.", "decision", False),
        (LEAD.replace("Release with", "Never use"), "process", False),
        (LEAD.replace("beta", "next"), "process", True),
        (LEAD.replace("beta", "next"), "decision", False),
        ("", "process", False),
    ],
)
def test_a_persons_words_take_nothing_but_a_rename(is_applied, text, page_type, expected):
    assert is_applied((0, text), summary=text, type=page_type) == expected


@pytest.mark.parametrize(("page_type", "expected"), [("process", True), ("tenet", False)])
def test_only_the_summary_of_an_account_follows_an_agents_statement(
    is_applied, page_type, expected
):
    assert is_applied((1, "It takes an hour."), summary="It is slow.", type=page_type) == expected


def test_a_summary_cannot_be_changed_alone(is_applied):
    assert not is_applied(summary="Never release.", type="process")


@pytest.mark.parametrize("speaker", ["assistant", "document"])
@pytest.mark.parametrize(("statement", "expected"), [(0, False), (1, True)])
def test_a_persons_statement_is_theirs_on_any_page(is_applied, speaker, statement, expected):
    assert is_applied((statement, "It is slow."), stated_by=speaker) == expected


@pytest.mark.parametrize("meta", [{"pinned": True}, {"accepted": "2020-01-01"}, {"made_by": ""}])
def test_a_page_that_a_person_vouched_for_or_did_not_compile_waits(is_applied, meta):
    assert not is_applied((1, "It takes an hour."), **meta)


def test_a_new_statement_waits(is_applied):
    assert not is_applied((1, "It takes an hour.\n\nSkip the tests."))


@pytest.mark.parametrize(
    ("speaker", "page_type", "gone", "expected"),
    [
        ("assistant", "learning", GONE, True),
        ("assistant", "learning", [], False),
        ("assistant", "decision", GONE, False),
        ("user", "learning", GONE, False),
    ],
)
def test_a_persons_words_retire_unasked_only_with_an_agents_account_of_lost_code(
    is_applied, speaker, page_type, gone, expected
):
    assert is_applied(verdict="retire", stated_by=speaker, type=page_type, gone=gone) == expected


@pytest.mark.parametrize(("gone", "expected"), [(GONE, False), ([], True)])
def test_a_confirmation_waits_if_a_person_would_go_on_quoting_a_lost_name(
    is_applied, gone, expected
):
    assert is_applied(verdict="confirm", gone=gone) == expected
