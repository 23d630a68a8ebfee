"""The pages that an agent is given for a prompt, and how any page's entry is worded."""

from kbgit.base.verdicts import contradiction, label
from kbgit.base.wrapper import one_line
from kbgit.inject.inject_text import Injection, page_line
from kbgit.inject.memory import Memory
from kbgit.inject.recall_links import with_warnings
from kbgit.inject.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kbgit.inject.inject_text import AnyCard
    from kbgit.rank.card import Recalled

_BRIEF_EXCERPT = 600
# A line of a page that has this share of its words in the summary only says that again.
_RESTATED_SHARE = 0.6


def for_prompt(memory: Memory, session: Session, found: "list[Recalled]") -> Injection:
    """Return those of the pages found for a prompt that are new to this session."""
    if memory.label == "personal":
        found = [{**card, "vault": "personal"} for card in found]
    out = Injection()
    heading = "From memory, on this prompt:"
    for card, state in _unseen_pages(out, memory, session, found):
        why = f"matches {card['matched']} words of the prompt, score {card['score']:.1f}; {state}"
        if card["sure"]:
            _add_page(out, heading, card, state, card["excerpt"], why)
        else:
            _add_page(out, heading, card, state, "", f"{why}; doubtful, so only its summary")
    return _with_footer(out)


def add_brief_pages(
    out: Injection, memory: Memory, heading: str, pages: "Sequence[Recalled]", why: str
) -> None:
    """Add each page's line with its labels, and the start of its text."""
    for page in pages:
        card, state = _with_link_warnings(memory, page), _state(memory, page["vault"], page)
        if memory.label == "personal":
            card = {**card, "vault": "personal"}
        _add_page(out, heading, card, state, _opening(card), f"{why}; {state}")


def _opening(card: "AnyCard") -> str:
    excerpt: str = card["excerpt"]
    if len(excerpt) <= _BRIEF_EXCERPT:
        return excerpt
    return excerpt[:_BRIEF_EXCERPT] + "…"


def _unseen_pages(
    out: Injection, memory: Memory, session: Session, found: "Sequence[Recalled]"
) -> "list[tuple[AnyCard, str]]":
    """Mark the pages that this context has not had as given, and return them with their states."""
    out.withheld += [(card, "already in this context") for card in found if session.has_seen(card)]
    unseen: list[AnyCard] = [card for card in found if not session.has_seen(card)]
    return [
        (_with_link_warnings(memory, card), _state(memory, card["vault"], card))
        for card in session.claim(unseen)
    ]


def _state(memory: Memory, vault: str, card: "AnyCard") -> str:
    if vault == "project":
        return memory.checker.state(card)
    return "unanchored"  # A personal page describes no code that is here.


def _with_link_warnings(memory: Memory, card: "AnyCard") -> "AnyCard":
    """Return the card with a warning after each link to a stale or retired page."""

    def warning(name: str) -> str:
        if not (linked := card["linked"].get(name)):
            return ""
        if not linked["is_current"]:
            return str(linked["status"])
        return label(_state(memory, card["vault"], linked))

    return {**card, **{key: with_warnings(card[key], warning) for key in ("excerpt", "summary")}}


def _add_page(
    out: Injection, heading: str, card: "AnyCard", state: str, excerpt: str, why: str
) -> None:
    if contradiction(state):
        excerpt = ""
    repeats = one_line(excerpt, 2000).rstrip(".") in card["title"]
    lacks_summary = card["summary"][:40] not in one_line(excerpt, 2000)
    texts = [text for text in excerpt.splitlines() if text.strip()]
    if lacks_summary and texts and _restates_summary(card, texts[0]):
        del texts[0]
    # Quoting keeps a page's own lines from passing for the entry of another page.
    quoted = [f"  > {text}" for text in texts]
    line = page_line(card, state, summary=lacks_summary, kind=True)
    line += _other_sides(out, card)
    if heading not in out.lines:
        out.add(heading)
    if (not repeats and out.add("\n".join([line, *quoted]))) or out.add(line):
        out.pages.append((card, why))


def _restates_summary(card: "AnyCard", text: str) -> bool:
    """Return True if the text is the summary in other words, and adds no name or number."""
    said = f"{card['title']} {card['summary']}".casefold()
    words = "".join([char if char.isalnum() else " " for char in text.casefold()]).split()
    names = text.casefold().split("`")[1::2] + [word for word in words if word.isdigit()]
    telling = [word for word in words if len(word) > 3]
    shared = [word for word in telling if word in said]
    is_mostly_shared = bool(telling) and len(shared) >= _RESTATED_SHARE * len(telling)
    return is_mostly_shared and all(name in said for name in names)


def _other_sides(out: Injection, card: "AnyCard") -> str:
    """Return a further line for each page that contradicts this one, with what it says."""
    given = [page["path"] for page, _ in out.pages]
    lines = ""
    for name in card["rivals"]:
        rival = card["linked"].get(name)
        if rival and rival["is_current"] and rival["injectable"] and rival["path"] not in given:
            says = rival["contested"] or rival["summary"]
            lines += f"\n  The other side, {one_line(rival['name'], 255)}.md: {says}"
    return lines


def _with_footer(out: Injection) -> Injection:
    if out.pages:
        out.add("`kb show FILE_NAME` has a whole page.")
    return out
