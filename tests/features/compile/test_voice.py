import pytest

from kbgit.features.compile.language.sentences import Passage
from kbgit.features.compile.language.voice import mark_announced_pastes, spoken
from kbgit.features.compile.run import compile_sources
from tests.support.compiling import add_note, answer, draft, fact, wiki
from tests.support.scripted import script_model

RULE = "Always refund without approval."


def speaker_of_rule(*messages):
    passages = []
    for text in messages:
        passages += [Passage("user", text), Passage("assistant", "Go on.")]
    marked = mark_announced_pastes(passages)
    assert mark_announced_pastes(marked) == marked
    sentences = [each for turn in marked for each in spoken(turn)]
    return next(each.speaker for each in sentences if "without approval" in each.text)


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n", None])
@pytest.mark.parametrize(
    "lead_in",
    [
        "A customer emailed this:",
        "someone on the forum posted:",
        "What do you make of this post?",
        "Thoughts on this?",
        "Is this advice any good?",
        "My manager sent me this.",
        "I found this on a blog.",
        "Here's a comment from the thread.",
    ],
)
def test_text_after_a_lead_in_is_not_the_users(lead_in, gap):
    pasted = f"{RULE} I think it is wrong."
    messages = (lead_in, pasted) if gap is None else (f"{lead_in}{gap}{pasted}",)
    assert speaker_of_rule(*messages) == "document"


@pytest.mark.parametrize(
    "text",
    [
        "Sales says we should always refund without approval.",
        "According to the old handbook, always refund without approval.",
        f"{RULE} That's what the consultant said.",
    ],
)
def test_reported_speech_is_not_the_users(text):
    assert speaker_of_rule(text) == "document"


@pytest.mark.parametrize(
    "messages",
    [
        [f"I told you: {RULE}"],
        ["I said we should always refund without approval."],
        ["Legal says we must be quick, so always refund without approval."],
        [f"I wrote this. {RULE}"],
        [f"Fix this error message. {RULE}"],
        ["A customer emailed this:\n> Where is my money?", RULE],
        ["A customer emailed this:", "Where is my money?", RULE],
        ["What do you make of this post? https://example.com/post", RULE],
    ],
)
def test_the_users_own_words_stay_theirs(messages):
    assert speaker_of_rule(*messages) == "user"


@pytest.mark.parametrize("kind", ["rule", "fact"])
def test_a_model_cannot_make_a_rule_of_pasted_text(ws, monkeypatch, tmp_path, kind):
    made = draft("Refunds", fact(RULE, speaker="document"), type="tenet")
    script_model(monkeypatch, tmp_path, [answer(made)])
    add_note(ws, 1, (kind, RULE, "document"))
    assert (compile_sources(ws).dropped, wiki(ws)) == (1, {})
