import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from kbgit.wiki import frontmatter
from kbgit.wiki.decoding import as_text, decode

WESTERN = "Le café de Zoë coûte 3 € – “vraiment”.\nNaïve caches fail.\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends_read_like_a_clean_file(encoding, line_end):
    assert decode(WESTERN.replace("\n", line_end).encode(encoding)) == WESTERN


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
@example("")
@example("a +AGE- ~{ab~} \x1b$B")
@example('<meta charset="koi8-r"> é')
def test_utf8_comes_back_exactly_whatever_a_header_declares(text):
    for declared in ("", "iso-8859-1", "utf-16", "no-such-encoding"):
        assert decode(text.encode(), declared) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("We use the café queue.", "latin-1"),
        ("We pay £5 a month for the queue.", "cp1252"),
        ("It’s fine", "cp1252"),
        ("El niño pidió más café mañana.", "cp1252"),
        ("Zażółć gęślą jaźń, używamy kolejki", "cp1250"),
        ("Мы решили хранить все настройки в одном файле, потому что так проще.", "cp1251"),
        ("キャッシュは毎晩削除されます。設定ファイルを変更してください。", "cp932"),
        ("我们决定使用缓存来解决这个问题，因为数据库的速度太慢了。", "gb18030"),
    ],
)
def test_a_windows_code_page_is_recognised(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_binary_file_has_no_text():
    assert as_text(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))) == ""
    assert as_text("wide".encode("utf-16")) == "wide"


@pytest.mark.parametrize(
    ("text", "source", "body"),
    [
        ("---\na: 1\n---\n\n  body\n---\n", "a: 1\n", "\n  body\n---\n"),
        ("--- \r\n\r\na: 1\r\n---", "\r\na: 1\r\n", ""),
        ("---\n---\nbody", "", "body"),
        ("---\na: 1\n", None, "---\na: 1\n"),
        ("----\na\n---\nb\n---\n", None, "----\na\n---\nb\n---\n"),
    ],
)
def test_frontmatter_is_split_off_without_changing_a_character(text, source, body):
    assert frontmatter.split(text) == (source, body)
