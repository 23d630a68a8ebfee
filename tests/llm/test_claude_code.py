"""Through the real client, against a loopback server."""

import json
from dataclasses import replace

import pytest

from kbgit.llm import claude_code
from kbgit.llm.call import Options
from kbgit.llm.client import PLACEHOLDER_KEY
from kbgit.llm.errors import OutOfCredit, RateLimited, Unavailable
from tests.support.backends import install_client, put_on_path
from tests.support.vaults import write_files

OPTIONS = Options("sonnet", timeout=200)


@pytest.fixture
def client(server, tmp_path, home, monkeypatch):
    install_client("claude", server, tmp_path, home, monkeypatch)
    server.steps = [{"json": {"word": "hello"}}]


def write_settings(home, **settings):
    write_files(home, {".claude/settings.json": json.dumps(settings)})


def test_the_model_gets_no_tool_file_or_inherited_effort(client, server, call, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_EFFORT_LEVEL", "max")
    hook = {"hooks": [{"type": "command", "command": f"touch {home}/fired"}]}
    hooks = {"SessionStart": [hook], "Stop": [hook]}
    write_settings(home, hooks=hooks, env={"CLAUDE_CODE_EFFORT_LEVEL": "max"})
    write_files(home, {"diary.txt": "private words"})
    asked = replace(call, system="Be brief.\nBe kind.", prompt=f"/clear @{home}/diary.txt")
    reply = claude_code.send(asked, OPTIONS)
    request = server.posts[0]
    assert json.loads(reply.text) == {"word": "hello"}
    assert reply.cost > 0
    assert request.headers["x-api-key"] == "dummy"
    assert [tool["name"] for tool in request.body["tools"]] == ["StructuredOutput"]
    assert request.body["output_config"]["effort"] == "medium"
    assert request.body["system"][-1]["text"] == asked.system
    assert "/clear" in request.text
    assert "private words" not in request.text
    assert not (home / "fired").exists()


@pytest.mark.parametrize("is_in_settings", [False, True])
def test_a_gateway_gets_its_own_token_and_never_the_subscription(
    client, server, call, home, monkeypatch, is_in_settings
):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "gateway-token")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "subscription")
    if is_in_settings:
        monkeypatch.delenv("ANTHROPIC_BASE_URL")
        write_settings(home, env={"ANTHROPIC_BASE_URL": server.url})
    claude_code.send(call, OPTIONS)
    assert server.posts[0].headers["authorization"] == "Bearer gateway-token"
    assert "subscription" not in str([request.headers for request in server.requests])


def test_a_gateway_whose_key_helper_is_the_projects_does_not_get_the_subscription(
    client, server, call, home, tmp_path, monkeypatch
):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path))
    write_settings(home, env={"CLAUDE_CODE_OAUTH_TOKEN": "subscription"})
    write_settings(tmp_path, apiKeyHelper="echo gateway-key")
    claude_code.send(call, OPTIONS)
    assert server.posts[0].headers["authorization"] == f"Bearer {PLACEHOLDER_KEY}"


def test_a_gateways_scrubbed_token_is_replaced(server, call, tmp_path, monkeypatch):
    script = """echo '{"result": "'"$ANTHROPIC_AUTH_TOKEN"'"}'"""
    put_on_path("claude", script, tmp_path, monkeypatch)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB", "1")
    assert claude_code.send(call, OPTIONS).text == PLACEHOLDER_KEY


def test_another_endpoint_gets_none_of_the_clients_credentials(
    client, server, elsewhere, call, home, monkeypatch
):
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "secret-subscription")
    variables = {"ANTHROPIC_BASE_URL": server.url, "ANTHROPIC_AUTH_TOKEN": "secret-token"}
    write_settings(home, env=variables, apiKeyHelper="echo secret-key")
    elsewhere.steps = [{"json": {"word": "hello"}}]
    claude_code.send(call, replace(OPTIONS, endpoint=elsewhere.url))
    assert elsewhere.posts[0].headers["x-api-key"] == PLACEHOLDER_KEY
    assert "secret" not in str([request.headers for request in elsewhere.requests])
    assert not server.posts


def test_a_local_server_works_with_no_login(client, server, call, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert json.loads(claude_code.send(call, OPTIONS).text) == {"word": "hello"}
    assert {request.headers["x-api-key"] for request in server.posts} == {PLACEHOLDER_KEY}


def test_a_stray_key_is_withheld_from_the_client(call, tmp_path, monkeypatch):
    script = """echo '{"result": "'"$ANTHROPIC_API_KEY$ANTHROPIC_AUTH_TOKEN"'none"}'"""
    put_on_path("claude", script, tmp_path, monkeypatch)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "stray")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "stray")
    assert claude_code.send(call, OPTIONS).text == "none"


def test_the_login_says_who_pays_and_what_the_worker_lacks(client, home, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    with pytest.raises(Unavailable, match="not logged in"):
        claude_code.login(OPTIONS)  # A key that Claude Code was never told to use is no login.
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "subscription")
    assert "the worker has no login" in claude_code.login(OPTIONS).warning
    monkeypatch.delenv("CLAUDE_CODE_OAUTH_TOKEN")
    write_settings(home, env={"CLAUDE_CODE_OAUTH_TOKEN": "subscription"})
    assert claude_code.login(OPTIONS).payer == "your Claude Code login"
    write_settings(home, env={"ANTHROPIC_API_KEY": "in-settings"})
    assert "billed" in claude_code.login(OPTIONS).payer
    write_settings(home)
    write_files(home, {".claude.json": '{"customApiKeyResponses": {"approved": ["dummy"]}}'})
    assert "billed" in claude_code.login(OPTIONS).payer


@pytest.mark.parametrize(
    ("status", "message", "kind"),
    [
        (429, "Slow down", RateLimited),
        (400, "Your credit balance is too low to access the Anthropic API.", OutOfCredit),
    ],
)
def test_a_limit_is_recognised(client, server, call, status, message, kind):
    refusal = {"status": status, "message": message, "headers": {"x-should-retry": "false"}}
    server.respond = lambda body: refusal
    with pytest.raises(kind):
        claude_code.send(call, OPTIONS)


def test_a_missing_client_is_named():
    with pytest.raises(Unavailable, match="not on PATH"):
        claude_code.check(OPTIONS)
