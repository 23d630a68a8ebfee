import pytest

from kbgit.features.compile.extraction.extract import extract_note
from kbgit.features.compile.language.sentences import Passage
from kbgit.features.compile.run import compile_sources
from tests.support.compiling import add_note, answer, current, draft, fact
from tests.support.scripted import script_model

ORDER = "Never touch the migrations folder."
ECHO = "Understood, I will leave the migrations folder alone and not touch it."
FINDING = "The export test failed because the fixture had no currency."
RUN = [
    Passage("assistant", f"Fix the export test. {ORDER}", is_prompt=True),
    Passage("assistant", f"{ECHO} {FINDING}"),
]


def kept(turns, kind, text, quotes):
    def ask(_task, _prompt, _schema, check):
        items = [
            {"kind": kind, "text": text, "quotes": quotes},
            {"kind": "lesson", "text": FINDING, "quotes": [FINDING]},
        ]
        reply = {"title": "Export", "context": "A test.", "exchanges": [], "items": items}
        check(reply)
        return reply

    return [item.text for item in extract_note(turns, ask).items]


@pytest.mark.parametrize("kind", ["rule", "fact", "decision"])
@pytest.mark.parametrize("quotes", [[ORDER], [ECHO], [ORDER, ECHO], [ORDER, FINDING]])
def test_a_scripts_order_is_no_item_whatever_it_is_called(kind, quotes):
    assert kept(RUN, kind, ORDER, quotes) == [FINDING]


def test_the_same_order_counts_once_a_person_gives_it():
    assert kept([*RUN, Passage("user", ORDER)], "rule", ORDER, [ORDER]) == [ORDER, FINDING]


@pytest.mark.parametrize(("speaker", "page_type"), [("user", "tenet"), ("assistant", "learning")])
def test_an_assistants_words_make_no_tenet(ws, monkeypatch, tmp_path, speaker, page_type):
    proposed = draft("Leave migrations", fact(ORDER, speaker=speaker), type="tenet")
    script_model(monkeypatch, tmp_path, [answer(proposed)])
    add_note(ws, 1, ("fact", ORDER, speaker))
    compile_sources(ws)
    assert [page.type for page in current(ws).values()] == [page_type]
