from string import ascii_lowercase

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kbgit.base.errors import KbError
from kbgit.wiki.page import parse_page
from kbgit.wiki.writing import append_to_section, inert, new_page, set_meta, unescape

HAND_WRITTEN = (
    b"---\n# why this page\ntitle:   'Cache'  # short\ntags:\n- db # main\n\n"
    b"# kept\nversion: 1.10\ntype: concept\n---\nBody\n"
)
texts = st.text(min_size=1, max_size=30) | st.sampled_from(["1.10", "no", "a: b", "[[a]]", "---"])
keys = st.text(ascii_lowercase + "_", min_size=1, max_size=8)
properties = st.dictionaries(keys, texts | st.lists(texts, min_size=1, max_size=3), max_size=4)


@given(properties)
def test_properties_round_trip(meta):
    assert parse_page("a.md", new_page(meta, "Body")).meta == meta


@given(properties, properties)
def test_an_update_changes_only_its_own_keys(meta, updates):
    page = parse_page("a.md", set_meta(new_page(meta, "Body"), updates))
    assert (page.meta, page.body) == ({**meta, **updates}, "Body\n")


@pytest.mark.parametrize("title", ["Cache: why", "1.10", "no", "2026-03-01", "1e10", "#x", "0123"])
def test_other_readers_see_a_title_as_text(title):
    assert yaml.safe_load(parse_page("a.md", new_page({"title": title}, "")).yaml)["title"] == title


@given(st.text("noY1e ,./()':#-", min_size=1, max_size=8))
def test_other_readers_see_plain_words_as_written(title):
    assert yaml.safe_load(parse_page("a.md", new_page({"title": title}, "")).yaml)["title"] == title


def test_untouched_lines_stay_byte_for_byte():
    edited = set_meta(HAND_WRITTEN, {"tags": ["db", "ci"], "type": "decision"})
    expected = HAND_WRITTEN.replace(b"# main\n", b"# main\n- ci\n").replace(b"concept", b"decision")
    assert edited == expected


def test_line_ends_and_byte_order_mark_are_kept():
    windows = b"\xef\xbb\xbf" + HAND_WRITTEN.replace(b"\n", b"\r\n")
    assert set_meta(windows, {"type": "qa"}) == windows.replace(b"concept", b"qa")


def test_unreadable_properties_are_never_rewritten():
    with pytest.raises(KbError, match="line 2"):
        set_meta(b"---\ntitle: Cache: why\n---\n", {"type": "qa"})


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("Why", "Lead\n\n## Why\n\n- a\n- new\n\n## End\n\nz\n"),
        ("", "Lead\n\n- new\n\n## Why\n\n- a\n\n## End\n\nz\n"),
        ("More", "Lead\n\n## Why\n\n- a\n\n## End\n\nz\n\n## More\n\n- new\n"),
    ],
)
def test_lines_go_at_the_end_of_their_section(heading, expected):
    data = new_page({"title": "T"}, "Lead\n\n## Why\n\n- a\n\n## End\n\nz")
    assert parse_page("a.md", append_to_section(data, heading, ["- new"])).body == expected


def test_quoted_text_forms_no_link_and_reads_back():
    said = "Use [[x]] and [y](z.md) or `[[ -d out ]]` in <b> ^end"
    page = parse_page("a.md", inert(said).encode())
    assert (page.links, page.blocks, unescape(inert(said))) == ((), frozenset(), said)
