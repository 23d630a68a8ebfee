import itertools
import json

import pytest

from kbgit.llm import chat_stream
from kbgit.llm.chat_stream import LOOPING, read_stream
from kbgit.llm.errors import TimedOut


def event(**fields):
    return b"data: " + json.dumps(fields).encode() + b"\r\n"


def said(text, reason=None):
    return event(choices=[{"delta": {"content": text}, "finish_reason": reason}])


def read(lines, most_chars=5000):
    [choice] = read_stream(lines, most_chars, 300)["choices"]
    return choice["message"]["content"], choice["finish_reason"]


def test_the_pieces_are_joined_and_the_usage_is_kept():
    usage = {"prompt_tokens": 7}
    lines = [b": ping\n", said(None), said('{"é"'), b"\n", said(": 1}", "stop")]
    lines += [event(choices=[], usage=usage), b"data: [DONE]\n"]
    assert read(lines) == ('{"é": 1}', "stop")
    assert read_stream(lines, 100, 300)["usage"] == usage


@pytest.mark.parametrize("turn", [" ", "again and ", json.dumps(list(range(80)))])
def test_a_model_that_repeats_itself_is_stopped(turn):
    text, reason = read(itertools.chain([said('{"text": "')], itertools.repeat(said(turn))))
    assert reason == LOOPING and len(text) < 2000


def test_a_model_that_never_ends_is_stopped():
    text, reason = read(said(f"item {number}, ") for number in itertools.count())
    assert reason == "length" and len(text) < 5020


def test_answers_that_only_look_alike_are_no_loop():
    answers = [json.dumps({"id": n, "quote": "-" * 120, "pages": []}) for n in range(20)]
    assert read([*map(said, answers), said("", "stop")]) == ("".join(answers), "stop")


def test_reasoning_does_not_count_as_answer():
    pieces = ["<think>", *(f"step {number}. " for number in range(50)), "</think>", "{}"]
    assert read([*map(said, pieces), said("", "stop")], most_chars=20)[1] == "stop"


def test_the_timeout_measures_silence(monkeypatch):
    monkeypatch.setattr(chat_stream, "monotonic", itertools.count(0, 100).__next__)
    slow = [line for word in "abcdefgh" for line in (said(word), b"\n")]
    assert read([*slow, said("", "stop")]) == ("abcdefgh", "stop")
    for ping in (b": still here\n", b"data:\n", event(type="ping"), said("")):
        with pytest.raises(TimedOut):
            read(itertools.repeat(ping))


def test_a_dropped_connection_is_no_answer():
    with pytest.raises(ConnectionError):
        read([said("{")])
