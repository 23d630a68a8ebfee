import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgit.privacy.passages import private_passages, public_part, with_passages_of
from kbgit.privacy.screen import screened, screened_mixture, screened_values


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_passage_goes_however_the_file_was_saved(encoding, newline):
    def saved(text):
        return text.replace("\n", newline).encode(encoding)

    typed = saved("Café opens.\nAsk <Private>Zoë\nfirst</PRIVATE>us.\n")
    assert public_part(typed) == saved("Café opens.\nAsk us.\n")
    assert with_passages_of(typed, saved("New.\nCafé opens.\nAsk us.\n")) == saved(
        "New.\nCafé opens.\nAsk <Private>Zoë\nfirst</PRIVATE>us.\n"
    )


def test_a_wholly_private_file_has_no_public_part():
    assert public_part(b"<private>All of it.</private>\n") is None
    assert public_part(b"") == b""


def test_a_binary_file_and_a_quoted_tag_are_left_alone():
    for data in (b"\0\xff<private>x</private>", b"Write `<private>` to hide a passage."):
        assert public_part(data) == data


def test_a_stray_nul_does_not_let_a_passage_through():
    assert public_part(b"Text.\0 <private>x</private>") == b"Text.\0 "


def test_a_passage_stays_in_its_line_when_the_line_is_rewritten():
    typed = b"a\nSee [[old]] <private>soon</private>today.\nz\n"
    expected = b"a\nSee [[newer]] <private>soon</private>today.\nz\n"
    assert with_passages_of(typed, b"a\nSee [[newer]] today.\nz\n") == expected


def test_an_open_passage_stays_last():
    assert with_passages_of(b"a\n<private>x\n", b"a\nb\n") == b"a\nb\n<private>x\n"


_PLAIN = st.sampled_from(["one ", "two\n", "\n", "three.\n", "é"])
_MARKED = st.sampled_from(["<private>p</private>", "<private>q\nr</private>", "<private>"])


@given(st.lists(_PLAIN | _MARKED), st.lists(_PLAIN))
def test_no_passage_is_lost_or_leaks_whatever_the_new_version_is(typed, version):
    typed, version = "".join(typed).encode(), "".join(["title\n", *version]).encode()
    whole = with_passages_of(typed, version)
    assert public_part(whole) == version
    assert private_passages(whole) == private_passages(typed)


def test_an_open_tag_hides_the_rest_of_one_text_but_not_of_a_mixture():
    assert screened("a <private>b") == "a "
    assert screened_mixture("a <private>b") == "a <private>b"
    assert screened_mixture("a <private>b <private>c</private> d") == "a  d"


def test_data_is_screened_in_keys_and_at_any_depth():
    data = {"k<private>x</private>": [{"url": "https://me:hunter2pass@host/"}, 3, None]}
    assert screened_values(data) == {"k": [{"url": "https://me:[REDACTED]@host/"}, 3, None]}
