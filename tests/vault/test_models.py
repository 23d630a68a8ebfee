import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kbgit.base.errors import KbError
from kbgit.features.compile.run import compile_sources
from kbgit.llm.errors import NoAnswer, OutOfCredit, Paused, Unavailable
from kbgit.vault.models import check_backend, estimate_cost, model_for
from kbgit.vault.spend import spend
from kbgit.wiki.model import TEXT, record
from tests.support.compiling import add_note
from tests.support.model_server import ModelServer
from tests.support.scripted import script_model
from tests.support.vaults import write_files

SCHEMA = record(word=TEXT)
HELLO = {"word": "hello"}


def ask(ws, unattended=False, prompt="Say hello."):
    return model_for(ws, unattended).ask("compile", prompt, SCHEMA)


@pytest.fixture
def server(ws, monkeypatch):
    with ModelServer() as started:
        monkeypatch.setenv("KB_BACKEND", "openai")
        monkeypatch.setenv("KB_ENDPOINT", started.url)
        yield started


def test_a_key_in_the_shell_or_the_project_chooses_nothing(ws, project, server, monkeypatch):
    monkeypatch.delenv("KB_BACKEND")
    for name in ("ANTHROPIC", "OPENAI"):
        monkeypatch.setenv(f"{name}_API_KEY", "stray")
        monkeypatch.setenv(f"{name}_BASE_URL", server.url)
    write_files(project, {".env": "KB_BACKEND=anthropic\nANTHROPIC_API_KEY=stray\n"})
    add_note(ws, 1, ("rule", "Never push to main."))
    assert compile_sources(ws).pages
    assert (model_for(ws), server.requests, estimate_cost(ws, 10**6)) == (None, [], 0)


def test_a_key_in_dot_env_is_not_read_even_for_the_chosen_back_end(
    ws, project, server, monkeypatch
):
    monkeypatch.setenv("KB_BACKEND", "anthropic")
    write_files(project, {".env": "ANTHROPIC_API_KEY=stray\n"})
    assert "no API key" in check_backend(ws)
    with pytest.raises(Unavailable):
        ask(ws)
    assert server.requests == []


def test_spend_is_recorded_for_bad_answers_too_and_capped_for_the_worker(ws, server):
    ws.settings.set("input_price", "1000")
    server.steps = [{"text": "what?"}, {"json": HELLO}, {"json": HELLO}]
    assert ask(ws, unattended=True) == HELLO
    assert (spend(ws).today_calls, spend(ws).today_cost) == (2, 2.0)
    with pytest.raises(Paused, match=r"cap of \$2.00"):
        ask(ws, unattended=True)
    assert ask(ws) == HELLO


def test_the_cap_is_for_one_day_and_a_damaged_record_is_passed_over(ws, server):
    old = "2020-01-01T00:00:00Z\tworker\t9.5\tcompile\tm\n\x00garbage\n2020\tworker\tnan\tx\ty\n"
    write_files(Path(ws.places.in_state("spend")), {"2020-01-01.tsv": old, "paused-until": ""})
    server.steps = [{"json": HELLO}]
    assert ask(ws, unattended=True) == HELLO
    assert (spend(ws).total_cost, spend(ws).today_cost) == (9.5, 0)


def test_a_rate_limit_pauses_the_worker_until_a_call_succeeds(ws, server):
    server.steps = [{"status": 429, "headers": {"retry-after": "600"}}, {"json": HELLO}]
    for _ in range(2):
        with pytest.raises(Paused):
            ask(ws, unattended=True)
    assert len(server.posts) == 1
    assert spend(ws).paused.startswith("rate limited until")
    assert ask(ws) == HELLO
    assert not spend(ws).paused


