import json

import pytest

from kbgit.base.failures import record_failure
from kbgit.base.tokens import count_tokens
from kbgit.vault.caches.refresh import refresh_if_outdated
from kbgit.wiki.clock import now
from tests.support.hooks import injected, line_of, payload, ran, section, send, start
from tests.support.vaults import commit_code, commit_files, git, page, write_files


def add(ws, **pages):
    commit_files(ws, {f"wiki/{name}.md": data for name, data in pages.items()})


def for_person(source="startup"):
    return json.loads(send(payload("SessionStart", source=source))).get("systemMessage", "")


def test_a_small_vault_is_all_there_and_lessons_are_attributed(ws):
    kinds = ["tenet"] * 8 + ["concept"] * 2 + ["learning"] * 4
    pages = {
        f"p{n}": page(f"Page {n}", f"Point number {n} holds.", kind, stated_by="assistant")
        if kind == "learning"
        else page(f"Page {n}", f"Point number {n} holds.", kind)
        for n, kind in enumerate(kinds)
    }
    add(ws, **pages)
    text = start()
    assert [text.count(f"Point number {n} holds") for n in range(14)] == [1] * 14
    assert "claimed by an assistant" in line_of(text, "p13")
    assert "p13" in section(text, "Lessons")
    assert "Left out" not in text


@pytest.mark.parametrize("count", [12, 90])
def test_every_pinned_page_is_there_or_the_person_is_told(ws, kb, count):
    text = "Keep the queue drained before any deploy of service {}."
    add(ws, **{f"p{n}": page(text.format(n), "", "tenet", pinned=True) for n in range(count)})
    brief = start()
    missing = sum(f"- p{n}.md" not in brief for n in range(count))
    assert count_tokens(brief) <= 1000
    assert bool(missing) == (count == 90)
    for said in (for_person(), kb("doctor").out):
        assert (f"{missing} pinned pages" in said) == bool(missing)


def test_a_scoped_rule_is_briefed_only_where_it_holds(ws, project):
    commit_code(project, {"legacy/db/x.py": "", "web/x.py": ""})
    add(
        ws,
        tabs=page("Indent with tabs", type="tenet", applies_to=["legacy/**"]),
        log=page("Always add a changelog entry", type="tenet", applies_to=["CHANGELOG.md"]),
    )
    assert section(start(), "Rules") == ["log"]
    assert "tabs" not in start() + start(cwd=project / "web")
    assert "only for legacy/**" in line_of(start(cwd=project / "legacy/db"), "tabs")


def test_pages_generated_from_the_repository_stay_out(ws, kb, project):
    commit_code(
        project, {"README.md": "# Shop\n\nSells hats.\n", "shop/cart.py": "def add(): ...\n"}
    )
    assert kb("ingest", ".", "--yes").code == 0
    assert ws.head().page_paths()
    assert "\n- " not in start()


def test_what_the_client_loads_itself_is_not_repeated(ws, kb, project):
    files = {
        "CLAUDE.md": "# Rules\n\n- Always run `make lint`\n  before a commit.\n\n@docs/more.md\n",
        "docs/more.md": "Never use npm for scripts.\n",
        ".claude/rules/style.md": "# Style\n\n- Never use tabs.\n- Always sort imports.\n",
    }
    commit_code(project, files)
    assert kb("import", ".", "--yes").code == 0
    add(ws, npm=page("Use npm for scripts", "Use npm for scripts.", "tenet"))
    claude, codex = start(), injected("SessionStart", "codex", source="startup")
    for words in ("make lint", "tabs"):
        assert words not in claude and words in codex
    assert "Use npm for scripts" in claude
    assert "Claude Code loads CLAUDE.md" in kb("doctor").out


def test_an_installed_pack_reaches_a_full_brief(ws, kb, tmp_path):
    add(ws, retry=page("Retry with jitter", "It spreads load.", "tenet", tags=["domain/net"]))
    assert kb("pack", "build", "net", "--tag", "domain/net").code == 0
    assert kb("pack", "export", "net", "--out", str(tmp_path / "net")).code == 0
    kb("pack", "remove", "net", "--yes")
    kb("rm", "retry", "--yes")
    assert kb("pack", "install", str(tmp_path / "net"), "--yes").code == 0
    add(ws, **{f"r{n}": page(f"Rule {n}", "Long words. " * 20, "tenet") for n in range(40)})
    text = start()
    (line,) = [line for line in text.splitlines() if "It spreads load" in line]
    assert "from a pack: net" in line
    assert count_tokens(text) <= 1000


def test_my_own_context_is_injected_and_never_committed(ws, kb, project):
    # A vault from before the file existed has no line that ignores it.
    write_files(ws.vault, {".gitignore": "", ".git/info/exclude": ""})
    write_files(ws.vault, {"context.local.md": "I am working on billing for Zorblat.\n"})
    assert "working on billing" in start()
    kb("commit")
    assert "context.local.md" not in git(ws.vault, "ls-files")
    git(project, "clean", "-ffdxq")
    kb("config", "inject.mode", "lazy")
    assert "working on billing" in start()
    assert kb("forget", "--text", "Zorblat", "--yes").code == 0
    assert "Zorblat" not in (ws.vault / "context.local.md").read_text() + start()


def test_two_opposite_rules_are_one_item_to_review(ws, kb):
    kb("remember", "Always squash commits")
    kb("remember", "Never squash commits")
    assert "1 item to review" in for_person()


def test_the_person_gets_one_line_only_when_there_is_something_to_say(ws, kb):
    assert for_person() == ""
    add(ws, rule=page("Never force-push", type="tenet", updated=now()))
    assert for_person("compact") == ""
    assert 'learned "Never force-push"' in for_person()
    assert for_person() == ""
    record_failure(ws.places, "compile", "the model\nis away")
    add(ws, split=page("Split", disputed=True, updated="2020-01-01"))
    assert for_person() == (
        "kb: compile failed: the model is away (`kb status`); 1 item to review (`kb review`)"
    )


def test_of_many_lessons_with_errors_the_brief_has_those_that_came_up(ws):
    text = "Service {} needs its schema loaded by hand before it starts on a fresh machine."
    meta = {"stated_by": "assistant", "updated": "2020-01-01"}
    add(
        ws,
        **{
            f"p{n}": page(f"P{n}", text.format(n), "learning", errors=[f"no table t{n}x"], **meta)
            for n in range(18)
        },
    )
    assert count_tokens(start()) < 700
    missing = next(n for n in range(18) if f"p{n}" not in section(start(), "Lessons"))
    assert f"p{missing}.md" in ran("make run", f"error: no table t{missing}x", exit_code=1)
    refresh_if_outdated(ws)
    assert section(start(), "Lessons")[0] == f"p{missing}"
