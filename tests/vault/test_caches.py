import marshal
import os
import random
import shutil
from datetime import date
from pathlib import Path

import pytest

from kbgit.features.query.search import search
from kbgit.inject.brief_cache import is_outdated, load_brief
from kbgit.vault.caches import generated as generated_files
from kbgit.vault.caches import refresh as caches
from kbgit.vault.caches.refresh import refresh_caches
from tests.support.vaults import commit_files, git, page, write_files


def generated(ws):
    files = [ws.vault / "index.md", ws.vault / "log.md", *ws.vault.glob("daily/*")]
    return {path.name: path.read_text() for path in files}


def test_index_log_and_daily_notes_follow_commits_and_stay_untracked(ws):
    commit_files(
        ws,
        {
            "wiki/retry.md": page("Retry", "Back off.", "pattern", created="2026-03-01"),
            "sessions/2026-03-02/talk.md": page("Talk", type="session"),
        },
    )
    files = generated(ws)
    assert "## pattern\n\n- [[retry|Retry]]: Back off." in files["index.md"]
    assert "commit | Write test files" in files["log.md"] and "init |" in files["log.md"]
    assert "[[retry|Retry]]" in files["2026-03-01.md"]
    assert "[[sessions/2026-03-02/talk|talk]]" in files["2026-03-02.md"]
    assert git(ws.vault, "status", "--porcelain") == ""
    assert not is_outdated(ws.places, load_brief(ws.places))


def test_step_by_step_equals_from_scratch(ws):
    for n in range(6):
        edits = {f"wiki/p{n % 4}.md": page(f"P{n}", type="tenet", updated=f"2026-03-0{n + 1}")}
        commit_files(ws, {**edits, "wiki/p1.md": None} if n == 3 else edits)
    stepwise, brief = generated(ws), load_brief(ws.places)
    shutil.rmtree(ws.places.cache)
    shutil.rmtree(ws.vault / "daily")
    refresh_caches(ws)
    assert generated(ws) == stepwise
    assert load_brief(ws.places)["pages"] == brief["pages"] == 4


def random_page(rng, name, others):
    meta = {
        "updated": rng.choice(["2026-03-01", "2026-03-02", date.today().isoformat()]),
        "stated_by": rng.choice(["user", "user", "assistant", "document"]),
        "refs": [f"src/{rng.randrange(3)}/{rng.randrange(40)}.py" for _ in range(rng.randrange(3))],
        "effectiveness": rng.choice([0, -0.5, 0.25, 3]),
    }
    rare = {"pinned": True, "applies_to": ["src/1/**"], "errors": ["boom"], "disputed": True}
    if others:
        rare["supersedes"] = [f"[[{rng.choice(others)}]]"]
    meta |= {key: value for key, value in rare.items() if rng.random() < 0.15}
    kind = rng.choice(["tenet", "tenet", "learning", "decision", "overview"])
    return page(name, f"Fact {rng.random()}.", kind, **meta)


def brief_files(ws):
    """Everything that hooks read of the pages, unpacked."""

    def unpacked(value):
        if isinstance(value, bytes) and value[:1] in (b"{", b"\xfb", b"[", b"\xdb"):
            return unpacked(marshal.loads(value))
        if isinstance(value, dict):
            return {key: unpacked(item) for key, item in value.items() if key != "time"}
        return [*map(unpacked, value)] if isinstance(value, list | tuple) else value

    folder = Path(ws.places.in_cache("brief"))
    files = [folder / "main", folder / "names", *folder.glob("near-*")]
    return {file.name: unpacked(file.read_bytes()) for file in files}


def test_a_brief_that_follows_each_commit_equals_one_from_scratch(ws):
    rng, names = random.Random(1), []
    for _ in range(12):
        batch = [f"p{rng.randrange(90)}" for _ in range(8)]
        edits = {f"wiki/{name}.md": random_page(rng, name, names) for name in batch}
        commit_files(ws, edits)
        names += batch
    stepwise = brief_files(ws), generated(ws)
    assert stepwise[0]["main"]["near"] > 1 and stepwise[0]["main"]["pages"] < len(set(names))
    shutil.rmtree(ws.places.cache)
    refresh_caches(ws)
    assert (brief_files(ws), generated(ws)) == stepwise


def test_the_next_commit_makes_up_for_a_refresh_that_was_cut_short(ws, monkeypatch):
    def fill_disk(*args):
        raise OSError("No space left on device")

    commit_files(ws, {"wiki/a.md": page("A", type="tenet", refs=["src/a.py"])})
    with monkeypatch.context() as patch:
        patch.setattr(generated_files, "write_index", fill_disk)
        commit_files(ws, {"wiki/a.md": None, "wiki/b.md": page("B", type="tenet", refs=["b.py"])})
    commit_files(ws, {"wiki/c.md": page("C")})
    assert list(brief_files(ws)["near-0"]) == ["b.py"]
    index = generated(ws)["index.md"]
    assert "[[a|" not in index and "[[b|" in index


def test_the_brief_ranks_by_effectiveness_of_either_sign(ws):
    scores = {"worst": -2, "best": 1.5, "bad": -0.5, "plain": 0, "good": 0.25}
    commit_files(
        ws, {f"wiki/{n}.md": page(n, type="tenet", effectiveness=s) for n, s in scores.items()}
    )
    cards = [marshal.loads(card) for *_, card in load_brief(ws.places)["top"]]
    assert [card["name"] for card in cards] == ["best", "good", "plain", "bad", "worst"]


