"""Lints a change: what is staged or on disk against HEAD, or the index against an older commit.

For an index it asks only the git program, so it works in any clone or worktree of a memory branch.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from kbgit.base import paths
from kbgit.base.errors import UsageError
from kbgit.base.git import git_text, run_git
from kbgit.base.relocation import project_places
from kbgit.features.check.lint_folder import LintReport, lint_folder
from kbgit.lint.gate import introduced_errors
from kbgit.vault.hand_edits import find_hand_edits
from kbgit.vault.lint_gate import gate_errors
from kbgit.vault.workspace import Workspace, open_workspace
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.version import SCHEMA_FILE, check_format

_PLAIN_FILE = "100"  # how the modes of files start, unlike those of links and submodules


def lint_staged(folder: str | os.PathLike[str] = ".") -> LintReport:
    """Return the errors that committing the index would introduce.

    In a code repository, those are the errors in its vault's uncommitted edits. With nothing
    staged (`pre-commit run --all-files`), the whole vault is checked.
    """
    root = _repository_root(folder, "--staged")
    # `git commit -a` and `git commit PATH` stage into an index of their own.
    index = os.environ.get("GIT_INDEX_FILE")
    env = {}
    if index:
        env["GIT_INDEX_FILE"] = os.path.abspath(index)
    staged = _listing(run_git(root, "ls-files", "--stage", "-z", env=env).stdout, 1)
    committed = _listing(run_git(root, "ls-tree", "-r", "-z", "HEAD", check=False).stdout, 2)
    is_vault = SCHEMA_FILE in staged or SCHEMA_FILE in committed
    vault = "" if is_vault else _project_vault(root)
    if staged == committed and not index:
        return lint_folder(vault or root)
    if vault:
        return lint_uncommitted(open_workspace(None, root))
    return _new_errors(root, committed, staged)


def lint_uncommitted(ws: Workspace) -> LintReport:
    """Return the errors that edits on disk bring. Older ones, as from an import, are left out."""
    found = find_hand_edits(ws.store, ws.head())
    pages = sum(path.endswith(".md") for path in (*found.passing, *found.held))
    return LintReport(found.errors, pages, ws.vault)


def lint_since(folder: str | os.PathLike[str], revision: str) -> LintReport:
    """Return the errors that the files in git's index have, and those at `revision` had not."""
    root = _repository_root(folder, "--since")
    verify = ("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    commit = git_text(root, *verify, check=False)
    if not commit:
        raise UsageError(f"{root} has no commit {revision!r}", "fetch it, or name another")
    committed = _listing(run_git(root, "ls-tree", "-r", "-z", commit).stdout, 2)
    staged = _listing(run_git(root, "ls-files", "--stage", "-z").stdout, 1)
    return _new_errors(root, committed, staged)


def _repository_root(folder: str | os.PathLike[str], flag: str) -> Path:
    top = git_text(folder, "rev-parse", "--show-toplevel", check=False)
    if not top:
        raise UsageError(f"{Path(folder).resolve()} is not in a git repository", f"drop {flag}")
    return Path(top)


def _new_errors(root: Path, committed: dict[str, str], staged: dict[str, str]) -> LintReport:
    """Compare two listings, each of which gives the blob of every path."""
    changed = [path for path in {*staged, *committed} if staged.get(path) != committed.get(path)]
    blobs = _Blobs(root, staged, committed, changed)
    base = Snapshot(lambda: committed, blobs.read)
    after = Snapshot(lambda: staged, blobs.read)
    if SCHEMA_FILE in staged or SCHEMA_FILE in committed:
        check_format(after.read(SCHEMA_FILE), str(root))
        errors = gate_errors(base, {path: after.read(path) for path in changed})
    else:
        errors = introduced_errors(base, after, changed, is_vault=False)
    return LintReport(tuple(errors), sum(path.endswith(".md") for path in changed), root)


def _project_vault(root: Path) -> str:
    checkout = paths.find_checkout(str(root))
    if not checkout:
        return ""
    places = project_places(checkout)
    vault = places.vault if places else checkout.default_vault
    return vault if paths.is_vault(vault) else ""


def _listing(output: bytes, id_column: int) -> dict[str, str]:
    entries = (os.fsdecode(entry).partition("\t") for entry in output.split(b"\0"))
    return {
        path: details.split()[id_column]
        for details, _, path in entries
        if details.startswith(_PLAIN_FILE)
    }


class _Blobs:
    """Reads in batches: the changed files first, and all other pages once one is needed."""

    def __init__(
        self, root: Path, staged: dict[str, str], committed: dict[str, str], changed: list[str]
    ) -> None:
        self._root = root
        self._staged = staged
        self._data: dict[str, bytes] = {}
        first = [path for path in (*changed, SCHEMA_FILE) if path.endswith((".md", SCHEMA_FILE))]
        self._fetch(files[path] for files in (staged, committed) for path in first if path in files)

    def read(self, path: str, blob: str) -> bytes | None:
        if blob not in self._data:
            folder = path.rpartition("/")[0]
            others = self._staged.items() if path.endswith(".md") else ()
            self._fetch([blob, *(b for p, b in others if p.startswith(folder) and p[-3:] == ".md")])
        return self._data.get(blob)

    def _fetch(self, blobs: Iterable[str]) -> None:
        wanted = [blob for blob in dict.fromkeys(blobs) if blob not in self._data]
        request = "".join(f"{blob}\n" for blob in wanted).encode()
        output = run_git(self._root, "cat-file", "--batch", stdin=request).stdout
        at = 0
        for blob in wanted:
            end = output.index(b"\n", at)
            size = output[at:end].rpartition(b" ")[2]
            at = end + 1
            if size.isdigit():
                self._data[blob] = output[at : at + int(size)]
                at += int(size) + 1
