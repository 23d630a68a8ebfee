"""What the index keeps of one page: its card, its keys, and its text as terms."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from kbgit.base.wrapper import one_line
from kbgit.index.passages import PASSAGE_SIZE, Passage, cut_passages
from kbgit.inject.beliefs import FALSE_GUESS
from kbgit.rank import store
from kbgit.rank.card import Card
from kbgit.rank.questions import question_keys
from kbgit.rank.terms import Analyzer
from kbgit.wiki.contradictions import contested_text, rival_names
from kbgit.wiki.derived import BASIS, follows_its_pages, gist, is_from_repository
from kbgit.wiki.evidence import cited_ids, strip_citations, times_repeated
from kbgit.wiki.links import fold
from kbgit.wiki.page import UNTRUSTED_FOLDERS, Page, page_name

# A long page is indexed in parts of about this many characters, which bounds a hook's work.
_PART_SIZE = 12_000
_MOST_PARTS_AT_ONCE = 100  # All the words of a very long page would take much room.
_MOST_ALIASES = _MOST_QUESTIONS = 50
_LONGEST_NAME = _LONGEST_QUESTION = 300
_LIST_MARK = r"\s*(?:[-*+>]|\d+[.)])\s+"
_EMBED = r"\s*(?:!\[\[[^\]]*\]\]|\[?!\[[^\]]*\]\([^)]*\)(?:\]\([^)]*\))?)\s*"  # or a badge
_OPENING_MARKUP = re.compile(rf"^(?:{_EMBED})*(?:{_LIST_MARK})?")
_LINK_KINDS = {"supersedes": store.SUPERSEDES, "superseded_by": store.SUPERSEDED_BY}
_TYPED_LINKS = ("step", "implemented_by", "requires_env", "uses_heuristic")

Key = tuple[int, str, str]  # kind, key, and a link's folder and name or a question's terms
Part = tuple[str, str, str, bytes]  # terms of the title and the body, stop terms, packed passages
# Plain values, which another process can send: type, day, packed card, keys and parts.
Entry = tuple[str, str, bytes, set[Key], list[Part]]


class _Draft(NamedTuple):
    """A part of a page whose words are not yet terms."""

    names: list[str]  # the title and the aliases
    lines: list[str]  # the properties, then one for each passage
    passages: list[Passage]
    is_generated: bool


def make_entries(pages: list[Page], digests: list[str], analyzer: Analyzer) -> list[Entry]:
    """Return an entry for each page. All go through one step before the next, which is faster."""
    passages = [list(cut_passages(page.body, page.body_line)) for page in pages]
    cards = list(map(_card, pages, digests, passages))
    keys = [
        _keys(page, card) | _question_keys(page, analyzer)
        for page, card in zip(pages, cards, strict=True)
    ]
    drafts = list(map(_drafts, pages, cards, passages))
    all_parts = _parts(list(chain.from_iterable(drafts)), analyzer)
    parts = [list(islice(all_parts, len(page_drafts))) for page_drafts in drafts]
    return [
        (card["type"].lower(), card["updated"], store.pack(card), page_keys, page_parts)
        for card, page_keys, page_parts in zip(cards, keys, parts, strict=True)
    ]


def _card(page: Page, digest: str, passages: list[Passage]) -> Card:
    texts = (text for heading, _, _, text in passages if heading != FALSE_GUESS)
    lead = next(filter(None, (_OPENING_MARKUP.sub("", text) for text in texts)), "")
    stated_by, accepted = page.stated_by, page.value("accepted")
    return {
        "path": page.path,
        "name": page.name,
        "title": one_line(page.title, 300),
        "type": one_line(page.type),
        "summary": one_line(strip_citations(page.summary) or lead, 240),
        "text": lead if len(lead) <= 700 else one_line(lead, 700),
        "tags": list(page.tags),
        "aliases": list(page.aliases),
        "refs": list(page.refs),
        "anchors": list(page.anchors),
        "applies_to": list(page.applies_to),
        "repositories": list(page.repositories),
        "commands": list(page.commands),
        "guard": page.flag("guard"),
        "headings": list(dict.fromkeys([heading for heading, *_ in passages if heading]))[:100],
        "status": one_line(page.status),
        "pinned": page.pinned,
        "created": page.created,
        "updated": page.updated or page.value("date"),
        "dates": {key: page.value(key) for key in ("verified", "updated", "created")},
        "stated_by": stated_by,
        "effectiveness": page.value("effectiveness"),
        "repeated": times_repeated(page),
        "disputed": page.flag("disputed"),
        "rivals": rival_names(page),
        "contested": one_line(contested_text(page), 400),
        "is_current": page.is_current,
        # Unreadable properties could be hiding `stated_by: web`.
        "is_trusted": page.is_trusted and not page.problem,
        "injectable": not page.problem and (stated_by.lower() != "web" or bool(accepted)),
        "generated": is_from_repository(page),
        "digest": digest,
        "gist": gist(page),
        "is_answer": follows_its_pages(page),
        "basis": list(page.values(BASIS)),
        "rests_on": [],
    }


def _keys(page: Page, card: Card) -> set[Key]:
    """Return the keys by which the page can be looked up."""
    keys = {(store.FILE, fold(card["name"]), "")}
    keys.update((store.NAME, fold(name), "") for name in (card["title"], *card["aliases"]))
    for tag in map(fold, card["tags"]):
        # As in Obsidian, `domain` also finds `domain/auth`.
        steps = tag.split("/", 8)
        keys.update((store.TAG, "/".join(steps[: n + 1]), "") for n in range(len(steps)))
    for ref in card["refs"]:
        keys.add((store.REF, posixpath.normpath(ref.partition("#")[0].replace("\\", "/")), ""))
    for name, kind in store.TRIGGER_KINDS.items():
        keys.update((kind, store.storable(value), "") for value in page.values(name))
    if not page.path.startswith(UNTRUSTED_FOLDERS):
        keys |= _link_keys(page)
        keys.update((store.EVIDENCE, found, "") for found in cited_ids(page.body))
    return keys


def _question_keys(page: Page, analyzer: Analyzer) -> set[Key]:
    """Return the keys of the page's questions, and of its aliases of several words."""
    keys = set()
    phrases = [alias for alias in page.aliases if " " in alias]
    for question in (*page.values("questions"), *phrases)[:_MOST_QUESTIONS]:
        keys |= question_keys(analyzer.query_terms(question[:_LONGEST_QUESTION]))
    return keys


