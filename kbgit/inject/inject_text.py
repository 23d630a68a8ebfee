"""Injected text: how a page is named in it, and how it is kept within its limits."""

from kbgit.base.tokens import count_tokens
from kbgit.base.verdicts import contradiction, label
from kbgit.base.wrapper import defuse, one_line, wrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    AnyCard = Mapping[str, Any]

# Past 10,000 UTF-16 units a client shows the model only a preview.
CLIENT_CAP = 9_800
_SPEAKERS = {"assistant": "an assistant", "tool": "a tool's output", "document": "a document"}


class Injection:
    """Text that is being put together for an agent, with a record of why each page is in it."""

    __slots__ = ("for_person", "lines", "missing_pins", "pages", "tokens", "units", "withheld")

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.pages: list[tuple[AnyCard, str]] = []  # those whose content is given, and why
        self.withheld: list[tuple[AnyCard, str]] = []
        self.missing_pins = 0  # how many pinned pages a brief had no room for
        self.for_person = ""  # a line that the client shows to the person, not to the model
        self.tokens, self.units = size(wrap(""))

    def add(self, text: str, tokens: int = CLIENT_CAP, units: int = CLIENT_CAP) -> bool:
        """Append `text`, unless that would take the whole past either limit."""
        text = defuse(text)
        more_tokens, more_units = size(text + "\n")
        if self.tokens + more_tokens > tokens or self.units + more_units > units:
            return False
        self.lines.append(text)
        self.tokens += more_tokens
        self.units += more_units
        return True

    def text(self) -> str:
        return wrap("\n".join(self.lines)) if self.lines else ""


def size(text: str) -> tuple[int, int]:
    """Tokens, and UTF-16 units with room for the escapes that Gemini needs or adds."""
    escapes = text.count("@") + 3 * (text.count("<") + text.count(">"))
    units = len(text.encode("utf-16", "replace")) // 2 - 1  # Less the byte-order mark.
    return count_tokens(text), units + escapes


def page_line(card: "AnyCard", state: str, *, summary: bool = False, kind: bool = False) -> str:
    """Return a list item that gives the page's file name and every reason to doubt the page."""
    if line := contradiction(state):
        return f"- {one_line(card['name'], 255)}.md [contradicted]: {one_line(line, 800)}"
    labels = _doubts(card, state)
    if kind and card["type"]:
        labels.insert(0, card["type"])
    name = one_line(card["name"], 255) + ".md"
    if labels:
        name += f" [{'; '.join(labels)}]"
    text = _gist(card) if summary else card["title"]
    return f"- {name}: {one_line(text, 400)}"


def _doubts(card: "AnyCard", state: str) -> list[str]:
    labels = []
    if card["type"] == "hypothesis" and card["status"] != "confirmed":
        labels.append("unconfirmed guess")
    if card["type"] == "false-belief":
        labels.append("once believed, now known to be false")
    if card.get("vault") == "personal":
        labels.append("personal")
    labels += _scope_labels(card)
    if not card["is_trusted"]:
        labels.append(f"claimed by {_SPEAKERS.get(card['stated_by'], 'an unreviewed source')}")
    if rivals := card.get("rivals"):
        names = ", ".join([f"{one_line(name, 255)}.md" for name in rivals[:3]])
        labels.append(f"disputed, contradicts {names}")
    elif card["disputed"]:
        labels.append("disputed")
    if freshness := label(state):
        labels.append(freshness)
    return labels


def _scope_labels(card: "AnyCard") -> list[str]:
    """Return the labels that say which pack a page comes with, and where it holds."""
    labels = []
    if card["path"].startswith("packs/"):
        labels.append(f"from a pack: {one_line(card['path'].split('/')[1], 60)}")
    elif card.get("pack"):
        labels.append(f"in the pack {one_line(card['pack'], 60)}")
    if card.get("only_in"):
        labels.append(f"only for {one_line(', '.join(card['only_in']), 120)}")
    return labels


def _gist(card: "AnyCard") -> str:
    """Return the summary, after the title if that says more than the summary and the file name."""
    title: str = card["title"]
    summary: str = card["summary"]
    title_text, summary_text = _comparable(title), _comparable(summary)
    if title_text in summary_text:
        return summary
    if summary_text in title_text:
        return title
    if name_spells_title(card):
        return summary
    return f"{title.rstrip('.')}. {summary}"


def _comparable(text: str) -> str:
    return text.casefold().replace("`", "").rstrip(".…。 ")


def name_spells_title(card: "AnyCard") -> bool:
    """Return True if the file name has the title's words, and so states the page's claim."""
    name_words: list[str] = card["name"].split("-")
    if len(name_words) <= 3:  # A reader could not tell that so short a name is a claim.
        return False
    title = card["title"].casefold().replace("'", "").replace("’", "")
    return name_words == "".join([char if char.isalnum() else " " for char in title]).split()


def for_agent(text: str, agent: str) -> str:
    """Return `text` as this agent must get it. Gemini would replace `@path` with that file."""
    if agent == "gemini":
        return text.replace("\\@", "@").replace("@", "\\@")
    return text
