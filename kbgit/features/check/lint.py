"""Lint on a vault, with what its code, its sources and a model can add, and its fixes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from kbgit.base.errors import KbError
from kbgit.base.files import read_bytes
from kbgit.base.git import git_text
from kbgit.features.check.lint_folder import LintReport, without_collection
from kbgit.lint import deep as reading
from kbgit.lint.finding import Finding
from kbgit.lint.rules.long_instructions import FILE_NAME
from kbgit.lint.run import lint_on_two_cores
from kbgit.lint.scope import Facts, Scope
from kbgit.vault.outcome import Outcome
from kbgit.vault.safekeeping import keep_what_is_seen
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change, counted
from kbgit.wiki.decoding import decode
from kbgit.wiki.page import Page

_RELATED_PAGES = 4


@dataclass(frozen=True)
class Repair:
    fixed: tuple[Finding, ...]
    outcome: Outcome


@without_collection()
def lint_vault(
    ws: Workspace, deep: bool = False, progress: Callable[[str], None] | None = None
) -> LintReport:
    """Check the files on disk. `deep` also has the model read the current pages."""
    keep_what_is_seen(ws)
    scope = Scope(ws.working())
    review, cost, unread = _review(ws, scope, progress) if deep else (reading.Review(), 0.0, [])
    facts = Facts(_states(ws, scope), _instruction_lengths(ws), _dropped(ws, scope), review)
    findings = lint_on_two_cores(replace(scope, facts=facts))
    return LintReport(tuple(findings), len(scope.pages), ws.vault, cost, tuple(unread))


def fix_vault(ws: Workspace, dry_run: bool = False) -> Repair:
    """Apply the safe fixes as one commit.

    They are made on disk, because the pages that most need them are hand edits that the gate
    held back. A page that still fails afterwards keeps its fixes and stays held.
    """
    from kbgit.lint.fixing import fix
    from kbgit.store.worktree import is_writable, read_file, write_file
    from kbgit.vault.publish import commit_hand_edits, describe, writing

    if dry_run:
        fixed = fix(Scope(working := ws.working()))
        change = Change("lint", _subject(fixed.findings), "", fixed.edits)
        return Repair(fixed.findings, describe(working, change, dry_run=True))
    with writing(ws):
        _commit_what_fixes_free(ws)
        fixed = fix(Scope(ws.working()))
        for path, data in fixed.edits.items():
            # An editor may have saved since the page was read.
            if is_writable(ws.vault, path) and read_file(ws.vault, path) == fixed.originals[path]:
                write_file(ws.vault, path, data)
        outcome, _ = commit_hand_edits(ws, _subject(fixed.findings), op="lint")
    return Repair(fixed.findings, outcome)


def _commit_what_fixes_free(ws: Workspace) -> None:
    """Commit, as they were typed, the held edits that will pass once they are fixed."""
    from kbgit.lint.fixing import fix
    from kbgit.vault.hand_edits import find_hand_edits, passing_edits
    from kbgit.vault.publish import commit_as_typed

    head = ws.head()
    found = find_hand_edits(ws.store, head)
    typed = {path: data for path, data in found.held.items() if path in found.seen}
    if typed:
        fixed = fix(Scope(head.with_edits(typed)))
        passing, _ = passing_edits(head, {**typed, **fixed.edits})
        if freed := typed.keys() & passing.keys():
            commit_as_typed(ws, found, freed)


def _subject(fixed: tuple[Finding, ...]) -> str:
    rules = ", ".join(sorted({finding.rule for finding in fixed}))
    return f"Fix {counted(len(fixed), 'finding')}" + (f" ({rules})" if rules else "")


def _states(ws: Workspace, scope: Scope) -> dict[str, str]:
    names_code = (page for page in scope.readable_pages if "refs" in page.meta or "`" in page.text)
    anchored = [page for page in names_code if page.is_current]
    if not (anchored and ws.checkout):
        return {}
    from kbgit.features.freshness.states import page_states

    return dict(page_states(ws, anchored))


def _instruction_lengths(ws: Workspace) -> dict[str, int]:
    if not (root := ws.code_root):
        return {}
    tracked = git_text(root, "ls-files", "-z", check=False).split("\0")
    paths = {FILE_NAME, f".claude/{FILE_NAME}"}
    paths.update(path for path in tracked if path.endswith(f"/{FILE_NAME}"))
    contents = {path: read_bytes(str(root / path)) for path in paths}
    return {path: len(decode(data).splitlines()) for path, data in contents.items() if data}


def _dropped(ws: Workspace, scope: Scope) -> list[str]:
    if not any(path.startswith("raw/") for path in scope.files):
        return []
    from kbgit.features.ingest.dropped import dropped

    return dropped(ws)


def _review(
    ws: Workspace, scope: Scope, progress: Callable[[str], None] | None
) -> tuple[reading.Review, float, list[str]]:
    from kbgit.llm.errors import NoAnswer, Unavailable
    from kbgit.vault.index import open_index
    from kbgit.vault.models import estimate_cost, model_for
    from kbgit.vault.related.meaning import similar_to_text
    from kbgit.vault.related.nearest import as_query, nearest_to_page

    model = model_for(ws)
    if model is None:
        hint = "choose one with `kb config backend claude-code`, or leave out --deep"
        raise KbError("--deep needs a model, and the back end is offline", hint)
    pages = [page for page in scope.readable_pages if page.is_current]
    with open_index(ws) as index:

        def related(page: Page) -> list[str]:
            similar = similar_to_text(ws, index, as_query(page))
            pairs = nearest_to_page(index, scope.snapshot, page, similar=similar)
            return [pair.other.path for pair in pairs[:_RELATED_PAGES]]

        groups = list(reading.groups(pages, related))
    price = estimate_cost(ws, sum(map(reading.prompt_size, groups)))
    if progress:
        calls = counted(len(groups), "call")
        progress(f"Reading {counted(len(pages), 'page')} in {calls}, about ${price:.2f}")
    reviews, unread = [], []
    for number, group in enumerate(groups, start=1):
        try:
            reviews.append(reading.review(group, model.ask))
        except NoAnswer as error:
            unread.append(f"{group[0].path} and the pages near it: {error.message}")
        except Unavailable as error:
            if not reviews:
                raise
            unread.append(f"groups {number} to {len(groups)}: {error.message}")
            break
    return reading.combined(reviews), model.cost, unread
