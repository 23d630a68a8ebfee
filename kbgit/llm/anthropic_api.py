"""Anthropic's Messages API, with structured output and a cached system prompt."""

import os
import re
from collections.abc import Iterator
from time import monotonic
from typing import TYPE_CHECKING, Any

from kbgit.llm.anthropic_clients import check_provider, foreign_headers, open_client
from kbgit.llm.call import CUT_OFF, Call, Options, Reply
from kbgit.llm.errors import NoAnswer, TimedOut, Unavailable, brief, http_error
from kbgit.llm.prices import CACHE_READ, CACHE_WRITE, cost_of

if TYPE_CHECKING:
    from anthropic.types import Message
    from httpx2 import Response

DEFAULT_MODEL = "claude-sonnet-5-6"
_SET_UP = "set that in the environment that you and your agent run in"
_PROBLEMS = {"end_turn": "", "max_tokens": CUT_OFF, "refusal": "the model declined to answer"}


def check(options: Options) -> None:
    check_provider(options)
    is_amazons_own = not (options.endpoint or os.environ.get("ANTHROPIC_BEDROCK_BASE_URL"))
    if options.provider == "bedrock" and is_amazons_own and options.model == DEFAULT_MODEL:
        raise Unavailable(
            "Bedrock has its own ids for models", "set one with `kb config model BEDROCK_ID`"
        )


def try_login(options: Options) -> int | None:
    """Ask for the list of models, which is free. Return the answer's HTTP status.

    Return None for a cloud provider, whose client has no such request.
    """
    import anthropic  # Takes two seconds.

    with anthropic.DefaultHttpxClient(follow_redirects=False) as http:
        try:
            client = open_client(options, http)
        except Exception as error:  # The clouds' libraries raise their own, as for no region.
            reason = brief(str(error))
            raise Unavailable(f"the anthropic back end cannot start: {reason}", _SET_UP) from None
        if not isinstance(client, anthropic.Anthropic):
            return None
        headers = dict.fromkeys(foreign_headers(options), anthropic.omit)
        try:
            client.with_options(max_retries=0).models.with_raw_response.list(
                extra_headers=headers, timeout=options.timeout
            )
        except anthropic.APIStatusError as error:
            return error.status_code
        except anthropic.APIConnectionError as error:
            raise Unavailable(
                f"no answer from the anthropic back end: {brief(str(error))}",
                "check the network, and `endpoint` in `kb config`",
            ) from None
    return 200


def send(call: Call, options: Options) -> Reply:
    answer_format = {"format": {"type": "json_schema", "schema": dict(call.schema)}}
    try:
        message = _ask(call, options, {**answer_format, "effort": call.effort})
    except NoAnswer as error:
        if not re.search(r"\beffort\b", error.message):
            raise
        message = _ask(call, options, answer_format)  # Older and smaller models have no efforts.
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


class _Silence:
    """Ends a stream that only pings. The SDK drops pings, and they reset the read timeout."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.heard = monotonic()

    def watch(self, response: "Response") -> None:
        """Check the time at each piece of `response` that arrives."""
        read = response.iter_bytes
        self.heard = monotonic()

        def checked(chunk_size: int | None = None) -> Iterator[bytes]:
            for chunk in read(chunk_size):
                if monotonic() - self.heard > self.timeout:
                    raise TimedOut(self.timeout)
                yield chunk

        response.iter_bytes = checked  # type: ignore[method-assign]


def _ask(call: Call, options: Options, output_config: Any) -> "Message":
    import anthropic  # Takes two seconds.
    import httpx2

    silence = _Silence(options.timeout)
    http = anthropic.DefaultHttpxClient(
        event_hooks={"response": [silence.watch]},
        follow_redirects=False,  # The key's header would follow to the other server.
    )
    try:
        # `parse()` would hide a refusal or a truncation behind a validation error.
        with (
            http,
            open_client(options, http).messages.stream(
                model=options.model,
                max_tokens=call.max_tokens,
                system=[
                    {"type": "text", "text": call.system, "cache_control": {"type": "ephemeral"}}
                ],
                messages=[{"role": "user", "content": call.prompt}],
                output_config=output_config,
                extra_headers=dict.fromkeys(foreign_headers(options), anthropic.omit),
                timeout=options.timeout,
            ) as stream,
        ):
            for _ in stream:
                silence.heard = monotonic()
            return stream.get_final_message()
    except anthropic.APIStatusError as error:
        # An error in the middle of a stream arrives under status 200.
        status = 503 if error.status_code == 200 else error.status_code
        retry_after = error.response.headers.get("retry-after", "")
        raise http_error("anthropic", status, error.message, retry_after) from None
    except (TimedOut, httpx2.ReadTimeout):
        raise TimedOut(options.timeout) from None
    except Exception as error:  # The HTTP library and the clouds' libraries raise their own.
        raise Unavailable(
            f"no answer from the anthropic back end: {brief(str(error)) or type(error).__name__}",
            "check the network, and `endpoint` and `provider` in `kb config`",
        ) from error
