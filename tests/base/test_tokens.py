from hypothesis import given
from hypothesis import strategies as st

from kbgit.base.tokens import clip, count_tokens


def test_code_and_chinese_cost_more_for_their_length_than_english():
    english = "Retrying a refresh logs the user out, so the client never retries it."
    code = "if (x[i] != y[0]) { f(a, b); }"
    assert 14 <= count_tokens(english) <= 22
    assert count_tokens(code) / len(code) > 1.5 * count_tokens(english) / len(english)
    assert count_tokens("我们修复了缓存问题") >= 9
    assert count_tokens("") == 0


def test_clip_cuts_between_words():
    assert clip("alpha beta gamma delta epsilon", 4) == "alpha beta…"


@given(st.text(), st.integers(0, 30))
def test_clipped_text_fits(text, budget):
    clipped = clip(text, budget)
    assert count_tokens(clipped) <= budget
    assert text.startswith(clipped.removesuffix("…"))
