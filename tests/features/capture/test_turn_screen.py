import pytest

from kbgit.features.capture.transcripts.model import Turn
from kbgit.features.capture.turn_screen import Exclusions, Screen, masked
from tests.support.secrets import made_up_secrets


def screened(*turns, patterns=()):
    screen = Screen(Exclusions(patterns, ["/tmp/shop"]))
    kept = (
        screen.visible(Turn(who, text, **{"cwd": "/tmp/shop", **dict(more)}))
        for who, text, *more in turns
    )
    return [turn.text for turn in kept if turn]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b\nc</private>d", "a d"),
        ("a <PRIVATE>b <private>c</private> d</Private>e", "a e"),
        ("a <private>never closed", "a"),
        ("the `<private>` tag hides text", "the `<private>` tag hides text"),
    ],
)
def test_private_text_is_cut(text, kept):
    assert screened(("user", text)) == [kept]


def test_a_reply_cannot_repeat_private_text():
    turns = [
        ("user", "Fix the invoice. <private>The customer is Initech.</private>"),
        ("assistant", "I looked at Initech's data. The invoice is fixed."),
        ("user", "<private>How do I ask for a raise?</private>"),
        ("assistant", "Book a meeting."),
        ("user", "Back to work."),
    ]
    assert screened(*turns) == ["Fix the invoice.", "The invoice is fixed.", "Back to work."]


@pytest.mark.parametrize("pattern", ["hr", "hr/", "hr/**", "/hr", "*.csv", "/tmp/shop/hr"])
def test_nothing_is_kept_about_an_excluded_file(pattern):
    turns = [
        ("user", "Sum the column. It is in hr/pay.csv."),
        ("assistant", "", ("arguments", "cat /tmp/shop/hr/pay.csv")),
        ("assistant", "The total is 420,000."),
        ("user", "Now fix app.py."),
    ]
    assert screened(*turns, patterns=[pattern]) == ["Sum the column.", "Now fix app.py."]


def test_a_session_in_an_excluded_folder_is_not_kept():
    turn = ("user", "Hello.", ("cwd", "/tmp/shop/hr/2026"))
    assert screened(turn, patterns=["hr/"]) == screened(turn, patterns=["/tmp"]) == []
    assert screened(("user", "Hello."), patterns=["tmp/"]) == ["Hello."]


def test_a_long_error_is_cut_only_after_its_secret_is_masked():
    key = made_up_secrets()["rsa key"][1]
    text = masked(Turn("tool", f"{'x ' * 250}{key} {'y ' * 250}")).text
    assert "[REDACTED] y" in text
    assert len(text) <= 601
