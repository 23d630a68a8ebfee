"""Each promise of docs/privacy.md has a test. Those that no other file has are here."""

import json
import re
from pathlib import Path

import pytest

from tests.support import hooks, transcripts
from tests.support.scripted import script_model
from tests.support.team import Team, traces
from tests.support.vaults import git

TESTS = Path(__file__).parents[1]

# Words of the page, and the tests of what they promise, as FILE::the start of a test's name.
PROMISES = {
    "sends no telemetry": "privacy/test_promises::offline_kb_opens_no_connection",
    "By default your agent's own client": ""
    "features/setup/test_backend_choice::the_real_client_is_chosen",
    "with shell commands and the lines": "privacy/test_promises::a_model_gets_commands",
    "The worker keeps to the daily caps": "test_worker::a_cap_leaves_the_work",
    "first shows the new text and asks": "features/sync/test_push::shows_what_becomes_visible"
    " features/sync/test_push::the_preview_shows_the_new_text",
    "automatic sync, if you turn it on": "features/sync/test_sync::automatic_sync_is_opt_in",
    "while a forgetting waits": "features/sync/test_forget::pull_and_status_say_when",
    "A request for the URL": "features/ingest/test_documents::a_url_is_fetched_only_with_approval",
    "excerpts of the code behind them": "features/site/test_privacy::only_committed_source_files",
    "A model hub": "features/query/test_search_semantic::a_hub_that_never_answers",
    "fetches every branch": "privacy/test_promises::a_push_sends_one_branch",
    "holds its items and the quotes": ""
    "features/capture/test_local_notes::only_the_decision_and_its_quote"
    " e2e/test_leak_check::only_cited_quotes",
    "taught nothing makes no commit": ""
    "features/capture/test_local_notes::a_session_that_taught_nothing",
    "the question behind a filed answer": "privacy/test_promises::a_question_is_not_committed",
    "the personal vault, your settings": "features/sync/test_push::personal_pages_never_go"
    " privacy/test_promises::a_push_sends_one_branch",
    "holds no prompt text": "privacy/test_promises::a_prompt_leaves_no_trace",
    "A proposal leaves only with": "features/sync/test_push::a_proposal_becomes_a_branch"
    " privacy/test_promises::a_push_sends_one_branch",
    "A commit by kb": "privacy/test_doors::commands",
    "even if you name one": "privacy/test_sources::an_excluded_file_is_refused",
    "Plain `git commit` in the vault": "privacy/test_sources::plain_git_cannot_commit"
    " privacy/test_typed_files::a_passage_that_plain_git_committed"
    " features/sync/test_push::a_secret_in_any_outgoing_commit",
    "nor their diffs": "features/freshness/test_refresh::secrets_and_excluded_code",
    "Hooks and MCP tools": "privacy/test_doors::hook_events privacy/test_doors::mcp_tools",
    "What a command prints": "privacy/test_doors::commands_print_only",
    "The site and exported packs": "privacy/test_doors::commands",
    "never reach your terminal": "privacy/test_doors::commands",
    "what git ignores in it": "privacy/test_sources::import_skips_what_git_ignores"
    " privacy/test_sources::a_folder_loses_excluded_and_ignored",
    "leaves the file as you typed it": "privacy/test_typed_files::the_public_part_is_committed",
    "updates, renames or pulls": "privacy/test_typed_files::the_passage_survives_an_update"
    " privacy/test_typed_files::the_passage_follows_a_rename"
    " privacy/test_typed_files::a_teammates_edit_arrives",
    "Commit later edits": "privacy/test_typed_files::later_edits_are_still_committed",
    "a file with only the passages": "privacy/test_typed_files::removing_the_page",
    "runs to the end of the file": "privacy/test_sources::a_document_loses",
    "even by name": "privacy/test_typed_files::a_wholly_private_file",
    "A Word file, PDF or mail": "privacy/test_sources::an_encoded_document",
    "is no longer injected once": "privacy/test_derived::an_answer_goes_with",
    "follows its pages": "privacy/test_derived::an_exported_block_follows",
    "A document's summary goes": "privacy/test_derived::a_documents_summary",
    "generated summary goes": "privacy/test_derived::a_generated_summary",
    "erases the text from history": "features/sync/test_forget::text_goes_from_history",
    "erases the answers": "privacy/test_derived::forgetting_a_removed_page",
    "Injected as a claim": "features/edit/test_remember::an_agents_words_are_a_claim",
    "Not injected until you accept": "features/ingest/test_documents::pages_from_the_web",
    "Read only with approval": "features/query/test_show::a_source_needs_approval",
    "stopped by a hook": "hook/test_asking::the_person_is_asked"
    " e2e/test_agents::with_the_plugin_alone",
    "Cannot run a command": "features/sync/test_pull::pulled_settings_choose_nothing"
    " features/sync/test_pull::files_that_could_run"
    " features/sync/test_pull::a_tree_with_a_hostile_path",
    "points out changed rules": "features/sync/test_pull::changed_rules_and_prompts",
}
DECISION = "We decided to store invoice totals as integer cents."


