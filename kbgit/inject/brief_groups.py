"""The brief proper: rules, anti-patterns and active decisions, in 500 tokens."""

from kbgit.base.tokens import clip, count_tokens
from kbgit.inject.brief_cache import AVOID, DECISIONS, RULES
from kbgit.inject.brief_choice import Shelf, candidates, is_reliable, state_of
from kbgit.inject.inject_text import Injection, page_line, size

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
    out: Injection, shelves: list[Shelf], cwd: str, session: "Session"
) -> "list[AnyCard]":
    """Add the three groups. Returns the pages that lost their place because of their code."""
    ranked = [(shelf, candidates(shelf, cwd)) for shelf in shelves]
    sections: list[tuple[str, list[Choice]]] = []
    for group, heading, slots in _GROUPS:
        offers = []
        for shelf, entries in ranked:
            best = [(entry[3], why) for entry, why in entries if entry[1] == group]
            offers.append(_choose(out, shelves, shelf, best[: slots * _TRIES], slots))
        own, personal = offers[0], offers[1] if len(offers) > 1 else []
        # One of the rules is kept for the user's own, which a busy project would crowd out.
        cut = slots - 1 if group == RULES and personal else slots
        own = [choice for at, choice in enumerate(own) if at < cut or choice[0]["pinned"]]
        sections.append((heading, [*own, *personal][:slots]))
    passed_over = [card for card, _ in out.withheld]
    for _, chosen in sections:
        seen = [choice for choice in chosen if session.has_seen(choice[0])]
        out.withheld += [(card, "already in this context") for card, _, _ in seen]
        chosen[:] = [choice for choice in chosen if choice not in seen]
    _add_sections(out, [(heading, chosen) for heading, chosen in sections if chosen])
    return passed_over


def _choose(
    out: Injection, shelves: list[Shelf], shelf: Shelf, best: list[tuple[bytes, str]], slots: int
) -> "list[Choice]":
    chosen: list[Choice] = []
    for packed, why in best:
        for card in shelf.cards([packed]) if len(chosen) < slots else ():
            if is_reliable(card, state := state_of(shelves, card)):
                chosen.append((card, state, why))
            else:
                out.withheld.append((card, f"not stated as a rule, because it is {state}"))
    return chosen


def _add_sections(out: Injection, sections: "list[tuple[str, list[Choice]]]") -> None:
    """Every group gets its places: short lines leave their share to long ones, which are cut."""
    lines = [page_line(c, state, summary=True) for _, chosen in sections for c, state, _ in chosen]
    room = BRIEF_TOKENS - out.tokens - sum([size(f"\n## {name}\n")[0] for name, _ in sections])
    costs = sorted([size(line + "\n")[0] for line in lines])
    share = BRIEF_TOKENS
    for at, cost in enumerate(costs):
        if cost * (len(costs) - at) > room:
            share = room // (len(costs) - at)
            break
        room -= cost
    for heading, chosen in sections:
        prefix = f"\n## {heading}\n"
        for card, state, why in chosen:
            line = lines.pop(0)
            # A file name or a label is never cut, even if that costs a later page its place.
            labelled = len(page_line({**card, "title": ""}, state))
            text = _cut(line[labelled:], max(share - size(line[:labelled] + "\n")[0], 12))
            if out.add(prefix + line[:labelled] + text, BRIEF_TOKENS):
                prefix = ""
                out.pages.append((card, f"{heading.lower()}: {why}; {state}"))
            else:
                out.withheld.append((card, f"no room in the brief's {BRIEF_TOKENS} tokens"))


def _cut(text: str, tokens: int) -> str:
    """`clip` searches for the cut; a guess in proportion nearly always saves it that."""
    cost = count_tokens(text)
    if cost <= tokens:
        return text
    guess = text[: len(text) * (tokens - 2) // cost]
    word_end = guess.rfind(" ")
    return clip((guess[:word_end] if word_end > len(guess) - 20 > 0 else guess) + "…", tokens)
