import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgit.base.fastjson import loads, quote

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@given(VALUES, st.booleans())
def test_reads_what_json_writes(value, ascii_only):
    assert loads(json.dumps(value, ensure_ascii=ascii_only, indent=1)) == value


@given(st.text())
def test_json_reads_what_it_quotes(text):
    assert json.loads(quote(text)) == text


@pytest.mark.parametrize("text", ["", "{", '{"a": }', "nope", "[" * 100_000])
def test_anything_else_is_a_value_error(text):
    with pytest.raises(ValueError):
        loads(text)
