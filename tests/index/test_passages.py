from hypothesis import given
from hypothesis import strategies as st

from kbgit.index.passages import PASSAGE_SIZE, cut_passages


def test_passages_with_their_headings_and_lines():
    body = "One\ntwo\n\n## Empty\n## C# ##\n- a\n  - b\n- c\n"
    body += "```sh\n# not a heading\n\n```\nOld\n===\nx"
    assert list(cut_passages(body, 5)) == [
        ("", 5, 6, "One\ntwo"),
        ("Empty", 8, 8, ""),
        ("C#", 10, 11, "- a\n  - b"),
        ("C#", 12, 12, "- c"),
        ("C#", 13, 16, "```sh\n# not a heading\n\n```"),
        ("Old", 19, 19, "x"),
    ]


def test_a_long_block_is_cut_at_line_ends():
    lines = [f"row {number}" for number in range(2000)]
    for _, first, last, text in cut_passages("\n".join(lines), 1):
        assert len(text) <= PASSAGE_SIZE
        assert text.split("\n") == lines[first - 1 : last]


@given(st.lists(st.sampled_from(["", "# ", "```", "~~~", "- ", "---", "  ", "> "])))
def test_no_word_is_lost(marks):
    body = "\n".join(f"{mark}w{n}x" if n % 3 else mark for n, mark in enumerate(marks))
    kept = " ".join(f"{heading} {text}" for heading, _, _, text in cut_passages(body, 1))
    assert all(f"w{n}x" in kept for n in range(len(marks)) if n % 3)
