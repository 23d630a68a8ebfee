"""A pack's items, and the choice and order of them."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import zip_longest

from kbgit.features.packs.scope import SECTIONS, Scope
from kbgit.inject.recall_links import is_only_links
from kbgit.wiki.evidence import strip_citations, times_repeated
from kbgit.wiki.markdown import Link
from kbgit.wiki.page import Page
from kbgit.wiki.relink import rewrite_links
from kbgit.wiki.stems import stems

# About as many one-line items as the full form has room for.
MOST_ENTRIES = 100
Rank = tuple[bool, bool, int, float, str]


@dataclass(frozen=True)
class Entry:
    path: str
    title: str
    type: str
    summary: str
    text: str
    claimed_by: str = ""  # whose claim it is, unless a person said, wrote or accepted it
    pinned: bool = False
    project: str = ""  # in the digest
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
    return [entry_of(page) for page in chosen]


def rank(pinned: bool, trusted: bool, repeated: int, effectiveness: str, updated: str) -> Rank:
    """Return a key by which the best page sorts last."""
    is_number = re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", effectiveness)
    return pinned, trusted, repeated, float(effectiveness) if is_number else 0.0, updated


def _rank_of(page: Page) -> Rank:
    effectiveness = page.value("effectiveness")
    return rank(page.pinned, page.is_trusted, times_repeated(page), effectiveness, page.updated)


def arrange(entries: Iterable[Entry], kind: str) -> list[Entry]:
    """Return each entry once, with its section set, and pinned entries first.

    Sections take turns, so that cutting the list short shortens them all.
    """
    sections: dict[str, list[Entry]] = {heading: [] for heading in SECTIONS[kind]}
    seen: set[str] = set()
    for entry in entries:
        wording = " ".join((entry.text or entry.title).lower().split())
        if entry.path in seen or wording in seen:
            continue
        seen.update((entry.path, wording))
        heading = _section_for(entry.type, kind)
        sections.setdefault(heading, []).append(replace(entry, section=heading))
    return sorted(in_turns(sections.values()), key=lambda entry: not entry.pinned)


def in_turns(groups: Iterable[list[Entry]]) -> list[Entry]:
    """Return the first entry of each group, then the second of each, and so on."""
    return [entry for row in zip_longest(*groups) for entry in row if entry is not None]


def _section_for(page_type: str, kind: str) -> str:
    # An included pack may bring a type that this kind of pack has no section for.
    for sections in (SECTIONS[kind], SECTIONS["installed"]):
        for heading, types in sections.items():
            if page_type in types:
                return heading
    return "More"


def _belongs(page: Page, scope: Scope, since: str) -> bool:
    is_unaccepted_web = page.stated_by == "web" and not page.is_trusted
    if page.problem or not page.is_current or is_unaccepted_web:
        return False
    if page.updated and page.updated < since and not page.pinned:
        return False
    has_section = any(page.type in types for types in SECTIONS[scope.kind].values())
    return has_section and _is_on_subject(page, scope)


def _is_on_subject(page: Page, scope: Scope) -> bool:
    """Return True if the page has one of the scope's tags and names its activity, where given."""
    if scope.tags and not has_tag(page.tags, scope.tags):
        return False
    if scope.activity:
        about = " ".join((page.title, page.summary, *page.tags, *page.aliases, page.body))
        return set(stems(scope.activity)) <= set(stems(about))
    if scope.kind == "playbook" and not scope.tags:
        return page.type in SECTIONS["playbook"]["Processes"]
    return True
