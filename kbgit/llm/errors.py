"""Why a model gave no usable answer. The kind tells a caller whether to try its next source."""

import re

from kbgit.base.errors import KbError

# Services word an empty account in many ways, and send it as 400, 402, 403 or 429.
_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credits?|funds)|credit balance|out of (credits?|extra usage)"
    r"|spend(ing)?[_ ](limit|cap)|API usage limits?|billing[_ ](error|hard[_ ]limit|details)"
    r"|exceeded your current quota|budget (has been )?exceeded|payment required"
    r"|credits are depleted",
    re.IGNORECASE,
)
_RATE_LIMIT = re.compile(
    r"rate.?limit|too many requests|usage limit|hit your .{0,40}limit|limit reached"
    r"|quota exceeded|exhausted your .{0,20}(quota|capacity)|resource.exhausted",
    re.IGNORECASE,
)
_BAD_LOGIN = re.compile(
    r"not logged in|/login|(log|sign) ?in again|(invalid|incorrect) api key|api key not valid"
    r"|authenticat|unauthorized|(account|organization) has been disabled",
    re.IGNORECASE,
)
_CHECK_LOGIN = "check the key or login that this back end uses"


class NoAnswer(KbError):
    """This request failed. Another may well succeed."""


class Unavailable(KbError):
    """The back end is down or misconfigured, so every request would fail."""


class Paused(Unavailable):
    """A daily cap, a rate limit or an empty account. The work stays pending."""


class RateLimited(Paused):
    def __init__(self, backend: str, retry_after: float = 0) -> None:
        super().__init__(
            f"the {backend} back end is rate limited",
            "nothing was lost; run the command again later",
        )
        self.retry_after = retry_after


class OutOfCredit(Paused):
    def __init__(self, backend: str, detail: str) -> None:
        super().__init__(
            f"the {backend} back end has no credit left or is at its spend limit"
            f" ({brief(detail, 200)})",
            "nothing was lost; add credit or raise the limit, and kb goes on by itself",
        )


class TimedOut(NoAnswer):
    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"the model gave no answer within {seconds:g} seconds",
            "allow more with `kb config model_timeout SECONDS`",
        )


def http_error(backend: str, status: int, detail: str, retry_after: str = "") -> KbError:
    """The error that an HTTP status stands for."""
    message = f"the {backend} back end answered {status}: {brief(detail)}"
    if status == 402 or _NO_CREDIT.search(detail):
        return OutOfCredit(backend, detail)
    if status in (429, 529):
        return RateLimited(backend, int(retry_after) if retry_after.isdecimal() else 0)
    if status in (401, 403) or _BAD_LOGIN.search(detail):
        return Unavailable(message, _CHECK_LOGIN)
    if status in (400, 413, 422):
        return NoAnswer(message, "check that the model takes JSON schemas and long prompts")
    if status < 500:
        return Unavailable(message, "check `model` and `endpoint` in `kb config`")
    return Unavailable(message, "nothing was lost; run the command again later")


def account_error(backend: str, said: str, login_hint: str = _CHECK_LOGIN) -> KbError | None:
    """Return the error if a program's message blames the account and not the request."""
    if _NO_CREDIT.search(said):
        return OutOfCredit(backend, said)
    if _RATE_LIMIT.search(said):
        return RateLimited(backend)
    if _BAD_LOGIN.search(said):
        return Unavailable(f"the {backend} back end is not logged in: {brief(said)}", login_hint)
    return None


def brief(text: str, limit: int = 300) -> str:
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    return line[:limit] + "..."
