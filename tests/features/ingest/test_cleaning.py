import pytest

from kbgit.features.ingest.readers.cleaning import clean_text
from kbgit.features.ingest.readers.document import Unsupported


def test_a_coloured_log_is_text():
    assert clean_text(b"\x1b[32mok\x1b[0m\n" * 50) == "ok\n" * 50


def test_a_binary_is_refused():
    with pytest.raises(Unsupported, match="binary"):
        clean_text(b"\x7fELF\x02\x01\x01" + bytes(range(256)))
