"""Any endpoint that speaks OpenAI's chat completions: llama.cpp, Ollama, vLLM, hosted services."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from kbgit.base.tokens import count_tokens
from kbgit.llm.call import CUT_OFF, Call, Options, Reply, is_loopback, is_same_server, own_key
from kbgit.llm.chat_stream import LOOPING, read_stream
from kbgit.llm.errors import NoAnswer, TimedOut, Unavailable, brief, http_error
from kbgit.llm.prices import cost_of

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
_CHAT = "/chat/completions"
# Ollama cuts a prompt to its context, or to half of it, and only the usage shows that.
_MOST_CHARS_PER_TOKEN = 6.5  # more than any tokenizer fits, in any language
_CONTEXT_SIZES = (2048, 4096, 8192, 16384)
_CONTEXT_MARGIN = 4
_MORE_CONTEXT = (
    "give the model a context of at least 32,000 tokens; for Ollama, start it with"
    " OLLAMA_CONTEXT_LENGTH=32768"
)


def check(options: Options) -> None:
    """Raise `Unavailable` if the settings cannot work. No request is made."""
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


def try_login(options: Options) -> int:
    """Ask for the list of models, which is free. Return the answer's HTTP status."""
    import httpx2  # Slow to import, and offline runs never need it.

    endpoint = _endpoint(options)
    address = urlsplit(endpoint)
    url = urlunsplit(address._replace(path=address.path + "/models"))
    try:
        with httpx2.Client(timeout=options.timeout, trust_env=not is_loopback(endpoint)) as client:
            return client.get(url, headers=_headers(endpoint)).status_code
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        reason = _without_key(str(error), endpoint) or type(error).__name__
        raise Unavailable(f"no answer from {_shown(endpoint)}: {reason}", _CHECK_ENDPOINT) from None


def send(call: Call, options: Options) -> Reply:
    """Put one question to the server, and return its reply."""
    endpoint = _endpoint(options)
    schema = {"name": re.sub(r"\W", "_", call.task), "strict": True, "schema": call.schema}
    body: dict[str, Any] = {
        "model": options.model or "default",
        "messages": [
            # Local servers enforce the schema while sampling, but do not show it to the model.
            {"role": "system", "content": call.system_with_schema},
            {"role": "user", "content": call.prompt},
        ],
        "response_format": {"type": "json_schema", "json_schema": schema},
        "max_completion_tokens" if endpoint == OPENAI else "max_tokens": call.max_tokens,
        **_STREAMED,
    }
    if is_loopback(endpoint):
        body |= _PROGRESS
    if call.was_cut_off:
        body["reasoning_effort"] = call.effort
    most_chars = _SPARE_CHARS + _CHARS_PER_PROMPT_CHAR * len(call.prompt)
    text = _post_until_accepted(endpoint, body, options.timeout, most_chars)
    try:
        return _reply(json.loads(text), options, call.system_with_schema + call.prompt)
    except (ValueError, LookupError, TypeError, AttributeError):
        shown = brief(_without_key(text, endpoint))
        raise Unavailable(
            f"{_shown(endpoint)} did not answer with a chat completion: {shown}", _CHECK_ENDPOINT
        ) from None


def _post_until_accepted(
    endpoint: str, body: dict[str, Any], timeout: float, most_chars: int
) -> str:
    """Post `body`, and again without each optional field that the service says it refuses."""
    while True:
        try:
            return _post(endpoint, body, timeout, most_chars)
        except NoAnswer as error:
            plainer = _without_refused_field(body, error.message)
            if plainer == body:
                raise
            body = plainer


def _without_refused_field(body: dict[str, Any], complaint: str) -> dict[str, Any]:
    plainer = dict(body)
    if "max_tokens" in body and "max_completion_tokens" in complaint:
        plainer["max_completion_tokens"] = plainer.pop("max_tokens")  # a reasoning model
    elif "reasoning_effort" in body and re.search("reasoning|thinking", complaint):
        del plainer["reasoning_effort"]
    elif re.search("max_(completion_)?tokens", complaint):  # more than this model can write
        plainer.pop("max_tokens", None)
        plainer.pop("max_completion_tokens", None)
    elif re.search("stream|return_progress", complaint, re.IGNORECASE):
        for name in _STREAMED | _PROGRESS:
            plainer.pop(name, None)
    return plainer


