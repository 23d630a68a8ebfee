"""Turns drafts from any kind of source into edits: create, update, link or skip."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from kbgit.features.compile.checks.grounding import Grounded
from kbgit.features.compile.checks.vetting import Vetted, summary_from, vet
from kbgit.features.compile.drafts import Draft
from kbgit.features.compile.editing import bugs
from kbgit.features.compile.editing.revision import PageEditor
from kbgit.features.compile.editing.working_copy import WorkingCopy
from kbgit.features.compile.language.claims import coverage, main_claim
from kbgit.features.compile.language.headlines import headline
from kbgit.features.compile.language.sameness import differ, same_claim
from kbgit.features.compile.refusals import Refusal, count_facts
from kbgit.wiki.clock import now
from kbgit.wiki.evidence import Evidence, cite, cited_ids
from kbgit.wiki.folders import are_apart
from kbgit.wiki.links import fold
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import new_page

# A page of one of these types stands for one thing, so its title alone does not identify it.
_NEVER_MIXED = ("source-summary", "hypothesis", "false-belief", "qa")


@dataclass(frozen=True)
class MergeResult:
    """The edits that some drafts make, and what was refused."""

    edits: Mapping[str, bytes]
    approval: str  # why a person must accept the edits first, if one must
    refused: tuple[Refusal, ...]
    paths: Mapping[str, str]  # each draft's title: its page

    @property
    def dropped(self) -> int:
        return count_facts(self.refused)


def merge_drafts(
    snapshot: Snapshot,
    drafts: Iterable[Draft],
    evidence: Iterable[Evidence],
    made_by: str,
    *,
    related: Iterable[str] = (),
    types: Collection[str] | None = None,
    hand_edited: Callable[[str], bool] = lambda _path: False,
    is_elsewhere: Callable[[Page], bool] = lambda page: False,
    cautious: bool = False,
) -> MergeResult:
    """Check the drafts against `evidence`, and return the edits that they make to the wiki.

    `related` pages are searched for duplicates. `cautious` leaves out what needs approval.
    """
    working = WorkingCopy(snapshot, related, is_elsewhere)
    known = {found.id: found for found in evidence}
    if types is None:
        types = snapshot.schema.writable_types
    claims = {path: main_claim(working.page(path)) for path in working.related}
    placed: list[tuple[str, Vetted]] = []
    paths: dict[str, str] = {}
    refused: list[Refusal] = []
    # Every draft gets its page before any is written, so that drafts can link to each other.
    for draft in drafts:
        if draft.action == "skip":
            continue
        vetted = vet(snapshot, draft, known)
        refused += vetted.refused
        vetted = _without_retired_facts(working, vetted)
        if path := _choose_page(working, draft, vetted, claims, types, made_by):
            placed.append((path, vetted))
            working.remember_title(draft.title, path)
            paths[draft.title] = path
    editor = PageEditor(working, hand_edited, cautious)
    for path, vetted in placed:
        editor.revise(path, vetted)
    approval = "; ".join(dict.fromkeys(editor.approvals))
    return MergeResult(working.edits, approval, (*refused, *editor.refused), paths)


def _choose_page(
    working: WorkingCopy,
    draft: Draft,
    vetted: Vetted,
    claims: dict[str, str],
    types: Collection[str],
    made_by: str,
) -> str:
    """Return the page that takes the draft, creating it if need be, or "" if nothing is left.

    `claims` holds the main claim of each page that could be a duplicate, and gains a new page's.
    """
    has_content = bool(vetted.facts or draft.body)
    only_adds_links = draft.action != "create" and not draft.facts
    if not has_content and not only_adds_links:
        return ""
    existing = _named_page(working, draft) or _duplicated_page(working, vetted, claims)
    if existing or not has_content:
        return existing
    path = _create(working, vetted, types, made_by)
    if not draft.body:
        claims[path] = vetted.claim
    return path


def _without_retired_facts(working: WorkingCopy, vetted: Vetted) -> Vetted:
    facts = tuple(fact for fact in vetted.facts if not _was_retired(working, fact))
    return replace(vetted, facts=facts)


def _was_retired(working: WorkingCopy, fact: Grounded) -> bool:
    """Return True if these very words were compiled into a page that has since been retired."""
    pages = [
        page for page in map(working.page, working.related) if cite(fact.evidence[0]) in page.body
    ]
    is_all_there = any(all(cite(e) in page.body for e in fact.evidence) for page in pages)
    return is_all_there and not any(page.is_current for page in pages)


def _named_page(working: WorkingCopy, draft: Draft) -> str:
    """Return the page that the draft asks to update or link, or "" if that cannot take it."""
    if draft.action == "create":
        return ""
    path = working.find(draft.page or draft.title)
    if path and _can_take(working, working.page(path), draft):
        return path
    return ""


def _can_take(working: WorkingCopy, page: Page, draft: Draft) -> bool:
    is_replaced = page.path in map(working.find, draft.supersedes)
    return page.is_current and not page.problem and not is_replaced


def _duplicated_page(working: WorkingCopy, vetted: Vetted, claims: Mapping[str, str]) -> str:
    """Return the page that the draft would duplicate, by title or by claim, or ""."""
    draft = vetted.draft
    if draft.title:
        for page in working.namesakes(draft.title):
            if are_apart(page.applies_to, draft.applies_to):
                continue  # Two services can each have their "Job queue".
            if _has_same_title(page, vetted, claims) and _may_merge(working, page, draft):
                return page.path
    if vetted.claim and not draft.body:
        for path, claim in claims.items():
            page = working.page(path)
            is_twin = same_claim(vetted.claim, claim) or _rewords(vetted, page, claim)
            if is_twin and _may_merge(working, page, draft):
                return path
    return ""


def _rewords(vetted: Vetted, page: Page, claim: str) -> bool:
    """Return True if the draft words afresh the very sentence that the page's claim rests on."""
    if not (vetted.facts and page.statements) or page.type != vetted.draft.type:
        return False
    quotes = vetted.facts[0].evidence
    is_same_quote = {quote.id for quote in quotes} == set(cited_ids(page.statements[0].text))
    # Within one note, two drafts from one sentence make two points.
    is_said_again = all(quote.source not in page.sources for quote in quotes)
    said = " ".join(quote.text for quote in quotes)
    cover_the_quote = min(coverage(said, claim), coverage(said, vetted.claim)) > 0.5
    return is_same_quote and is_said_again and cover_the_quote and not differ(claim, vetted.claim)