@pytest.mark.parametrize("lost", ["near-*", "main"])
def test_a_commit_restores_the_briefs_lost_files(ws, lost):
    commit_files(ws, {"wiki/a.md": page("A", type="tenet", refs=["src/a.py"])})
    [file] = Path(ws.places.in_cache("brief")).glob(lost)
    file.unlink()
    commit_files(ws, {"wiki/b.md": page("B")})
    assert "src/a.py" in brief_files(ws)["near-0"]


def test_a_long_index_gets_new_pages_at_its_end_and_never_keeps_an_old_line(ws, monkeypatch):
    monkeypatch.setattr(generated_files, "_MOST_BYTES_REWRITTEN", 0)
    commit_files(ws, {"wiki/b.md": page("B", "Old words.")})
    commit_files(ws, {"wiki/a.md": page("A")})
    index = generated(ws)["index.md"]
    assert index.index("[[b|") < index.index("[[a|")
    commit_files(ws, {"wiki/b.md": page("B", "New words.")})
    index = generated(ws)["index.md"]
    assert index.index("[[a|") < index.index("New words") and "Old words" not in index
    write_files(ws.vault, {"index.md": "Typed over."})
    commit_files(ws, {"wiki/c.md": page("C")})
    assert generated(ws)["index.md"].count("[[") == 3


def test_a_crowded_day_lists_its_latest_pages_and_counts_the_rest(ws, monkeypatch):
    monkeypatch.setattr(generated_files, "_PAGES_PER_DAY", 2)
    times = {name: f"2026-03-01T{hour}:00" for hour, name in enumerate("dcba", 10)}
    commit_files(ws, {f"wiki/{name}.md": page(name, created=at) for name, at in times.items()})
    listed = generated(ws)["2026-03-01.md"].splitlines()[-3:]
    assert [line[:12] for line in listed] == ["- [[a|a]]: S", "- [[b|b]]: S", "- and 2 more"]


def test_the_catalog_keeps_no_removed_text_and_is_the_users_alone(ws):
    commit_files(ws, {"wiki/a.md": page("A", "The Quillfeather deal."), "wiki/b.md": page("B")})
    file = Path(ws.places.in_cache("catalog"))
    assert b"Quillfeather" in file.read_bytes()
    commit_files(ws, {"wiki/a.md": None})
    assert b"Quillfeather" not in file.read_bytes()
    assert os.name == "nt" or not file.stat().st_mode & 0o077


def test_a_commit_by_plain_git_is_not_skipped_over(ws):
    commit_files(ws, {"wiki/a.md": page("A")})
    write_files(ws.vault, {"wiki/b.md": page("By git")})
    git(ws.vault, "add", "wiki")
    git(ws.vault, "commit", "-qm", "Add b", "--no-verify")
    commit_files(ws, {"wiki/c.md": page("C")})
    assert "By git" in generated(ws)["index.md"] and "Add b" in generated(ws)["log.md"]


@pytest.mark.parametrize("sound_bytes", [0, 100, 4096, 8192])
def test_a_damaged_catalog_is_rebuilt(ws, sound_bytes):
    commit_files(ws, {"wiki/a.md": page("First")})
    file = Path(ws.places.in_cache("catalog"))
    file.write_bytes(file.read_bytes()[:sound_bytes].ljust(file.stat().st_size, b"j"))
    commit_files(ws, {"wiki/b.md": page("Second")})
    assert "First" in generated(ws)["index.md"]


def test_the_users_own_daily_note_is_kept(ws):
    write_files(ws.vault, {"daily/2026-03-01.md": "Dear diary"})
    commit_files(ws, {"wiki/a.md": page("A", created="2026-03-01")})
    refresh_caches(ws)
    assert generated(ws)["2026-03-01.md"] == "Dear diary"


def test_a_removed_page_stays_out_of_the_index(ws):
    commit_files(ws, {"wiki/old.md": page("Old")})
    refresh_caches(ws)
    commit_files(ws, {"wiki/old.md": None})
    commit_files(ws, {"wiki/new.md": page("New")})
    index = generated(ws)["index.md"]
    assert "[[new" in index and "[[old" not in index


def test_the_worker_rewrites_nothing_after_kbs_own_commits(ws, monkeypatch):
    commit_files(ws, {"wiki/a.md": page("A"), "wiki/b.md": page("B")})
    commit_files(ws, {"wiki/a.md": page("Changed"), "wiki/b.md": None})
    write_files(ws.vault, {"wiki/.a.md.swp": ""})
    monkeypatch.delattr(caches, "_refresh")
    caches.refresh_if_outdated(ws)
    assert not is_outdated(ws.places, load_brief(ws.places))


@pytest.mark.parametrize("searched", [False, True])
@pytest.mark.parametrize("change", ["edit", "delete", "swap", "empty commit", "lose index.md"])
def test_the_worker_notices(ws, change, searched):
    commit_files(ws, {"wiki/a.md": page("A"), "wiki/b.md": page("B")})
    if change == "edit":
        write_files(ws.vault, {"wiki/a.md": page("Edited")})
    elif change == "swap":
        write_files(ws.vault, {"wiki/a.md": page("B"), "wiki/b.md": page("A")})
    elif change == "empty commit":
        git(ws.vault, "commit", "-qm", "Nothing", "--no-verify", "--allow-empty")
    else:
        (ws.vault / ("wiki/a.md" if change == "delete" else "index.md")).unlink()
    if searched:
        search(ws, "anything", preset="fast")
    caches.refresh_if_outdated(ws)
    by_worker = generated(ws)
    refresh_caches(ws)
    assert generated(ws) == by_worker
