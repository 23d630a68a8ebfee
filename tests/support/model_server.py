"""A scripted loopback server that speaks the Anthropic, OpenAI and Gemini APIs.

Each request is answered by one step:

    {"text": "..."}                     a plain reply
    {"tool": name, "input": {...}}      a tool call
    {"calls": [...]}                    several tool calls in one reply
    {"json": {...}}                     structured output, in the form that the request asked for
    {"status": 429, "message": "..."}   an error, with optional "type" and "headers"

A step may also set "stop" (the stop reason), "tokens" (input tokens), "usage" and "sleep".
The step comes from `respond(body)`, else from `scripts[name]` if a user turn holds `SCRIPT:name`,
else from `steps`. With none left, the reply is "done".
"""

import itertools
import json
import re
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

OUTPUT_TOKENS = 50
_ids = itertools.count(1)


@dataclass(frozen=True)
class Received:
    method: str
    path: str
    headers: dict  # Names are in lower case.
    body: dict

    @property
    def text(self):
        """The whole request, for asserting on what the model was shown."""
        return json.dumps(self.body, ensure_ascii=False)


class ModelServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.scripts = {}
        self.steps = []
        self.respond = lambda body: None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def posts(self):
        """The requests that asked for a completion."""
        return [r for r in self.requests if r.method == "POST" and not _counts_tokens(r.path)]

    def handle_error(self, *_):
        """Clients drop their keep-alive connections when they exit."""

    def next_step(self, body, turns):
        if step := self.respond(body):
            return step
        if "detailed summary of the conversation" in json.dumps(turns[-2:]):
            return {"text": "<analysis>x</analysis><summary>The work so far.</summary>"}
        asked = json.dumps([turn for turn in turns if turn.get("role") == "user"])
        names = re.findall(r"SCRIPT:(\w+)", asked)
        queue = self.scripts.get(names[-1], self.steps) if names else self.steps
        return queue.pop(0) if queue else {"text": "done"}


@pytest.fixture
def model_server():
    with ModelServer() as server:
        yield server


def _counts_tokens(path):
    return path.partition("?")[0].endswith(("count_tokens", ":countTokens"))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._record({})
        self._send({}, 404)

    do_HEAD = do_GET

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        self._record(body)
        if _counts_tokens(self.path):
            return self._send({"input_tokens": 100, "totalTokens": 100})
        path = self.path.partition("?")[0]
        route = next((route for end, route in _ROUTES.items() if path.endswith(end)), None)
        if route is None:
            return self._send({}, 404)
        turns_key, api = route
        step = self.server.next_step(body, body[turns_key])
        time.sleep(step.get("sleep", 0))
        if "status" in step:
            error = {"type": step.get("type", "api_error"), "message": step.get("message", "error")}
            return self._send(
                {"type": "error", "error": error}, step["status"], step.get("headers")
            )
        return self._send(api(body, _structured(body, step), next(_ids)))

    def _record(self, body):
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(Received(self.command, self.path, headers, body))

    def _send(self, reply, status=200, headers=None):
        """Send a dict as JSON, and a list as a stream of events."""
        is_stream = isinstance(reply, list)
        data = ("".join(map(_event, reply)) if is_stream else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("content-type", "text/event-stream" if is_stream else "application/json")
        self.send_header("content-length", str(len(data)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)


def _event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _structured(body, step):
    if "json" not in step:
        return step
    if any(tool.get("name") == "StructuredOutput" for tool in body.get("tools", ())):
        return {**step, "tool": "StructuredOutput", "input": step["json"]}
    return {**step, "text": json.dumps(step["json"])}


def _calls(step):
    return [step] if "tool" in step else step.get("calls", [])


def _anthropic(body, step, number):
    blocks = [{"type": "text", "text": step["text"]}] if "text" in step else []
    for each in _calls(step):
        call = {"id": f"toolu_{next(_ids):06}", "name": each["tool"], "input": each["input"]}
        blocks.append({"type": "tool_use", **call})
    ending = {
        "stop_reason": step.get("stop", "tool_use" if _calls(step) else "end_turn"),
        "stop_sequence": None,
    }
    usage = {
        "input_tokens": step.get("tokens", 1000),
        "output_tokens": OUTPUT_TOKENS,
        "cache_creation_input_tokens": 0,
        "cache_read_input_tokens": 0,
        **step.get("usage", {}),
    }
    message = {"id": f"msg_{number:06}", "type": "message", "role": "assistant"}
    message |= {"model": body["model"], "content": blocks, "usage": usage, **ending}
    if not body.get("stream"):
        return message
    events = [{"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": start},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    last = {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}}
    return [*events, last, {"type": "message_stop"}]


def _response_item(step):
    number = next(_ids)
    if "tool" not in step:
        content = [{"type": "output_text", "text": step["text"]}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(step["input"], str):
        item = {"type": "custom_tool_call", "input": step["input"]}
    else:
        item = {"type": "function_call", "arguments": json.dumps(step["input"])}
    if "tool" in step:
        item |= {"call_id": f"call_{number}", "name": step["tool"]}
    if "namespace" in step:
        item["namespace"] = step["namespace"]
    return {"id": f"item_{number}", **item}


def _responses(body, step, number):
    items = [_response_item(each) for each in _calls(step) or [step]]
    tokens = step.get("tokens", 1000)
    usage = {"input_tokens": tokens, "output_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = tokens + OUTPUT_TOKENS
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


def _chat(body, step, number):
    message = {"role": "assistant", "content": step["text"]}
    return {
        "id": f"chatcmpl_{number}",
        "model": body.get("model", "scripted"),
        "choices": [{"index": 0, "message": message, "finish_reason": step.get("stop", "stop")}],
        "usage": {"prompt_tokens": step.get("tokens", 1000), "completion_tokens": OUTPUT_TOKENS},
    }


def _gemini(body, step, number):
    calls = [{"name": each["tool"], "args": each["input"]} for each in _calls(step)]
    parts = [{"functionCall": call} for call in calls] or [{"text": step["text"]}]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP", "index": 0}
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": OUTPUT_TOKENS}
    usage["totalTokenCount"] = 1000 + OUTPUT_TOKENS
    return {"candidates": [candidate], "usageMetadata": usage}


_ROUTES = {
    "/messages": ("messages", _anthropic),
    "/responses": ("input", _responses),
    "/chat/completions": ("messages", _chat),
    ":generateContent": ("contents", _gemini),
    ":streamGenerateContent": ("contents", lambda *args: [_gemini(*args)]),
}
