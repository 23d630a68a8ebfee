"""Through the real SDK, against a loopback server."""

import base64
import json
import struct
import time
import zlib

import pytest

from kbgit.llm import anthropic_api
from kbgit.llm.answers import obtain
from kbgit.llm.call import Options
from kbgit.llm.errors import NoAnswer, RateLimited, TimedOut, Unavailable
from tests.support import model_server


@pytest.fixture
def send(server, call, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "chosen")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "stray")

    def send_steps(*steps):
        server.steps = list(steps)
        return anthropic_api.send(call, Options("claude-sonnet-4-6", endpoint=server.url))

    return send_steps


def test_structured_output_with_a_cached_system_prompt_and_cost_from_usage(send, server, call):
    usage = {"cache_creation_input_tokens": 2000, "cache_read_input_tokens": 10_000}
    reply = send({"json": {"word": "hello"}, "usage": usage})
    (request,) = server.posts
    assert (json.loads(reply.text), reply.problem) == ({"word": "hello"}, "")
    assert reply.cost == pytest.approx((1000 * 3 + 2000 * 3.75 + 10_000 * 0.3 + 50 * 15) / 1e6)
    assert request.body["output_config"]["format"]["schema"] == call.schema
    assert request.body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert "tools" not in request.body
    assert "chosen" in str(request.headers)
    assert "stray" not in str(request.headers)


@pytest.mark.parametrize(("stop", "problem"), [("max_tokens", "cut off"), ("refusal", "declined")])
def test_an_unfinished_answer_is_refused_even_if_it_parses(send, stop, problem):
    reply = send({"json": {"word": "hel"}, "stop": stop})
    assert problem in reply.problem
    assert reply.cost > 0


@pytest.mark.parametrize(
    ("status", "kind"),
    [(401, Unavailable), (400, NoAnswer), (429, RateLimited), (500, Unavailable)],
)
def test_errors_say_whether_to_go_on(send, status, kind):
    with pytest.raises(kind):
        send({"status": status, "headers": {"x-should-retry": "false"}})


def test_thinking_that_used_up_the_limit_gets_more_room_and_less_effort(send, server, call):
    server.steps = [{"text": "", "stop": "max_tokens"}, {"json": {"word": "hello"}}]
    options = Options("claude-sonnet-5-6", endpoint=server.url)
    obtain(lambda asked: anthropic_api.send(asked, options), call, None)
    asked = [(r.body["output_config"]["effort"], r.body["max_tokens"]) for r in server.posts]
    assert asked == [("medium", 16_000), ("low", 32_000)]


def test_a_model_with_no_effort_levels_is_asked_without_one(send, server):
    refusal = {"status": 400, "message": "This model does not support the effort parameter."}
    assert send(refusal, {"text": "{}"}).text == "{}"
    assert "effort" not in server.posts[1].body["output_config"]


def test_a_stream_that_only_pings_times_out(send, server, call, monkeypatch):
    def ping_for_ever(handler, *_):
        handler.send_response(200)
        handler.send_header("content-type", "text/event-stream")
        handler.end_headers()
        while True:
            handler.wfile.write(b'event: ping\ndata: {"type": "ping"}\n\n')
            time.sleep(0.02)

    monkeypatch.setattr(model_server._Handler, "_send", ping_for_ever)
    with pytest.raises(TimedOut):
        anthropic_api.send(call, Options("claude-sonnet-5-6", endpoint=server.url, timeout=0.5))


def test_a_gateways_credentials_go_to_it_alone(server, elsewhere, call, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "secret-token")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret-key")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Team: secret-header")
    anthropic_api.send(call, Options("claude-sonnet-5-6"))
    headers = server.posts[0].headers
    assert (headers["authorization"], headers["x-team"]) == ("Bearer secret-token", "secret-header")
    assert "x-api-key" not in headers

    other = Options("claude-sonnet-5-6", endpoint=elsewhere.url)
    with pytest.raises(Unavailable, match="no API key for"):
        anthropic_api.check(other)
    monkeypatch.setenv("KB_API_KEY", "ours")
    anthropic_api.send(call, other)
    assert "ours" in str(elsewhere.posts[0].headers)
    assert "secret" not in str(elsewhere.posts[0].headers)


def test_vertex(server, call, monkeypatch):
    monkeypatch.setenv("KB_API_KEY", "dummy")
    options = Options("claude-sonnet-5-6", endpoint=f"{server.url}/v1", provider="vertex")
    with pytest.raises(Unavailable, match="needs a region"):
        anthropic_api.check(options)
    monkeypatch.setenv("CLOUD_ML_REGION", "global")
    monkeypatch.setenv("ANTHROPIC_VERTEX_PROJECT_ID", "shop")
    monkeypatch.setitem(model_server._ROUTES, ":streamRawPredict", ("messages", cloud_events))
    server.steps = [{"json": {"word": "hello"}}]
    anthropic_api.check(options)
    assert json.loads(anthropic_api.send(call, options).text) == {"word": "hello"}
    (request,) = server.posts
    assert request.path.startswith("/v1/projects/shop/locations/global/publishers/anthropic/")
    assert request.headers["authorization"] == "Bearer dummy"


def test_bedrock(server, call, monkeypatch):
    pytest.importorskip("botocore", reason="needs the bedrock extra")

    def send_frames(handler, events):
        data = b"".join(map(bedrock_frame, events))
        handler.send_response(200)
        handler.send_header("content-type", "application/vnd.amazon.eventstream")
        handler.send_header("content-length", str(len(data)))
        handler.end_headers()
        handler.wfile.write(data)

    monkeypatch.setenv("KB_API_KEY", "dummy")
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    monkeypatch.setitem(model_server._ROUTES, "-response-stream", ("messages", cloud_events))
    monkeypatch.setattr(model_server._Handler, "_send", send_frames)
    server.steps = [{"json": {"word": "hello"}}]
    options = Options("anthropic.claude-sonnet-5-6", endpoint=server.url, provider="bedrock")
    anthropic_api.check(options)
    reply = anthropic_api.send(call, options)
    assert json.loads(reply.text) == {"word": "hello"} and reply.cost > 0
    (request,) = server.posts
    assert request.path == "/model/anthropic.claude-sonnet-5-6/invoke-with-response-stream"
    assert request.headers["authorization"] == "Bearer dummy"


def cloud_events(body, step, number):
    """A cloud takes the model's name from the address."""
    return model_server._anthropic({**body, "model": "claude", "stream": True}, step, number)


def bedrock_frame(event):
    """One message of AWS's binary event stream."""
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    headers = b"".join(
        bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value
        for name, value in ((b":message-type", b"event"), (b":event-type", b"chunk"))
    )
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return message + struct.pack(">I", zlib.crc32(message))


@pytest.mark.parametrize("path", ["/v1", "/v1/", "/v1/messages"])
def test_an_endpoint_may_end_with_the_apis_own_path(server, call, monkeypatch, path):
    monkeypatch.setenv("KB_API_KEY", "dummy")
    anthropic_api.send(call, Options("claude-sonnet-5-6", endpoint=f"{server.url}/proxy{path}"))
    assert server.posts[0].path == "/proxy/v1/messages"


def test_bedrock_needs_its_own_id_for_the_model():
    pytest.importorskip("botocore", reason="needs the bedrock extra")
    with pytest.raises(Unavailable, match="its own ids"):
        anthropic_api.check(Options(anthropic_api.DEFAULT_MODEL, provider="bedrock"))
