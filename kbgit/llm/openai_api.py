"""Any endpoint that speaks OpenAI's chat completions: llama.cpp, Ollama, vLLM, hosted services."""

import json
import os
import re
from typing import Any
from urllib.parse import urlsplit

from kbgit.llm.call import CUT_OFF, Call, Options, Reply, is_loopback
from kbgit.llm.chat_stream import LOOPING, read_stream
from kbgit.llm.errors import NoAnswer, TimedOut, Unavailable, brief, http_error
from kbgit.llm.prices import cost_of
from kbgit.local.tokens import count_tokens

DEFAULT_MODEL = ""
OPENAI = "https://api.openai.com/v1"
_CHECK_ENDPOINT = "check that the server is running, and `endpoint` in `kb config`"
_PROBLEMS = {
    "length": CUT_OFF,
    "content_filter": "the model declined to answer",
    LOOPING: "it kept repeating itself; say each thing once",
}
# Streamed, so that the timeout measures silence: a local model may write for many minutes.
_STREAMED = {"stream": True, "stream_options": {"include_usage": True}}
# Reading a long prompt can take as long as writing. With this, llama-server is not silent then.
_PROGRESS = {"return_progress": True}
# An answer quotes and restates its prompt. One that is far longer has lost its way.
_SPARE_CHARS = 3000
_CHARS_PER_PROMPT_CHAR = 8


def check(options: Options) -> None:
    endpoint = _endpoint(options)
    if not re.match(r"https?://[^/\s]+(/\S*)?$", endpoint):
        raise Unavailable(
            f"the endpoint {endpoint!r} is not an HTTP address",
            "set one such as `kb config endpoint http://127.0.0.1:8080/v1`",
        )
    if endpoint == OPENAI and not (options.model and _key(endpoint)):
        raise Unavailable(
            "the openai back end needs an endpoint, or a model and a key for OpenAI's own",
            "run `kb config endpoint URL`, or `kb config model NAME` and set OPENAI_API_KEY",
        )


def send(call: Call, options: Options) -> Reply:
    endpoint = _endpoint(options)
    # Local servers enforce the schema while sampling, but do not show it to the model.
    system = f"{call.system}\n\nAnswer with JSON in this schema:\n{json.dumps(call.schema)}"
    schema = {"name": re.sub(r"\W", "_", call.task), "strict": True, "schema": call.schema}
    body = {
        "model": options.model or "default",
        "messages": [
            {"role": "system", "content": system},
            {"role": "user", "content": call.prompt},
        ],
        "response_format": {"type": "json_schema", "json_schema": schema},
        "max_completion_tokens" if endpoint == OPENAI else "max_tokens": call.max_tokens,
    }
    most_chars = _SPARE_CHARS + _CHARS_PER_PROMPT_CHAR * len(call.prompt)
    streamed = body | _STREAMED | (_PROGRESS if is_loopback(endpoint) else {})
    try:
        text = _post(endpoint, streamed, options.timeout, most_chars)
    except NoAnswer as error:
        if not re.search("stream|return_progress", error.message, re.IGNORECASE):
            raise
        # Some services refuse to stream certain models, or structured output.
        text = _post(endpoint, body, options.timeout, most_chars)
    try:
        return _reply(json.loads(text), options, system + call.prompt)
    except (ValueError, LookupError, TypeError, AttributeError):
        shown = brief(_without_key(text, endpoint))
        raise Unavailable(
            f"{endpoint} did not answer with a chat completion: {shown}", _CHECK_ENDPOINT
        ) from None


def _reply(completion: dict[str, Any], options: Options, sent: str) -> Reply:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    text = str(choice["message"].get("content") or choice["message"].get("refusal") or "")
    # A stream that was stopped reports no usage, and still counts towards the daily cap.
    tokens = (
        usage.get("prompt_tokens") or count_tokens(sent),
        usage.get("completion_tokens") or count_tokens(text),
    )
    return Reply(
        text=text,
        cost=float(usage.get("cost") or cost_of(options, *tokens)),
        problem=_PROBLEMS.get(choice.get("finish_reason"), ""),
    )


def _post(endpoint: str, body: dict[str, Any], timeout: float, most_chars: int) -> str:
    import http.client
    import urllib.error
    import urllib.request

    request = urllib.request.Request(
        f"{endpoint}/chat/completions",
        json.dumps(body).encode(),
        {"Content-Type": "application/json", "User-Agent": "kb"},
    )
    if key := _key(endpoint):
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    proxies = urllib.request.ProxyHandler({} if is_loopback(endpoint) else None)
    try:
        with urllib.request.build_opener(proxies).open(request, timeout=timeout) as response:
            if response.headers.get_content_type() == "text/event-stream":
                return json.dumps(read_stream(response, most_chars, timeout))
            return str(response.read().decode(errors="replace"))
    except urllib.error.HTTPError as error:
        with error:
            detail = _without_key(error.read(2000).decode(errors="replace"), endpoint)
        raise http_error(
            "openai", error.code, detail, error.headers.get("retry-after", "")
        ) from None
    except TimeoutError:
        raise TimedOut(timeout) from None
    except (OSError, ValueError, TypeError, AttributeError, http.client.HTTPException) as error:
        reason = getattr(error, "reason", error)
        raise Unavailable(f"no answer from {endpoint}: {reason}", _CHECK_ENDPOINT) from None


def _without_key(text: str, endpoint: str) -> str:
    return text.replace(key, "[key]") if (key := _key(endpoint)) else text


def _endpoint(options: Options) -> str:
    return _normal(options.endpoint or os.environ.get("OPENAI_BASE_URL") or OPENAI)


def _normal(url: str) -> str:
    url = url.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        return url if urlsplit(url).path else f"{url}/v1"
    except ValueError:
        return url


def _key(endpoint: str) -> str:
    """OPENAI_API_KEY goes only to the server that it was set for."""
    is_its_server = endpoint == _normal(os.environ.get("OPENAI_BASE_URL") or OPENAI)
    shared = os.environ.get("OPENAI_API_KEY", "") if is_its_server else ""
    return (os.environ.get("KB_API_KEY") or shared).strip()
