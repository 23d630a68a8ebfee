import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgit.rank.terms import Analyzer, split_words


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Retrying the refreshes", "retri refresh"),
        ("getUserById", "get user id getuserbyid"),
        ("get_user_by_id()", "get user id getuserbyid"),
        ("HTTPServer IDs", "http server httpserver id"),
        ("C++, C#, C.", "c++ c# c"),
        ("page#heading a+b", "page head b"),
        ("re-run", "re run rerun"),
        ("Dave’s", "dave"),
        ("src/auth.py v1.10", "src authent py 1.10"),
        ("Café cafe\u0301 ＣＡＦＥ", "cafe cafe cafe"),
        ("she wrote", "write"),
        ("हिन्दी", "हिन्दी"),
        ("db deployments", "databas deploi"),
        ("用redis缓存", "用 redi 缓 缓存 存"),
    ],
)
def test_terms(text, terms):
    assert Analyzer().terms(text) == terms


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("3.12", "3.12.4"),
        ("python 3.12", "Python3.12.4rc1"),
        ("20.11", "node-v20.11.x"),
        ("blad lodz", "Błąd, ŁÓDŹ"),
        ("soren aero strasse", "Søren Ærø Straße"),
        ("duong isik", "Đường Işık"),
        ("елка οδος", "Ёлка ΟΔΌΣ"),
        ("שלום", "שָׁלוֹם"),
        ("احمد كتاب 42", "أَحْمَد کتـاب ٤٢"),
        ("database", "data\u00adbase"),
    ],
)
def test_text_is_found_as_people_type_it(typed, written):
    analyzer = Analyzer()
    assert set(analyzer.query_terms(typed)) <= set(analyzer.terms(written).split())


def test_a_release_does_not_ask_for_its_whole_series():
    assert Analyzer().query_terms("3.12.4 3.1") == ["3.12.4", "3.1"]


def test_a_query_asks_for_a_cjk_character_only_when_it_stands_alone():
    assert Analyzer().query_terms("缓存 猫") == ["缓存", "猫"]


def test_stop_words_are_kept_apart_from_stems():
    stops = set()
    assert Analyzer().terms("can't use us", stops) == "us"
    assert stops == {"_cant", "_us"}


@given(st.text(st.characters(exclude_categories=()) | st.sampled_from("aB1+#.-_'\" ")))
def test_no_term_can_be_read_as_query_syntax(text):
    for word in (word for chunk in text.split() for word in split_words(chunk)):
        assert word.encode()
        assert all(char.isalnum() or char in "+#." or not char.isascii() for char in word)
    assert '"' not in Analyzer().terms(text)


LINES = st.lists(st.sampled_from(["the", "The", "cached", "user_id", "of-use", "密码", "-"])).map(
    " ".join
)


@given(st.lists(st.lists(LINES, max_size=3), max_size=4))
def test_many_texts_at_once_get_the_terms_that_each_would(texts):
    expected, alone = [], Analyzer()
    for lines in texts:
        stops = set()
        expected.append(("\n".join(alone.terms(line, stops) for line in lines), stops))
    together = Analyzer()
    assert together.analyse(texts) == expected  # All of the words are new.
    assert together.analyse(texts) == expected
