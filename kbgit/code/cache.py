"""Keeps a worktree's findings between runs, so that history is not read twice."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from kbgit.base.files import read_cache, write_cache
from kbgit.base.verdicts import stamp
from kbgit.code.bystanders import without_bystanders
from kbgit.code.check import examine
from kbgit.code.findings import GONE, UNMERGED, Claim, Finding
from kbgit.code.history import Commit, Log, Touch, Window
from kbgit.code.syntax.fingerprints import digest
from kbgit.code.trees import Tree
from kbgit.code.versions import Fingerprints, Versions
from kbgit.wiki.refs import ANCHOR_VERSION

_MAX_ENTRIES = 50_000
# Raise this when the same code and anchors would give another finding.
_FORMAT = 3


class _Entry(NamedTuple):
    """One cached finding. It is stored as a plain tuple."""

    basis: str  # a digest of what the finding depends on
    commit: str  # the commit that was checked out
    fields: tuple[Any, ...]  # the finding, encoded


class FindingsCache:
    def __init__(self, tree: Tree, file: str, clone: str, window: Window) -> None:
        """Use the cache in `file`.

        `clone` must change whenever the history behind a commit does, as when a shallow clone
        is deepened.
        """
        self._tree = tree
        self._file = file
        self._window = window
        self._format = f"{_FORMAT} {ANCHOR_VERSION} {list(Finding.__annotations__)} {clone}"
        self._fingerprints_file = f"{file}.prints{_FORMAT}-{ANCHOR_VERSION}"
        self._fingerprints_loaded = 0
        self._logs: dict[str, Log | None] = {}
        self._commits: dict[tuple[str, ...], Commit] = {}

    def examine(self, claims: Collection[Claim]) -> dict[Claim, Finding]:
        """Return a finding for each claim, examining only those that may have changed."""
        stored = self._read_entries()
        entries = dict(stored)
        findings, earlier = {}, {}
        keys = {claim: _key(claim) for claim in claims}
        for claim, key in keys.items():
            if key not in stored:
                continue
            entry = _Entry(*stored[key])
            finding = self._decode(entry.fields)
            touches = self._touches_since(entry.commit, finding)
            if touches is None:
                continue
            if touches or entry.basis != self._basis(finding):
                earlier[claim] = self._brought_forward(claim, finding, touches)
            else:
                findings[claim] = finding
                entries[key] = tuple(entry._replace(commit=self._tree.commit))
        for claim, finding in self._examine(set(claims) - findings.keys(), earlier).items():
            findings[claim] = finding
            entry = _Entry(self._basis(finding), self._tree.commit, _encode(finding))
            entries.pop(keys[claim], None)  # The newest entries must come last.
            entries[keys[claim]] = tuple(entry)
        if entries != stored:
            _save(self._file, {self._format: _newest(entries)})
        return findings

    def _read_entries(self) -> dict[str, tuple[Any, ...]]:
        entries: dict[str, tuple[Any, ...]] = _load(self._file).get(self._format, {})
        return entries

    def _touches_since(self, commit: str, finding: Finding) -> list[Touch] | None:
        """Return the commits to a cached finding's files, or None if it cannot be built on."""
        wants_whole_history = not self._window.size
        if finding.is_cut and wants_whole_history:
            return None
        log = self._log_since(commit)
        if log is None:
            return None
        return log.touching((finding.path, finding.location.path))

    def _examine(self, claims: set[Claim], earlier: dict[Claim, Finding]) -> dict[Claim, Finding]:
        """Examine the claims, with the fingerprints that earlier runs computed."""
        if not claims:
            return {}
        findings = examine(self._tree, self._versions, claims, earlier, self._window)
        if len(self._versions.fingerprints) > self._fingerprints_loaded:
            _save(self._fingerprints_file, _newest(self._versions.fingerprints))
        return findings

    @cached_property
    def _versions(self) -> Versions:
        fingerprints: Fingerprints = _load(self._fingerprints_file)
        self._fingerprints_loaded = len(fingerprints)
        return Versions(fingerprints)

    def _brought_forward(self, claim: Claim, finding: Finding, touches: list[Touch]) -> Finding:
        """Return a cached finding, with those of the newer commits that changed its code."""
        later, repository = claim.without_own_work(touches), self._tree.repository
        later = without_bystanders(repository, self._versions, claim.ref, finding.location, later)
        return finding.with_newer_commits(later)

    def _log_since(self, commit: str) -> Log | None:
        """Return the log since a commit, or None unless the checkout has only moved forward."""
        repository, head = self._tree.repository, self._tree.commit
        if commit == head:
            return Log(repository, head, [])
        if commit not in self._logs:
            self._logs[commit] = None
            if self._is_behind_head(commit):
                self._logs[commit] = Log(repository, head, ["."], floor=commit)
        return self._logs[commit]

    def _is_behind_head(self, commit: str) -> bool:
        if self._window.size:
            return commit in self._window
        head = self._tree.commit
        return bool(commit and head) and self._tree.repository.merge_base(commit, head) == commit

    def _basis(self, finding: Finding) -> str:
        """Return a text that changes whenever something that the finding depends on does."""
        tree, path = self._tree, finding.location.path
        content = tree.blob(path) or _digest([(p, tree.blob(p)) for p in tree.files_under(path)])
        # Where lost code went, and whether work is merged, depend on more than one file.
        if finding.state in (GONE, UNMERGED) or finding.moved_to:
            return content + self._repository_state
        return content

    @cached_property
    def _repository_state(self) -> str:
        """A digest of HEAD, the uncommitted files and every branch."""
        tree, repository = self._tree, self._tree.repository
        loose = [(p, stamp(repository.root, p)) for p in sorted(tree.edited | tree.untracked)]
        branches = repository.git("for-each-ref", "refs/heads", "refs/remotes")
        return _digest([tree.commit, loose, branches])

    def _decode(self, fields: tuple[Any, ...]) -> Finding:
        *leading, commit_rows, commit_count = fields
        # Many findings list the same commits, so each is built once.
        for row in commit_rows:
            if row not in self._commits:
                self._commits[row] = Commit(*row)
        commits = tuple(self._commits[row] for row in commit_rows)
        values: list[Any] = [*leading, commits, commit_count]
        return Finding(*values)


def _key(claim: Claim) -> str:
    parts = [str(claim.ref), str(claim.time), *map(str, claim.anchors)]
    if claim.keywords is not None:
        parts.append(_digest(claim.keywords))
    return " ".join(parts)


def _encode(finding: Finding) -> tuple[Any, ...]:
    """Return the finding as nested plain tuples, in the order of its fields."""
    commits = tuple(tuple(vars(commit).values()) for commit in finding.commits)
    return tuple({**vars(finding), "commits": commits}.values())


def _digest(value: object) -> str:
    return digest(ascii(value).encode())


def _newest(entries: dict[Any, Any]) -> dict[Any, Any]:
    return dict(list(entries.items())[-_MAX_ENTRIES:])


def _load(file: str) -> dict[Any, Any]:
    stored = read_cache(file)
    return stored if isinstance(stored, dict) else {}


def _save(file: str, value: object) -> None:
    # A read must not fail because its cache cannot be written.
    with suppress(OSError):
        write_cache(file, value)
