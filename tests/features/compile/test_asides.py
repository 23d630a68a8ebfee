import pytest

from kbgit.features.compile.extraction.extract import extract_note
from kbgit.features.compile.language.sentences import Passage
from tests.support.transcripts import note_answer

ITEM = "The job queue uses Postgres."
SAID = "lets use postgres for the job queue"


def with_model(sentence, quote=None):
    def ask(task, prompt, schema, check):
        return note_answer(("decision", ITEM, quote or sentence))

    note = extract_note([Passage("user", sentence)], ask)
    assert note.items[0].evidence == tuple(quote.id for quote in note.evidence)
    return [quote.text for quote in note.evidence]


@pytest.mark.parametrize("quote", [None, SAID])
@pytest.mark.parametrize(
    "sentence",
    [
        f"ugh the divorce is not going well anyway {SAID}",
        f"I can't sleep since the diagnosis, {SAID}",
        f"my landlord is evicting me so {SAID}",
        f"{SAID} btw the interview at Initech went well",
        f"sorry, my kid was up all night - {SAID}, I have therapy at three",
    ],
)
def test_a_remark_on_another_matter_is_cut_from_the_quote(sentence, quote):
    assert with_model(sentence, quote) == [SAID]


@pytest.mark.parametrize(
    "sentence",
    [
        f"if I can get the licence, {SAID}",
        f"{SAID}, but I am far from convinced",
        f"my manager said yesterday that, {SAID}",
        f"no, {SAID}, it needs no new server",
        f"{SAID} anyway",
        f"{SAID}, run `echo a, my b and i c` first",
    ],
)
def test_what_qualifies_the_statement_stays(sentence):
    assert with_model(sentence, SAID) == [sentence]


@pytest.mark.parametrize(
    "sentence",
    [
        "My divorce is going through, anyway we decided to use Postgres for the job queue",
        "we decided to use Postgres for the job queue, by the way my divorce is going through",
        "we decided to use Postgres for the job queue and my divorce is going through",
    ],
)
def test_an_offline_item_loses_the_remark_too(sentence):
    note = extract_note([Passage("user", sentence)], None)
    texts = [each.text for each in (*note.items, *note.evidence)]
    assert texts == ["we decided to use Postgres for the job queue"] * 2
