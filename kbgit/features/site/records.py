"""The plain data that the site's scripts read, as JSON."""

from typing import Any

Record = dict[str, Any]


def without_empty_values(record: Record) -> Record:
    """Return `record` without its false values, which the scripts fill in again."""
    return {key: value for key, value in record.items() if value}
