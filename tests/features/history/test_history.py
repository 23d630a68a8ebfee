from kbgit.wiki.evidence import cite, make_evidence
from kbgit.wiki.note import Note, render_note
from tests.support.compiling import add_note
from tests.support.vaults import commit_files, git, page, write_files


def ops(run):
    return [commit["op"] for commit in run.json["commits"]]


def test_log_summarises_and_filters(ws, kb):
    commit_files(ws, {f"wiki/{n}.md": page(n, type="pattern") for n in "ab"}, "compile")
    kb("remember", "We use uv")
    assert "+2 patterns" in kb("log").out
    assert ops(kb("log", "--type", "pattern", "--json")) == ["compile"]
    assert ops(kb("log", "--op", "remember", "--since", "today", "--json")) == ["remember"]
    assert ops(kb("log", "--until", "2001-01-01", "--json")) == []
    assert kb("log", "--limit", "1", "--json").json["more"] is True
    assert kb("log", "--since", "soon").code == 2


def test_log_and_blame_follow_a_rename_but_not_a_reused_name(ws, kb):
    note = "sessions/2026-01-01/s.md"
    quote = make_evidence("user", "We retry three times.", note)
    commit_files(ws, {note: render_note(Note("S", evidence=(quote,)))}, "capture")
    made = commit_files(ws, {"wiki/old.md": page("R", f"- Three tries {cite(quote)}")}, "compile")
    assert kb("mv", "old", "new").code == 0
    commit_files(ws, {"wiki/old.md": page("Another page", "Unrelated.")})
    write_files(ws.vault, {"wiki/new.md": ws.head().read("wiki/new.md") + b"- By hand\n"})
    assert ops(kb("log", "new", "--json")) == ["mv", "compile"]
    first, second = kb("blame", "new", "--json").json["statements"]
    assert (first["commit"], first["sources"]) == (made.commit, [note])
    assert (first["quotes"][0]["text"], second["commit"]) == (quote.text, None)


def test_blame_sees_through_a_merge(ws, kb):
    commit_files(ws, {"wiki/a.md": page("A", "- base")})
    git(ws.vault, "switch", "-qc", "side")
    write_files(ws.vault, {"wiki/a.md": page("A", "- base\n- side")})
    git(ws.vault, "commit", "-qam", "On the side", "--no-verify")
    side = git(ws.vault, "rev-parse", "HEAD")
    git(ws.vault, "switch", "-q", "kb/memory")
    commit_files(ws, {"wiki/b.md": page("B")})
    git(ws.vault, "merge", "-q", "--no-edit", "side")
    assert kb("blame", "a", "--json").json["statements"][1]["commit"] == side
    assert len(kb("log", "a", "--json").json["commits"]) == 2


def test_a_removed_page_keeps_its_log(ws, kb):
    commit_files(ws, {"wiki/a.md": page("A"), "wiki/b.md": page("B", "See [[a]].")})
    assert kb("rm", "a").code == 0
    assert ops(kb("log", "a", "--json")) == ["rm", "commit"]
    assert ws.head().page("wiki/b.md").body == "See a.\n"


def test_diff_shows_pages_and_words(ws, kb):
    first = commit_files(ws, {"wiki/a.md": page("A", "The timeout is 10 seconds.")}).commit
    commit_files(ws, {"wiki/a.md": page("A", "The timeout is 20 seconds."), "wiki/b.md": page("B")})
    for args in ((), (first,), (first, "HEAD"), ("--commit", "HEAD")):
        out = kb("diff", *args).out
        assert "The timeout is [-10-]{+20+} seconds." in out
        assert "+1 concept, ~1 concept" in out
    whole = kb("diff", "2001-01-01", "--json").json
    assert (whole["summary"], len(whole["pages"])) == ("+2 concepts", 2)


def test_a_page_moves_to_the_personal_vault_and_back(ws, kb, home):
    kb("init", "--global", "--agent", "none", "--yes")
    commit_files(
        ws, {"wiki/a.md": page("A", "Like [[b]].", refs=["app.py"]), "wiki/b.md": page("B")}
    )
    assert kb("mv", "a", "--to", "personal").code == 0
    assert (home / "kb/wiki/a.md").read_bytes() == page("A", "Like b.")
    assert "wiki/a.md" not in ws.head()
    assert kb("mv", "a", "--to", "project").code == 0
    assert ("wiki/a.md" in ws.head(), (home / "kb/wiki/a.md").exists()) == (True, False)


def test_blame_never_prints_a_source(ws, kb):
    note = add_note(ws, 1, ("rule", "Never push to main."))
    run = kb("blame", note, "--yes")
    assert (run.code, run.out, f"kb show {note} --approve" in run.err) == (4, "", True)