def _link_keys(page: Page) -> set[Key]:
    keys = set()
    for link in page.links:
        if link.target:
            name = page_name(fold(link.target))
            keys.add((store.LINK, name, link.target if "/" in link.target else ""))
            if link.type in _LINK_KINDS:
                keys.add((_LINK_KINDS[link.type], name, ""))
            elif link.type in _TYPED_LINKS:
                keys.add((store.TYPED_LINK, name, link.target if "/" in link.target else ""))
    return keys


def _drafts(page: Page, card: Card, passages: list[Passage]) -> list[_Draft]:
    """Return the page's text in parts."""
    about = (page.summary, *page.values("questions"), *card["tags"], *card["refs"], card["name"])
    about += (*page.commands, *page.errors)
    names = [name[:_LONGEST_NAME] for name in (card["title"], *card["aliases"][:_MOST_ALIASES])]
    drafts = [_Draft(names, [" ".join(about)[:PASSAGE_SIZE]], [], card["generated"])]
    size, last_heading = 0, ""
    for passage in passages:
        heading, _, _, text = passage
        if size > _PART_SIZE:
            drafts.append(_Draft(names, [""], [], card["generated"]))
            size, last_heading = 0, ""
        line = text if heading == last_heading else f"{heading} {text}"
        drafts[-1].lines.append(line)
        drafts[-1].passages.append(passage)
        size, last_heading = size + len(line) + 1, heading
    return drafts


def _parts(drafts: list[_Draft], analyzer: Analyzer) -> Iterator[Part]:
    """Yield each draft with its words turned into terms."""
    for start in range(0, len(drafts), _MOST_PARTS_AT_ONCE):
        group = drafts[start : start + _MOST_PARTS_AT_ONCE]
        titles = analyzer.analyse([draft.names for draft in group])
        bodies = analyzer.analyse([draft.lines for draft in group])
        for draft, (title, title_stops), (body, stops) in zip(group, titles, bodies, strict=True):
            stops |= title_stops
            if draft.is_generated:
                stops.add(store.GENERATED_TERM)
            yield title, body, " ".join(sorted(stops)), store.pack(draft.passages)
