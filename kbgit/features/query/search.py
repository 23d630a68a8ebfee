"""Ranked search over the project's vault, the personal one and, when asked, the sources."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from kbgit.base.code_files import read_code
from kbgit.base.errors import KbError, UsageError
from kbgit.base.release_branches import may_be_release
from kbgit.base.repositories import REPOSITORY
from kbgit.base.verdicts import contradiction, remark_of, remarked
from kbgit.base.wrapper import UNTRUSTED, one_line, tier_of
from kbgit.features.query.search_results import Hit, Results
from kbgit.features.query.trust import Confirm, require_approval
from kbgit.index import finder
from kbgit.index.extra import has_semantic_extra
from kbgit.index.filters import Filters
from kbgit.index.finder import Found
from kbgit.index.index import Index
from kbgit.index.snippets import snippet
from kbgit.inject.recall_vault import PERSONAL, PERSONAL_SHARE, PROJECT, is_overridden
from kbgit.rank import store
from kbgit.rank.ranking import Query
from kbgit.rank.terms import ends_of
from kbgit.vault.index import open_index, open_source_index
from kbgit.vault.workspace import Workspace

if TYPE_CHECKING:
    from kbgit.index.scan_ahead import ScanAhead
    from kbgit.rank.card import Card, Passage


class Preset(NamedTuple):
    limit: int
    linked: bool
    embeddings: bool
    rerank: bool


PRESETS = {
    "fast": Preset(5, linked=False, embeddings=False, rerank=False),
    "default": Preset(10, linked=True, embeddings=True, rerank=False),
    "thorough": Preset(20, linked=True, embeddings=True, rerank=True),
}

_NO_PASSAGE: Passage = {"heading": "", "start_line": 1, "end_line": 1, "text": ""}
_POOL = 40
_MOST_RESULTS = 10_000
# Sources repeat what the pages say, and are less to be relied on.
_SOURCE_SHARE = 0.8
_MOST_SOURCES = 20


def search(
    ws: Workspace,
    query: str,
    *,
    limit: int | None = None,
    types: Iterable[str] = (),
    tags: Iterable[str] = (),
    since: str = "",
    until: str = "",
    preset: str = "default",
    sources: bool = False,
    approve: bool = False,
    confirm: Confirm | None = None,
    ahead: ScanAhead | None = None,
) -> Results:
    """The pages that best match `query`, which is only ever read as words."""
    if not query.strip():
        raise UsageError("the query is empty", "give some words; `kb map` lists the pages")
    if preset not in PRESETS:
        raise UsageError(f"there is no preset {preset!r}", f"choose from {', '.join(PRESETS)}")
    if limit is not None and limit < 1:
        raise UsageError(f"the limit is {limit}", "make it 1 or more")
    stages = PRESETS[preset]._replace(limit=min(limit or PRESETS[preset].limit, _MOST_RESULTS))
    filters = Filters(_several(types), _several(tags), since, until)
    filters.where()
    if sources:
        require_approval(["sessions/", "raw/"], approve, confirm)
    ahead = ahead if ahead and ahead.vault == str(ws.vault) else None
    notes: list[str] = []
    if ahead and not _needs_model(ws, stages):
        # Usually nothing was edited, so search while the scan runs, and ask it afterwards.
        with open_searcher(ws, sources, changed=(), ahead=ahead) as searcher:
            pages = searcher.pages
            # An index that was just rebuilt has a notice, and has read the disk itself.
            if not pages.was_written_since_scan() or pages.notice:
                hits = tuple(searcher.hits(*searcher.find(query, filters, stages)))
                if pages.notice or pages.agrees_with(ahead):
                    return Results(hits, tuple(searcher.notes()))
            notes = searcher.notes()
    with open_searcher(ws, sources, ahead=ahead) as searcher:
        hits = tuple(searcher.hits(*searcher.find(query, filters, stages)))
        return Results(hits, tuple(dict.fromkeys((*notes, *searcher.notes()))))


def _needs_model(ws: Workspace, preset: Preset) -> bool:
    embeds = preset.embeddings and ws.settings.text("search.embedder") != "off"
    return preset.rerank or (embeds and has_semantic_extra())


def _several(values: Iterable[str]) -> tuple[str, ...]:
    listed = [values] if isinstance(values, str) else values
    return tuple(part.strip() for value in listed for part in value.split(",") if part.strip())


@contextmanager
def open_searcher(
    ws: Workspace,
    sources: bool = False,
    *,
    changed: Collection[str] | None = None,
    ahead: ScanAhead | None = None,
) -> Iterator[Searcher]:
    with ExitStack() as stack:
        pages = open_index(ws, changed, ahead)
        searcher = Searcher(ws, stack.enter_context(pages))
        try:
            if ws.personal:
                searcher.personal = stack.enter_context(open_index(ws.personal))
        except KbError as error:
            searcher.skipped.append(f"skipped the personal vault: {error.message}")
        if sources:
            searcher.sources = stack.enter_context(open_source_index(ws))
        yield searcher


class Searcher:
    """The open indexes that one search reads."""

    def __init__(self, ws: Workspace, pages: Index) -> None:
        self.ws = ws
        self.pages = pages
        self.personal: Index | None = None
        self.sources: Index | None = None
        self.skipped: list[str] = []

    @property
    def indexes(self) -> list[Index]:
        return [index for index in (self.pages, self.personal, self.sources) if index]

    def notes(self) -> list[str]:
        notes = (*(index.notice for index in self.indexes), *self.skipped)
        return list(dict.fromkeys(filter(None, notes)))

    def find(self, text: str, filters: Filters, preset: Preset) -> tuple[Query, list[Found]]:
        """Return the query and its pages, best first. A damaged index is rebuilt on the way."""
        text = store.storable(ends_of(text, finder.QUERY_SIZE))
        try:
            return self._find(text, filters, preset)
        except store.DAMAGE as error:
            for index in self.indexes:
                index.recover(error)
            return self._find(text, filters, preset)

    def _find(self, text: str, filters: Filters, preset: Preset) -> tuple[Query, list[Found]]:
        for index in self.indexes:
            index.hold_still()
        query = finder.read(self.indexes, text)
        pool = max(_POOL, 2 * preset.limit)
        found = [f for index in self.indexes for f in finder.by_words(index, query, filters, pool)]
        if _needs_model(self.ws, preset):
            from kbgit.features.query import search_semantic

            note = self.skipped.append
            found = search_semantic.by_meaning(self.ws, self.indexes, text, found, filters, note)
            if preset.rerank:
                search_semantic.rerank(self.ws, text, query, finder.ordered(found), note)
        found = finder.ordered(list(self._weighed(found)))
        if preset.linked:
            found = list(filter(self._is_not_overridden, finder.with_linked(found, filters)))
        found = finder.below_successors(found[:pool], filters, preset.limit)
        for item in found:
            item.best_passage(query)  # Here, damage still leads to a rebuild.
        return query, found

    def _is_not_overridden(self, item: Found) -> bool:
        """The project wins over a personal page of the same name or title."""
        own = item.index.db
        return item.index is not self.personal or not is_overridden(self.pages.db, item.card, own)

    def _weighed(self, found: list[Found]) -> Iterator[Found]:
        """Yield the pages with personal ones and sources scored down, and sources limited."""
        sources = 0
        for item in filter(self._is_not_overridden, finder.ordered(found)):
            if item.index is self.personal:
                item.score *= PERSONAL_SHARE
            elif item.index is self.sources:
                item.score *= _SOURCE_SHARE
                if (sources := sources + 1) > _MOST_SOURCES:
                    continue
            yield item

    def hits(self, query: Query, found: list[Found]) -> Iterator[Hit]:
        """Yield each found page as a result, with its snippet and its freshness."""
        states = card_states(self.ws, [item.card for item in found if item.index is self.pages])
        in_personal_vault = self.ws.is_personal
        for item in found:
            card = item.card
            passages, best = item.best_passage(query)
            passage = passages[best] if passages else _NO_PASSAGE
            is_personal = item.index is self.personal or in_personal_vault
            state = states[card["path"]] if item.index is self.pages else "unanchored"
            text = passage["text"] or card["summary"]
            yield Hit(
                path=card["path"],
                title=card["title"],
                type=card["type"],
                score=round(item.score, 4),
                snippet=contradiction(state) or snippet(self.pages.analyzer, query, text),
                state=state,
                tier=tier_of(card["path"]),
                vault=PERSONAL if is_personal else PROJECT,
                heading=one_line(passage["heading"]),
                start_line=passage["start_line"],
                end_line=passage["end_line"],
                status=item.status,
                disputed=card["disputed"],
                stated_by="" if card["is_trusted"] else one_line(card["stated_by"], 20),
                via=item.via,
                remark=remark_of(state),
            )


def card_states(ws: Workspace, cards: list[Card]) -> dict[str, str]:
    """Return each page's freshness. Only a page that names code costs a look at it."""
    states = {card["path"]: "unanchored" for card in cards}
    own = [card for card in cards if ws.checkout and tier_of(card["path"]) != UNTRUSTED]
    contents = {card["path"]: read_code(str(ws.vault), card["path"]) or b"" for card in own}
    quoting = {path: data for path, data in contents.items() if b"`" in data}
    placed = (card for card in own if card["refs"] or card["repositories"])
    anchored = [card for card in placed if card["path"] not in quoting]
    if anchored or quoting:
        from kbgit.features.freshness.states import page_states
        from kbgit.wiki.page import Page, parse_page

        pages = [parse_page(path, data) for path, data in quoting.items()]
        for card in anchored:  # The card has all that the check needs, so no page is parsed.
            meta = {"refs": card["refs"], "anchors": card["anchors"], **card["dates"]}
            meta |= {"applies_to": card["applies_to"], REPOSITORY: card["repositories"]}
            pages.append(Page(card["path"], "", None, meta, ""))
        states |= page_states(ws, pages)
    if ws.checkout and may_be_release(ws.checkout):
        from kbgit.vault.later_decisions import later_decisions

        later = later_decisions(ws)
        states = {path: remarked(state, later.get(path, "")) for path, state in states.items()}
    return states
