from hypothesis import given, settings
from hypothesis import strategies as st

from kbgit.privacy import cues
from kbgit.privacy.cues import CueFinder

CUES = ["ab", "b a", " b ", "a ", "abc c", "密"]
TEXTS = st.lists(st.text("abc密 \n\xa0", max_size=20), max_size=8)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS)
def test_earlier_texts_never_hide_a_cue(texts):
    finder = CueFinder(CUES)
    for text in texts:
        assert finder.cues_in(text) == {cue for cue in CUES if cue in text}


def test_cues_are_found_once_no_more_words_are_remembered(monkeypatch):
    monkeypatch.setattr(cues, "_MOST_REMEMBERED", 2)
    finder = CueFinder(["curl "])
    assert finder.cues_in("one two") == set()
    assert finder.cues_in("one two three curl four") == {"curl "}
