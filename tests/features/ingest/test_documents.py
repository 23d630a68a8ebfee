import pytest

from kbgit.base.errors import NeedsApproval
from kbgit.features.ingest.dropped import dropped, ingest_unattended, take_dropped
from kbgit.features.ingest.pipeline import extract, ingest
from kbgit.wiki.source import Source
from tests.support.documents import make_docx, make_pdf
from tests.support.scripted import script_model
from tests.support.vaults import git, write_files
from tests.support.website import website  # noqa: F401

DESIGN = """# Queue design

Orders wait in a queue until a worker is free.

We decided to use Redis streams for the order queue because they can be replayed.
"""
SUMMARY = "wiki/summary-of-queue-design.md"
PAGE = b"<title>Tips</title><p>We decided to pin the zebra driver to version 4 for all builds.</p>"


def wiki(ws):
    return "\n".join(page.text for page in ws.head().pages())


def test_a_document_becomes_text_a_summary_and_pages_in_one_commit(ws, project, kb):
    write_files(project, {"docs/design.md": DESIGN})
    before = ws.store.head()
    run = kb("ingest", "docs/design.md", "--yes")
    assert run.code == 0
    assert "Orders wait in a queue" in run.err
    assert "Undo with" in run.out
    assert git(ws.vault, "rev-list", "--count", f"{before}..HEAD") == "1"
    raw = ws.head().page("raw/queue-design.md")
    assert (raw.body, raw.value("origin")) == (DESIGN, "docs/design.md")
    assert raw.value("hash").startswith("sha256:")
    assert {page.type for page in ws.head().pages()} == {"source-summary", "decision"}
    assert {page.stated_by for page in ws.head().pages()} == {"document"}
    decision = next(page for page in ws.head().pages() if page.type == "decision")
    assert f"[[{decision.name}]]" in ws.head().page(SUMMARY).body
    assert kb("lint").code == 0
    assert not kb("status", "--json").json["pending"]


def test_without_a_terminal_it_shows_the_takeaways_and_names_the_flag(ws, kb):
    before = ws.store.head()
    run = kb("ingest", "-", stdin=DESIGN)
    assert (run.code, ws.store.head()) == (4, before)
    assert "Redis streams" in run.err
    assert "--yes" in run.err


def test_declining_writes_nothing(ws):
    done = ingest(ws, Source.text(DESIGN), confirm=lambda question: False)
    assert ([result.status for result in done.results], done.commit) == (["declined"], None)


def test_the_same_text_changes_nothing_whatever_its_name_or_encoding(ws, project):
    write_files(project, {"a.md": DESIGN, "b.md": DESIGN.replace("\n", "\r\n").encode("utf-16")})
    ingest(ws, Source.file("a.md"))
    done = ingest(ws, Source.file("a.md"), Source.file("b.md"), Source.text(DESIGN))
    assert ({result.status for result in done.results}, done.commit) == ({"unchanged"}, None)


def test_a_changed_source_updates_its_pages_and_keeps_what_a_person_added(ws, project, kb):
    write_files(project, {"a.md": DESIGN})
    ingest(ws, Source.file("a.md"))
    with open(ws.vault / SUMMARY, "a") as file:
        file.write("\n## Mine\n\nAsk the platform team first.\n")
    write_files(project, {"a.md": DESIGN.replace("Redis streams", "Kafka topics")})
    assert [result.status for result in ingest(ws, Source.file("a.md")).results] == ["updated"]
    assert "Redis" not in wiki(ws)
    assert "Kafka topics" in ws.head().page(SUMMARY).body
    assert "Ask the platform team first." in ws.head().page(SUMMARY).body
    assert not ws.head().page(SUMMARY).flag("disputed")
    assert sorted(page.type for page in ws.head().pages()) == ["decision", "source-summary"]
    assert kb("lint").code == 0


def test_a_pinned_page_is_retracted_only_with_approval(ws, project):
    write_files(project, {"a.md": DESIGN})
    ingest(ws, Source.file("a.md"))
    decision = next(page for page in ws.head().pages() if page.type == "decision")
    write_files(ws.vault, {decision.path: decision.text.replace("type:", "pinned: true\ntype:")})
    write_files(project, {"a.md": DESIGN.partition("We decided")[0]})
    assert ingest(ws, Source.file("a.md")).outcomes[-1].proposal
    assert "Redis" in ws.head().page(decision.path).body


def test_a_source_that_was_rolled_back_can_be_ingested_again(ws, kb):
    ingest(ws, Source.text(DESIGN))
    assert kb("rollback", "--yes").code == 0
    assert kb("compile").code == 0
    assert wiki(ws) == ""
    ingest(ws, Source.text(DESIGN))
    assert "Redis streams" in ws.head().page(SUMMARY).body


