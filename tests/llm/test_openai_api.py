import json
import os
import socket
import subprocess
import time
import urllib.request
from dataclasses import replace

import pytest

from kbgit.base.errors import KbError
from kbgit.llm import openai_api
from kbgit.llm.answers import obtain
from kbgit.llm.call import Call, Options
from kbgit.llm.errors import TimedOut, Unavailable
from kbgit.wiki.model import one_of, record
from tests.support import model_server


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_asks_for_the_schema_at_any_spelling_of_the_endpoint(server, call, ending):
    server.steps = [{"json": {"word": "hello"}}]
    reply = openai_api.send(call, Options(endpoint=server.url + ending))
    (request,) = server.posts
    assert (json.loads(reply.text), reply.cost) == ({"word": "hello"}, 0)
    assert request.path == "/v1/chat/completions"
    assert request.body["response_format"]["json_schema"]["schema"] == call.schema


def test_a_key_goes_only_to_the_server_that_it_was_set_for(server, call, monkeypatch):
    for name, value in [
        ("OPENAI_API_KEY", "a"),
        ("OPENAI_BASE_URL", server.url),
        ("KB_API_KEY", "b"),
    ]:
        monkeypatch.setenv(name, value)
        openai_api.send(call, Options(endpoint=server.url))
    sent = [request.headers.get("authorization") for request in server.posts]
    assert sent == [None, "Bearer a", "Bearer b"]


def test_a_cut_off_answer_and_a_slow_one(server, call):
    server.steps = [{"text": "{}", "stop": "length"}, {"text": "{}", "sleep": 2}]
    assert "cut off" in openai_api.send(call, Options(endpoint=server.url)).problem
    with pytest.raises(TimedOut):
        openai_api.send(call, Options(endpoint=server.url, timeout=0.1))


def test_a_stream_that_is_stopped_is_still_paid_for(server, call, monkeypatch):
    events = [{"choices": [{"delta": {"content": "again and "}}]}] * 100
    monkeypatch.setitem(model_server._ROUTES, "/chat/completions", ("messages", lambda *_: events))
    reply = openai_api.send(call, Options(endpoint=server.url, output_price=1))
    assert "repeating" in reply.problem and reply.cost > 0


def test_a_service_that_refuses_to_stream_is_asked_plainly(server, call):
    server.steps = [{"status": 400, "message": "cannot stream this model"}, {"text": "{}"}]
    assert openai_api.send(call, Options(endpoint=server.url)).text == "{}"
    asked = [(r.body.get("stream"), r.body.get("return_progress")) for r in server.posts]
    assert asked == [(True, True), (None, None)]


@pytest.mark.parametrize("ending", ["", "/chat/completions"])
def test_an_azure_deployment_of_a_reasoning_model(server, call, monkeypatch, ending):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
    refusal = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    server.steps = [{"status": 400, "message": refusal}, {"text": "{}"}]
    options = Options(endpoint=f"{server.url}/openai/deployments/ours{ending}?api-version=2026-01")
    openai_api.check(options)
    assert openai_api.send(call, options).text == "{}"
    request = server.posts[1]
    assert request.path == "/openai/deployments/ours/chat/completions?api-version=2026-01"
    assert request.headers["api-key"] == "azure-key"
    assert "max_tokens" not in request.body and request.body["max_completion_tokens"]


def test_an_answer_that_thinking_cut_off_is_asked_for_with_more_room(server, call):
    server.steps = [{"text": "", "stop": "length"}, {"json": {"word": "hello"}}]
    obtain(lambda asked: openai_api.send(asked, Options(endpoint=server.url)), call, None)
    first, second = (request.body for request in server.posts)
    assert second["max_tokens"] > first["max_tokens"]
    assert second["reasoning_effort"] == "low"


@pytest.mark.parametrize(
    ("words", "read"), [(9000, 4096), (4500, 4095), (3000, 2050), (9000, 3000)]
)
def test_a_prompt_that_the_server_cut_is_refused(server, call, words, read):
    server.respond = lambda body: {"json": {"word": "hello"}, "tokens": read}
    long_call = replace(call, prompt="word " * words)
    with pytest.raises(KbError, match="the server cut"):
        obtain(lambda asked: openai_api.send(asked, Options(endpoint=server.url)), long_call, None)


def test_a_whole_prompt_is_not_taken_for_a_cut_one(server, call):
    server.steps = [{"json": {"word": "hello"}, "tokens": read} for read in (4096, 4130)]
    long_call = replace(call, prompt="слово " * 3000)
    options = Options(endpoint=server.url)
    assert obtain(lambda asked: openai_api.send(asked, options), long_call, None)


def test_a_server_that_is_down_or_is_something_else(server, call):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable, match="no answer from"):
            openai_api.send(call, Options(endpoint=f"http://127.0.0.1:{closed.getsockname()[1]}"))
    server.steps = [{"status": 200}]
    with pytest.raises(Unavailable, match="did not answer with a chat completion"):
        openai_api.send(call, Options(endpoint=server.url))


@pytest.mark.parametrize("endpoint", ["", "localhost:8080", "file:///tmp/x"])
def test_a_missing_or_odd_endpoint_is_refused_before_any_call(endpoint):
    with pytest.raises(Unavailable, match="endpoint"):
        openai_api.check(Options(endpoint=endpoint))


@pytest.fixture
def llama():
    program, model = (os.environ.get(f"KB_TEST_LLAMA_{name}") for name in ("SERVER", "MODEL"))
    if not (program and model):
        pytest.skip("needs KB_TEST_LLAMA_SERVER, and a GGUF file in KB_TEST_LLAMA_MODEL")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [program, "-m", model, "--host", "127.0.0.1", "--port", str(port), "--temp", "0"]
    with subprocess.Popen([*command, "-t", "1"], stderr=subprocess.DEVNULL) as process:
        try:
            while not _is_healthy(port):
                assert process.poll() is None, "llama-server exited"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def _is_healthy(port):
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
            return True
    except OSError:
        return False


def test_a_real_llama_server_keeps_to_the_schema(llama):
    call = Call(
        "quiz", "Answer the question.", "Is snow white?", record(verdict=one_of("aye", "nay"))
    )
    answer = obtain(lambda asked: openai_api.send(asked, Options(endpoint=llama)), call, None)
    assert answer in ({"verdict": "aye"}, {"verdict": "nay"})
