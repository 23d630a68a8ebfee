"""Compares new pages with their neighbours: by code at once, and by the model afterwards."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from kbgit.base import local_files
from kbgit.base.files import read_cache, write_cache
from kbgit.features.disputes.asking import PAIRS_AT_ONCE, contradictions_among
from kbgit.features.disputes.outright import outright_contradiction
from kbgit.llm.backends import OFFLINE
from kbgit.llm.errors import NoAnswer, Unavailable
from kbgit.store.transaction import locked
from kbgit.vault.index import open_index
from kbgit.vault.models import Model, model_for
from kbgit.vault.publish import write
from kbgit.vault.related.meaning import similar_to_text
from kbgit.vault.related.nearest import as_query, nearest_to_page
from kbgit.vault.related.scoring import LIKELY, Pair
from kbgit.vault.workspace import Workspace
from kbgit.wiki import contradictions
from kbgit.wiki.change import Change
from kbgit.wiki.contradictions import Contradiction, claims_of, may_contradict, rivals_of
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.snapshot import Edits, Snapshot

# A larger arrival is left to `kb reorganize`, which compares a whole vault faster.
_MOST_NEW_PAGES = 100
_MOST_UNINDEXED = 20
_NEIGHBOURS_ASKED = 2
# A guess, an answer or a summary of a document does not claim to hold in this project.
_NO_CLAIMS = ("hypothesis", "false-belief", "qa", "source-summary")


@dataclass(frozen=True)
class Noticed:
    pairs: tuple[tuple[str, str], ...] = ()  # the paths of each new dispute
    problem: str = ""  # why the model did not read all that waited


def can_be_disputed(snapshot: Snapshot, one: Page, other: Page) -> bool:
    """Return True if a contradiction between the pages would be a new dispute."""
    return (
        _makes_claims(one)
        and _makes_claims(other)
        and other.path not in rivals_of(snapshot, one)
        and may_contradict(snapshot, one, other)
    )


def _makes_claims(page: Page) -> bool:
    # Text from the web must not be able to cast doubt on a rule.
    is_from_web = page.stated_by == "web" and not page.is_trusted
    is_guess = page.type in _NO_CLAIMS and page.status != "confirmed"
    return page.is_current and not (is_from_web or is_guess or page.value("generated"))


def marks_for_change(ws: Workspace, head: Snapshot, change: Change) -> Edits:
    """Return the edits that mark what a change outright contradicts, for the same commit."""
    after = head.with_edits(change.edits)
    new = _new_pages(head, after, change.edits)
    unindexed = [page.path for page in new[:_MOST_UNINDEXED]]
    return contradictions.marked(after, _compare_by_code(ws, after, new, unindexed))


def notice_pulled(ws: Workspace, before: Snapshot) -> Noticed:
    """Commit the disputes that code finds in what was just pulled. No model is asked."""
    head = ws.head()
    changed = before.changed_paths(head)
    found = _compare_by_code(ws, head, _new_pages(before, head, changed))
    # One clone may have settled what another marked meanwhile.
    lapsed = contradictions.lapsed_marks(before, {path: head.read(path) for path in changed})
    return raise_disputes(ws, found, lapsed) if found or lapsed else Noticed()


def raise_disputes(
    ws: Workspace, found: Iterable[Contradiction], lapsed: Iterable[str] = ()
) -> Noticed:
    """Commit marks for the contradictions that still hold, and clear those of `lapsed` pages."""
    pairs: dict[tuple[str, str], Contradiction] = {}

    def plan(head: Snapshot) -> Change:
        for one, other in found:
            now = head.page(one.page.path), head.page(other.page.path)
            key = contradictions.pair_key(one.page, other.page)
            if contradictions.pair_key(*now) == key and can_be_disputed(head, *now):
                first, second = sorted(page.path for page in now)
                pairs.setdefault((first, second), (one, other))
        edits = contradictions.unmarked(head, list(lapsed))
        edits |= contradictions.marked(head, pairs.values())
        subject = "Mark pages that contradict each other" if pairs else "Clear a settled dispute"
        rows = [f"- {one} and {other}" for one, other in pairs]
        return Change("dispute", "\n".join([subject, "", *rows]).strip(), head.commit, edits)

    write(ws, plan)
    return Noticed(tuple(pairs))


def _new_pages(before: Snapshot, after: Snapshot, paths: Iterable[str]) -> list[Page]:
    """Return the pages that say something which they did not say before."""

    def substance(page: Page) -> tuple[object, ...]:
        return page.is_current, page.applies_to, [claim.digest for claim in claims_of(page)]

    pages = (after.page(path) for path in sorted(paths) if is_page(path) and path in after)
    new = [p for p in pages if _makes_claims(p) and substance(p) != substance(before.page(p.path))]
    return sorted(new, key=lambda page: page.updated, reverse=True)[:_MOST_NEW_PAGES]


def _compare_by_code(
    ws: Workspace, snapshot: Snapshot, new: Sequence[Page], unindexed: Sequence[str] = ()
) -> list[Contradiction]:
    """Return the outright contradictions, and leave the pages for the model. Needs the lock."""
    if not new:
        return []
    if ws.settings.text("backend") != OFFLINE:
        _save_waiting(ws, [*_waiting(ws), *(page.path for page in new)])
    found: dict[tuple[str, str], Contradiction] = {}
    with open_index(ws, changed=()) as index:
        for page in new:
            for pair in nearest_to_page(index, snapshot, page, unindexed):
                # In one order, so that every clone names the same two claims.
                one, other = sorted((pair.one, pair.other), key=lambda side: side.path)
                if not can_be_disputed(snapshot, one, other):
                    continue
                if claims := outright_contradiction(one, other):
                    found[one.path, other.path] = claims
    return list(found.values())


def ask_about_new_pages(
    ws: Workspace, model: Model | None, progress: Callable[[str], None] | None = None
) -> Noticed:
    """Have the model read each waiting page beside its nearest. Call it with no lock held."""
    paths = _waiting(ws)
    if not (model and paths):
        return Noticed()
    pairs = _likely_pairs(ws, ws.head(), paths)
    if pairs and progress:
        progress("Asking the model whether the new pages contradict others")
    found, unread, problem = _ask_in_batches(model, pairs)
    raised = raise_disputes(ws, found) if found else Noticed()
    with locked(ws.store):
        _save_waiting(ws, [path for path in _waiting(ws) if path in unread or path not in paths])
    if problem:
        problem = f"some new pages were not checked for contradictions: {problem}"
    return Noticed(raised.pairs, problem)


def _ask_in_batches(
    model: Model, pairs: Sequence[Pair]
) -> tuple[list[Contradiction], set[str], str]:
    """Return what the model found, the new pages that must wait for it, and what went wrong."""
    found: list[Contradiction] = []
    problem = ""
    for start in range(0, len(pairs), PAIRS_AT_ONCE):
        try:
            found += contradictions_among(model, pairs[start : start + PAIRS_AT_ONCE])
        except NoAnswer as error:  # Asking again would cost as much, and end the same way.
            problem = f"{error.message}; `kb reorganize` compares them again"
        except Unavailable as error:
            unread = {pair.one.path for pair in pairs[start:]}
            return found, unread, f"{error.message}; they wait for the next pull or compile"
    return found, set(), problem


def ask_unattended(ws: Workspace) -> None:
    """Ask the model about the waiting pages, within the worker's caps."""
    if _waiting(ws):
        ask_about_new_pages(ws, model_for(ws, unattended=True))


