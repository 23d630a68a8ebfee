"""Dates, and the vault as it was at one."""

import time
from datetime import datetime
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgit.wiki.compare import SAME, word_diff
from tests.support.team import Team, sync
from tests.support.vaults import commit_files, git, page

NOON = datetime(2100, 1, 1, 12).timestamp()
AT_NOON = "2100-01-01T12:00"


def commit_at(ws, minutes, files):
    with patch("time.time", return_value=NOON + 60 * minutes):
        commit_files(ws, files)


def sync_at(minutes, *clones):
    with patch("time.time", return_value=NOON + 60 * minutes):
        sync(*clones)


@pytest.fixture
def zone(monkeypatch):
    def move_to(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield move_to
    monkeypatch.undo()
    time.tzset()


def test_a_late_push_takes_nothing_from_what_was_shared(tmp_path, kb):
    team = Team(tmp_path)
    a, b = team.join("a"), team.join("b")
    commit_at(a, -50, {"wiki/db.md": page("DB", "- MySQL"), "wiki/ttl.md": page("TTL", "- Five")})
    sync_at(-50, a, b)
    commit_at(b, -40, {"wiki/late.md": page("Late"), "wiki/ttl.md": page("TTL", "- Nine")})
    commit_at(a, -30, {"wiki/db.md": page("DB", "- Postgres")})
    sync_at(-30, a)
    commit_at(a, 10, {"wiki/db.md": page("DB", "- SQLite")})
    sync_at(20, a, b)
    for ws in (a, b):
        assert "Postgres" in kb("show", f"db@{AT_NOON}", cwd=ws.code_root).out
        assert "Five" in kb("show", f"ttl@{AT_NOON}", cwd=ws.code_root).out
        since = kb("diff", AT_NOON, "--json", cwd=ws.code_root).json["pages"]
        assert [each["path"] for each in since] == ["wiki/db.md", "wiki/ttl.md"]
    assert kb("rollback", "--to", AT_NOON, cwd=a.code_root).code == 0
    assert (a.head().page("wiki/db.md").body, "wiki/late.md" in a.head()) == ("- Postgres\n", True)


@pytest.mark.parametrize("minutes", [(-30, 600, -20, -10, 10), (-30, -20, -15, -10, 10, 20, -600)])
def test_one_wrong_clock_does_not_move_the_date(ws, kb, minutes):
    for minute in minutes:
        commit_at(ws, minute, {"wiki/a.md": page("A", f"Written at {minute}.")})
    assert "Written at -10." in kb("show", f"a@{AT_NOON}").out


@pytest.mark.parametrize("name", ["WEST+12", "EAST-14"])  # One is always on another day than UTC.
def test_every_command_reads_a_date_in_local_time(ws, kb, zone, name):
    zone(name)
    kb("remember", "Deploys need approval")
    today = f"{datetime.now():%Y-%m-%d}"
    for since, until in (("today", "today"), ("7d", today), ("1h", f"{today}T23:59:59")):
        dates = ("--since", since, "--until", until)
        assert "deploys-need-approval" in kb("log", *dates).out
        assert "deploys-need-approval" in kb("search", "deploys", *dates).out
        assert kb("show", f"deploys-need-approval@{until}").code == 0
    for past in ("7d", "yesterday", "1h", "2 days ago"):
        assert kb("log", "--until", past).code == kb("search", "deploys", "--until", past).code == 1
        assert "+1 " in kb("diff", past).out


def test_the_log_names_authors_and_folds_merges(tmp_path, kb):
    team = Team(tmp_path)
    a, b = team.join("a"), team.join("b")
    git(a.code_root, "config", "user.name", "Zoë")
    kb("remember", "We use uv", cwd=a.code_root)
    kb("remember", "Deploys need approval", cwd=b.code_root)
    sync(a, b)
    out = kb("log", cwd=b.code_root).out
    assert "by Zoë" in out and "Merge" not in out
    assert "Merge" in kb("log", "--op", "pull", cwd=b.code_root).out
    [commit] = kb("log", "--author", "zoË", "--json", cwd=b.code_root).json["commits"]
    assert commit["pages"] == ["wiki/we-use-uv.md"]


def test_a_diff_leads_with_pages_and_folds_pack_records(ws, kb):
    commit_files(ws, {"wiki/a.md": page("A")}, "compile")
    lines = kb("diff").out.splitlines()
    assert (lines[1], lines[-1]) == ("+ wiki/a.md (concept)", "Also changed: 1 pack record")


def test_each_of_thousands_of_changed_sections_is_its_own_hunk():
    old, new = ("".join(f"## Part {n}\n\nIt is {w}.\n\n" for n in range(6000)) for w in "xy")
    assert len(word_diff(old, new)) == 6000


@given(*[st.lists(st.sampled_from("abcdefgh"), max_size=200)] * 2)
def test_a_diff_accounts_for_every_line(old, new):
    spans = [span for hunk in word_diff("\n".join(old), "\n".join(new)) for span in hunk]
    for letter in "abcdefgh":
        change = sum(int(f"{s.kind}1") * s.text.count(letter) for s in spans if s.kind != SAME)
        assert change == new.count(letter) - old.count(letter)
