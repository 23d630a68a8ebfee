"""The brief proper: rules, anti-patterns and active decisions, in 500 tokens."""

from kbgit.base.tokens import clip, count_tokens
from kbgit.inject.brief_cache import AVOID, DECISIONS, RULES
from kbgit.inject.brief_choice import Candidate, VaultBrief, candidates, is_reliable, state_of
from kbgit.inject.inject_text import Injection, page_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.inject_text import AnyCard
    from kbgit.inject.session import Session

    Choice = tuple[AnyCard, str, str]  # a card, its state, and why it was chosen

BRIEF_TOKENS = 500
_GROUPS = ((RULES, "Rules", 5), (AVOID, "Anti-patterns", 3), (DECISIONS, "Active decisions", 3))
# How many pages are tried for each place, as those whose code has changed are passed over.
_TRIES = 3


def add_groups(
    out: Injection, vaults: list[VaultBrief], cwd: str, session: "Session"
) -> "list[AnyCard]":
    """Add the three groups, and return the pages that lost their place because of their code."""
    ranked = [(vault, candidates(vault, cwd)) for vault in vaults]
    sections: list[tuple[str, list[Choice]]] = []
    for group, heading, slots in _GROUPS:
        offers = []
        for vault, offered in ranked:
            in_group = [candidate for candidate in offered if candidate.group == group]
            offers.append(_choose(out, vaults, vault, in_group, slots))
        sections.append((heading, _share_slots(group, slots, offers)))
    passed_over = [card for card, _ in out.withheld]
    _add_sections(out, _without_seen(out, session, sections))
    return passed_over


def _share_slots(group: str, slots: int, offers: "list[list[Choice]]") -> "list[Choice]":
    """Fill a group with the first vault's pages, and then with the personal vault's."""
    if len(offers) == 1:
        return offers[0]
    own, personal = offers
    if group == RULES and personal and len(own) == slots:
        # The last rule is kept for the user's own, which a busy project would crowd out.
        last_card, _, _ = own[-1]
        if not last_card["pinned"]:
            own = own[:-1]
    return [*own, *personal][:slots]


def _without_seen(
    out: Injection, session: "Session", sections: "list[tuple[str, list[Choice]]]"
) -> "list[tuple[str, list[Choice]]]":
    """Return the sections that have pages which this context has not had, with those pages."""
    kept = []
    for heading, chosen in sections:
        unseen = []
        for card, state, why in chosen:
            if session.has_seen(card):
                out.withheld.append((card, "already in this context"))
            else:
                unseen.append((card, state, why))
        if unseen:
            kept.append((heading, unseen))
    return kept


def _choose(
    out: Injection, vaults: list[VaultBrief], vault: VaultBrief, best: list[Candidate], slots: int
) -> "list[Choice]":
    """Return the first `slots` candidates whose code still bears them out."""
    chosen: list[Choice] = []
    for candidate in best[: slots * _TRIES]:
        if len(chosen) == slots:
            break
        for card in vault.cards([candidate.packed_card]):
            state = state_of(vaults, card)
            if is_reliable(card, state):
                chosen.append((card, state, candidate.reason))
            else:
                out.withheld.append((card, f"not stated as a rule, because it is {state}"))
    return chosen


def _longest_line(costs: list[int], room: int) -> int:
    """Return how many tokens a line may keep, if short lines leave their share to long ones."""
    for done, cost in enumerate(sorted(costs)):
        remaining = len(costs) - done
        if cost * remaining > room:
            return room // remaining
        room -= cost
    return BRIEF_TOKENS


def _add_sections(out: Injection, sections: "list[tuple[str, list[Choice]]]") -> None:
    """Add each section's lines, cutting long ones so that every group gets its places."""
    lines = [page_line(c, state, summary=True) for _, chosen in sections for c, state, _ in chosen]
    room = BRIEF_TOKENS - out.tokens - sum([count_tokens(f"\n## {name}\n") for name, _ in sections])
    share = _longest_line([count_tokens(line + "\n") for line in lines], room)
    for heading, chosen in sections:
        prefix = f"\n## {heading}\n"
        for card, state, why in chosen:
            line = lines.pop(0)
            # A file name or a label is never cut, even if that costs a later page its place.
            labelled = len(page_line({**card, "title": ""}, state))
            text = _cut(line[labelled:], max(share - count_tokens(line[:labelled] + "\n"), 12))
            if out.add(prefix + line[:labelled] + text, BRIEF_TOKENS):
                prefix = ""
                out.pages.append((card, f"{heading.lower()}: {why}; {state}"))
            else:
                out.withheld.append((card, f"no room in the brief's {BRIEF_TOKENS} tokens"))


def _cut(text: str, tokens: int) -> str:
    """Return `text` cut to `tokens`. A guess in proportion usually spares `clip` its search."""
    cost = count_tokens(text)
    if cost <= tokens:
        return text
    guess = text[: len(text) * (tokens - 2) // cost]
    word_end = guess.rfind(" ")
    if word_end > len(guess) - 20 > 0:
        guess = guess[:word_end]
    return clip(guess + "…", tokens)
