"""Times as pages store them, and as people write them."""

import re
from datetime import UTC, date, datetime, time, timedelta

from kbgit.base.errors import UsageError

_AGE = re.compile(r"(\d{1,5})(?:([hdw])|[ .](second|minute|hour|day|week|month|year)s?[ .]ago)")
_NAMED_DAYS = {"today": "0d", "yesterday": "1d"}
_DAYS = {"d": 1, "day": 1, "w": 7, "week": 7, "month": 30, "year": 365}
_SECONDS = {"second": 1, "minute": 60, "h": 3600, "hour": 3600}


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def today() -> str:
    """The user's own calendar date."""
    return datetime.now().strftime("%Y-%m-%d")


def parse_time(text: str) -> datetime | None:
    """An ISO date or time, taken as local if it has no zone; None if `text` is neither."""
    try:
        return datetime.fromisoformat(text.strip()).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return None


def find_moment(text: str, *, end_of_day: bool = False) -> datetime | None:
    """Return the moment that a person means by `text`, or None if it is not a date.

    It reads `today`, `yesterday`, an age such as `3h`, `7d`, `2w` or `2 days ago`, an ISO day
    and an ISO time. A day is the user's own, and stands for its start unless `end_of_day`.
    """
    words = text.strip().lower()
    try:
        if age := _AGE.fullmatch(_NAMED_DAYS.get(words, words)):
            count, unit = int(age[1]), age[2] or age[3]
            if unit in _SECONDS:
                return datetime.now(UTC) - timedelta(seconds=count * _SECONDS[unit])
            day = date.today() - timedelta(days=count * _DAYS[unit])
        else:
            day = date.fromisoformat(words)
        return datetime.combine(day, time.max if end_of_day else time.min).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return parse_time(text)


def read_moment(text: str, *, end_of_day: bool = False) -> datetime:
    """As `find_moment`, but text that is not a date is a usage error."""
    found = find_moment(text, end_of_day=end_of_day)
    if found is None:
        hint = "write it as 2026-03-01, 2026-03-01T14:30, today, yesterday, 3h, 7d or 2w"
        raise UsageError(f"{text[:40]!r} is not a date", hint)
    return found


def revision_moment(revision: str, *, end_of_day: bool = False) -> datetime | None:
    """As `find_moment`, where a commit may be named too: `12345678` is then no date."""
    if re.fullmatch("[0-9a-f]{7,}", revision):
        return None
    return find_moment(revision, end_of_day=end_of_day)