def test_the_page_makes_these_promises_and_their_tests_exist():
    page = " ".join((TESTS.parent / "docs/privacy.md").read_text().split())
    assert [words for words in PROMISES if words not in page] == []
    named = re.findall(r"(\S+)::(\S+)", " ".join(PROMISES.values()))
    sources = {file: (TESTS / f"{file}.py").read_text() for file, _ in named}
    assert [name for file, name in named if f"def test_{name}" not in sources[file]] == []


def test_offline_kb_opens_no_connection(ws, kb, tmp_path, monkeypatch):
    for name in ("socket.connect", "socket.sendto", "getaddrinfo"):
        monkeypatch.setattr(f"socket.{name}", lambda *to: pytest.fail(f"sent {to}"))
    session = transcripts.append(tmp_path / "s.jsonl", transcripts.user(DECISION))
    commands = (
        ["capture", session],
        ["compile"],
        ["ask", "invoice totals"],
        ["worker"],
        ["status"],
    )
    assert [kb(*command).code for command in commands] == [0] * len(commands)
    assert "integer cents" in hooks.start()


def test_a_model_gets_commands_and_errors_without_their_secrets(ws, kb, tmp_path, monkeypatch):
    script = script_model(monkeypatch, tmp_path, [transcripts.note_answer()])
    failed = transcripts.command("psql postgres://app:hunter2pass@db/shop", "error: no role app", 1)
    kb("capture", transcripts.append(tmp_path / "s.jsonl", transcripts.user(DECISION), *failed))
    prompt = script.requests[0]["prompt"]
    assert all(text in prompt for text in (DECISION, "psql postgres://", "error: no role app"))
    assert "hunter2pass" not in prompt


def test_a_prompt_leaves_no_trace_in_the_record_of_what_was_shown(ws, kb):
    kb("remember", DECISION)
    assert "integer cents" in hooks.prompt("Zorblatt asks. How do we store invoice totals?")
    assert not traces("zorblatt", ws.vault, ws.places.state, ws.places.cache)


def test_a_question_is_not_committed_with_its_answer(ws, kb, tmp_path, monkeypatch):
    kb("remember", DECISION, "--title", "Totals")
    kb("remember", "Invoice totals are printed with two decimals.", "--title", "Printing")
    claims = [
        {"text": "Totals are cents.", "page": "totals", "quote": "as integer cents"},
        {"text": "They show two decimals.", "page": "printing", "quote": "with two decimals"},
    ]
    answer = {"known": True, "claims": claims, "new_insight": True, "title": "Cents and decimals"}
    script_model(monkeypatch, tmp_path, [answer])
    kb("ask", "How do I explain invoice totals to Zorblatt?")
    assert "wiki/cents-and-decimals.md" in ws.head()
    assert not traces("zorblatt", ws.vault)


def test_a_push_sends_one_branch_with_no_setting_or_proposal_and_a_clone_fetches_it(
    tmp_path, kb, monkeypatch
):
    team = Team(tmp_path)
    ann = team.join("ann")
    monkeypatch.chdir(ann.code_root)
    kb("config", "model", "zorblatt")
    kb("remember", DECISION, "--title", "Totals")
    change = {"reason": "Correct it", "pages": [{"page": "totals", "text": "Zorblatt."}]}
    assert kb("submit", stdin=json.dumps(change)).code == 4
    assert kb("push").code == 0
    refs = git(team.remote, "for-each-ref", "--format=%(refname:short)")
    assert refs.split() == ["kb/memory", "main"]
    assert not traces("zorblatt", team.remote)
    assert traces("integer cents", team.clone("stranger"))
