"""The head of the brief: every pinned page, and the best rules, anti-patterns and decisions."""

from kbgit.base.tokens import clip, count_tokens
from kbgit.inject.brief_cache import AVOID, DECISIONS, RULES
from kbgit.inject.brief_choice import Candidate, Chooser, VaultBrief, is_reliable
from kbgit.inject.inject_text import Injection, page_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.inject_text import AnyCard

HEAD_TOKENS = 500
_GROUPS = ((RULES, "Rules", 5), (AVOID, "Anti-patterns", 3), (DECISIONS, "Active decisions", 3))
# How many pages are tried for each place, as those whose code has gone are passed over.
_TRIES = 3
# A line that is cut keeps at least this much of its text.
_FEWEST_TOKENS = 12


class _Choice:
    """A page that has a place in a group, and its uncut line."""

    __slots__ = ("card", "line", "state", "tokens", "why")

    def __init__(self, card: "AnyCard", state: str, why: str) -> None:
        self.card = card
        self.state = state
        self.why = why
        self.line = page_line(card, state, summary=True)
        self.tokens = count_tokens(self.line + "\n")


Section = tuple[str, list[_Choice]]  # a heading and its pages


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


def _share_slots(group: str, slots: int, offers: list[list[_Choice]]) -> list[_Choice]:
    """Return every pinned page, and fill the free places with the project's, then the user's.

    `offers` has a list for each vault.
    """
    pinned = [choice for offer in offers for choice in offer if choice.card["pinned"]]
    own = [choice for choice in offers[0] if choice not in pinned]
    personal = [choice for offer in offers[1:] for choice in offer if choice not in pinned]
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
) -> list[_Choice]:
    """Return the pinned candidates, and enough others whose code is here to fill `slots`."""
    chosen: list[_Choice] = []
    for place, candidate in enumerate(best):
        if not candidate.pinned and (len(chosen) >= slots or place >= slots * _TRIES):
            break
        for card in vault.cards([candidate.packed_card]):
            if chooser.is_known(out, card):
                continue
            state = chooser.state(card)
            if is_reliable(card, state):
                chosen.append(_Choice(card, state, candidate.reason))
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
    out: Injection, chooser: Chooser, sections: list[Section], most_tokens: int
) -> None:
    """Add each section's lines, cutting long ones so that every group gets its places."""
    choices = [choice for _, chosen in sections for choice in chosen]
    pinned = sum([choice.tokens for choice in choices if choice.card["pinned"]])
    limit = min(HEAD_TOKENS + pinned, most_tokens)
    headings = sum([count_tokens(f"\n## {heading}\n") for heading, _ in sections])
    room = limit - out.tokens - headings
    share = _longest_line([choice.tokens for choice in choices], room)
    # Pinned pages are served first, whichever section they are in.
    lines = {}
    for choice in sorted(choices, key=lambda choice: not choice.card["pinned"]):
        line = _cut_line(choice, share)
        if (cost := count_tokens(line + "\n")) <= room:
            lines[choice] = line
            room -= cost
    for heading, chosen in sections:
        prefix = f"\n## {heading}\n"
        for choice in chosen:
            if choice in lines and out.add(prefix + lines[choice]):
                prefix = ""
                chooser.place(choice.card)
                out.pages.append((choice.card, f"{heading.lower()}: {choice.why}; {choice.state}"))
            else:
                out.withheld.append((choice.card, f"no room in the first {limit} tokens"))


def _cut_line(choice: _Choice, tokens: int) -> str:
    """Return the page's line in about `tokens`. A file name or a label is never cut."""
    if choice.tokens <= tokens:
        return choice.line  # Counted in two parts, as below, it could come to a token more.
    text_start = len(page_line({**choice.card, "title": ""}, choice.state))
    name, text = choice.line[:text_start], choice.line[text_start:]
    return name + _cut(text, max(tokens - count_tokens(name + "\n"), _FEWEST_TOKENS))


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
