"""What a session starts with: the brief, the working set, recent pages and the index."""

import time

from kbgit.base.tokens import clip
from kbgit.inject.brief_choice import Shelf, state_of
from kbgit.inject.brief_groups import add_groups
from kbgit.inject.brief_notes import working_set
from kbgit.inject.inject_text import CLIENT_CAP, Injection, page_line, size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from kbgit.inject.inject_text import AnyCard
    from kbgit.inject.session import Session

BUDGETS = {"off": 0, "lazy": 200, "brief": 1000, "eager": CLIENT_CAP}
_USUALLY_LISTED = 25
_MORE = (
    "More: `kb search WORDS`, `kb show FILE_NAME`, `kb why CODE_PATH`, or the kb MCP tools. "
    "`kb show KB.md` says how to cite and add to this memory."
)


def compose(
    shelves: list[Shelf], mode: str, cwd: str, notices: list[str], session: "Session"
) -> Injection:
    out = Injection()
    if mode == "off":
        return out
    pages = sum([shelf.data["pages"] for shelf in shelves])
    whose = "This project's" if shelves[0].label == "project" else "The user's personal"
    out.add(f"{whose} memory, kept by kb from earlier sessions: {_count(pages)}.")
    ending = "\n" + "\n".join([*notices, _MORE])
    if mode != "lazy":
        # The ending, and the line that says what was left out, must always fit.
        kept_tokens, kept_units = size(f"{ending}\n{_left_out(pages)}\n")
        tokens, units = BUDGETS[mode] - kept_tokens, CLIENT_CAP - kept_units
        _check_while_git_works(shelves)
        passed_over = add_groups(out, shelves, cwd, session)
        _add_working_set(out, shelves[0], tokens, units)
        listed = {(card["vault"], card["path"]) for card, _ in out.pages}
        for heading, cards, share in _lists(shelves, passed_over):
            limit = out.tokens + int((tokens - out.tokens) * share)
            room = out.units + int((units - out.units) * share)
            _add_titles(out, shelves, heading, cards, listed, (limit, room))
        if pages > len(listed):
            out.add(_left_out(pages - len(listed)))
    out.add(ending)
    return out


def _check_while_git_works(shelves: list[Shelf]) -> None:
    """The groups must wait for the branch's changes, but the states in the index need not."""
    if shelves[0].changes:
        for card in shelves[0].cards(shelves[0].data["index"][:_USUALLY_LISTED]):
            state_of(shelves, card)


def _add_working_set(out: Injection, shelf: Shelf, tokens: int, units: int) -> None:
    text = working_set(shelf.places)
    share = min(tokens - out.tokens, (units - out.units) // 4) * 6 // 10
    while text and share > 0:
        kept = clip(text, share)
        rest = "" if kept == text else "\n(Cut short: `kb show context.md` has the rest.)"
        if out.add(f"\n## Working set (context.md)\n{kept}{rest}", tokens, units):
            return
        share //= 2


def _lists(
    shelves: list[Shelf], passed_over: "list[AnyCard]"
) -> "list[tuple[str, Iterator[AnyCard], float]]":
    """Each list's heading, its pages, and the share of the remaining room that it may take."""
    now = time.localtime()
    noons = [time.mktime((*now[:2], now[2] - ago, 12, 0, 0, 0, 0, -1)) for ago in (0, 1)]
    days = [time.strftime("%Y-%m-%d", time.localtime(noon)) for noon in noons]
    recent = (c for day in days for s in shelves for c in s.cards(s.data["recent"].get(day, [])))
    index = (card for shelf in shelves for card in shelf.cards(shelf.data["index"]))
    return [
        ("Check before relying on", (card for card in passed_over), 0.3),
        ("Today and yesterday", recent, 0.6),
        ("Index", index, 1),
    ]


def _add_titles(
    out: Injection,
    shelves: list[Shelf],
    heading: str,
    cards: "Iterator[AnyCard]",
    listed: set[tuple[str, str]],
    limits: tuple[int, int],
) -> None:
    prefix = f"\n## {heading}\n"
    for card in cards:
        if (card["vault"], card["path"]) not in listed:
            if not out.add(prefix + page_line(card, state_of(shelves, card), kind=True), *limits):
                return
            prefix = ""
            listed.add((card["vault"], card["path"]))


def _left_out(pages: int) -> str:
    return f"Left out: {_count(pages)}. `kb map` lists them."


def _count(pages: int) -> str:
    return f"{pages:,} page" + "s" * (pages != 1)
