"""Proposes archiving idle pages, lists archived ones, and restores them."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kbgit.base.errors import UsageError
from kbgit.base.verdicts import ELSEWHERE
from kbgit.code.findings import FRESH
from kbgit.features.freshness.states import page_states
from kbgit.features.freshness.verify import names_or_count, wiki_pages
from kbgit.features.upkeep.comparing.wording import substance
from kbgit.features.upkeep.fixes.idle import ARCHIVED, DAY, find_idle, last_dated, restored
from kbgit.features.upkeep.proposals import UpkeepItem, numbered, planned, propose
from kbgit.features.upkeep.usage_record import is_recorded_since
from kbgit.inject import usage
from kbgit.store.history import walk
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import begin, write
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change
from kbgit.wiki.names import WORKING_SET
from kbgit.wiki.page import parse_page
from kbgit.wiki.snapshot import Snapshot


@dataclass(frozen=True)
class Archived:
    path: str
    title: str


def propose_archiving(
    ws: Workspace, said: Mapping[str, float], *, accept: bool, dry_run: bool
) -> tuple[tuple[UpkeepItem, ...], Outcome, int]:
    """Propose archiving idle pages. `said` is when the user last repeated what each page says.

    Returns the items, the outcome, and how many pages were spared because their use is not known.
    """
    base, now, days = begin(ws, dry_run), time.time(), ws.settings.number("dream.idle_days")
    cutoff = now - days * DAY
    steps = []
    if days:
        idle = find_idle(base.pages(), _last_used(ws, base, said), now, days)
        steps = [step for step in idle if not ledger.is_rejected(base, step.key)]
    alive = _still_alive(ws, base, {step.pages[0] for step in steps}, cutoff)
    steps = [step for step in steps if step.pages[0] not in alive]
    spared = 0
    if steps and not is_recorded_since(ws, cutoff):
        steps, spared = [], len(steps)
    change = Change("dream", "Archive idle pages", base.commit, {})
    items = numbered(planned(ws, base, steps)[1])
    return items, propose(ws, change, base, steps, accept=accept, dry_run=dry_run), spared


def archived_pages(ws: Workspace) -> list[Archived]:
    return [Archived(p.path, p.title) for p in ws.working().pages() if p.status == ARCHIVED]


def restore(ws: Workspace, names: Sequence[str], *, dry_run: bool = False) -> Outcome:
    """Make archived or retired pages current again."""
    paths = wiki_pages(ws, names)

    def plan(head: Snapshot) -> Change:
        for page in map(head.page, paths):
            if page.status not in (ARCHIVED, "retired"):
                raise UsageError(
                    f"{page.name} is {page.status or 'active'}, not archived",
                    "`kb dream --archived` lists the pages that are",
                )
        edits = {path: restored(head.page(path), head.read(path) or b"") for path in paths}
        return Change("dream", f"Restore {names_or_count(list(paths))}", head.commit, edits)

    return write(ws, plan, dry_run)


def _last_used(ws: Workspace, base: Snapshot, said: Mapping[str, float]) -> dict[str, float]:
    """Return when each page was last used or repeated. The working set's pages are in use now."""
    used = {path: float(last) for path, (_, _, last) in usage.totals(ws.places).items()}
    used |= {path: when for path, when in said.items() if when > used.get(path, 0)}
    for link in base.page(WORKING_SET).links:
        used[base.resolver.resolve(link.target, WORKING_SET) or ""] = time.time()
    return used


def _still_alive(ws: Workspace, base: Snapshot, paths: set[str], since: float) -> set[str]:
    """Return those of the pages that were rewritten lately, or whose code has not changed."""
    if not paths:
        return set()
    alive = _written_since(ws, base, paths, since)
    with_refs = [page for page in map(base.page, sorted(paths - alive)) if page.refs]
    if with_refs:
        states = page_states(ws, with_refs)
        alive.update(path for path, state in states.items() if state in (FRESH, ELSEWHERE))
    return alive


def _written_since(ws: Workspace, base: Snapshot, paths: set[str], since: float) -> set[str]:
    """Return the pages whose statements or status have changed, whatever their dates say."""
    head = ws.head()
    # In a dry run, hand edits are not committed yet.
    earlier = [
        (path, head.blob_id(path)) for path in paths if head.blob_id(path) != base.blob_id(path)
    ]
    for revision in walk(ws.store, "--no-merges", f"--max-age={max(int(since), 1)}"):
        earlier += ((file.path, file.old_blob) for file in revision.files if file.path in paths)

    def differs(path: str, blob: str) -> bool:
        # An imported page is as old as its dates say. One with none is as old as its file.
        if not blob:
            return not last_dated(base.page(path))
        return substance(parse_page(path, ws.store.read_blob(blob))) != substance(base.page(path))

    return {path for path, blob in earlier if differs(path, blob)}
