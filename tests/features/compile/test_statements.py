import pytest

from kbgit.features.compile.editing.statements import add_statement

PAGE = "---\ntitle: A\ntype: learning\n---\nClaim.\n\n## Why\n\n- One.\n\n## Related\n\n- [[b]]\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_links_stay_at_the_end(line_end):
    data = PAGE.replace("\n", line_end).encode()
    data = add_statement(add_statement(data, "Fix", "Two."), "Why", "Three.")
    expected = PAGE.replace("- One.\n", "- One.\n- Three.\n\n## Fix\n\n- Two.\n")
    assert data.decode() == expected.replace("\n", line_end)
