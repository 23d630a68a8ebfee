"""Anthropic's Messages API, with structured output and a cached system prompt."""

import os

from kbgit.llm.call import CUT_OFF, Call, Options, Reply
from kbgit.llm.errors import Unavailable, brief, http_error
from kbgit.llm.prices import CACHE_READ, CACHE_WRITE, cost_of

DEFAULT_MODEL = "claude-sonnet-5-6"
_PROBLEMS = {"end_turn": "", "max_tokens": CUT_OFF, "refusal": "the model declined to answer"}


def check(options: Options) -> None:
    if not _key():
        raise Unavailable(
            "the anthropic back end has no API key",
            "set KB_API_KEY or ANTHROPIC_API_KEY, or run `kb config backend claude-code`",
        )


def send(call: Call, options: Options) -> Reply:
    import anthropic  # Takes two seconds.

    client = anthropic.Anthropic(
        api_key=_key(), base_url=options.endpoint or None, timeout=options.timeout
    )
    try:
        # `parse()` would hide a refusal or a truncation behind a validation error.
        with (
            client,
            client.messages.stream(
                model=options.model,
                max_tokens=call.max_tokens,
                system=[
                    {"type": "text", "text": call.system, "cache_control": {"type": "ephemeral"}}
                ],
                messages=[{"role": "user", "content": call.prompt}],
                output_config={"format": {"type": "json_schema", "schema": dict(call.schema)}},
            ) as stream,
        ):
            message = stream.get_final_message()
    except anthropic.APIStatusError as error:
        # An error in the middle of a stream arrives under status 200.
        status = error.status_code if error.status_code >= 400 else 503
        retry_after = error.response.headers.get("retry-after", "")
        raise http_error("anthropic", status, error.message, retry_after) from None
    except Exception as error:  # A broken stream raises the HTTP library's own errors.
        raise Unavailable(
            f"no answer from {client.base_url}: {brief(str(error)) or type(error).__name__}",
            "check the network, and `endpoint` in `kb config`",
        ) from error
    usage = message.usage
    input_tokens = (
        usage.input_tokens
        + CACHE_WRITE * (usage.cache_creation_input_tokens or 0)
        + CACHE_READ * (usage.cache_read_input_tokens or 0)
    )
    return Reply(
        text="".join(block.text for block in message.content if block.type == "text"),
        cost=cost_of(options, input_tokens, usage.output_tokens),
        problem=_PROBLEMS.get(message.stop_reason or "", f"it ended with {message.stop_reason}"),
    )


def _key() -> str:
    return (os.environ.get("KB_API_KEY") or os.environ.get("ANTHROPIC_API_KEY", "")).strip()
