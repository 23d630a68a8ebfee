import pytest

from kbgit.features.compile.checks.grounding import ground
from kbgit.features.compile.drafts import Fact
from kbgit.wiki.evidence import make_evidence
from kbgit.wiki.snapshot import memory_snapshot

OFFER = "I could move the retry helpers to a separate module, or keep them next to the routes?"
KEEP = "The retry helpers stay next to the routes in app.py rather than in a separate module."
MOVE = "The retry helpers move to a separate module."
CAUSE = "The login page fails because the session cookie lacks its domain attribute."


@pytest.mark.parametrize(
    ("reply", "assistant", "text", "speaker"),
    [
        ("nah leave it in app.py", OFFER, KEEP, "user"),
        ("nah leave it in app.py", "", KEEP, "user"),
        ("yep go ahead", OFFER, MOVE, "user"),
        ("ok, separate module", OFFER, MOVE, "user"),
        ("no", OFFER, MOVE, "assistant"),
        ("no, don't move those", OFFER, MOVE, "assistant"),
        ("ok but why a module?", OFFER, MOVE, "assistant"),
        ("ok now write the release notes", OFFER, MOVE, "assistant"),
        ("ok thanks", CAUSE, CAUSE, "assistant"),
        ("fix the login", CAUSE, CAUSE, "assistant"),
    ],
)
def test_a_short_reply_makes_only_what_it_accepts_the_users(reply, assistant, text, speaker):
    quotes = [make_evidence("user", reply), make_evidence("assistant", assistant)]
    known = {quote.id: quote for quote in quotes if quote.text}
    assert ground(memory_snapshot({}), Fact(text, tuple(known)), known).speaker == speaker