@pytest.mark.parametrize("backend", ["openai", "anthropic"])
@pytest.mark.parametrize(
    "refusal",
    [
        {"status": 400, "message": "Your credit balance is too low to access the API."},
        {"status": 400, "message": "You have reached your specified workspace API usage limits."},
        {"status": 402, "message": "Top up to go on."},
        {"status": 429, "type": "insufficient_quota", "message": "See your plan."},
    ],
)
def test_an_empty_account_pauses_the_worker_which_says_why_and_resumes(
    ws, server, monkeypatch, backend, refusal
):
    monkeypatch.setenv("KB_BACKEND", backend)
    monkeypatch.setenv("KB_API_KEY", "dummy")
    ws.settings.set("daily_calls", "1")
    server.steps = [{**refusal, "headers": {"x-should-retry": "false"}}, {"json": HELLO}]
    with pytest.raises(OutOfCredit):
        ask(ws, unattended=True)
    with pytest.raises(Paused, match="no credit left"):
        ask(ws, unattended=True)
    assert len(server.posts) == 1
    assert refusal["message"] in spend(ws).paused
    later = time.time() + 16 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert ask(ws, unattended=True) == HELLO


def test_a_pause_ends_with_a_change_of_back_end(ws, server, monkeypatch, tmp_path):
    server.steps = [{"status": 402}]
    with pytest.raises(OutOfCredit):
        ask(ws, unattended=True)
    script_model(monkeypatch, tmp_path, [HELLO])
    assert ask(ws, unattended=True) == HELLO


def test_calls_made_at_once_stay_within_the_cap(ws, server):
    ws.settings.set("daily_calls", "3")
    server.respond = lambda body: {"json": HELLO, "sleep": 0.2}
    with ThreadPoolExecutor(8) as pool:
        errors = [call.exception() for call in [pool.submit(ask, ws, True) for _ in range(8)]]
    assert sum(isinstance(error, Paused) for error in errors) == 5
    assert len(server.posts) == spend(ws).today_calls == 3


def test_secrets_are_masked_before_the_model(ws, server):
    server.steps = [{"json": HELLO}]
    ask(ws, prompt="export DB_PASSWORD=hunter2hunter2")
    assert "hunter2" not in server.posts[0].text


def test_the_vault_overrides_a_prompt_but_not_through_a_link(ws, monkeypatch, tmp_path):
    script = script_model(monkeypatch, tmp_path, [HELLO])
    override = ws.vault / "prompts" / "compile.md"
    write_files(ws.vault, {"prompts/compile.md": b"\xef\xbb\xbfBe brief.\r\n"})
    ask(ws)
    override.rename(tmp_path / "private")
    override.symlink_to(tmp_path / "private")
    ask(ws)
    assert script.requests[0] == {
        "task": "compile",
        "system": "Be brief.",
        "prompt": "Say hello.",
        "schema": SCHEMA,
    }
    assert script.requests[1]["system"].startswith("You keep the wiki")


def test_a_command_is_marked_as_a_child(ws, monkeypatch):
    monkeypatch.setenv("KB_BACKEND", "command")
    monkeypatch.setenv("KB_COMMAND", """printf '{"word": "%s"}' "$KB_CHILD" """)
    assert ask(ws) == {"word": "1"}
    assert "KB_CHILD" not in os.environ


@pytest.mark.parametrize(
    ("command", "kind", "message"),
    [
        ("", Unavailable, "no program"),
        ("no-such-program", Unavailable, "not found"),
        ("echo out of memory >&2; exit 1", NoAnswer, "out of memory"),
        ("echo 'HTTP 429: insufficient_quota' >&2; exit 1", OutOfCredit, "no credit"),
        ("exit 75", Paused, "rate limited"),
        ("sleep 60 & sleep 60", NoAnswer, "no answer within"),
    ],
)
def test_a_failing_command_names_its_cause(ws, monkeypatch, command, kind, message):
    monkeypatch.setenv("KB_BACKEND", "command")
    monkeypatch.setenv("KB_COMMAND", command)
    if "sleep" in command:
        ws.settings.set("model_timeout", "0.2")
    with pytest.raises(KbError, match=message) as raised:
        ask(ws)
    assert isinstance(raised.value, kind)
    assert raised.value.hint


@pytest.mark.parametrize("command", ["echo bad key {} >&2; exit 1", "echo {}"])
def test_a_key_that_the_back_end_echoes_is_masked(ws, kb, monkeypatch, command):
    key = "ghp_" + "a1B2" * 9
    monkeypatch.setenv("KB_BACKEND", "command")
    monkeypatch.setenv("KB_COMMAND", command.format(key))
    add_note(ws, 1, ("rule", "Never push to main."))
    for said in (kb("compile").err, kb("status").out):
        assert ("[REDACTED]" in said, key in said) == (True, False)
