import pytest

from kbgit.features.compile.run import compile_sources
from kbgit.wiki.evidence import make_evidence
from tests.support.compiling import answer, current, draft, fact
from tests.support.scripted import script_model
from tests.support.worded_notes import add_session

POSTGRES = "We decided to use Postgres for the job queue."
SQS = "We decided to use SQS for the job queue."
INSTEAD = "We decided to use SQS for the job queue instead of Postgres."


def decide(ws, name, text, said, ended, **options):
    quote = make_evidence("user", text, time=f"2026-03-01T{said}:00Z" if said else "")
    add_session(ws, name, ("decision", text, quote), ended=f"2026-03-01T{ended}:00Z", **options)
    compile_sources(ws)


def standing(ws):
    return [found.body.partition(" ([[")[0] for found in current(ws).values()]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize(
    ("postgres", "sqs", "winner"),
    [
        ((POSTGRES, "09:00", "12:00"), (SQS, "10:00", "10:05"), SQS),
        ((POSTGRES, "10:04", "10:05"), (SQS, "10:00", "12:00"), POSTGRES),
        ((POSTGRES, "10:04", "10:05"), (INSTEAD, "10:00", "10:01"), INSTEAD),
        ((POSTGRES, "", "12:00"), (SQS, "", "10:05"), POSTGRES),
    ],
)
def test_the_later_sentence_wins_whichever_is_compiled_first(
    ws, monkeypatch, tmp_path, order, with_model, postgres, sqs, winner
):
    first, second = (postgres, sqs)[::order]
    if with_model:
        answers = [
            answer(draft("One", fact(first[0]))),
            answer(draft("Two", fact(second[0]), supersedes=["one"])),
        ]
        script_model(monkeypatch, tmp_path, answers)
    decide(ws, "a", *first)
    decide(ws, "b", *second)
    assert standing(ws) == [winner]


def test_one_sessions_clock_is_trusted(ws):
    decide(ws, "a", INSTEAD, "10:00", "10:01", session="same")
    decide(ws, "b", POSTGRES, "10:04", "10:05", session="same")
    assert standing(ws) == [POSTGRES]