def _reply(completion: dict[str, Any], options: Options, sent: str) -> Reply:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    text = str(choice["message"].get("content") or choice["message"].get("refusal") or "")
    # A stream that was stopped reports no usage, and still counts towards the daily cap.
    read = usage.get("prompt_tokens") or count_tokens(sent)
    written = usage.get("completion_tokens") or count_tokens(text)
    cost = float(usage.get("cost") or cost_of(options, read, written))
    if usage.get("prompt_tokens") and (problem := _cut_prompt_problem(sent, read)):
        return Reply("", cost, problem)
    return Reply(text, cost, problem=_PROBLEMS.get(choice.get("finish_reason"), ""))


def _cut_prompt_problem(sent: str, read: int) -> str:
    """Return a problem if the server may have cut the prompt. Raise if it surely has."""
    if read < _CONTEXT_SIZES[0] - _CONTEXT_MARGIN:
        return ""
    if len(" ".join(sent.split())) > _MOST_CHARS_PER_TOKEN * read:
        message = f"the server cut a prompt of {len(sent):,} characters to {read:,} tokens"
        raise Unavailable(message, _MORE_CONTEXT)
    is_context_size = any(abs(read - size) <= _CONTEXT_MARGIN for size in _CONTEXT_SIZES)
    if is_context_size and count_tokens(sent) > read:
        # This may be chance. The next try has a longer prompt, whose count would then differ.
        return f"the server cut the prompt to {read:,} tokens ({_MORE_CONTEXT})"
    return ""


def _post(endpoint: str, body: dict[str, Any], timeout: float, most_chars: int) -> str:
    import httpx2  # Slow to import, and offline runs never need it.

    address = urlsplit(endpoint)
    url = urlunsplit(address._replace(path=address.path + _CHAT))
    try:
        with (
            # A proxy in the environment is not meant for a server on this machine.
            httpx2.Client(timeout=timeout, trust_env=not is_loopback(endpoint)) as client,
            client.stream("POST", url, json=body, headers=_headers(endpoint)) as response,
        ):
            is_stream = response.headers.get("content-type", "").startswith("text/event-stream")
            if response.is_success and is_stream:
                # By lines, since the library's event reader hides the comments that a stalled
                # service goes on sending.
                return json.dumps(read_stream(_lines(response.iter_bytes()), most_chars, timeout))
            response.read()
    except httpx2.ReadTimeout:
        raise TimedOut(timeout) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ConnectionError, ValueError) as error:
        reason = _without_key(str(error), endpoint) or type(error).__name__
        raise Unavailable(f"no answer from {_shown(endpoint)}: {reason}", _CHECK_ENDPOINT) from None
    if not response.is_success:
        detail = _without_key(response.text[:2000], endpoint)
        retry_after = response.headers.get("retry-after", "")
        raise http_error("openai", response.status_code, detail, retry_after)
    return response.text


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Split at newlines alone. The library's `iter_lines` also splits at U+2028 in an answer."""
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
    yield rest


def _headers(endpoint: str) -> dict[str, str]:
    headers = {"User-Agent": "kb"}
    if key := _key(endpoint):
        headers["Authorization"] = f"Bearer {key}"
        if _is_azure(endpoint):
            headers["api-key"] = key
    return headers


def _is_azure(endpoint: str) -> bool:
    address = urlsplit(endpoint)
    has_azure_form = "/openai/deployments/" in address.path or "api-version=" in address.query
    return has_azure_form or (address.hostname or "").endswith(".azure.com")


def _shown(endpoint: str) -> str:
    """Return the address without its query, which can hold a key."""
    return endpoint.partition("?")[0]


def _without_key(text: str, endpoint: str) -> str:
    if key := _key(endpoint):
        return text.replace(key, "[key]")
    return text


def _endpoint(options: Options) -> str:
    """Return the base address, with its query but without the path of chat completions."""
    url, mark, query = (options.endpoint or _default_endpoint()).strip().partition("?")
    url = url.rstrip("/").removesuffix(_CHAT)
    if re.fullmatch(r"https?://[^/]+", url):
        url += "/v1"
    return url + mark + query


def _default_endpoint() -> str:
    return os.environ.get("OPENAI_BASE_URL") or OPENAI


def _key(endpoint: str) -> str:
    """Return the key for `endpoint`. Any but KB_API_KEY goes only to the server it was set for."""
    if key := own_key():
        return key
    if is_same_server(endpoint, os.environ.get("AZURE_OPENAI_ENDPOINT", "")):
        return os.environ.get("AZURE_OPENAI_API_KEY", "").strip()
    if is_same_server(endpoint, _default_endpoint()):
        return os.environ.get("OPENAI_API_KEY", "").strip()
    return ""
