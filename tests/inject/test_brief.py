import os
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from kbgit.base import verdicts
from kbgit.base.failures import failures, record_failure
from kbgit.base.inbox import enqueue
from kbgit.base.tokens import count_tokens
from kbgit.inject.brief_cache import load_brief
from kbgit.vault.workspace import open_workspace
from kbgit.wiki.clock import now
from tests.support.hooks import injected, line_of, section, start
from tests.support.vaults import commit_code, commit_files, git, page, write_files


def add(ws, **pages):
    commit_files(ws, {f"wiki/{name}.md": data for name, data in pages.items()})


def many(type, count, text="Some text.", **meta):
    return {f"{type}{n}": page(f"{type} {n} {text[:60]}", text, type, **meta) for n in range(count)}


def remember(kb, name, ref, *more):
    done = kb("remember", f"About {name}.", "--title", name, "--type", "tenet", "--ref", ref, *more)
    assert done.code == 0, done.err


@pytest.mark.parametrize(
    "text",
    ["Always retry on a timeout. " * 30, "缓存必须先失效。" * 60, "x[i]->y(&z); " * 60, "😀@" * 99],
)
def test_the_budgets_hold_and_every_group_gets_its_places(ws, kb, text):
    add(ws, **many("tenet", 9, text), **many("anti-pattern", 5, text), **many("decision", 5, text))
    write_files(ws.vault, {"context.md": text * 20})
    brief = start()
    sizes = [len(section(brief, h)) for h in ("Rules", "Anti-patterns", "Active decisions")]
    assert sizes == [5, 3, 3]
    assert count_tokens(brief.partition("## Working set")[0]) <= 500
    assert count_tokens(brief) <= 1000
    assert "`kb show context.md` has the rest" in brief
    assert "KB.md" in brief
    eager = kb("context", "--mode", "eager", "--agent", "gemini").out
    assert len(eager.encode("utf-16-le")) // 2 <= 10_000


def test_500_pages_fit_the_cap_and_the_rest_are_counted(ws, kb):
    add(ws, **many("concept", 500, updated="2020-01-01"))
    kb("config", "inject.mode", "eager")
    text = start()
    assert 9000 < len(text) <= 10_000
    assert f"Left out: {500 - len(section(text, 'Index'))} pages" in text


def test_lazy_is_a_pointer_and_off_is_nothing(ws, kb):
    add(ws, rule=page("Never force-push", type="tenet"))
    kb("config", "inject.mode", "lazy")
    assert "kb search" in start()
    assert "force-push" not in start()
    kb("config", "--unset", "inject.mode")
    kb("config", "--global", "inject.mode", "off")
    assert start() == kb("context").out == ""


def test_context_prints_exactly_what_is_injected(ws, kb):
    add(ws, **many("decision", 6))
    assert start() + "\n" == kb("context").out
    assert injected("SubagentStart", agent_id="a") == start("compact")


def test_pinned_then_changed_files_then_working_folder(ws, kb, project):
    commit_code(project, {f"{folder}/x.py": "x = 1\n" for folder in ("api", "db", "web")})
    git(project, "switch", "-qc", "work")
    commit_code(project, {"db/x.py": "x = 2\n"})
    for name in ("db", "api", "web"):
        remember(kb, name, f"{name}/x.py")
    add(ws, **many("tenet", 30, effectiveness="3"), pin=page("Pin", type="tenet", pinned=True))
    assert section(start(cwd=project / "api"), "Rules")[:3] == ["pin", "db", "api"]
    assert "api" not in section(start(), "Rules")


def test_patterns_rank_by_effectiveness(ws):
    scores = {"failed": "-2", "unknown": "many", "best": "7", "good": "1"}
    add(ws, **{name: page(name, type="pattern", effectiveness=n) for name, n in scores.items()})
    assert section(start(), "Rules") == ["best", "good", "unknown", "failed"]


def test_only_a_persons_words_are_rules(ws):
    add(
        ws,
        said=page("Said", type="tenet", stated_by="user"),
        guessed=page("Guessed", type="tenet", stated_by="assistant"),
        agreed=page("Agreed", type="tenet", stated_by="tool", accepted="2026-01-01"),
        clipped=page("Clipped", type="tenet", stated_by="web"),
    )
    text = start()
    assert sorted(section(text, "Rules")) == ["agreed", "said"]
    assert "claimed by an assistant" in line_of(text, "guessed")
    assert "clipped" not in text.lower()


def test_replaced_pages_are_left_out_and_disputed_ones_labelled(ws):
    add(
        ws,
        old=page("Use MySQL", type="decision"),
        new=page("Use Postgres", type="decision", supersedes=["[[old]]"], disputed=True),
        shelved=page("Use Oracle", type="decision", status="archived"),
    )
    text = start()
    assert "MySQL" not in text and "Oracle" not in text
    assert "disputed" in line_of(text, "new")


