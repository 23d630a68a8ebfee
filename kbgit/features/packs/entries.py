"""A pack's items, and the choice and order of them."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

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
    summary = page.summary or (page.title if page.type == "false-belief" else "".join(texts[:1]))
    return Entry(
        path=page.path,
        title=page.title,
        type=page.type,
        summary=" ".join(summary.removeprefix("- ").split()),
        text="\n".join(texts),
        claimed_by="" if page.is_trusted else page.stated_by,
        pinned=page.pinned,
    )


def _unlinked(text: str) -> str:
    def label(link: Link) -> str | None:
        return link.text or link.raw.lstrip("!")[2:-2] if link.raw.endswith("]]") else None

    return rewrite_links(text.encode("utf-8", "replace"), label).decode() if "[[" in text else text


def has_tag(tags: Iterable[str], wanted: Iterable[str]) -> bool:
    """`domain` and `auth` each match `domain/auth`."""
    paths = [f"/{tag.lower()}/" for tag in tags]
    return any(f"/{name.lower().strip('/')}/" in path for name in wanted for path in paths)


def select(pages: Iterable[Page], scope: Scope, since: str = "") -> list[Entry]:
    """The pages in scope, best first."""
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
    """Each entry once and in its section. Sections take turns, so a cut shortens them all."""
    sections: dict[str, list[Entry]] = {heading: [] for heading in SECTIONS[kind]}
    seen: set[str] = set()
    for entry in entries:
        keys = {entry.path, " ".join((entry.text or entry.title).lower().split())}
        if seen.isdisjoint(keys):
            seen |= keys
            homes = chain(SECTIONS[kind].items(), SECTIONS["installed"].items())
            heading = next((name for name, types in homes if entry.type in types), "More")
            sections.setdefault(heading, []).append(replace(entry, section=heading))
    in_turns = filter(None, chain.from_iterable(zip_longest(*sections.values())))
    return sorted(in_turns, key=lambda entry: not entry.pinned)


def _belongs(page: Page, scope: Scope, since: str) -> bool:
    is_unaccepted_web = page.stated_by == "web" and not page.is_trusted
    if page.problem or not page.is_current or is_unaccepted_web:
        return False
    if not any(page.type in types for types in SECTIONS[scope.kind].values()):
        return False
    if page.updated and page.updated < since and not page.pinned:
        return False
    if scope.tags and not has_tag(page.tags, scope.tags):
        return False
    if scope.kind == "playbook" and not (scope.activity or scope.tags):
        return page.type in SECTIONS["playbook"]["Processes"]
    about = " ".join((page.title, page.summary, *page.tags, *page.aliases, page.body))
    return not scope.activity or set(stems(scope.activity)) <= set(stems(about))
