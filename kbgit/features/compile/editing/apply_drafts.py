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
from kbgit.features.compile.language.sameness import same_claim
from kbgit.features.compile.refusals import Refusal, count_facts
from kbgit.wiki.clock import now
from kbgit.wiki.evidence import Evidence, cite
from kbgit.wiki.links import fold
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import new_page

# A page of one of these types stands for one thing, so its title alone does not identify it.
_NEVER_MIXED = ("source-summary", "hypothesis", "false-belief", "qa")


@dataclass(frozen=True)
class MergeResult:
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
    cautious: bool = False,
) -> MergeResult:
    """`related` pages are searched for duplicates. `cautious` leaves out what needs approval."""
    working = WorkingCopy(snapshot, related)
    known = {found.id: found for found in evidence}
    allowed = snapshot.schema.writable_types if types is None else types
    placed: list[tuple[str, Vetted]] = []
    paths: dict[str, str] = {}
    claims = {path: main_claim(working.page(path)) for path in working.related}
    refused: list[Refusal] = []
    # Every draft gets its page before any is written, so that drafts can link to each other.
    for draft in drafts:
        if draft.action == "skip":
            continue
        vetted = vet(snapshot, draft, known)
        refused += vetted.refused
        vetted = replace(vetted, facts=tuple(f for f in vetted.facts if not _is_past(working, f)))
        if (draft.facts or draft.action == "create") and not (vetted.facts or draft.body):
            continue
        path = _named(working, draft) or _twin(working, vetted, claims)
        if not path and (vetted.facts or draft.body):
            path = _create(working, vetted, allowed, made_by)
            if vetted.facts and not draft.body:
                claims[path] = vetted.facts[0].text
        if path:
            placed.append((path, vetted))
            paths[draft.title] = path
            working.remember_title(draft.title, path)
    reviser = PageEditor(working, hand_edited, cautious)
    for path, vetted in placed:
        reviser.revise(path, vetted)
    approval = "; ".join(dict.fromkeys(reviser.approvals))
    return MergeResult(working.edits, approval, (*refused, *reviser.refused), paths)


def _is_past(working: WorkingCopy, fact: Grounded) -> bool:
    """Whether these very words were compiled before, into a page that has since been retired."""
    pages = [
        page for page in map(working.page, working.related) if cite(fact.evidence[0]) in page.body
    ]
    is_all_there = any(all(cite(e) in page.body for e in fact.evidence) for page in pages)
    return is_all_there and not any(page.is_current for page in pages)


def _named(working: WorkingCopy, draft: Draft) -> str:
    path = working.find(draft.page or draft.title) if draft.action != "create" else ""
    return path if path and _is_open(working, working.page(path), draft) else ""


def _is_open(working: WorkingCopy, page: Page, draft: Draft) -> bool:
    is_replaced = page.path in map(working.find, draft.supersedes)
    return page.is_current and not page.problem and not is_replaced


def _twin(working: WorkingCopy, vetted: Vetted, claims: Mapping[str, str]) -> str:
    """The page that the draft would duplicate."""
    draft = vetted.draft
    claim = vetted.facts[0].text if vetted.facts else ""
    families = working.snapshot.schema.types

    def fits(page: Page) -> bool:
        is_special = any(
            t in _NEVER_MIXED or families.get(t) == "code" for t in (page.type, draft.type)
        )
        if bugs.is_open_bug(page) != (bugs.OPEN_BUG_TAG in draft.tags):
            return False
        return _is_open(working, page, draft) and (page.type == draft.type or not is_special)

    for page in working.namesakes(draft.title) if draft.title else ():
        titles = (page.title, *page.aliases)
        # Titles that differ in case may name different things, such as `Cache` and `cache`.
        is_alike = fold(draft.title) in map(fold, titles) and (
            coverage(claim, claims.get(page.path) or main_claim(page)) > 0.5
        )
        if fits(page) and (draft.title in titles or is_alike):
            return page.path
    for path, existing in claims.items() if claim and not draft.body else ():
        if same_claim(claim, existing) and fits(working.page(path)):
            return path
    return ""


def _create(working: WorkingCopy, vetted: Vetted, allowed: Collection[str], made_by: str) -> str:
    draft = vetted.draft
    claim = vetted.facts[0].text if vetted.facts else ""
    title = draft.title or headline(summary_from(claim)) or "Untitled"
    page_type = next(name for name in (draft.type, "learning", *allowed) if name in allowed)
    summary = draft.summary or summary_from(claim)
    meta = {
        "title": title,
        "type": page_type,
        "summary": bugs.labelled(summary) if bugs.OPEN_BUG_TAG in draft.tags else summary,
        "status": "open" if page_type == "hypothesis" else "active",
        "stated_by": vetted.speaker or "tool",
        "made_by": made_by,
        "created": now(),
        "updated": now(),
    }
    path = working.claim_path(title)
    working.put(path, new_page({**meta, **draft.meta}, draft.body))
    return path