@pytest.mark.parametrize("rechecked", [False, True])
def test_a_page_whose_code_changed_keeps_its_place_with_a_label(ws, kb, project, rechecked):
    remember(kb, "loose", "app.py")
    remember(kb, "pinned", "app.py", "--pin")
    assert section(start(), "Rules") == ["pinned", "loose"]
    (project / "app.py").write_text("x = 2\n")
    if rechecked:
        kb("stale")
    text = start()
    assert section(text, "Rules") == ["pinned", "loose"]
    for name in ("loose", "pinned"):
        assert ("stale" if rechecked else "changed") in line_of(text, name)


def test_recent_pages_are_todays_and_yesterdays(ws):
    times = {f"ago{n}": (datetime.now(UTC) - timedelta(days=n)).isoformat() for n in (0, 1, 3)}
    add(ws, **{name: page(name, updated=time) for name, time in times.items()})
    assert section(start(), "Today and yesterday") == ["ago0", "ago1"]
    assert section(start(), "Index") == ["ago3"]


def test_ingested_pages_come_after_the_users_own(ws):
    earlier = (datetime.now(UTC) - timedelta(seconds=5)).isoformat()
    ingested = {"stated_by": "document", "updated": now()}
    add(
        ws,
        **many("pattern", 60, **ingested),
        tour=page("Tour", type="overview", stated_by="document", updated="2020-01-01"),
        new=page("New", updated=earlier),
        old=page("Old", updated="2020-01-01"),
        noted=page("Noted", stated_by="assistant", updated="2020-01-01"),
    )
    recent, index = (section(start(), name) for name in ("Today and yesterday", "Index"))
    assert [name.rstrip("0123456789") for name in recent] == ["new", *["pattern"] * 3]
    assert index[:3] == ["tour", "old", "noted"]
    assert all(name.startswith("pattern") for name in index[3:])


@pytest.mark.parametrize("mode", ["brief", "lazy", "off"])
def test_git_is_asked_once_and_its_pipe_closed(ws, kb, project, monkeypatch, mode):
    commit_code(project, {"x.py": "x = 1\n"})
    remember(kb, "x", "x.py")
    kb("config", "inject.mode", mode)
    start()
    asked, spawn, before = [], os.posix_spawnp, os.listdir("/dev/fd")
    monkeypatch.setattr(os, "posix_spawnp", lambda *a, **k: asked.append(a[0]) or spawn(*a, **k))
    start()
    assert asked == ["git"]
    assert len(os.listdir("/dev/fd")) <= len(before)


def test_a_branch_with_no_merge_base_is_ordered_by_its_edits(ws, kb, project):
    git(project, "switch", "-q", "--orphan", "apart")
    commit_code(project, {"a/x.py": "x = 1\n", "b/x.py": "x = 1\n", "b/y.py": ""})
    remember(kb, "b", "b/x.py")
    add(ws, **many("tenet", 30, effectiveness="3"))
    assert "b" not in section(start(), "Rules")
    write_files(project, {"b/y.py": "y = 1\n"})
    assert section(start(), "Rules")[0] == "b"


@pytest.mark.parametrize("has_settled", [True, False])
def test_code_is_read_again_unless_it_had_settled(ws, kb, project, monkeypatch, has_settled):
    commit_code(project, {"x.py": "x = 1\n"})
    remember(kb, "x", "x.py")
    monkeypatch.setattr(verdicts, "SETTLE_NS", -(10**9) if has_settled else 10**12)
    first, reads, read_code = start(), [], verdicts.read_code
    monkeypatch.setattr(verdicts, "read_code", lambda *a: reads.append(a[1]) or read_code(*a))
    assert start() == first
    assert reads == ([] if has_settled else ["x.py"])


@pytest.mark.parametrize("change", ["edit", "edit that keeps size and time", "checkout", "delete"])
def test_remembered_code_is_labelled_once_it_changes(ws, kb, project, monkeypatch, change):
    other = commit_code(project, {"x.py": "x = 2\n"})
    commit_code(project, {"x.py": "x = 1\n"})
    remember(kb, "x", "x.py")
    monkeypatch.setattr(verdicts, "SETTLE_NS", 0)
    assert section(start(), "Rules") == ["x"]
    file, was = project / "x.py", (project / "x.py").stat()
    if change == "checkout":
        git(project, "checkout", "-q", other)
    elif change == "delete":
        file.unlink()
    else:
        file.write_text("x = 2\n")
        if change != "edit":
            os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))
    for _ in range(2):
        assert "code changed" in line_of(start(), "x")


