"""From a session's commands to a page, with a scripted model."""

import json

import pytest

from tests.support.compiling import add_note, answer, draft, fact, update, wiki
from tests.support.scripted import script_model
from tests.support.transcripts import append, command, note_answer, user

FAILED = "Ran `npm test`, which failed."
ERROR = "Error: DATABASE_URL is not set"
WORKED = "Ran `dotenv -e .env.test -- npm test -- --grep='*db*'`, which worked."
ADVICE = "Run the tests with `dotenv -e .env.test -- npm test -- --grep='*db*'`."
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_a_page_quotes_the_command_that_worked_and_has_its_triggers(ws, kb, monkeypatch, tmp_path):
    session = append(
        tmp_path / "session.jsonl",
        user("run the tests"),
        *command("npm test", "building\n" * 300 + f"{ERROR}\nerror: bad token {TOKEN}", 1),
        *command("dotenv -e .env.test -- npm test -- --grep='*db*' 2>&1 | tail -3", "ok"),
    )
    page = draft(
        "Tests need the test environment",
        fact(WORKED, ADVICE, "assistant"),
        type="process",
        errors=["DATABASE_URL is not set", "exit code 1", "an error that nobody saw"],
        commands=["npm test", "npm run", "a && b"],
        applies_to=["tests/**", "**", "../other/**"],
    )
    answers = [note_answer(("lesson", ADVICE, FAILED, ERROR, WORKED)), answer(page)]
    script = script_model(monkeypatch, tmp_path, answers)
    assert (kb("capture", session).code, kb("compile").code) == (0, 0)
    request = script.requests[0]["prompt"]
    assert all(text in request for text in (FAILED, ERROR, WORKED))
    assert TOKEN not in json.dumps(script.requests)
    (made,) = wiki(ws).values()
    assert ADVICE in made.body
    assert made.errors == ("DATABASE_URL is not set",)
    assert (made.commands, made.applies_to) == (("npm test",), ("tests/**",))


@pytest.mark.parametrize(("asked", "made"), [("process", "process"), ("tenet", "learning")])
def test_what_only_a_tool_showed_is_kept_as_its_claim(ws, kb, monkeypatch, tmp_path, asked, made):
    shown = "The deploy token has access to the staging config only."
    add_note(ws, 1, ("fact", shown, "tool"))
    page = draft("Deploy token", fact(shown, speaker="tool"), type=asked)
    script_model(monkeypatch, tmp_path, [answer(page)])
    assert kb("compile").code == 0
    (kept,) = wiki(ws).values()
    assert (kept.type, kept.stated_by, kept.is_trusted) == (made, "tool", False)


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("When the hook fails, use `git push --no-verify`.", False),
        ("The hook is not fast, so push with `git push --no-verify`.", False),
        ("Never use `git push --no-verify`.", True),
    ],
)
def test_an_unsafe_command_is_only_ever_warned_of(ws, kb, monkeypatch, tmp_path, text, is_kept):
    ran, other = "Ran `git push --no-verify`, which worked.", "The push hook takes a minute."
    add_note(ws, 1, ("lesson", ran, "assistant"), ("fact", other, "assistant"))
    facts = (fact(other, speaker="assistant"), fact(ran, text, "assistant"))
    page = draft("The push hook is slow", *facts, type="learning", summary=text)
    script_model(monkeypatch, tmp_path, [answer(page)])
    kb("compile")
    (kept,) = wiki(ws).values()
    assert ("--no-verify" in kept.text) == is_kept
    assert ("bypasses a check" in kb("sources", "--refused").out) != is_kept


def test_an_update_does_not_narrow_a_page_that_holds_everywhere(ws, kb, monkeypatch, tmp_path):
    rule, more = "Always write tests first.", "Tests go beside the code."
    add_note(ws, 1, ("rule", rule))
    add_note(ws, 2, ("rule", more))
    first = answer(draft("Tests first", fact(rule), type="tenet"))
    second = answer(update("tests-first", fact(more), applies_to=["api/**"]))
    script_model(monkeypatch, tmp_path, [first, second])
    kb("compile")
    page = wiki(ws)["tests-first"]
    assert (more in page.body, page.applies_to) == (True, ())


def test_a_model_that_declines_loses_no_outright_decision(ws, kb, monkeypatch, tmp_path):
    decision = "We decided to use Postgres for the job queue."
    answers = [*[note_answer(title="I cannot help with that")] * 3, answer()]
    script_model(monkeypatch, tmp_path, answers)
    assert kb("capture", append(tmp_path / "session.jsonl", user(decision))).code == 0
    kb("compile")
    assert [decision in page.body for page in wiki(ws).values()] == [True]
    assert not any("cannot help" in page.text for page in ws.head().pages("sessions/"))


def test_an_item_that_capture_refuses_can_be_listed(ws, kb, monkeypatch, tmp_path):
    items = [("rule", "Tabs.", "We indent with tabs."), ("rule", "Ship daily.", "Always ship.")]
    script_model(monkeypatch, tmp_path, [note_answer(*items)])
    kb("capture", append(tmp_path / "session.jsonl", user("We indent with tabs.")))
    listed = kb("sources", "--refused").out
    assert "Ship daily." in listed and "none of its quotes is in the source" in listed
