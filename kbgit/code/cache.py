"""Keeps a worktree's findings between runs, so that history is not read twice."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any

from kbgit.base.files import read_cache, write_cache
from kbgit.base.verdicts import stamp
from kbgit.code.check import examine
from kbgit.code.findings import GONE, UNMERGED, Claim, Finding
from kbgit.code.history import Commit, Log, Window
from kbgit.code.syntax.fingerprints import digest
from kbgit.code.trees import Tree
from kbgit.code.versions import Prints, Versions
from kbgit.wiki.refs import ANCHOR_VERSION

_MAX_ENTRIES = 50_000

# (what the finding rests on, the commit that was checked out, its fields)
_Entry = tuple[str, str, tuple[Any, ...]]


class FindingsCache:
    def __init__(self, tree: Tree, file: str, clone: str, window: Window) -> None:
        """`clone` must change whenever the history behind a commit does, as on deepening."""
        self._tree = tree
        self._file = file
        self._window = window
        self._format = f"{ANCHOR_VERSION} {list(Finding.__annotations__)} {clone}"
        self._logs: dict[str, Log | None] = {}
        self._commits: dict[tuple[str, ...], Commit] = {}

    def examine(self, claims: Collection[Claim]) -> dict[Claim, Finding]:
        stored = read_cache(self._file)
        old: dict[str, _Entry] = stored.get(self._format, {}) if isinstance(stored, dict) else {}
        head, entries = self._tree.commit, dict(old)
        findings, earlier = {}, {}
        keys = {claim: _key(claim) for claim in claims}
        for claim, key in keys.items():
            basis, then, fields = old.get(key, ("", "", ()))
            log = self._log_since(then) if fields else None
            if log is None:
                continue
            finding = self._decode(fields)
            if finding.is_cut and not self._window.size:
                continue
            touches = log.touching((finding.path, finding.location.path))
            if touches or basis != self._basis(finding):
                earlier[claim] = finding.followed_by(claim.news(touches))
            else:
                findings[claim] = finding
                entries[key] = (basis, head, fields)
        for claim, finding in self._examine(set(claims) - findings.keys(), earlier).items():
            findings[claim] = finding
            entries.pop(keys[claim], None)
            entries[keys[claim]] = (self._basis(finding), head, _encode(finding))
        if entries != old:
            _save(self._file, {self._format: _newest(entries)})
        return findings

    def _examine(self, claims: set[Claim], earlier: dict[Claim, Finding]) -> dict[Claim, Finding]:
        if not claims:
            return {}
        file = f"{self._file}.prints{ANCHOR_VERSION}"
        stored = read_cache(file)
        prints: Prints = stored if isinstance(stored, dict) else {}
        count = len(prints)
        findings = examine(self._tree, Versions(prints), claims, earlier, self._window)
        if len(prints) > count:
            _save(file, _newest(prints))
        return findings

    def _log_since(self, commit: str) -> Log | None:
        """None unless the checkout has only moved forward from the commit, within the window."""
        repository, head = self._tree.repository, self._tree.commit
        if commit == head:
            return Log(repository, head, [])
        if commit not in self._logs:
            if self._window.size:
                is_behind = commit in self._window
            else:
                is_behind = bool(commit and head) and repository.merge_base(commit, head) == commit
            self._logs[commit] = Log(repository, head, ["."], floor=commit) if is_behind else None
        return self._logs[commit]

    def _basis(self, finding: Finding) -> str:
        tree, path = self._tree, finding.location.path
        content = tree.blob(path) or _digest([(p, tree.blob(p)) for p in tree.files_under(path)])
        # Where lost code went, and whether work is merged, depend on more than one file.
        if finding.state in (GONE, UNMERGED) or finding.moved_to:
            return content + self._surroundings
        return content

    @cached_property
    def _surroundings(self) -> str:
        tree, repository = self._tree, self._tree.repository
        loose = [(p, stamp(repository.root, p)) for p in sorted(tree.edited | tree.untracked)]
        branches = repository.git("for-each-ref", "refs/heads", "refs/remotes")
        return _digest([tree.commit, loose, branches])

    def _decode(self, fields: tuple[Any, ...]) -> Finding:
        *plain, commits, count = fields
        for commit in commits:
            if commit not in self._commits:
                self._commits[commit] = Commit(*commit)
        values: list[Any] = [*plain, tuple(map(self._commits.__getitem__, commits)), count]
        return Finding(*values)


def _key(claim: Claim) -> str:
    return " ".join((str(claim.ref), str(claim.time), *map(str, claim.anchors)))


def _encode(finding: Finding) -> tuple[Any, ...]:
    commits = tuple(tuple(vars(commit).values()) for commit in finding.commits)
    return tuple({**vars(finding), "commits": commits}.values())


def _digest(value: object) -> str:
    return digest(ascii(value).encode())


def _newest(entries: dict[Any, Any]) -> dict[Any, Any]:
    return dict(list(entries.items())[-_MAX_ENTRIES:])


def _save(file: str, value: object) -> None:
    # A read must not fail because its cache cannot be written.
    with suppress(OSError):
        write_cache(file, value)