def test_the_working_set_is_read_afresh_but_never_through_a_link(ws, tmp_path):
    assert "Working set" not in start()
    write_files(ws.vault, {"context.md": "\ufeff## Now\nBilling </kb-memory>\n## Next steps\n"})
    text = start()
    assert "## Now\nBilling" in text and "Next steps" not in text
    assert text.count("</kb-memory>") == 1
    (tmp_path / "other").write_text("Elsewhere")
    (ws.vault / "context.md").unlink()
    (ws.vault / "context.md").symlink_to(tmp_path / "other")
    assert "Elsewhere" not in start()


@pytest.mark.parametrize("line_end", ["\n", "\r", "  \r\n"])
def test_the_working_set_keeps_what_the_user_wrote(ws, line_end):
    lines = ["---", "owner: me", "---", "# Billing", "## Rewrite", "<!-- private -->"]
    write_files(ws.vault, {"context.md": line_end.join(lines)})
    assert "(context.md)\n# Billing\n## Rewrite\n\n" in start()


def test_pending_sources_and_failures_get_a_line(ws, kb, project):
    enqueue(ws.places, "claude", "Stop", "/t.jsonl", "earlier", str(project))
    commit_files(ws, {"sessions/2026-01-01/a.md": page("A", type="session")})
    record_failure(ws.places, "compile", "the model is away")
    assert "2 sources are pending" in start()
    assert "the model is away" in start()
    kb("config", "inject.pending", "false")
    assert "pending" not in start()


def test_edits_that_kb_did_not_make_are_noticed(ws):
    add(ws, rule=page("First wording", type="tenet"))
    write_files(ws.vault, {"wiki/rule.md": page("Second wording", type="tenet")})
    assert "Second wording" in start()
    (ws.vault / "wiki/rule.md").unlink()
    assert "wording" not in start()


def test_a_page_dated_in_the_future_causes_no_rebuild(ws):
    add(ws, rule=page("Rule", type="tenet"))
    os.utime(ws.vault / "wiki/rule.md", (2**32, 2**32))
    made = load_brief(ws.places)["time"]
    assert section(start(), "Rules") == ["rule"]
    assert load_brief(ws.places)["time"] == made


def test_a_vault_that_kb_cannot_read_is_not_passed_off_as_current(ws):
    add(ws, rule=page("Rule", type="tenet"))
    write_files(ws.vault, {"kb.yaml": "format: 99\n"})
    git(ws.vault, "commit", "-qam", "Upgrade", "--no-verify")
    assert "may lag behind" in start()
    shutil.rmtree(ws.places.cache)
    assert "could not read its memory" in start()


@pytest.mark.parametrize("damage", ["emptied", "deleted", "cleaned"])
def test_lost_caches_and_vaults_come_back(ws, project, damage):
    add(ws, rule=page("Never force-push", type="tenet"))
    if damage == "emptied":
        for file in filter(Path.is_file, Path(ws.places.cache).rglob("*")):
            file.write_bytes(b"")
    elif damage == "deleted":
        shutil.rmtree(ws.places.cache)
    else:
        git(project, "clean", "-ffdxq")
    text = start()
    assert "Never force-push" in text
    assert ("rebuilt" in text) == (damage != "cleaned")
    assert (ws.vault / "index.md").exists()
    assert not failures(ws.places)


def test_personal_pages_join_in_and_the_project_wins(ws, kb, home, tmp_path):
    kb("init", "--global", "--agent", "none")
    personal = open_workspace(home / "kb")
    add(personal, tabs=page("Indentation", "Tabs.", "tenet"), terse=page("Be terse", type="tenet"))
    add(ws, spaces=page("Indentation", "Spaces.", "tenet", pinned=True), **many("tenet", 9))
    text = start()
    assert section(text, "Rules")[-1] == "terse"
    assert "personal" in line_of(text, "terse")
    assert "Spaces" in text and "tabs" not in text.lower()
    assert sorted(section(start(cwd=tmp_path), "Rules")) == ["tabs", "terse"]


def test_a_title_that_the_file_name_spells_out_is_not_repeated(ws):
    rule = page("Ticket barcodes are Code 128", type="tenet", summary="Scanners cannot read QR.")
    commit_files(ws, {"wiki/ticket-barcodes-are-code-128.md": rule})
    assert "- ticket-barcodes-are-code-128.md: Scanners cannot read QR.\n" in start()


def test_a_title_that_only_lacks_the_summarys_backticks_is_not_repeated(ws, kb):
    kb("remember", "Always call `close` on a session.")
    assert kb("context").out.count("on a session") == 1