def _likely_pairs(ws: Workspace, head: Snapshot, paths: Sequence[str]) -> list[Pair]:
    """Return each page with its nearest neighbour or two, the likeliest pairs first."""
    pairs: dict[frozenset[str], Pair] = {}
    with open_index(ws, changed=()) as index:
        for page in (head.page(path) for path in paths if path in head):
            similar = similar_to_text(ws, index, as_query(page))
            near = nearest_to_page(index, head, page, similar=similar)
            near = [pair for pair in near if _is_open_question(head, page, pair.other)]
            for place, pair in enumerate(near[:_NEIGHBOURS_ASKED]):
                if place == 0 or pair.score >= LIKELY:
                    pairs.setdefault(frozenset((page.path, pair.other.path)), pair)
    return sorted(pairs.values(), key=lambda pair: -pair.score)


def _is_open_question(snapshot: Snapshot, one: Page, other: Page) -> bool:
    were_written_together = bool(one.sources) and one.sources == other.sources
    return not were_written_together and can_be_disputed(snapshot, one, other)


def _waiting(ws: Workspace) -> list[str]:
    stored = read_cache(ws.places.in_cache(local_files.UNCOMPARED))
    return stored if isinstance(stored, list) else []


def _save_waiting(ws: Workspace, paths: list[str]) -> None:
    with suppress(OSError):
        latest = list(dict.fromkeys(paths))[-_MOST_NEW_PAGES:]
        write_cache(ws.places.in_cache(local_files.UNCOMPARED), latest)
