"""What a session starts with: the brief, the work in hand, and as many more pages as fit."""

from kbgit.base.paths import OWN_CONTEXT
from kbgit.base.tokens import clip
from kbgit.inject.brief_choice import Chooser, VaultBrief
from kbgit.inject.brief_groups import add_groups
from kbgit.inject.brief_lists import add_lists
from kbgit.inject.brief_notes import working_set
from kbgit.inject.inject_text import CLIENT_CAP, Injection, size

BUDGETS = {"off": 0, "lazy": 200, "brief": 1000, "eager": CLIENT_CAP}
_MORE = (
    "More: `kb search WORDS`, `kb show FILE_NAME`, `kb why CODE_PATH`. "
    "`kb show KB.md` says how to add to this memory."
)
# The share of the free room that each text may take, and that pinned pages may.
_TEXT_SHARE = 0.6
_PINNED_SHARE = 0.85

Limits = tuple[int, int]  # tokens, and UTF-16 units


def compose(chooser: Chooser, mode: str, notices: list[str], last_session: str) -> Injection:
    """Return the text that a session starts with, within the budget of `mode`."""
    out = Injection()
    if mode == "off":
        return out
    vaults = chooser.vaults
    pages = sum([vault.data["pages"] for vault in vaults])
    whose = "This project's" if vaults[0].label == "project" else "The user's personal"
    out.add(f"{whose} memory, kept by kb from earlier sessions: {_count(pages)}.")
    ending = "\n" + "\n".join([*notices, _MORE])
    # The ending, and the line that says what was left out, must always fit.
    kept_tokens, kept_units = size(f"{ending}\n{_left_out(pages, pages)}\n")
    limits = (BUDGETS[mode] - kept_tokens, CLIENT_CAP - kept_units)
    if mode == "lazy":
        _add_own_context(out, vaults, (BUDGETS["brief"], limits[1]))
    else:
        _add_contents(out, chooser, last_session, limits)
        if left_out := pages - len(chooser.placed):
            out.add(_left_out(left_out, out.missing_pins))
    out.add(ending)
    return out


def _add_contents(out: Injection, chooser: Chooser, last_session: str, limits: Limits) -> None:
    """Add the pages and the work in hand, in the order of their claim to the room."""
    for_pins = int(min(limits[0], limits[1] // 4) * _PINNED_SHARE)
    passed_over = add_groups(out, chooser, for_pins)
    team_context = working_set(chooser.vaults[0].places, "context.md")
    rest = "`kb show context.md` has the rest"
    _add_own_context(out, chooser.vaults, limits)
    _add_text(out, "Working set (context.md)", team_context, rest, limits)
    _add_text(out, "The last session on this branch", last_session, "there was more", limits)
    add_lists(out, chooser, passed_over, limits)
    pinned = sum([vault.data["pinned"] for vault in chooser.vaults])
    out.missing_pins = pinned - sum(chooser.placed.values())


def _add_own_context(out: Injection, vaults: list[VaultBrief], limits: Limits) -> None:
    text = "\n".join([working_set(vault.places, OWN_CONTEXT) for vault in vaults]).strip()
    rest = f"{OWN_CONTEXT} in the vault has the rest"
    _add_text(out, f"This user's own notes ({OWN_CONTEXT})", text, rest, limits)


def _add_text(out: Injection, heading: str, text: str, rest: str, limits: Limits) -> None:
    """Add a section of free text. If it has to be cut, `rest` says where the rest is."""
    tokens, units = limits
    share = int(min(tokens - out.tokens, (units - out.units) // 4) * _TEXT_SHARE)
    while text and share > 0:
        kept = clip(text, share)
        if kept != text:
            kept += f"\n(Cut short: {rest}.)"
        if out.add(f"\n## {heading}\n{kept}", tokens, units):
            return
        share //= 2


def _left_out(pages: int, pinned: int) -> str:
    if pinned:
        return f"Left out: {_count(pages)}, {pinned} pinned. `kb map` lists them."
    return f"Left out: {_count(pages)}. `kb map` lists them."


def _count(pages: int) -> str:
    if pages == 1:
        return "1 page"
    return f"{pages:,} pages"
