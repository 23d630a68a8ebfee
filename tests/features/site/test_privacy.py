"""What must not be in a site, however it got into the vault."""

import pytest

from tests.support.anchored import anchor_page
from tests.support.sites import NOTE, Built, change, commit_unchecked, furnish
from tests.support.vaults import commit_code, commit_files, git, make_project, page, write_files

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_sources_are_left_out_unless_asked_for(ws, kb):
    furnish(ws)
    raw = {"raw/wombat-memo.md": b"Platypus text.\n", "raw/wombat.png": b"\x89PNG\r\n\x1a\nWombat"}
    change(ws, "ingest", "Ingest Wombat memo", raw, sources=("https://example.com/wombat",))
    body = (
        "[[wombat-memo]] ![[raw/wombat-memo]] ![[wombat.png]] [the memo](../raw/wombat-memo.md)\n"
        f"`{NOTE}` and src/sessions/store.py"
    )
    change(ws, "review", "Accept Wombat memo", {"wiki/a.md": page("A", body, up="[[wombat-memo]]")})
    waiting = {"raw/numbat.md": b"Numbat.\n", "wiki/b.md": page("B", "From [[numbat]].")}
    change(ws, "ingest", "Ingest Numbat", waiting, approval="raw/numbat.md is from the web")
    undone = change(ws, "compile", "Wombat", {"wiki/c.md": page("C")})
    assert kb("rollback", "--yes", undone.commit).code == 0
    words = ("zanzibar", "quokka", "wombat", "platypus", "numbat")
    closed, opened = Built(ws).text, Built(ws, sources=True).text
    assert [word for word in words if word in closed] == []
    assert [word for word in words if word not in opened] == []
    assert "the memo" in closed and "src/sessions/store.py" in closed


def test_a_site_written_again_without_sources_loses_them(ws, tmp_path):
    furnish(ws)
    commit_files(ws, {f"raw/{number}.md": f"Quokka {number}" for number in range(101)})
    assert "quokka" in Built(ws, tmp_path / "out", sources=True).text
    assert "quokka" not in Built(ws, tmp_path / "out").text


def test_personal_pages_are_left_out_unless_asked_for(ws, kb):
    assert kb("init", "--global", "--agent", "none", "--backend", "offline", "--yes").code == 0
    commit_files(ws.personal, {"wiki/tabs.md": page("I like tabs")})
    commit_files(ws, {"wiki/tabs.md": page("Use spaces")})
    assert "like tabs" not in Built(ws).text
    built = Built(ws, personal=True)
    assert built.card("personal/wiki/tabs.md")["personal"]
    assert built.card("wiki/tabs.md")["title"] == "Use spaces"


def test_a_page_moved_to_another_vault_takes_its_past_along(ws):
    change(ws, "remember", "Remember salary", {"wiki/salary.md": page("Salary", "It is secret.")})
    change(ws, "mv", "Move salary to another vault", {"wiki/salary.md": None})
    assert "salary" not in Built(ws).text


def test_the_personal_vault_is_not_published_by_falling_back(kb, home, tmp_path):
    assert kb("init", "--global", "--agent", "none", "--backend", "offline", "--yes").code == 0
    refused = kb("view", "--out", tmp_path / "out", "--no-open")
    assert refused.code == 2 and "--personal" in refused.err and not (tmp_path / "out").exists()
    assert kb("view", "--out", tmp_path / "out", "--no-open", "-p", home / "kb").code == 0
    assert kb("view", "--no-open").code == 0


@pytest.mark.parametrize("sources", [False, True])
def test_no_secret_or_local_path(ws, home, sources):
    text = (
        f"{KEY} in {ws.code_root}/app.py, {home}/notes, {ws.vault}/wiki, /Users/ci-bot/x "
        "and C:\\Users\\ci-bot\\y at /home/ci-bot. <private>Dugong</private> Go to /api/home/feed."
    )
    files = {"wiki/a.md": page(f"At {home}", text, summary=text), "raw/a.md": text}
    commit_unchecked(ws, files, text)
    commit_unchecked(ws, {"wiki/a.md": page("A", text + "\n\nMore.")}, text)
    write_files(ws.vault, {"wiki/held.md": page("Held", KEY)})
    shown = Built(ws, sources=sources).text
    for private in (KEY, str(ws.code_root), str(home), "ci-bot", "dugong"):
        assert private.lower() not in shown
    assert "./app.py" in shown and "~/notes" in shown and "/api/home/feed" in shown


def test_only_committed_source_files_are_quoted(ws, project):
    committed = {
        "shown.py": f"marmot = '{KEY}'\n",
        ".env": "NAME=dugong\n",
        "settings.yaml": "name: dugong\n",
        "forced.py": "dugong = 1\n",
        "vendor/x.py": "dugong = 2\n",
    }
    commit_code(project, committed)
    commit_code(project, {".gitignore": "forced.py\nignored.py\n"})
    local = {"ignored.py": "dugong = 3\n", "untracked.py": "dugong = 4\n"}
    write_files(project, {**local, "shown.py": "dugong = 5\n"})
    ws.settings.set("capture.exclude", "vendor/")
    anchor_page(ws, *committed, *local)
    write_files(ws.vault, {".git/info/exclude": "mine.md\n", "wiki/mine.md": page("Dugong")})
    shown = Built(ws).text
    assert "marmot" in shown and "dugong" not in shown and KEY.lower() not in shown
    assert git(project, "ls-files", "forced.py")


def test_where_things_were_brought_from_is_not_shown(ws, kb, tmp_path):
    outside = tmp_path / "elsewhere"
    decision = "We decided to use Kafka for events, because it scales."
    write_files(
        outside, {"memo.md": f"# Memo\n\n{decision}\n", "notes/a.md": "# A\n\nSome text.\n"}
    )
    make_project(outside / "library")
    assert kb("ingest", outside / "memo.md", "--yes").code == 0
    assert kb("ingest", outside / "library", "--yes").code == 0
    assert kb("import", outside / "notes", "--yes").code == 0
    for sources in (False, True):
        shown = Built(ws, sources=sources).text
        assert "kafka" in shown and "elsewhere" not in shown
