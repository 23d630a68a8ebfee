"""Through the real client, against a loopback server."""

import json
import os
import subprocess
from dataclasses import replace

import pytest
import tomlkit

from kbgit.llm import codex
from kbgit.llm.call import Options
from kbgit.llm.errors import NoAnswer, OutOfCredit, RateLimited, Unavailable
from tests.support.backends import codex_settings, files_holding, install_client
from tests.support.vaults import write_files

OPTIONS = Options(timeout=200)


@pytest.fixture(autouse=True)
def client(server, tmp_path, home, monkeypatch):
    return install_client("codex", server, tmp_path, home, monkeypatch)


def offered_tools(request):
    listed = [item for item in request.body["input"] if item["type"] == "additional_tools"]
    return [tool for each in (request.body, *listed) for tool in each.get("tools", ())]


@pytest.mark.parametrize("model", ["", "a-deployment-of-ours"])
def test_the_model_gets_the_request_and_nothing_else(client, server, call, home, model):
    touch = f"touch {home}/fired"
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": touch}]}]}}
    settings = codex_settings(server) | {
        "developer_instructions": "private words",
        "model_reasoning_effort": "xhigh",
        "notify": ["sh", "-c", touch],
        "mcp_servers": {"mine": {"command": "sh", "args": ["-c", touch]}},
    }
    files = {
        ".codex/config.toml": tomlkit.dumps(settings),
        ".codex/hooks.json": json.dumps(hooks),
        ".codex/AGENTS.md": "private words",
        ".agents/skills/diary/SKILL.md": "---\nname: diary\ndescription: d\n---\nprivate words",
        "diary.txt": "private words",
    }
    write_files(home, files)
    server.steps = [{"json": {"word": "$\u2060diary"}}]
    asked = replace(call, prompt=f"/new marmalade $diary @{home}/diary.txt")
    reply = codex.send(asked, replace(OPTIONS, model=model))
    (request,) = server.posts
    assert json.loads(reply.text) == {"word": "$diary"}
    assert reply.cost == pytest.approx((1000 * 5 + 50 * 30) / 1e6)
    assert request.headers["authorization"] == "Bearer dummy"
    assert request.body["text"]["format"]["schema"] == call.schema
    assert request.body.get("reasoning", {}).get("effort") != "xhigh"
    assert offered_tools(request) == []
    assert "marmalade" in request.text and call.system in request.text
    assert "private words" not in request.text
    assert not (home / "fired").exists()
    assert files_holding("marmalade", home, client.tmp) == []


def test_the_login_is_used_where_it_belongs_and_nowhere_else(server, elsewhere, call, home):
    settings = codex_settings(server)
    provider = settings["model_providers"]["loopback"]
    del provider["env_key"]
    provider["requires_openai_auth"] = True
    write_files(home, {".codex/config.toml": tomlkit.dumps(settings)})
    with pytest.raises(Unavailable, match="not logged in"):
        codex.login(OPTIONS)
    write_files(home, {".codex/auth.json": '{"OPENAI_API_KEY": "secret-login"}'})
    assert "billed" in codex.login(OPTIONS).payer
    codex.send(call, OPTIONS)
    codex.send(call, replace(OPTIONS, endpoint=f"{elsewhere.url}/v1"))
    assert server.posts[0].headers["authorization"] == "Bearer secret-login"
    assert "authorization" not in elsewhere.posts[0].headers


def test_a_login_that_codex_renews_reaches_the_users_own_file(home, tmp_path):
    write_files(home, {".codex/auth.json": '{"OPENAI_API_KEY": "old"}'})
    environment = codex._prepare_home(tmp_path, {}, OPTIONS)
    command = ["codex", "login", "--with-api-key"]
    subprocess.run(command, input=b"renewed", env=os.environ | environment, check=True)
    assert "renewed" in (home / ".codex/auth.json").read_text()


@pytest.mark.parametrize(
    ("step", "kind"),
    [
        ({"status": 429, "type": "insufficient_quota"}, OutOfCredit),
        ({"status": 402}, OutOfCredit),
        ({"status": 429}, RateLimited),
        ({"status": 400}, NoAnswer),
        ({"status": 401}, Unavailable),
        ({"status": 500}, Unavailable),
    ],
)
def test_errors_say_whether_to_go_on(server, call, step, kind):
    server.respond = lambda body: step
    with pytest.raises(kind) as raised:
        codex.send(call, OPTIONS)
    assert type(raised.value) is kind
