import pytest

from kbgit.wiki.links import Resolver, find_section
from kbgit.wiki.page import parse_page

PATHS = [
    "Note.md",
    "a/Note.md",
    "a/b/Note.md",
    "x/Only.md",
    "long/way/Only.md",
    "a/v1.2.md",
    "p.png",
]


@pytest.mark.parametrize(
    ("target", "source", "found"),
    [
        ("note", "a/s.md", "Note.md"),
        ("NOTE.md", "s.md", "Note.md"),
        ("b/Note", "s.md", "a/b/Note.md"),
        ("./Note", "a/s.md", "a/Note.md"),
        ("../Note", "a/b/s.md", "a/Note.md"),
        ("/a/Note", "x/s.md", "a/Note.md"),
        ("Only", "long/way/s.md", "long/way/Only.md"),
        ("Only", "s.md", "x/Only.md"),
        ("v1.2", "s.md", "a/v1.2.md"),
        ("", "s.md", "s.md"),
        ("p", "s.md", None),
        ("y/Note", "s.md", None),
        ("./Only", "s.md", None),
        ("../Note", "s.md", "Note.md"),
        ("../../../a/Note.md", "x/s.md", "a/Note.md"),
        ("b/../Note.md?plain=1", "a/s.md", "a/Note.md"),
    ],
)
def test_obsidians_rules(target, source, found):
    assert Resolver(PATHS).resolve(target, source) == found


@pytest.mark.parametrize(
    ("heading", "index"),
    [("why retry", 0), ("Why retry#C: the `x`", 1), ("Other#C the x", 3), ("Nope", None)],
)
def test_headings(heading, index):
    page = parse_page("", b"# Why retry?\n## C: the `x`\n# Other\n## C the x\n")
    assert find_section(page, heading) == index
