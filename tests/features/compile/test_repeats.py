import pytest

from kbgit.features.compile.run import compile_sources
from kbgit.features.packs.entries import select
from kbgit.features.packs.scope import Scope
from kbgit.wiki.evidence import make_evidence, times_repeated
from kbgit.wiki.merge.files import merge_file
from kbgit.wiki.page import parse_page
from tests.support.compiling import add_note, answer, fact, update, verdict, wiki
from tests.support.scripted import script_model
from tests.support.transcripts import append, assistant, user
from tests.support.vaults import commit_files, page
from tests.support.worded_notes import add_session

RULE = "Always add a line to the changelog for each change that users will notice."
AGAIN = "u forgot the changelog. AGAIN"


def rule_page(ws):
    (found,) = (each for each in wiki(ws).values() if each.body.startswith(RULE))
    return found


@pytest.fixture
def rule(ws):
    add_note(ws, 1, ("rule", RULE))
    compile_sources(ws)
    return rule_page(ws)


@pytest.mark.parametrize("said", [AGAIN, RULE, "I told you to add a changelog line"])
def test_a_repeat_adds_evidence_and_no_page(ws, rule, said):
    note = add_note(ws, 2, ("correction", said))
    assert compile_sources(ws).dropped == 0
    (only,) = wiki(ws).values()
    assert (times_repeated(only), len(only.statements), only.sources[-1]) == (1, 1, note)


@pytest.mark.parametrize("how", ["update", "verdict", "nothing"])
def test_a_reminder_counts_however_a_model_reports_it(ws, rule, how, monkeypatch, tmp_path):
    answers = {
        "update": answer(update(rule.name, fact(AGAIN, RULE))),
        "verdict": answer(verdicts=[verdict(rule.name, "failed", AGAIN)]),
        "nothing": answer(),
    }
    script_model(monkeypatch, tmp_path, [answers[how]])
    add_session(ws, "b", ("correction", "Update the changelog.", make_evidence("user", AGAIN)))
    assert compile_sources(ws).dropped == 0
    after = rule_page(ws)
    assert (times_repeated(after), len(after.statements)) == (1, 1)
    assert "effectiveness" not in after.meta


def test_a_reminder_of_something_else_is_no_repeat(ws, rule):
    add_note(ws, 2, ("correction", "you forgot the import in the users module again"))
    compile_sources(ws)
    assert times_repeated(rule_page(ws)) == 0


def test_a_session_counts_once_and_a_rollback_takes_its_count_back(ws, kb, rule):
    add_note(ws, 2, ("correction", AGAIN), session="long")
    add_note(ws, 3, ("correction", "you forgot the changelog"), session="long")
    first = compile_sources(ws).outcomes[0].commit
    assert times_repeated(rule_page(ws)) == 1
    add_note(ws, 4, ("correction", "changelog AGAIN"))
    compile_sources(ws)
    assert times_repeated(rule_page(ws)) == 2
    assert kb("rollback", first, "--yes").code == 0
    assert times_repeated(rule_page(ws)) == 1


@pytest.mark.parametrize("by_hand", [False, True])
def test_repeats_on_two_machines_add_up(ws, kb, by_hand):
    if by_hand:
        commit_files(ws, {"wiki/changelog.md": page("Changelog", RULE, type="tenet")})
    else:
        add_note(ws, 1, ("rule", RULE))
        compile_sources(ws)
    base = rule_page(ws)
    add_note(ws, 2, ("correction", AGAIN))
    compile_sources(ws)
    ours = rule_page(ws).text
    theirs = ours.replace("day-2", "day-3")
    merged = merge_file(base.path, base.text.encode(), ours.encode(), theirs.encode())
    after = parse_page(base.path, merged.data)
    assert (times_repeated(after), after.flag("disputed")) == (2, False)
    assert after.statements[0].text.startswith(base.statements[0].text)
    assert by_hand == (after.statements[0].text == RULE)


def test_a_repeated_rule_leads_the_brief_and_the_pack(ws, kb, rule):
    add_note(ws, 2, ("correction", AGAIN))
    compile_sources(ws)
    newer = page("Squash", "Always squash.", "tenet", effectiveness=3, updated="2999-01-01")
    commit_files(ws, {"wiki/squash.md": newer})
    brief = kb("context").out
    assert brief.index("changelog") < brief.index("squash")
    assert select(ws.head().pages(), Scope("project"))[0].path == rule.path


@pytest.mark.parametrize("said", ["you didnt add a changelog line. AGAIN", f"{RULE} Again!"])
def test_a_repeat_counts_when_again_is_a_sentence_of_its_own(ws, kb, rule, tmp_path, said):
    kb("capture", str(append(tmp_path / "a.jsonl", user(said), assistant("Sorry."))))
    compile_sources(ws)
    (only,) = wiki(ws).values()
    assert (times_repeated(only), len(only.statements)) == (1, 1)
