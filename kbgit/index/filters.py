"""Which pages a search may return."""

from typing import NamedTuple

from kbgit.rank.store import TAG, storable

# When a page was last updated, in UTC. One that gives only a day matches all through that day.
_EARLIEST = "datetime(day, 'utc')"
_LATEST = "datetime(CASE length(day) WHEN 10 THEN day || ' 23:59:59' ELSE day END, 'utc')"
_IS_DATED = "day GLOB '[0-9][0-9][0-9][0-9]-*'"


class Filters(NamedTuple):
    """Any of `types`, all of `tags`, and last updated between two dates, inclusive."""

    types: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    since: str = ""
    until: str = ""

    def where(self) -> tuple[str, tuple[str, ...]]:
        """A clause on the `pages` table, and its values; "" if there is no filter."""
        tests = [f"type IN ({','.join('?' * len(self.types))})"] if self.types else []
        values = [kind.strip().lower() for kind in self.types]
        for tag in self.tags:
            from kbgit.wiki.links import fold

            tests.append(f"pages.id IN (SELECT page FROM keys WHERE kind = {TAG} AND key = ?)")
            values.append(fold(tag).strip("#/ "))
        if self.since:
            tests.append(f"{_IS_DATED} AND {_LATEST} >= datetime(?)")
            values.append(_moment(self.since, end_of_day=False))
        if self.until:
            tests.append(f"{_IS_DATED} AND {_EARLIEST} <= datetime(?)")
            values.append(_moment(self.until, end_of_day=True))
        if not tests:
            return "", ()
        return "WHERE " + " AND ".join(tests), tuple(map(storable, values))


def _moment(text: str, end_of_day: bool) -> str:
    from kbgit.wiki.clock import read_moment

    return read_moment(text, end_of_day=end_of_day).isoformat(timespec="seconds")