def test_one_bad_source_stops_no_other(ws, project, kb):
    files = {
        "in/a.md": DESIGN,
        "in/scan.pdf": make_pdf([]),
        "in/a.png": b"\0",
        "a.out": bytes(range(99)),
    }
    write_files(project, files)
    run = kb("ingest", "missing.md", "a.out", "in", "--yes", "--json")
    assert run.code == 3
    assert {result["origin"]: result["status"] for result in run.json["results"]} == {
        "missing.md": "failed",
        "a.out": "failed",
        "in/scan.pdf": "failed",
        "in/a.png": "skipped",
        "in/a.md": "added",
    }


def test_dry_run_and_extraction_write_nothing(ws, kb):
    before = ws.store.head()
    assert SUMMARY in kb("ingest", "-", "-n", stdin=DESIGN).out
    assert kb("ingest", "-", "--extract-only", stdin=DESIGN).out == DESIGN
    assert (ws.store.head(), git(ws.vault, "status", "--porcelain")) == (before, "")


def test_an_unknown_type_gets_a_suggestion(ws, kb):
    run = kb("ingest", ".", "--type", "solutions")
    assert run.code == 2
    assert "did you mean solution?" in run.err


def test_a_url_is_fetched_only_with_approval(ws, kb, website):  # noqa: F811
    website.pages["/tips"] = 200, {}, PAGE
    url = f"{website.url}/tips"
    for flags in ([], ["--dry-run"], ["--extract-only"], ["--type", "repo"]):
        assert kb("ingest", url, *flags).code == 4
    for operation in (ingest, extract):
        with pytest.raises(NeedsApproval):
            operation(ws, Source.url(url))
    assert website.visits == []
    assert ingest(ws, Source.url(url), allow_network=True).commit


def test_pages_from_the_web_are_not_injected(ws, kb, website):  # noqa: F811
    website.pages["/tips"] = 200, {}, PAGE
    run = kb("ingest", f"{website.url}/gone", f"{website.url}/tips", "--yes")
    assert "HTTP 404" in run.err and "kb review accept" in run.err
    assert {page.stated_by for page in ws.head().pages()} == {"web"}
    assert "zebra" not in kb("context").out
    assert "zebra" in kb("search", "zebra").out
    [decision] = (page.path for page in ws.head().pages() if page.type == "decision")
    assert kb("review", "accept", decision).code == 0
    assert "zebra" in kb("context").out


def test_secrets_reach_neither_the_disk_nor_the_model(ws, home, monkeypatch, tmp_path):
    model = script_model(monkeypatch, tmp_path, ["Which document do you mean?"])
    ingest(ws, Source.text(DESIGN + "\nexport DB_PASSWORD=hunter2hunter2\n"))
    files = [path for root in (ws.vault, home) for path in root.rglob("*") if path.is_file()]
    assert "[REDACTED]" in ws.head().page("raw/queue-design.md").body
    assert not any(b"hunter2" in path.read_bytes() for path in files)
    assert "hunter2" not in str(model.requests)


def test_after_a_bad_answer_the_text_waits_for_the_next_compile(ws, kb, monkeypatch, tmp_path):
    script_model(monkeypatch, tmp_path, ["Which document do you mean?"])
    assert ingest(ws, Source.text(DESIGN)).failed
    assert (dropped(ws), wiki(ws)) == (["raw/queue-design.md"], "")
    monkeypatch.delenv("KB_BACKEND")
    assert kb("compile").code == 0
    assert (dropped(ws), SUMMARY in ws.head()) == ([], True)


def test_a_long_source_goes_to_the_model_whole_and_once(ws, monkeypatch, tmp_path):
    lines = [f"Paragraph {number} describes one more part of the system." for number in range(3000)]
    answer = {"title": "Parts", "context": "A list of parts.", "exchanges": [], "items": []}
    model = script_model(monkeypatch, tmp_path, [answer])
    source = Source.text("\n\n".join(lines), title="Parts")
    ingest(ws, source, dry_run=True)
    assert not ingest(ws, source).failed
    prompts = [request["prompt"] for request in model.requests if request["task"] == "capture"]
    assert len(prompts) > 1
    assert [
        line for prompt in prompts for line in prompt.split("\n") if "Paragraph" in line
    ] == lines


def test_offline_a_long_summary_reaches_the_end(ws):
    text = "".join(
        f"## Part {n}\n\nThe part numbered {n} has a job of its own.\n\n" for n in range(200)
    )
    [summary] = ingest(ws, Source.text(text, title="Parts")).pages
    assert "numbered 199 " in ws.head().page(summary).body
    assert len(ws.head().page(summary).statements) < 50


