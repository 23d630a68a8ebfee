"""The pages after the brief's head: more rules, lessons, packs, news and the index.

Each list takes a share of the room. Whatever is then left turns titles into summaries, so a
small vault is there in full.
"""

import time

from kbgit.inject.brief_cache import LESSONS, times_needed
from kbgit.inject.brief_choice import Chooser, is_reliable
from kbgit.inject.inject_text import Injection, name_spells_title, page_line, size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from kbgit.inject.inject_text import AnyCard

_DOUBTFUL = "Check before relying on"
_LESSONS = "Lessons"
# A lesson that lists an error or a command comes at that moment anyway. So it is briefed only
# within this share of the budget, which leaves the rest for the pages that come during the session.
_SHARE_WITH_TRIGGERED_LESSONS = 0.6


class _Line:
    """A page's line in one of the lists."""

    __slots__ = ("card", "has_summary", "heading", "state", "text")

    def __init__(self, heading: str, card: "AnyCard", state: str, has_summary: bool) -> None:
        self.heading = heading
        self.card = card
        self.state = state
        self.has_summary = has_summary
        is_type_obvious = heading == _LESSONS and card["type"] == "learning"
        self.text = page_line(card, state, summary=has_summary, kind=not is_type_obvious)
        if not has_summary and name_spells_title(card):
            self.text = self.text.removesuffix(f": {card['title']}")


class _Room:
    """The tokens and UTF-16 units that are still free."""

    __slots__ = ("tokens", "units")

    def __init__(self, tokens: float, units: float) -> None:
        self.tokens = tokens
        self.units = units

    def take(self, tokens: int, units: int) -> bool:
        """Count this much as added, or return False if it does not fit."""
        if tokens > self.tokens or units > self.units:
            return False
        self.tokens -= tokens
        self.units -= units
        return True


def add_lists(
    out: Injection, chooser: Chooser, passed_over: "list[AnyCard]", limits: tuple[int, int]
) -> None:
    """Add as many of the remaining pages as fit within `limits`, in tokens and units."""
    room = _Room(limits[0] - out.tokens, limits[1] - out.units)
    lines: list[_Line] = []
    for heading, cards, share, has_summaries in _lists(chooser, passed_over):
        others = (card for card in cards if not _is_triggered(chooser, card))
        part = _Room(room.tokens * share, room.units * share)
        lines += _fill(out, chooser, heading, others, has_summaries, part, room)
    lines = [_with_summary(line, room) for line in lines]
    kept_free = 1 - _SHARE_WITH_TRIGGERED_LESSONS
    part = _Room(room.tokens - limits[0] * kept_free, room.units - limits[1] * kept_free)
    triggered = _fill(out, chooser, _LESSONS, _triggered_lessons(chooser), True, part, room)
    _add_lines(out, _after_the_lessons(lines, triggered))


def _after_the_lessons(lines: list[_Line], more: list[_Line]) -> list[_Line]:
    """Return `lines` with `more` after the last lesson, or at the end if there is none."""
    ends = [number + 1 for number, line in enumerate(lines) if line.heading == _LESSONS]
    at = max(ends, default=len(lines))
    return [*lines[:at], *more, *lines[at:]]


def _fill(
    out: Injection,
    chooser: Chooser,
    heading: str,
    cards: "Iterable[AnyCard]",
    has_summaries: bool,
    own_room: _Room,
    room: _Room,
) -> list[_Line]:
    """Return lines for the cards that the agent lacks, while the list and the brief have room."""
    lines = []
    prefix = f"\n## {heading}\n"
    for card in cards:
        if chooser.is_known(out, card):
            continue
        state = chooser.state(card)
        line = _Line(heading, card, state, has_summaries and is_reliable(card, state))
        tokens, units = size(f"{prefix}{line.text}\n")
        if not (own_room.take(tokens, units) and room.take(tokens, units)):
            break
        prefix = ""
        chooser.place(card)
        lines.append(line)
    return lines


def _is_triggered(chooser: Chooser, card: "AnyCard") -> bool:
    vault = chooser.vaults[0]
    return card["vault"] == vault.label and card["path"] in vault.data["triggered"]


def _triggered_lessons(chooser: Chooser) -> "list[AnyCard]":
    """Return the lessons that come by themselves, first those that work here calls up most."""
    if not chooser.vaults[0].data["triggered"]:
        return []
    cards = [card for card in _best(chooser, wants_lessons=True) if _is_triggered(chooser, card)]
    counts = times_needed(chooser.vaults[0].places)
    return sorted(cards, key=lambda card: -counts.get(card["path"], 0))


def _lists(
    chooser: Chooser, passed_over: "list[AnyCard]"
) -> "list[tuple[str, Iterable[AnyCard], float, bool]]":
    """Return each list's heading, pages and share of the free room, and if it has summaries."""
    vaults = chooser.vaults
    recent = (
        card
        for day in (_date(days_ago=0), _date(days_ago=1))
        for vault in vaults
        for card in vault.cards(vault.data["recent"].get(day, []))
    )
    packs = (card for vault in vaults for card in vault.cards(vault.data["packs"]))
    index = (card for vault in vaults for card in vault.cards(vault.data["index"]))
    return [
        (_DOUBTFUL, passed_over, 0.3, False),
        ("From packs", packs, 0.35, True),
        ("More rules and decisions", _best(chooser, wants_lessons=False), 0.5, True),
        (_LESSONS, _best(chooser, wants_lessons=True), 0.85, True),
        ("Today and yesterday", recent, 0.6, False),
        ("Index", index, 1, False),
    ]


def _date(days_ago: int) -> str:
    """Return a local date. It counts from noon, because not every day has 24 hours."""
    year, month, day, *_ = time.localtime()
    noon = time.mktime((year, month, day - days_ago, 12, 0, 0, 0, 0, -1))
    return time.strftime("%Y-%m-%d", time.localtime(noon))


def _best(chooser: Chooser, wants_lessons: bool) -> "Iterable[AnyCard]":
    """Yield the agent's lessons, or else the pages that a person vouches for, best first."""
    for vault in chooser.vaults:
        for candidate in chooser.candidates(vault):
            if (candidate.group == LESSONS) == wants_lessons:
                yield from vault.cards([candidate.packed_card])


def _with_summary(line: _Line, room: _Room) -> _Line:
    """Return the line with the page's summary, if it has only a title and there is room."""
    if line.has_summary or "summary" not in line.card or not is_reliable(line.card, line.state):
        return line
    longer = _Line(line.heading, line.card, line.state, has_summary=True)
    tokens, units = size(longer.text + "\n")
    old_tokens, old_units = size(line.text + "\n")
    if room.take(tokens - old_tokens, units - old_units):
        return longer
    return line


def _add_lines(out: Injection, lines: list[_Line]) -> None:
    heading = ""
    for line in lines:
        prefix = "" if line.heading == heading else f"\n## {line.heading}\n"
        heading = line.heading
        if out.add(prefix + line.text) and line.has_summary:
            out.pages.append((line.card, f"{heading.lower()}; {line.state}"))
