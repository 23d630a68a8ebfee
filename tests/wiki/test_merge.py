import pytest

from kbgit.wiki.merge.files import Merged, merge_file
from kbgit.wiki.page import parse_page

PATH = "wiki/cache.md"
CITE = " ([[note#^e0123456789|user]])"
CITE_2 = " ([[later#^eabcdefabcd|user]])"


def page(body="", meta=""):
    return f"---\ntitle: Cache\ntype: concept\n{meta}---\n{body}".encode()


def merge(base, ours, theirs, path=PATH):
    merged = merge_file(path, base, ours, theirs)
    assert merged == merge_file(path, base, theirs, ours)
    return merged


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        pytest.param("- a\n", "- a\n- b\n", "- a\n- c\n", "- a\n- b\n- c\n", id="one list"),
        pytest.param("- a\n", "- a\n- b\n", "- b\n- a\n- c\n", "- a\n- c\n- b\n", id="same item"),
        pytest.param("A.\n", "A.\n\nB.", "A.\n\nC.", "A.\n\nB.\n\nC.\n", id="paragraphs"),
        pytest.param("- a\n- b\n", "- a 1\n- b\n", "- a\n- b 2\n", "- a 1\n- b 2\n", id="adjacent"),
        pytest.param("- a\n", "- a\n- b\n", "- a\n  - a1\n", "- a\n  - a1\n- b\n", id="child"),
        pytest.param("- a\n- b\n", "- a\n", "- b\n- c\n", "- c\n", id="removals"),
        pytest.param(
            "Top.\n",
            "Top.\n\n## Why\n\n- x\n",
            "Top.\n\n## Why\n\n- y\n",
            "Top.\n\n## Why\n\n- x\n- y\n",
            id="same new section",
        ),
        pytest.param(
            "## Why\n\n- x\n",
            "## Reasons\n\n- x\n",
            "## Why\n\n- x\n- y\n",
            "## Reasons\n\n- x\n- y\n",
            id="renamed section",
        ),
        pytest.param(
            "Top.\n\n## Why\n\n- x\n",
            "Top.\n",
            "Top.\n\n## Why\n\n- x\n- y\n",
            "Top.\n\n## Why\n\n- y\n",
            id="removed section keeps additions",
        ),
        pytest.param(
            "## A\n- ttl is 5\n- x\n## B\n- y\n",
            "## A\n- x\n## B\n- y\n- ttl is 5\n",
            "## A\n- ttl is 9\n- x\n## B\n- y\n",
            "## A\n- x\n## B\n- y\n- ttl is 9\n",
            id="moved and edited",
        ),
        pytest.param(
            "One is red. Two is blue.\n",
            "One is pink. Two is blue.\n",
            "One is red. Two is grey.\n",
            "One is pink. Two is grey.\n",
            id="two sentences",
        ),
        pytest.param(
            "1. build it\n",
            "1. test\n2. build it\n",
            "1. build it twice\n",
            "1. test\n2. build it twice\n",
            id="renumbered",
        ),
        pytest.param(
            "|k|\n|-|\n", "|k|\n|-|\n|a|\n", "|k|\n|-|\n|b|\n", "|k|\n|-|\n|a|\n|b|\n", id="table"
        ),
        pytest.param(
            "```\n# a\n\nb\n```\n",
            "```\n# A\n\nb\n```\n",
            "```\n# a\n\nB\n```\n",
            "```\n# A\n\nB\n```\n",
            id="code",
        ),
        pytest.param(
            f"- ttl is 5{CITE}\n",
            f"- ttl is 5{CITE}{CITE_2}\n",
            f"- the ttl is 5{CITE}\n",
            f"- the ttl is 5{CITE}{CITE_2}\n",
            id="cited again and reworded",
        ),
        pytest.param(
            "Top.\n",
            f"Top.\n\n## A\n\n- Keys expire.{CITE}\n",
            f"Top.\n\n## B\n\n- Nothing lasts.{CITE}\n",
            f"Top.\n\n## A\n\n- Keys expire.{CITE}\n",
            id="one source compiled twice",
        ),
    ],
)
def test_bodies_merge_cleanly(base, ours, theirs, expected):
    assert merge(page(base), page(ours), page(theirs)) == Merged(page(expected))


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("", "a: 1.10 # why\n", "b: no\n", "a: 1.10 # why\nb: no\n"),
        ("tags: [a, b]\n", "tags: [b, c]\n", "tags: a, b, d\n", "tags:\n  - b\n  - c\n  - d\n"),
        ("tags: [a]\n", "", "tags: [a, b]\n", "tags:\n  - b\n"),
        ("updated: '1'\n", "updated: '3'\n", "updated: '2'\n", "updated: '3'\n"),
        ("x:\n  a: 1\n", "x:\n  a: 2\n", "x:\n  a: 1\n  b: 3\n", "x:\n  a: 2\n  b: 3\n"),
        ("stated_by: tool\n", "stated_by: user\n", "stated_by: web\n", "stated_by: web\n"),
    ],
)
def test_properties_merge_by_key(base, ours, theirs, expected):
    merged = merge(page("", base), page("", ours), page("", theirs))
    assert not merged.conflicts
    as_sets = [
        {k: sorted(v) if isinstance(v, list) else v for k, v in parse_page("", d).meta.items()}
        for d in (merged.data, page("", expected))
    ]
    assert as_sets[0] == as_sets[1]
    assert (b"# why" in merged.data) == ("# why" in expected)


