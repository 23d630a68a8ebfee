"""The head of the brief: every pinned page, and the best rules, anti-patterns and decisions."""

from kbgit.base.tokens import clip, count_tokens
from kbgit.inject.brief_cache import AVOID, DECISIONS, RULES
from kbgit.inject.brief_choice import Candidate, Chooser, VaultBrief, is_reliable
from kbgit.inject.inject_text import Injection, page_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.inject_text import AnyCard

    Choice = tuple[AnyCard, str, str]  # a card, its state, and why it was chosen
    Section = tuple[str, list[Choice]]

HEAD_TOKENS = 500
_GROUPS = ((RULES, "Rules", 5), (AVOID, "Anti-patterns", 3), (DECISIONS, "Active decisions", 3))
# How many pages are tried for each place, as those whose code has gone are passed over.
_TRIES = 3
# A line that is cut keeps at least this much of its text.
_FEWEST_TOKENS = 12


def add_groups(out: Injection, chooser: Chooser, most_tokens: int) -> "list[AnyCard]":
    """Add the three groups, and return the pages that lost their place because of their code.

    They take `HEAD_TOKENS`, or up to `most_tokens` where the pinned pages need more.
    """
    sections: list[Section] = []
    passed_over: list[AnyCard] = []
    for group, heading, slots in _GROUPS:
        offers = []
        for vault in chooser.vaults:
            in_group = [each for each in chooser.candidates(vault) if each.group == group]
            offers.append(_choose(out, chooser, vault, in_group, slots, passed_over))
        if chosen := _share_slots(group, slots, offers):
            sections.append((heading, chosen))
    _add_sections(out, chooser, sections, most_tokens)
    return passed_over


def _share_slots(group: str, slots: int, offers: "list[list[Choice]]") -> "list[Choice]":
    """Return every pinned page, and fill the free places with the project's, then the user's."""
    pinned = [choice for offer in offers for choice in offer if choice[0]["pinned"]]
    own, *others = [[choice for choice in offer if not choice[0]["pinned"]] for offer in offers]
    personal = others[0] if others else []
    free = max(slots - len(pinned), 0)
    if group == RULES and personal and free:
        own = own[: free - 1]  # A busy project would otherwise crowd out the user's own rule.
    return [*pinned, *[*own, *personal][:free]]


def _choose(
    out: Injection,
    chooser: Chooser,
    vault: VaultBrief,
    best: list[Candidate],
    slots: int,
    passed_over: "list[AnyCard]",
) -> "list[Choice]":
    """Return the pinned candidates, and enough others whose code is here to fill `slots`."""
    chosen: list[Choice] = []
    for place, candidate in enumerate(best):
        if not candidate.pinned and (len(chosen) >= slots or place >= slots * _TRIES):
            break
        for card in vault.cards([candidate.packed_card]):
            if chooser.is_known(out, card):
                continue
            state = chooser.state(card)
            if is_reliable(card, state):
                chosen.append((card, state, candidate.reason))
            else:
                passed_over.append(card)
                out.withheld.append((card, f"not stated as a rule, because it is {state}"))
    return chosen


def _longest_line(costs: list[int], room: int) -> int:
    """Return how many tokens a line may keep, if short lines leave their share to long ones."""
    for done, cost in enumerate(sorted(costs)):
        remaining = len(costs) - done
        if cost * remaining > room:
            return room // remaining
        room -= cost
    return max(costs, default=0)


def _add_sections(
    out: Injection, chooser: Chooser, sections: "list[Section]", most_tokens: int
) -> None:
    """Add each section's lines, cutting long ones so that every group gets its places."""
    choices = [choice for _, chosen in sections for choice in chosen]
    costs = [
        count_tokens(page_line(card, state, summary=True) + "\n") for card, state, _ in choices
    ]
    pinned = sum(
        [cost for cost, (card, _, _) in zip(costs, choices, strict=True) if card["pinned"]]
    )
    limit = min(HEAD_TOKENS + pinned, most_tokens)
    headings = sum([count_tokens(f"\n## {heading}\n") for heading, _ in sections])
    room = limit - out.tokens - headings
    share = _longest_line(costs, room)
    lines = {}
    # Pinned pages are served first, whichever section they are in.
    for card, state, _ in sorted(choices, key=lambda choice: not choice[0]["pinned"]):
        line = _cut_line(card, state, share)
        if (cost := count_tokens(line + "\n")) <= room:
            lines[card["vault"], card["path"]] = line
            room -= cost
    for heading, chosen in sections:
        prefix = f"\n## {heading}\n"
        for card, state, why in chosen:
            line = lines.get((card["vault"], card["path"]), "")
            if line and out.add(prefix + line):
                prefix = ""
                chooser.place(card)
                out.pages.append((card, f"{heading.lower()}: {why}; {state}"))
            else:
                out.withheld.append((card, f"no room in the first {limit} tokens"))


def _cut_line(card: "AnyCard", state: str, tokens: int) -> str:
    """Return the page's line in about `tokens`. A file name or a label is never cut."""
    line = page_line(card, state, summary=True)
    if count_tokens(line + "\n") <= tokens:
        return line  # Counted in two parts, as below, it could come to a token more.
    labelled = len(page_line({**card, "title": ""}, state))
    for_text = max(tokens - count_tokens(line[:labelled] + "\n"), _FEWEST_TOKENS)
    return line[:labelled] + _cut(line[labelled:], for_text)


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
