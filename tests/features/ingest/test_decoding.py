import pytest

from kbgit.features.ingest.readers.decoding import decode
from kbgit.features.ingest.readers.document import Unsupported

WESTERN = "Le café de Zoë coûte 3 € – “vraiment”.\nNaïve caches fail.\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends_read_like_a_clean_file(encoding, line_end):
    assert decode(WESTERN.replace("\n", line_end).encode(encoding)) == WESTERN


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("We use the café queue.", "latin-1"),
        ("Die Größe der Warteschlange ändert sich.", "mac_roman"),
        ("Мы решили хранить все настройки в одном файле, потому что так проще.", "cp1251"),
        ("キャッシュは毎晩削除されます。設定ファイルを変更してください。", "cp932"),
        ("我们决定使用缓存来解决这个问题，因为数据库的速度太慢了。", "gb18030"),
    ],
)
def test_a_legacy_encoding_is_recognised(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_wrong_declaration_does_not_garble_utf8():
    assert decode("café".encode(), "iso-8859-1") == "café"
    assert decode("café".encode(), "no-such-encoding") == "café"


def test_a_coloured_log_is_text():
    assert decode(b"\x1b[32mok\x1b[0m\n" * 50) == "ok\n" * 50


def test_a_binary_is_refused():
    with pytest.raises(Unsupported, match="binary"):
        decode(b"\x7fELF\x02\x01\x01" + bytes(range(256)))
