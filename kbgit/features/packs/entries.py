"""A pack's items, and the choice and order of them."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import zip_longest

from kbgit.features.packs.scope import CHANGED_LATELY, RULE_TYPES, SECTIONS, Scope
from kbgit.features.packs.sections import section_for_type
from kbgit.inject.recall_links import is_only_links
from kbgit.rank.card import Card
from kbgit.wiki.evidence import strip_citations, times_repeated
from kbgit.wiki.markdown import Link
from kbgit.wiki.page import Page
from kbgit.wiki.relink import rewrite_links
from kbgit.wiki.stems import stems

# About as many one-line items as the full form has room for.
MOST_ENTRIES = 100
Rank = tuple[bool, bool, int, bool, float, int, str]
# Nearly any activity can be put with one of these, so they say nothing about which it is.
_GENERAL_WORDS = "code project work working do doing make making write writing run running"


@dataclass(frozen=True)
class Entry:
    path: str
    title: str
    type: str
    summary: str
    text: str
    claimed_by: str = ""  # whose claim it is, unless a person said, wrote or accepted it
    pinned: bool = False
    project: str = ""  # the one that it is from, in the digest and the person pack
    only_in: tuple[str, ...] = ()  # the paths of a rule that does not hold everywhere
    code_path: str = ""  # the first file or folder that the page is about
    section: str = ""
    label: str = ""  # what a reader must know of its state

    @property
    def digest(self) -> str:
        content = "\0".join((self.title, self.type, self.summary, self.text, self.claimed_by))
        return hashlib.sha256(content.encode("utf-8", "replace")).hexdigest()[:8]


def entry_of(page: Page) -> Entry:
    """Return the page as a pack shows it: without citations or link markup."""
    texts = _plain_statements(page)
    summary = page.summary
    if not summary and page.type == "false-belief":
        summary = page.title  # Its first statement is the belief that is false.
    elif not summary and texts:
        summary = texts[0]
    return Entry(
        path=page.path,
        title=page.title,
        type=page.type,
        summary=" ".join(summary.removeprefix("- ").split()),
        text="\n".join(texts),
        claimed_by="" if page.is_trusted else page.stated_by,
        pinned=page.pinned,
        only_in=tuple(path for path in page.applies_to if path.strip("*/")),
        code_path=page.refs[0].partition("#")[0] if page.refs else "",
    )


def _plain_statements(page: Page) -> list[str]:
    texts: list[str] = []
    heading = ""
    for statement in page.statements:
        text = strip_citations(statement.text)
        if is_only_links(text):
            continue
        # Without its heading, a rejected idea or a false belief would read as advice.
        if texts and statement.heading != heading:
            texts.append(f"**{statement.heading}**")
        heading = statement.heading
        texts.append(_unlinked(text))
    return texts


def _unlinked(text: str) -> str:
    """Return the text with each wikilink replaced by its label. Markdown links stay."""

    def label(link: Link) -> str | None:
        if not link.raw.endswith("]]"):
            return None
        return link.text or link.raw.lstrip("!")[2:-2]

    if "[[" not in text:
        return text
    return rewrite_links(text.encode("utf-8", "replace"), label).decode()


def has_tag(tags: Iterable[str], wanted: Iterable[str]) -> bool:
    """Return True if any wanted tag is among `tags`. `domain` and `auth` match `domain/auth`."""
    paths = [f"/{tag.lower()}/" for tag in tags]
    return any(f"/{name.lower().strip('/')}/" in path for name in wanted for path in paths)


def select(pages: Iterable[Page], scope: Scope, since: str = "") -> list[Entry]:
    """Return an entry for each page that is in scope, best first."""
    chosen = [page for page in pages if _belongs(page, scope, since)]
    chosen.sort(key=lambda page: page.path)
    chosen.sort(key=_rank_of, reverse=True)
    if scope.kind == "onboard":
        chosen = _with_latest_decisions_first(chosen)
    return [entry_of(page) for page in chosen]


def _with_latest_decisions_first(pages: list[Page]) -> list[Page]:
    decisions = [page for page in pages if page.type == "decision"]
    decisions.sort(key=lambda page: page.updated, reverse=True)
    return [*decisions, *(page for page in pages if page.type != "decision")]


def rank_of_card(card: Card) -> Rank:
    """Return a key by which the best page sorts last. The brief has the same order."""
    return (
        card["pinned"],
        card["is_trusted"],
        card["repeated"],
        not card["applies_to"],
        _number(card["effectiveness"]),
        _precedence(card["type"]),
        card["updated"],
    )


def _rank_of(page: Page) -> Rank:
    """Return what `rank_of_card` does, for a page that the index may not have seen."""
    return (
        page.pinned,
        page.is_trusted,
        times_repeated(page),
        not page.applies_to,
        _number(page.value("effectiveness")),
        _precedence(page.type),
        page.updated,
    )


def _number(text: str) -> float:
    return float(text) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text) else 0.0


def _precedence(page_type: str) -> int:
    if page_type in RULE_TYPES:
        return -RULE_TYPES.index(page_type)
    return -len(RULE_TYPES)


def arrange(entries: Iterable[Entry], kind: str) -> list[Entry]:
    """Return each entry once, with its section set, and pinned entries first.

    Sections take turns, so that cutting the list short shortens them all.
    """
    sections: dict[str, list[Entry]] = {heading: [] for heading in SECTIONS[kind]}
    seen: set[str] = set()
    for entry in entries:
        marks = {entry.path, _wording(entry.text or entry.title)}
        if entry.summary:
            marks.add(_wording(entry.summary))
        if marks & seen:
            continue
        seen |= marks
        heading = entry.section
        if heading not in SECTIONS[kind]:
            heading = section_for_type(entry.type, kind)
        sections.setdefault(heading, []).append(replace(entry, section=heading))
    return sorted(in_turns(sections.values()), key=lambda entry: not entry.pinned)


def _wording(text: str) -> str:
    return " ".join(text.lower().replace("`", "").split()).rstrip(".!")


def in_turns(groups: Iterable[list[Entry]]) -> list[Entry]:
    """Return the first entry of each group, then the second of each, and so on."""
    return [entry for row in zip_longest(*groups) for entry in row if entry is not None]


def _belongs(page: Page, scope: Scope, since: str) -> bool:
    is_unaccepted_web = page.stated_by == "web" and not page.is_trusted
    if page.problem or not page.is_current or is_unaccepted_web:
        return False
    # A newcomer needs an old build command as much as a new one. Only news has an age limit.
    is_news = section_for_type(page.type, scope.kind) == CHANGED_LATELY
    if is_news and page.updated and page.updated < since and not page.pinned:
        return False
    has_section = any(page.type in types for types in SECTIONS[scope.kind].values())
    return has_section and _is_on_subject(page, scope)


def _is_on_subject(page: Page, scope: Scope) -> bool:
    """Return True if the page has one of the scope's tags and names its activity, where given."""
    if scope.tags and not has_tag(page.tags, scope.tags):
        return False
    if scope.activity:
        return _is_about_activity(page, scope.activity)
    if scope.kind == "playbook" and not scope.tags:
        return page.type in SECTIONS["playbook"]["Processes"]
    return True


def _is_about_activity(page: Page, activity: str) -> bool:
    """Return True if the page has the activity's words, or is a process tagged with some."""
    wanted = set(stems(activity))
    wanted = wanted.difference(stems(_GENERAL_WORDS)) or wanted
    about = " ".join((page.title, page.summary, *page.tags, *page.aliases, page.body))
    if wanted <= set(stems(about)):
        return True
    subjects = [set(stems(tag.rpartition("/")[2])) for tag in page.tags]
    is_process = page.type in SECTIONS["playbook"]["Processes"]
    return is_process and any(subject and subject <= wanted for subject in subjects)
