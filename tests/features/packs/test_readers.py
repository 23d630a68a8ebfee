"""Each pack has what its reader wants."""

from kbgit.base.tokens import count_tokens
from kbgit.wiki import clock
from tests.support.compiling import add_note
from tests.support.vaults import commit_files, git, make_project, make_workspace, page

OLD = {"created": "2001-01-01", "updated": "2001-01-01"}


def add(ws, **pages):
    commit_files(ws, {f"wiki/{name}.md": data for name, data in pages.items()})


def sections(kb, *args):
    """Return the pack's list items under each of its headings."""
    parts = kb("pack", "show", *args).out.split("\n## ")[1:]
    return {part.split("\n")[0]: part.split("\n- ")[1:] for part in parts}


def test_the_project_block_has_five_rules_three_anti_patterns_and_three_decisions(ws, kb):
    reason = "because the queue would otherwise shed the newest work while old requests still wait"
    for type in ("tenet", "anti-pattern", "decision", "concept"):
        texts = {f"{type}{n}": f"The {type} for part {n} holds, {reason}." for n in range(7)}
        add(ws, **{name: page(name, text, type) for name, text in texts.items()})
    add(
        ws,
        guess=page("Guess", "Always retry.", "tenet", stated_by="assistant", effectiveness=9),
        best=page("Best", "Sign releases.", "tenet", effectiveness=1),
        copy=page("Copy", "A longer account.", "tenet", summary="Sign releases", effectiveness=1),
    )
    block = sections(kb, "project")
    assert {name: len(rows) for name, rows in block.items()} == {
        "Rules": 5,
        "Anti-patterns": 3,
        "Decisions": 3,
    }
    assert ["Sign releases" in row for row in block["Rules"]] == [True] + [False] * 4
    assert count_tokens(kb("pack", "show", "project").out.strip()) <= 500
    assert "Always retry" in sections(kb, "project", "--full")["Lessons"][0]


def test_the_full_form_an_export_and_a_diff_have_the_summary(ws, kb, tmp_path):
    for advice in ("Wait five seconds.", "Wait nine seconds."):
        add(ws, a=page("Retries", "The gateway drops bursts.", summary=advice))
        kb("pack", "build", "project")
    kb("pack", "export", "project", "--out", tmp_path / "out")
    for text in (kb("pack", "show", "project", "--full").out, tmp_path / "out/README.md"):
        shown = text if isinstance(text, str) else text.read_text()
        assert ("Wait nine seconds." in shown, "drops bursts" in shown) == (True, True)
    assert "[-five-]{+nine+}" in kb("pack", "diff", "project").out


def test_an_activity_finds_a_process_by_its_tag_and_an_empty_pack_is_refused(ws, kb):
    add(ws, a=page("Answer threads", "Reply with the commit.", "process", tags=["domain/review"]))
    for activity in ("code review", "reviewing pull requests"):
        assert kb("pack", "build", "pr", "--activity", activity).code == 0
        assert kb("pack", "show", "pr", "--json").json["pages"] == ["wiki/a.md"]
    head = ws.store.head()
    refused = kb("pack", "build", "ops", "--activity", "incident response")
    assert (refused.code, "no page belongs" in refused.err, ws.store.head()) == (1, True, head)


def test_the_onboard_pack_is_arranged_for_a_newcomer(ws, kb):
    add(
        ws,
        tests=page("Run the tests", "Use `make test`.", "process", **OLD),
        first=page("Tests come first", "Write the test before the fix.", "tenet"),
        layout=page("Layout", "Handlers are in the app.", "overview", refs=["app.py"]),
        cache=page("Cache", "A stale cache hides failures.", "learning", **OLD),
        new=page("Queue", "We moved to NATS.", "decision", updated=clock.now()),
        old=page("Language", "We chose Python.", "decision", **OLD),
    )
    found = sections(kb, "onboard")
    assert {name: [row.split(":")[0] for row in rows] for name, rows in found.items()} == {
        "Build and test": ["Run the tests"],
        "Where things are": ["Layout"],
        "Traps": ["A stale cache hides failures. (cache.md)\n"],
        "How things are done": ["Tests come first"],
        "What changed lately": ["Queue"],
    }
    assert "see app.py" in found["Where things are"][0]


def test_the_person_pack_gathers_the_users_preferences_from_every_project(ws, kb, tmp_path):
    blog = make_workspace(make_project(tmp_path / "blog"))
    (blog.vault / "context.local.md").write_text("- Finish the feed\n- Call me Captain\n")
    kb("remember", "I prefer small commits.")
    kb("remember", "Always sign releases.")
    (ws.vault / "wiki/theirs.md").write_bytes(page("Tabs", "I prefer tabs.", "tenet"))
    git(ws.vault, "add", "wiki/theirs.md")
    git(ws.vault, "commit", "--no-verify", "-qm", "Tabs", "--author", "Other <o@example.com>")
    kb("init", "--global", "--agent", "none", "--yes")
    assert kb("pack", "build", "person").code == 0
    for name in ("person", "person@1.0.0"):
        rows = sorted(sections(kb, name)["Preferences"])
        assert len(rows) == 2
        assert ("blog: Call me Captain" in rows[0], "small commits" in rows[1]) == (True, True)
    kb("pack", "export", "person", "--out", tmp_path / "out")
    assert len(list((tmp_path / "out/pages").iterdir())) == 2


def test_a_composed_pack_reaches_the_brief_with_its_label(ws, kb):
    add(ws, a=page("Tokens", "A token lasts an hour.", "concept", tags=["domain/auth"]))
    kb("pack", "build", "auth", "--tag", "auth")
    assert "pack" not in kb("context").out.replace("kb pack", "")
    kb("pack", "build", "backend", "--include", "auth")
    (line,) = [row for row in kb("context").out.split("\n") if "Tokens" in row]
    assert "backend" in line


def test_a_past_days_note_says_what_was_learned_that_day(ws, kb):
    note = add_note(ws, 1, ("decision", "We decided to use Redis for the session cache."))
    kb("compile")
    daily = (ws.vault / "daily" / f"{note.split('/')[1]}.md").read_text()
    assert "## Learned\n\n- We decided to use Redis for the session cache. (decision)" in daily
