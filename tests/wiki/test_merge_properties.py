"""Laws of the merge, over generated pages and edits."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from kbgit.wiki.merge.files import Merged, merge_file
from kbgit.wiki.merge.pieces import join_pieces, split_pieces
from kbgit.wiki.page import parse_page

PATH = "wiki/p.md"
seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)

SHAPES = ("- {}", "  - {}", "1. {}", "\n{}.\n", "\n## {}\n", "| {} |", "\n```\n{}\n```\n")
shapes = st.lists(st.sampled_from(SHAPES), max_size=7)
edits = st.lists(
    st.tuples(st.sampled_from(["add", "drop", "edit"]), st.integers(0, 9), st.sampled_from(SHAPES)),
    max_size=4,
)
scraps = ["---\n", "a: 1\n", "a: [x]\n", "a:\n", "  b: c\n", "tags: x\n", "# h\n", "- i\n", "\n"]
scraps += ["```\n", "{a: b}\n", "? x\n", "\r\n", "é. É。", "disputes: property 1\n", "title: [\n"]
noise = st.lists(st.sampled_from(scraps), max_size=9).map("".join)
files = st.none() | st.binary(max_size=9) | noise.map(str.encode)
files |= st.tuples(noise, noise).map(lambda p: f"---\n{p[0]}---\n{p[1]}".encode())


def start(layout):
    return [shape.format(f"old{n}a old{n}b") for n, shape in enumerate(layout)]


def edited(rows, steps, who):
    rows = list(rows)
    for n, (step, at, shape) in enumerate(steps):
        if step == "add":
            rows.insert(at % (len(rows) + 1), shape.format(f"{who}{n}a {who}{n}b"))
        elif rows and step == "drop":
            del rows[at % len(rows)]
        elif rows:
            rows[at % len(rows)] = re.sub(r"\w+b\b", f"{who}{n}b", rows[at % len(rows)])
    return rows


def page(rows):
    return ("---\ntitle: P\ntype: concept\n---\n" + "".join(f"{row}\n" for row in rows)).encode()


def facts(data):
    return re.findall(r"\b(?:old|us|them)\d[ab]\b", parse_page(PATH, data).body)


@seeded
@given(noise)
def test_pieces_join_back_into_the_body(body):
    assert join_pieces(*split_pieces(body + "\n")) == body + "\n"


@seeded
@given(files, files, files, st.sampled_from([PATH, "kb.yaml", "KB.md", "x.txt"]))
def test_any_bytes_merge_the_same_from_both_sides(base, ours, theirs, path):
    assert merge_file(path, base, ours, theirs) == merge_file(path, base, theirs, ours)
    assert merge_file(path, base, base, theirs) == Merged(theirs)
    assert merge_file(path, base, ours, ours) == Merged(ours)


@seeded
@given(shapes, edits, edits)
def test_nothing_is_lost_or_invented(layout, our_steps, their_steps):
    rows = start(layout)
    base, ours = page(rows), page(edited(rows, our_steps, "us"))
    theirs = page(edited(rows, their_steps, "them"))
    merged = merge_file(PATH, base, ours, theirs)
    old, mine, yours, result = (set(facts(data)) for data in (base, ours, theirs, merged.data))
    assert (mine - old) | (yours - old) | (mine & yours) <= result <= mine | yours
    assert parse_page(PATH, merged.data).flag("disputed") == bool(merged.conflicts)
    assert not re.search(rb"^[<=>]{7}", merged.data, re.MULTILINE)


@seeded
@given(shapes, st.data())
def test_additions_never_conflict_and_can_be_rolled_back(layout, data):
    additions = edits.map(lambda steps: [("add", at, shape) for _, at, shape in steps])
    rows = start(layout)
    mine, yours = (
        edited(rows, data.draw(additions), "us"),
        edited(rows, data.draw(additions), "them"),
    )
    merged = merge_file(PATH, page(rows), page(mine), page(yours))
    assert not merged.conflicts
    assert sorted(facts(merged.data)) == sorted({*facts(page(mine)), *facts(page(yours))})
    undone = merge_file(PATH, page(mine), merged.data, page(rows))
    assert not undone.conflicts
    # A heading stays for as long as later work stands under it.
    headings = set(facts(page(row for row in mine if row.startswith("\n##"))))
    assert set(facts(undone.data)) - headings == set(facts(page(yours))) - headings