def test_dropped_files_are_picked_up_once_and_never_edited(ws, kb):
    clip = "---\ntitle: Clip\nsource: https://example.com/a\n---\n" + DESIGN
    files = {
        "raw/clips/My clip.md": clip.encode(),
        "raw/plan.docx": make_docx("Plan", "Releases go out every second Tuesday."),
        "raw/env.md": b"The staging box needs one variable set.\n\nDB_PASSWORD=hunter2hunter2\n",
        "raw/scan.pdf": make_pdf([]),
    }
    write_files(ws.vault, files)
    assert dropped(ws) == sorted(files)
    ingest_unattended(ws)
    assert dropped(ws) == []
    assert {path: (ws.vault / path).read_bytes() for path in files} == files
    assert ws.head().page("wiki/summary-of-clip.md").stated_by == "web"
    assert "second Tuesday" in wiki(ws)
    assert "staging box" in wiki(ws)
    assert "hunter2" not in git(ws.vault, "log", "--all", "-p")
    assert "scan.pdf" in kb("status").out
    write_files(ws.vault, {"raw/clips/My clip.md": clip.replace("Redis streams", "Kafka topics")})
    kb("compile")
    assert "Kafka" in wiki(ws)
    assert "Redis" not in wiki(ws)


def test_experiments_give_what_worked_and_what_did_not(ws, project, kb):
    log = "name,change,f1,status\nbase,,0.70,ok\nb,add dropout,0.75,ok\nc,double width,,OOM\n"
    write_files(project, {"sweep.csv": log})
    assert kb("ingest", "sweep.csv", "--type", "solution", "--yes").code == 0
    pages = {page.type: page.body for page in ws.head().pages()}
    assert len(ws.head().page_paths()) == 3
    assert "b (add dropout) improved on base: f1 0.75 against 0.70" in pages["learning"]
    assert "c (double width) failed: OOM" in pages["anti-pattern"]
    assert "The best of 3 runs was b" in pages["source-summary"]
    assert kb("lint").code == 0


def test_redo_has_the_model_read_what_was_ingested_offline(ws, monkeypatch, tmp_path):
    ingest(ws, Source.text(DESIGN))
    quote = "Orders wait in a queue until a worker is free."
    item = {"kind": "action", "text": "Orders wait for a free worker.", "quotes": [quote]}
    note = {"title": "Queue", "context": "How orders are queued.", "exchanges": [], "items": [item]}
    script_model(monkeypatch, tmp_path, [note])
    assert not take_dropped(ws, redo=True).failed
    summary = ws.head().page(SUMMARY)
    assert summary.summary == "How orders are queued."
    assert "Orders wait for a free worker. ([[raw/notes/queue-design#^" in summary.body
    assert take_dropped(ws, redo=True).results == ()


def test_the_worker_stops_paying_for_a_file_that_keeps_failing(ws, monkeypatch, tmp_path):
    model = script_model(monkeypatch, tmp_path, ["Which document do you mean?"])
    write_files(ws.vault, {"raw/a.md": DESIGN})
    for _ in range(3):
        ingest_unattended(ws)
    asked = len(model.requests)
    ingest_unattended(ws)
    assert (len(model.requests), dropped(ws)) == (asked, ["raw/a.md"])


def test_text_that_looks_like_markup_does_not_trip_the_gate(ws, kb):
    text = (
        "---\n# Merging [[notes]] | part #2\n\n"
        "See [[Nowhere]] and ![a](gone.png) for all of this.\n\n"
        "```\n<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n```\n"
    )
    assert not ingest(ws, Source.text(text), Source.text(text.replace("```", ""))).failed
    assert kb("lint").code == 0


def test_offline_a_manuals_asides_stay_in_its_summary(ws):
    text = (
        ".. _style:\n\nHouse style\n===========\n\nNever log access tokens in any service.\n\n"
        "Use double quotes instead of single quotes on Windows.\n"
    )
    done = ingest(ws, Source.text(text))
    [rule] = [page for page in ws.head().pages() if page.type != "source-summary"]
    assert "access tokens" in rule.body
    assert "wiki/summary-of-house-style.md" in done.pages
    assert "double quotes" in wiki(ws)


@pytest.mark.parametrize("path", [".kb", ".kb/wiki"])
def test_the_vault_is_not_its_own_source(ws, kb, path):
    run = kb("ingest", path, "--yes")
    assert run.code == 2 and "the memory itself" in run.err


def test_a_speakers_name_is_no_part_of_a_page_from_slack(ws):
    day = '[{"type": "message", "user": "U1", "text": "Never deploy on Fridays.", "ts": "1"}]'
    done = ingest(ws, Source.text(day))
    assert "wiki/never-deploy-on-fridays.md" in done.pages


def test_a_question_is_no_takeaway(ws, kb):
    chat = "What should the installer do?\n\nThe installer only copies the executor."
    assert kb("ingest", "-", "--title", "Chat", "--yes", stdin=chat).code == 0
    assert "only copies the executor" in wiki(ws)
    assert "What should" not in wiki(ws)


def test_compile_counts_the_files_that_were_put_in_raw(ws, kb):
    write_files(ws.vault, {"raw/design.md": DESIGN, "raw/tips.html": PAGE.decode()})
    assert "Compiled 2 sources" in kb("compile").out
