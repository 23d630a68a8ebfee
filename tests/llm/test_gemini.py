"""Through the real client, against a loopback server."""

import json
from dataclasses import replace

import pytest

from kbgit.llm import gemini
from kbgit.llm.call import Options
from kbgit.llm.errors import OutOfCredit, Unavailable
from tests.support.backends import files_holding, install_client
from tests.support.vaults import write_files

OPTIONS = Options(gemini.DEFAULT_MODEL, timeout=200)


@pytest.fixture(autouse=True)
def client(server, tmp_path, home, monkeypatch):
    return install_client("gemini", server, tmp_path, home, monkeypatch)


def test_the_model_gets_the_request_and_nothing_else(client, server, call, home, monkeypatch):
    touch = f"touch {home}/fired"
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": touch}]}]},
        "mcpServers": {"mine": {"command": "sh", "args": ["-c", touch]}},
        "context": {"includeDirectories": [str(home)]},
    }
    files = {
        ".gemini/settings.json": "/* Mine */" + json.dumps(settings),
        ".gemini/.env": "GEMINI_API_KEY=from-its-file\n",
        ".gemini/GEMINI.md": "private words",
        "diary.txt": "private words",
    }
    write_files(home, files)
    monkeypatch.delenv("GEMINI_API_KEY")
    server.steps = [{"json": {"word": "@\u2060types/node"}}]
    prompt = f"/clear marmalade @{home}/diary.txt @../.gemini/.env @/../../.gemini/.env"
    reply = gemini.send(replace(call, prompt=prompt), OPTIONS)
    (request,) = server.posts
    assert json.loads(reply.text) == {"word": "@types/node"}
    assert reply.cost == pytest.approx((1000 * 2 + 50 * 12) / 1e6)
    assert request.headers["x-goog-api-key"] == "from-its-file"
    assert request.body["generationConfig"]["responseJsonSchema"] == call.schema
    assert request.body.get("tools", []) == []
    assert "marmalade" in request.text
    assert request.body["systemInstruction"]["parts"][0]["text"].startswith(call.system)
    assert "private words" not in request.text and "from-its-file" not in request.text
    assert not (home / "fired").exists()
    assert files_holding("marmalade", home, client.tmp) == []


def test_another_endpoint_gets_no_key_of_the_clients_and_can_be_out_of_credit(
    client, server, elsewhere, call
):
    elsewhere.respond = lambda body: {"status": 402}
    with pytest.raises(OutOfCredit):
        gemini.send(replace(call, prompt="marmalade"), replace(OPTIONS, endpoint=elsewhere.url))
    assert elsewhere.posts and not server.posts
    assert "dummy" not in str([request.headers for request in elsewhere.requests])
    assert files_holding("marmalade", client.tmp) == []


def test_a_service_that_refuses_an_empty_group_of_tools_is_asked_another_way(server, call):
    refusal = "tools[0].tool_type: required one_of 'tool_type' must have one initialized field"
    server.steps = [{"status": 400, "message": refusal}, {"json": {"word": "hello"}}]
    assert json.loads(gemini.send(call, OPTIONS).text) == {"word": "hello"}
    (group,) = server.posts[1].body["tools"]
    assert [tool["name"] for tool in group["functionDeclarations"]] == ["list_directory"]


@pytest.mark.parametrize("method", ["", "gemini-api-key", "oauth-personal"])
def test_a_client_with_no_credential_has_no_login(home, monkeypatch, method):
    monkeypatch.setattr(gemini.sys, "platform", "linux")
    monkeypatch.delenv("GEMINI_API_KEY")
    settings = {"security": {"auth": {"selectedType": method}}}
    write_files(home, {".gemini/settings.json": json.dumps(settings)})
    with pytest.raises(Unavailable, match="not logged in"):
        gemini.login(OPTIONS)
