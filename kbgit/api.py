"""The Python API: the command line's operations as typed methods."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from kbgit.base.errors import KbError
from kbgit.base.paths import is_vault
from kbgit.features.capture import run as capture
from kbgit.features.capture.run import Captured
from kbgit.features.check import graph, lint
from kbgit.features.check.lint import Repair
from kbgit.features.check.lint_folder import LintReport
from kbgit.features.compile.run import Compiled
from kbgit.features.edit import commit, moving, remember, submit
from kbgit.features.edit.commit import Committed
from kbgit.features.edit.remember import Remembered
from kbgit.features.edit.submit import Submission
from kbgit.features.forget import run as forget
from kbgit.features.forget.run import Forgotten
from kbgit.features.freshness import refresh, stale, verify
from kbgit.features.freshness.refresh import Refreshed
from kbgit.features.freshness.stale import StaleReport
from kbgit.features.history import blame, diff, disputes, log, review, rollback
from kbgit.features.history.blame import Blame
from kbgit.features.history.diff import Diff
from kbgit.features.history.log import Log
from kbgit.features.importing import run as importing
from kbgit.features.importing.run import ImportReport
from kbgit.features.ingest import pipeline
from kbgit.features.ingest.pipeline import Extracted
from kbgit.features.ingest.run import Ingested
from kbgit.features.packs.building import Built, build
from kbgit.features.packs.installing import install
from kbgit.features.packs.reading import Pack, PackInfo, list_packs, show_pack
from kbgit.features.query import ask, context, search, show, why
from kbgit.features.query.ask import Reply
from kbgit.features.query.context import Context
from kbgit.features.query.map import VaultMap, map_vault
from kbgit.features.query.past import workspace_at
from kbgit.features.query.search_results import Results
from kbgit.features.query.show import Shown
from kbgit.features.query.why import Why
from kbgit.features.setup import doctor, init, status
from kbgit.features.setup.doctor import Check
from kbgit.features.setup.status import Status
from kbgit.features.site import run as view
from kbgit.features.site.run import Site
from kbgit.features.sources import listing as sources
from kbgit.features.sources.compiling import compile_everything
from kbgit.features.sources.listing import SourceState
from kbgit.features.sync import pull, push
from kbgit.features.sync.pull import Pulled
from kbgit.features.sync.push import Pushed
from kbgit.features.upkeep import dream, dream_archive, reorganize
from kbgit.features.upkeep.dream import Dreamed
from kbgit.features.upkeep.dream_archive import Archived
from kbgit.features.upkeep.reorganize import Reorganized
from kbgit.lint.graph import Graph
from kbgit.vault.merging.dispute_edits import Dispute
from kbgit.vault.outcome import Outcome
from kbgit.vault.workspace import PathLike, Workspace, open_workspace
from kbgit.wiki.source import Source


class Vault:
    """A vault, from `Vault.open` or `Vault.init`. It holds no lock or file between calls.

    Methods never print or prompt. Every expected failure is a `KbError`.
    """

    def __init__(self, path: Path, cwd: Path, stands_in_for: str = "") -> None:
        self._stands_in_for = stands_in_for
        self.path = path
        self._cwd = cwd

    def __repr__(self) -> str:
        return f"Vault({str(self.path)!r})"

    @property
    def _ws(self) -> Workspace:
        ws = open_workspace(self.path, self._cwd)
        ws.stands_in_for = self._stands_in_for
        return ws

    @classmethod
    def open(cls, path: PathLike | None = None) -> "Vault":
        """Open a vault by its folder or its project's; with no path, as the command line does."""
        _check_file_names_are_utf8()
        folder = Path(path).expanduser().resolve() if path else None
        if folder is None or is_vault(str(folder)):
            ws = open_workspace(folder)
        else:
            ws = open_workspace(folder, cwd=folder)  # Refs are checked against this worktree.
        return cls(ws.vault, ws.cwd, ws.stands_in_for)

    @classmethod
    def init(
        cls, project: PathLike = ".", *, backend: str = "", agents: Sequence[str] = ()
    ) -> "Vault":
        """Set up a project's vault. Only the `agents` named have their settings edited."""
        _check_file_names_are_utf8()
        folder = Path(project).resolve()
        return cls(init.init(folder, init.InitOptions(backend, tuple(agents))).vault, folder)

    def status(self) -> Status:
        """Return pending work, spend and failures."""
        return status.status(self._ws)

    def doctor(self) -> list[Check]:
        """Check the vault, the wiring, the back end and the injection budget."""
        return doctor.doctor(self._ws)

    def capture(self, *transcripts: PathLike, dry_run: bool = False) -> Captured:
        """Make session notes from transcripts, or with none from what the hooks have queued."""
        return capture.capture(self._ws, [Path(path).resolve() for path in transcripts], dry_run)

    def compile(self, *, redo: bool = False, dry_run: bool = False) -> Compiled:
        """Turn pending sources into pages. `redo` upgrades those that were compiled offline."""
        return compile_everything(self._ws, redo=redo, dry_run=dry_run)

    def remember(
        self,
        text: str,
        *,
        title: str = "",
        type: str = "",
        tags: Iterable[str] = (),
        refs: Iterable[str] = (),
        applies_to: Iterable[str] = (),
        commands: Iterable[str] = (),
        errors: Iterable[str] = (),
        pinned: bool = False,
        guard: bool = False,
        dry_run: bool = False,
    ) -> Remembered:
        """Write a page with no model."""
        return remember.remember(
            self._ws,
            text,
            title=title,
            type=type,
            tags=_as_tuple(tags),
            refs=_as_tuple(refs),
            applies_to=_as_tuple(applies_to),
            commands=_as_tuple(commands),
            errors=_as_tuple(errors),
            pinned=pinned,
            guard=guard,
            dry_run=dry_run,
        )

    def commit(self, message: str = "", *, dry_run: bool = False) -> Committed:
        """Commit hand edits. Those that fail lint are listed in `held`."""
        return commit.commit(self._ws, message, dry_run=dry_run)

    def submit(self, change: Mapping[str, Any], *, dry_run: bool = False) -> Submission:
        """Take an agent's change, in the form of `kb submit`, if it passes lint."""
        return submit.submit(self._ws, change, dry_run=dry_run)

    def ingest(
        self, *sources: Source, dry_run: bool = False, allow_network: bool = True
    ) -> Ingested:
        """Learn from documents, repositories and experiments.

        Pass `allow_network=False` if an agent chose the sources: a URL then needs approval.
        """
        return pipeline.ingest(self._ws, *sources, dry_run=dry_run, allow_network=allow_network)

    def extract(self, *sources: Source, allow_network: bool = True) -> Extracted:
        """Read sources as `ingest` would, and write nothing."""
        return pipeline.extract(self._ws, *sources, allow_network=allow_network)

    def import_path(self, path: PathLike, *, dry_run: bool = False) -> ImportReport:
        """Convert another tool's memory, as one commit."""
        return importing.import_path(self._ws, Path(path).resolve(), dry_run=dry_run)

    def sources(self, *, pending: bool = False) -> list[SourceState]:
        """List captured sessions and ingested documents."""
        return sources.pending(self._ws) if pending else sources.list_sources(self._ws)

    def search(
        self,
        query: str,
        limit: int | None = None,
        *,
        types: Iterable[str] = (),
        tags: Iterable[str] = (),
        since: str = "",
        until: str = "",
        preset: str = "default",
        sources: bool = False,
        approve: bool = False,
        at: str = "",
    ) -> Results:
        """Return ranked hits, now or `at` a date, a commit or a tag of the code.

        Untrusted `sources` are searched only with `approve`.
        """
        with workspace_at(self._ws, at, sources) as ws:
            return search.search(
                ws,
                query,
                limit=limit,
                types=_as_tuple(types),
                tags=_as_tuple(tags),
                since=since,
                until=until,
                preset=preset,
                sources=sources,
                approve=approve,
            )

    def show(self, page: str, *, depth: int = 0, approve: bool = False, at: str = "") -> Shown:
        """Read PAGE or PAGE#SECTION, now or `at` a moment, and the pages `depth` links away."""
        if at:
            page = f"{page}@{at}"
        return show.show(self._ws, page, depth=depth, approve=approve)

    def map(self, query: str = "", *, budget: int = 2000) -> VaultMap:
        """List topics, pages and sections, within a budget of tokens."""
        return map_vault(self._ws, query, budget=budget)

    def ask(self, question: str, *, save: bool = True) -> Reply:
        """Return an answer with checked citations."""
        return ask.ask(self._ws, question, save=save)

    def why(self, path: str) -> Why:
        """Return what is known about PATH or PATH#SYMBOL."""
        return why.why(self._ws, path)

    def context(self, mode: str = "", *, at: str = "") -> Context:
        """Return what a session would be given if it started now, or `at` a moment."""
        with workspace_at(self._ws, at) as ws:
            return context.session_context(ws, mode)

    def lint(self, *, deep: bool = False) -> LintReport:
        """Check the vault's files."""
        return lint.lint_vault(self._ws, deep)

    def fix(self, *, dry_run: bool = False) -> Repair:
        """Apply lint's safe fixes as one commit."""
        return lint.fix_vault(self._ws, dry_run)

    def graph(self) -> Graph:
        """Return the resolved links."""
        return graph.vault_graph(self._ws)

    def stale(self, *, since: str | None = None, by: str = "content") -> StaleReport:
        """List the pages whose code has changed."""
        return stale.stale(self._ws, since, by)

    def verify(self, *pages: str, dry_run: bool = False) -> Outcome:
        """Record that pages still hold."""
        return verify.verify(self._ws, pages, dry_run)

    def refresh(self, *pages: str, dry_run: bool = False) -> Refreshed:
        """Have the model confirm, rewrite or retire stale pages."""
        return refresh.refresh(self._ws, pages, dry_run)

    def log(
        self,
        page: str | None = None,
        *,
        ops: Iterable[str] = (),
        types: Iterable[str] = (),
        since: str = "",
        until: str = "",
        author: str = "",
        limit: int = 500,
    ) -> Log:
        """List commits, newest first. `limit` 0 is no limit."""
        return log.log(
            self._ws,
            page,
            ops=_as_tuple(ops),
            types=_as_tuple(types),
            since=since,
            until=until,
            author=author,
            limit=limit,
        )

    def diff(self, old: str = "", new: str = "") -> Diff:
        """Return the changes between commits or dates."""
        return diff.diff(self._ws, old, new)

    def blame(self, page: str) -> Blame:
        """Return each statement's commit, source and quote."""
        return blame.blame(self._ws, page)

    def rollback(self, revision: str = "", *, to: str = "", dry_run: bool = False) -> Outcome:
        """Cancel one change, or restore the wiki as it was."""
        return rollback.rollback(self._ws, revision, to=to, dry_run=dry_run)

    def reorganize(
        self, *, only: Iterable[str] = (), yes: bool = False, dry_run: bool = False
    ) -> Reorganized:
        """Propose merges, splits, retirements, tags and links; with `yes`, apply them at once."""
        return reorganize.reorganize(self._ws, only=_as_tuple(only), accept=yes, dry_run=dry_run)

    def dream(self, *, yes: bool = False, dry_run: bool = False) -> Dreamed:
        """Promote what recurs, and propose archiving what is idle; with `yes`, archive it."""
        return dream.dream(self._ws, accept=yes, dry_run=dry_run)

    def archived(self) -> list[Archived]:
        """List the pages that have left injection for being idle."""
        return dream_archive.archived_pages(self._ws)

    def restore(self, *pages: str, dry_run: bool = False) -> Outcome:
        """Make archived or retired pages current again."""
        return dream_archive.restore(self._ws, pages, dry_run=dry_run)

    def proposals(self) -> list[review.Pending]:
        """List the changes that wait for a person."""
        return review.pending_proposals(self._ws)

    def accept(self, id: str = "", *, items: Sequence[int] = (), dry_run: bool = False) -> Outcome:
        """Apply a proposal, or some of its items."""
        return review.accept(self._ws, id, items=items, dry_run=dry_run)

    def reject(self, id: str = "", *, items: Sequence[int] = (), dry_run: bool = False) -> Outcome:
        """Drop a proposal, or some of its items, for good."""
        return review.reject(self._ws, id, items=items, dry_run=dry_run)

    def disputes(self) -> list[Dispute]:
        """List statements of which a merge kept two versions, and pages that an agent flagged."""
        return disputes.list_disputes(self._ws)

    def settle(self, id: str, keep: int | None = None, *, dry_run: bool = False) -> Outcome:
        """End a dispute by keeping one version, counted from 1, or else the text as it stands."""
        return disputes.settle(self._ws, id, keep, dry_run)

    def mv(self, page: str, name: str, *, dry_run: bool = False) -> moving.Moved:
        """Rename a page, and repair links."""
        return moving.move(self._ws, page, name, dry_run=dry_run)

    def rm(self, *pages: str, dry_run: bool = False) -> Outcome:
        """Remove pages, and repair links."""
        return moving.remove(self._ws, pages, dry_run=dry_run)

    def forget(self, what: str, *, yes: bool = False, dry_run: bool = False) -> Forgotten:
        """Erase a secret, page or source from all local history. It cannot be undone."""
        return forget.forget(self._ws, what, confirm=_confirmation(yes), dry_run=dry_run)

    def packs(self) -> list[PackInfo]:
        """List every pack, built or not."""
        return list_packs(self._ws)

    def pack(self, name: str = "project", *, full: bool = False, task: str = "") -> Pack:
        """Read NAME or NAME@VERSION, as its 500-token block or its full form."""
        return show_pack(self._ws, name, full=full, task=task)

    def build_pack(
        self, name: str, *, tags: Iterable[str] = (), activity: str = "", dry_run: bool = False
    ) -> Built:
        """Record the pack's next version, if it has changed."""
        return build(self._ws, name, tags=_as_tuple(tags), activity=activity, dry_run=dry_run)

    def install_pack(
        self, source: str, *, version: str = "", yes: bool = False, dry_run: bool = False
    ) -> Outcome:
        """Propose a pack from a git URL or a path; with `yes`, install it at once."""
        return install(self._ws, source, version=version, yes=yes, dry_run=dry_run)

    def push(
        self, *, yes: bool = False, pull_request: bool = False, dry_run: bool = False
    ) -> Pushed:
        """Publish the branch, or one for a pull request. A public remote needs `yes`."""
        confirm = _confirmation(yes)
        return push.push(self._ws, pull_request=pull_request, confirm=confirm, dry_run=dry_run)

    def pull(self, *, dry_run: bool = False) -> Pulled:
        """Merge the team's memory."""
        return pull.pull(self._ws, dry_run)

    def view(
        self, out: PathLike | None = None, *, sources: bool = False, personal: bool = False
    ) -> Site:
        """Write the static site, with untrusted `sources` and `personal` pages only if asked."""
        return view.view(self._ws, out, sources=sources, personal=personal)


def _as_tuple(values: Iterable[str]) -> tuple[str, ...]:
    """Return the values as a tuple. A lone string is one value, not its characters."""
    return (values,) if isinstance(values, str) else tuple(values)


def _confirmation(yes: bool) -> Callable[[object], bool] | None:
    """Return a `confirm` callback that agrees to any preview, or None if `yes` was not given."""
    if not yes:
        return None
    return lambda _preview: True


def _check_file_names_are_utf8() -> None:
    """Refuse a Python that would misname pages. The command restarts itself; a library cannot."""
    if (encoding := sys.getfilesystemencoding()) != "utf-8":
        raise KbError(
            f"this Python encodes file names as {encoding}, and a vault's are UTF-8",
            "start Python with PYTHONUTF8=1, or in a UTF-8 locale",
        )
