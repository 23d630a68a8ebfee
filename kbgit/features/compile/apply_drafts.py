"""Turns drafts from any kind of source into edits: create, update, link or skip."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from kbgit.features.compile import bugs
from kbgit.features.compile.claims import coverage, main_claim
from kbgit.features.compile.drafts import Draft
from kbgit.features.compile.grounding import Grounded
from kbgit.features.compile.headlines import headline
from kbgit.features.compile.refusals import Refusal, count_facts
from kbgit.features.compile.revision import Reviser
from kbgit.features.compile.sameness import same_claim
from kbgit.features.compile.vetting import Vetted, summary_from, vet
from kbgit.features.compile.working_copy import Workbench
from kbgit.wiki.clock import now
from kbgit.wiki.evidence import Evidence, cite
from kbgit.wiki.links import fold
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import new_page

# A page of one of these types stands for one thing, so its title alone does not identify it.
_NEVER_MIXED = ("source-summary", "hypothesis", "false-belief", "qa")


@dataclass(frozen=True)
class Merger:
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
) -> Merger:
    """`related` pages are searched for duplicates. `cautious` leaves out what needs approval."""
    bench = Workbench(snapshot, related)
    known = {found.id: found for found in evidence}
    allowed = snapshot.schema.writable_types if types is None else types
    placed: list[tuple[str, Vetted]] = []
    paths: dict[str, str] = {}
    claims = {path: main_claim(bench.page(path)) for path in bench.related}
    refused: list[Refusal] = []
    # Every draft gets its page before any is written, so that drafts can link to each other.
    for draft in drafts:
        if draft.action == "skip":
            continue
        vetted = vet(snapshot, draft, known)
        refused += vetted.refused
        vetted = replace(vetted, facts=tuple(f for f in vetted.facts if not _is_past(bench, f)))
        if (draft.facts or draft.action == "create") and not (vetted.facts or draft.body):
            continue
        path = _named(bench, draft) or _twin(bench, vetted, claims)
        if not path and (vetted.facts or draft.body):
            path = _create(bench, vetted, allowed, made_by)
            if vetted.facts and not draft.body:
                claims[path] = vetted.facts[0].text
        if path:
            placed.append((path, vetted))
            paths[draft.title] = path
            bench.remember_title(draft.title, path)
    reviser = Reviser(bench, hand_edited, cautious)
    for path, vetted in placed:
        reviser.revise(path, vetted)
    approval = "; ".join(dict.fromkeys(reviser.approvals))
    return Merger(bench.edits, approval, (*refused, *reviser.refused), paths)


def _is_past(bench: Workbench, fact: Grounded) -> bool:
    """Whether these very words were compiled before, into a page that has since been retired."""
    pages = [page for page in map(bench.page, bench.related) if cite(fact.evidence[0]) in page.body]
    is_all_there = any(all(cite(e) in page.body for e in fact.evidence) for page in pages)
    return is_all_there and not any(page.is_current for page in pages)


def _named(bench: Workbench, draft: Draft) -> str:
    path = bench.find(draft.page or draft.title) if draft.action != "create" else ""
    return path if path and _is_open(bench, bench.page(path), draft) else ""


def _is_open(bench: Workbench, page: Page, draft: Draft) -> bool:
    is_replaced = page.path in map(bench.find, draft.supersedes)
    return page.is_current and not page.problem and not is_replaced


def _twin(bench: Workbench, vetted: Vetted, claims: Mapping[str, str]) -> str:
    """The page that the draft would duplicate."""
    draft = vetted.draft
    claim = vetted.facts[0].text if vetted.facts else ""
    families = bench.snapshot.schema.types

    def fits(page: Page) -> bool:
        is_special = any(
            t in _NEVER_MIXED or families.get(t) == "code" for t in (page.type, draft.type)
        )
        if bugs.is_open_bug(page) != (bugs.OPEN_BUG_TAG in draft.tags):
            return False
        return _is_open(bench, page, draft) and (page.type == draft.type or not is_special)

    for page in bench.namesakes(draft.title) if draft.title else ():
        titles = (page.title, *page.aliases)
        # Titles that differ in case may name different things, such as `Cache` and `cache`.
        is_alike = fold(draft.title) in map(fold, titles) and (
            coverage(claim, claims.get(page.path) or main_claim(page)) > 0.5
        )
        if fits(page) and (draft.title in titles or is_alike):
            return page.path
    for path, existing in claims.items() if claim and not draft.body else ():
        if same_claim(claim, existing) and fits(bench.page(path)):
            return path
    return ""


def _create(bench: Workbench, vetted: Vetted, allowed: Collection[str], made_by: str) -> str:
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
    path = bench.claim_path(title)
    bench.put(path, new_page({**meta, **draft.meta}, draft.body))
    return path