def _has_same_title(page: Page, vetted: Vetted, claims: Mapping[str, str]) -> bool:
    titles = (page.title, *page.aliases)
    if vetted.draft.title in titles:
        return True
    # Titles that differ in case may name different things, such as `Cache` and `cache`.
    if fold(vetted.draft.title) not in map(fold, titles):
        return False
    return coverage(vetted.claim, claims.get(page.path) or main_claim(page)) > 0.5


def _may_merge(working: WorkingCopy, page: Page, draft: Draft) -> bool:
    """Return True if the page is of a kind that the draft may be merged into."""
    if bugs.is_open_bug(page) != (bugs.OPEN_BUG_TAG in draft.tags):
        return False
    families = working.snapshot.schema.types
    types_must_match = any(
        name in _NEVER_MIXED or families.get(name) == "code" for name in (page.type, draft.type)
    )
    if types_must_match and page.type != draft.type:
        return False
    return _can_take(working, page, draft)


def _create(working: WorkingCopy, vetted: Vetted, allowed: Collection[str], made_by: str) -> str:
    """Add the draft's page with its properties and no facts yet, and return its path."""
    draft, claim = vetted.draft, vetted.claim
    title = draft.title or headline(summary_from(claim)) or "Untitled"
    page_type = next(name for name in (draft.type, "learning", *allowed) if name in allowed)
    summary = draft.summary or summary_from(claim)
    if bugs.OPEN_BUG_TAG in draft.tags:
        summary = bugs.labelled(summary)
    meta = {
        "title": title,
        "type": page_type,
        "summary": summary,
        "status": "open" if page_type == "hypothesis" else "active",
        "stated_by": vetted.speaker or "tool",
        "made_by": made_by,
        "created": now(),
        "updated": now(),
    }
    path = working.claim_path(title)
    working.put(path, new_page({**meta, **draft.meta}, draft.body))
    return path
