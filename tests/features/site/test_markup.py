import pytest

from kbgit.features.site.markup import render


def locate(target):
    return {"page": 7} if target == "a" else {}


@pytest.mark.parametrize(
    "text, children",
    [
        ("[[a]]", [["page", {"page": 7, "titled": True}, "a"]]),
        ("[[a|x/__init__.py]]", [["page", {"page": 7}, "x/__init__.py"]]),
        ("[[a#Why not?|this]]", [["page", {"page": 7, "heading": "why not"}, "this"]]),
        ("[[b]]", [["absent", {}, "b"]]),
        ("`[[a]]`", [["code", {}, "[[a]]"]]),
        ("List<T> <!-- hidden -->here ^block-1", ["List<T> here"]),
        ("So. ([[note#^e0123456789|user]])", ["So."]),
        ("[x](javascript:alert(1))", [["absent", {}, "x"]]),
    ],
)
def test_a_paragraph(text, children):
    assert render(text, locate, {}) == ["div", {}, ["p", {}, *children]]


def test_statements_are_marked_once_at_the_top_level():
    _, _, heading, items, paragraph = render(
        "# H\n- é\n  - inner\n- b\n\nc", locate, {1: 0, 3: 1, 5: 2}
    )
    assert [node[1] for node in (*items[2:], paragraph)] == [{"statement": n} for n in range(3)]
    assert heading == ["h2", {"anchor": "h"}, "H"] and items[2][3] == [
        "ul",
        {},
        ["li", {}, "inner"],
    ]
