import itertools
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from kbgit.base.forked import Forked
from kbgit.features.query.search import search
from kbgit.index import reader, writer
from kbgit.rank.store import index_file
from kbgit.vault.index import open_index
from tests.support.shelf import indexed, names, put
from tests.support.vaults import write_files


def contents(index):
    tables = ("SELECT * FROM terms", "SELECT parts, length FROM totals")
    return index.cards(), [index.db.execute(sql).fetchall() for sql in tables]


def rebuilt(ws):
    os.unlink(index_file(ws.places))
    with open_index(ws) as index:
        return contents(index)


@pytest.mark.parametrize(
    "opening", ["![[banner.png]]\n\n", "[![CI](ci.svg)](https://example.com) ![x](x.png)\n\n- "]
)
def test_a_picture_is_no_summary(ws, opening):
    put(ws, "a", "Alpha", f"{opening}First fact.")
    with open_index(ws) as index:
        assert index.card("wiki/a.md")["summary"] == "First fact."


def test_the_catalog(ws):
    put(ws, "a", "Alpha", "- First fact. See [[B]], `[[c]]`.", tags="[domain/auth]", aliases="[Al]")
    put(ws, "b", "Beta", "[back](a.md) [[raw/a]] [[packs/p/b]]")
    put(ws, "c", "Gamma", "[[raw/a]]")
    put(ws, "packs/p/b", "Packed", supersedes='"[[a]]"')
    with open_index(ws) as index:
        assert names(index.cards()) == ["a", "b", "c"]
        assert index.card("wiki/a.md")["summary"].startswith("First fact.")
        assert index.named("AL") == index.named("alpha") == ["wiki/a.md"]
        assert index.links("wiki/a.md") == ["wiki/b.md"]
        assert index.links("wiki/b.md") == ["packs/p/b.md", "wiki/a.md"]
        assert index.backlinks("wiki/a.md") == ["packs/p/b.md", "wiki/b.md"]
        assert index.successors("wiki/a.md") == []
        assert names(index.related("what was the first fact? " * 9000)) == ["a"]


def test_updates_leave_what_a_rebuild_would(ws):
    rng = random.Random(1)
    for _ in range(30):
        body = " ".join(
            rng.choices(["cache", "the", "redis", "queue", "缓存"], k=rng.randint(0, 9))
        )
        path = put(ws, f"p{rng.randrange(6)}", "Page", body)
        if rng.random() < 0.3:
            (ws.vault / path).unlink()
        with open_index(ws, changed=[path, "kb.yaml"]) as index:
            kept = contents(index)
    assert kept == rebuilt(ws)


def test_a_wholly_private_page_is_read_again_only_when_it_changes(ws):
    file = ws.vault / "wiki" / "diary.md"
    write_files(ws.vault, {"wiki/diary.md": "<private>Tulips</private>"})
    os.utime(file, (1, 1))
    for _ in range(3):
        with open_index(ws) as index:
            assert (index.count(), index.cards()) == (0, [])
            writes = index.db.total_changes
    assert writes == 0
    file.write_text("Roses <private>Tulips</private>")
    assert [hit.snippet for hit in search(ws, "roses tulips", preset="fast")] == ["Roses"]


def test_named_changes_spare_the_scan_but_not_the_first_one(ws):
    put(ws, "a", "Alpha")
    assert open_index(ws, changed=()).count() == 1
    put(ws, "b", "Beta")
    assert open_index(ws, changed=()).count() == 1
    assert open_index(ws).count() == 2


def test_an_edit_that_keeps_the_size_and_time_is_noticed(ws):
    file = ws.vault / put(ws, "a", "Alpha", "apple")
    os.utime(file, (1000, 1000))
    indexed(ws)
    put(ws, "a", "Alpha", "mango")
    os.utime(file, (1000, 1000))
    assert names(search(ws, "mango")) == ["a"]
    assert not search(ws, "apple")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
@pytest.mark.parametrize(
    "start_child",
    [Forked, lambda work: None, lambda work: Forked(lambda: itertools.islice(work(), 2))],
    ids=["works", "refused", "ends early"],
)
def test_child_processes_give_the_same_index_and_may_fail(ws, monkeypatch, start_child):
    for number in range(9):
        put(ws, f"p{number}", f"Page {number}", f"The word{number} links to [[p0]].")
    with open_index(ws) as index:
        alone = contents(index)
    monkeypatch.setattr(reader, "_FILES_PER_CHILD", 2)
    monkeypatch.setattr(writer, "_RECOUNT_FROM", 2)
    monkeypatch.setattr(reader, "usable_cores", lambda: 2)
    monkeypatch.setattr(reader, "fork_stream", start_child)
    assert rebuilt(ws) == alone


def test_odd_files_harm_no_other_page(ws, tmp_path):
    (tmp_path / "outside.md").write_text("walrus")
    files = {"wiki/bin.md": bytes(range(256)), "wiki/empty.md": "", "wiki/.hidden.md": "walrus"}
    write_files(ws.vault, {**files, "wiki/bad.md": "---\ntitle: a: b\n---\nwalrus"})
    write_files(ws.vault, {"wiki/wide.md": "\ufeffwalrus\r\n".encode("utf-16-le")})
    (ws.vault / "wiki/link.md").symlink_to(tmp_path / "outside.md")
    (ws.vault / "wiki/loop").symlink_to(ws.vault / "wiki")
    os.mkfifo(ws.vault / "wiki/pipe.md")
    assert sorted(names(search(ws, "walrus"))) == ["bad", "wide"]


@pytest.mark.parametrize("damage", ["empty", "cut", "header", *range(1, 20)])
def test_a_damaged_index_rebuilds_itself(ws, damage):
    put(ws, "a", "Alpha", "walrus [[b]]")
    put(ws, "b", "Beta")
    file = Path(index_file(indexed(ws)))
    data = bytearray(file.read_bytes())
    if isinstance(damage, int):
        page = len(data) // 20 * damage // 4096 * 4096
        data[page : page + 16384] = random.Random(damage).randbytes(16384)
    else:
        data = {"empty": b"", "cut": data[: len(data) // 2], "header": b"x" * 99 + data[99:]}[
            damage
        ]
    file.write_bytes(data)
    results = search(ws, "walrus")
    assert names(results) == ["a", "b"]
    assert isinstance(damage, int) or "rebuilt" in results.skipped[0]


def test_search_works_where_the_cache_cannot_be_written(ws):
    put(ws, "a", "Alpha", "walrus")
    write_files(ws.places.cache, {"search": "a file in the folder's place"})
    results = search(ws, "walrus")
    assert names(results) == ["a"]
    assert "cannot write the search index" in results.skipped[0]


def test_eight_first_searches_at_once(ws):
    for number in range(50):
        put(ws, f"p{number}", "Page", f"word{number}")
    argv = [sys.executable, "-m", "kbgit", "search", "word7", "--preset", "fast"]
    runs = [subprocess.Popen(argv, stdout=-1, stderr=-1, text=True) for _ in range(8)]
    for out, err in [run.communicate() for run in runs]:
        assert (out.count("wiki/p7.md"), err) == (1, "")
