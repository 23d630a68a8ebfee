"""What a session starts with: the brief, the working set, recent pages and the index."""

import time

from kbgit.base.tokens import clip
from kbgit.inject.brief_choice import VaultBrief, state_of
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
    vaults: list[VaultBrief], mode: str, cwd: str, notices: list[str], session: "Session"
) -> Injection:
    """Return the text that a session starts with, within the budget of `mode`."""
    out = Injection()
    if mode == "off":
        return out
    pages = sum([vault.data["pages"] for vault in vaults])
    whose = "This project's" if vaults[0].label == "project" else "The user's personal"
    out.add(f"{whose} memory, kept by kb from earlier sessions: {_count(pages)}.")
    ending = "\n" + "\n".join([*notices, _MORE])
    if mode != "lazy":
        # The ending, and the line that says what was left out, must always fit.
        kept_tokens, kept_units = size(f"{ending}\n{_left_out(pages)}\n")
        tokens, units = BUDGETS[mode] - kept_tokens, CLIENT_CAP - kept_units
        _check_while_git_works(vaults)
        passed_over = add_groups(out, vaults, cwd, session)
        _add_working_set(out, vaults[0], tokens, units)
        listed = {(card["vault"], card["path"]) for card, _ in out.pages}
        for heading, cards, share in _lists(vaults, passed_over):
            limit = out.tokens + int((tokens - out.tokens) * share)
            room = out.units + int((units - out.units) * share)
            _add_titles(out, vaults, heading, cards, listed, (limit, room))
        if pages > len(listed):
            out.add(_left_out(pages - len(listed)))
    out.add(ending)
    return out


def _check_while_git_works(vaults: list[VaultBrief]) -> None:
    """Find the states of the index's pages now, as the groups must wait for git."""
    if vaults[0].changes:
        for card in vaults[0].cards(vaults[0].data["index"][:_USUALLY_LISTED]):
            state_of(vaults, card)


def _add_working_set(out: Injection, vault: VaultBrief, tokens: int, units: int) -> None:
    """Add context.md, in at most six tenths of the room that is left."""
    text = working_set(vault.places)
    share = min(tokens - out.tokens, (units - out.units) // 4) * 6 // 10
    while text and share > 0:
        kept = clip(text, share)
        if kept != text:
            kept += "\n(Cut short: `kb show context.md` has the rest.)"
        if out.add(f"\n## Working set (context.md)\n{kept}", tokens, units):
            return
        share //= 2


def _lists(
    vaults: list[VaultBrief], passed_over: "list[AnyCard]"
) -> "list[tuple[str, Iterator[AnyCard], float]]":
    """Each list's heading, its pages, and the share of the remaining room that it may take."""
    now = time.localtime()
    noons = [time.mktime((*now[:2], now[2] - ago, 12, 0, 0, 0, 0, -1)) for ago in (0, 1)]
    days = [time.strftime("%Y-%m-%d", time.localtime(noon)) for noon in noons]
    recent = (c for day in days for s in vaults for c in s.cards(s.data["recent"].get(day, [])))
    index = (card for vault in vaults for card in vault.cards(vault.data["index"]))
    return [
        ("Check before relying on", (card for card in passed_over), 0.3),
        ("Today and yesterday", recent, 0.6),
        ("Index", index, 1),
    ]


def _add_titles(
    out: Injection,
    vaults: list[VaultBrief],
    heading: str,
    cards: "Iterator[AnyCard]",
    listed: set[tuple[str, str]],
    limits: tuple[int, int],
) -> None:
    """List the cards that are not `listed` yet, until the tokens or units in `limits` run out."""
    prefix = f"\n## {heading}\n"
    for card in cards:
        if (card["vault"], card["path"]) not in listed:
            if not out.add(prefix + page_line(card, state_of(vaults, card), kind=True), *limits):
                return
            prefix = ""
            listed.add((card["vault"], card["path"]))


def _left_out(pages: int) -> str:
    return f"Left out: {_count(pages)}. `kb map` lists them."


def _count(pages: int) -> str:
    if pages == 1:
        return "1 page"
    return f"{pages:,} pages"