def test_the_same_statement_changed_twice_keeps_both():
    merged = merge(
        page("- ttl is 5\n- x\n"), page("- ttl is 6\n- x\n"), page("- never expire\n- x\n")
    )
    result = parse_page(PATH, merged.data)
    assert merged.conflicts == ('both sides changed "never expire"',)
    assert result.body == "- never expire\n- ttl is 6\n- x\n"
    assert result.flag("disputed")


def test_a_removed_statement_that_was_also_changed_stays():
    merged = merge(page("- ttl is 5\n- x\n"), page("- x\n"), page("- ttl is 6\n- x\n"))
    assert b"ttl is 6" in merged.data
    assert "one side removed" in merged.conflicts[0]


def test_a_property_changed_twice_keeps_both_values():
    merged = merge(page(), page("", "status: retired\n"), page("", "status: archived\n"))
    assert merged.conflicts == ("both sides changed `status`",)
    assert b"retired" in merged.data and b"archived" in merged.data


def test_opposite_settlements_lose_neither_version():
    disputed = merge(page("- ttl is 5\n"), page("- ttl is 6\n"), page("- ttl is 7\n")).data
    merged = merge(disputed, page("- ttl is 6\n"), page("- ttl is 7\n"))
    assert sorted(merged.data.splitlines()) == sorted(disputed.splitlines())


def test_two_creations_of_one_page_are_one_clean_page():
    ours = b"---\ntitle: Cache\ntype: concept\nsummary: Fast.\ntags: [a]\n---\n- x\n"
    theirs = b"---\ntitle: Caching\ntype: pattern\nsummary: Small.\nstated_by: web\n---\n- y\n"
    merged = merge(None, ours, theirs)
    result = parse_page(PATH, merged.data)
    assert not merged.conflicts
    assert (result.title, result.aliases, result.summary) == ("Cache", ("Caching",), "Fast. Small.")
    assert result.body == "- x\n- y\n"
    assert not result.is_trusted


def test_removal_beats_upkeep_but_not_new_knowledge():
    assert merge(page("A.\n"), None, page("A.\n", "verified: 2026-01-01\n")) == Merged(None)
    merged = merge(page("A.\n"), None, page("A.\n\nB.\n"))
    assert merged.conflicts
    assert parse_page(PATH, merged.data).flag("disputed")


def test_line_ends_and_byte_order_mark_survive():
    def windows(body):
        return b"\xef\xbb\xbf" + page(body).replace(b"\n", b"\r\n")

    merged = merge(windows("- a\n"), windows("- a\n- b\n"), windows("- a\n- c\n"))
    assert merged == Merged(windows("- a\n- b\n- c\n"))


def test_invalid_yaml_on_one_side_loses_nothing():
    merged = merge(page("A.\n"), page("A.\n", "x: a: b\n"), page("A.\n\nB.\n", "y: 1\n"))
    result = parse_page(PATH, merged.data)
    assert merged.conflicts and result.flag("disputed") and result.value("y") == "1"
    assert "x: a: b" in result.body and "B." in result.body


def test_other_files():
    base = b"# Levels\nlint:\n  a: error\n"
    merged = merge(base, base + b"  b: off\n", base + b"  c: off\n", "kb.yaml")
    assert merged == Merged(base + b"  b: off\n  c: off\n")
    assert merge(b"\0", b"\0a", b"\0b", "attachments/x.png").conflicts
    assert merge(None, b"offline\nx\n", b"m\nx\n", ".ledger/consumed/x") == Merged(b"m\nx\n")


def test_a_long_page_of_repeated_lines():
    rows = [f"- {n * n % 151}\n" for n in range(8000)]
    merged = merge(*(page("".join(r)) for r in (rows, ["- top\n", *rows], [*rows, "- end\n"])))
    assert merged == Merged(page("".join(["- top\n", *rows, "- end\n"])))
