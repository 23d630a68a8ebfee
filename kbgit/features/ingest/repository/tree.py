"""The text files of a repository: a work tree, one of its branches, or a remote's."""

import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kbgit.base.git import git_text, run_git
from kbgit.features.ingest.readers.archive import folder_members
from kbgit.features.ingest.readers.cleaning import clean_text, is_binary
from kbgit.features.ingest.readers.document import Unreadable
from kbgit.features.ingest.readers.reading import check_not_excluded
from kbgit.features.ingest.readers.urls import without_credentials
from kbgit.privacy.exclusions import EXCLUDED, Exclusions
from kbgit.privacy.passages import public_code, public_part
from kbgit.privacy.redact import redact
from kbgit.wiki.decoding import decode
from kbgit.wiki.source import Source

MAX_SOURCE_BYTES = 1_000_000
# Code for which kb has no grammar.
OTHER_CODE = re.compile(
    r"\.(sh|bash|zsh|ps1|kt|swift|m|php|p[lm]|scala|groovy|clj|lua|exs?|erl|hs|ml|fs|zig|dart|r|jl"
    r"|sql|tf|vue|svelte)$",
    re.IGNORECASE,
)
# A repository's own configuration can name programs for git to run.
_RUN_NOTHING = ("-c", "core.fsmonitor=false", "-c", "protocol.ext.allow=never")
_PROSE = (".md", ".markdown", ".mdx", ".rst", ".txt", "readme")
_SECRET_FILE = re.compile(r"(^|/)(\.env(?!\.(example|sample)$)[^/]*|[^/]*\.(pem|key|p12))$")


@dataclass(frozen=True)
class Tree:
    name: str
    commit: str  # "" for a folder that git does not track
    files: Mapping[str, bytes]
    unread: Mapping[str, str]  # path: why

    def text(self, path: str) -> str:
        """A file as it may be shown to a model or quoted."""
        return redact(clean_text(self.files[path]))


def read_tree(source: Source, excluded: Exclusions) -> Tree:
    """Return the repository without private passages. Excluded files are not even named."""
    root = Path(os.sep)
    if not source.is_url:
        check_not_excluded(Path(source.location).expanduser(), excluded)
        root = Path(source.location).expanduser().resolve()
    if source.is_url or (root / ".git").exists() or (root / "HEAD").is_file():
        excluded = excluded.also_in(str(root))
    whole = _read_whole(source)
    files = {
        path: _public(path, data)
        for path, data in whole.files.items()
        if not excluded.covers(path, str(root))
    }
    if not files:
        raise Unreadable(EXCLUDED, "`kb config capture.exclude` shows the patterns")
    unread = {p: why for p, why in whole.unread.items() if not excluded.covers(p, str(root))}
    return Tree(whole.name, whole.commit, files, unread)


def _public(path: str, data: bytes) -> bytes:
    if path.lower().endswith(_PROSE):
        return public_part(data) or b""
    return public_code(data)


def _read_whole(source: Source) -> Tree:
    if source.branch.startswith("-"):
        raise Unreadable(f"{source.branch} is not a branch name", "check `--branch`")
    if source.is_url:
        return _cloned(source.location, source.branch)
    root = Path(source.location).expanduser().resolve()
    if not root.is_dir():
        raise Unreadable("there is no such folder", "give a repository's folder or its git URL")
    name = root.name.removesuffix(".git")
    if source.branch or git_text(root, "rev-parse", "--is-bare-repository", check=False) == "true":
        return _at_revision(root, name, source.branch or "HEAD")
    listing = run_git(root, *_RUN_NOTHING, "ls-files", "-zco", "--exclude-standard", check=False)
    paths = listing.stdout.decode(errors="replace").split("\0")[:-1] or list(folder_members(root))
    commit = git_text(root, "rev-parse", "--verify", "-q", "HEAD", check=False)
    return _tree(name, commit, {path: _from_disk(root, path) for path in sorted(set(paths))})


def _from_disk(root: Path, path: str) -> bytes | str:
    file = root / path
    if os.path.realpath(file) != str(file) or not file.is_file():
        return "not a regular file"
    try:
        if file.stat().st_size > MAX_SOURCE_BYTES:
            return "too large"
        return file.read_bytes()
    except OSError as error:
        return (error.strerror or "unreadable").lower()


def _cloned(url: str, branch: str) -> Tree:
    name = re.split("[/:]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
    with tempfile.TemporaryDirectory(prefix="kb-clone-") as folder:
        # A bare clone checks nothing out, so no hook, filter or submodule is involved.
        clone = [*_RUN_NOTHING, "clone", "--bare", "-q"]
        if branch:
            clone.append(f"--branch={branch}")
        done = run_git(folder, *clone, "--depth=1", "--", url, ".", check=False)
        if b"does not support shallow" in done.stderr:  # A plain file server.
            done = run_git(folder, *clone, "--", url, ".", check=False)
        if done.returncode:
            said = done.stderr.decode(errors="replace").replace(url, without_credentials(url))
            reason = next((s for s in said.split("\n") if s.startswith("fatal: ")), said.strip())
            raise Unreadable(
                f"git could not clone it: {redact(reason.removeprefix('fatal: '))}",
                "check the URL, the branch and your access with `git ls-remote`",
            )
        return _at_revision(Path(folder), name, "HEAD")


def _find_commit(root: Path, revision: str) -> str:
    for candidate in (revision, f"origin/{revision}"):
        arguments = ("rev-parse", "--verify", "-q", f"{candidate}^{{commit}}")
        if commit := git_text(root, *arguments, check=False):
            return commit
    missing = "no commits" if revision == "HEAD" else f"no branch {revision}"
    raise Unreadable(f"the repository has {missing}", "list its branches with `git branch -a`")


def _at_revision(root: Path, name: str, revision: str) -> Tree:
    commit = _find_commit(root, revision)
    contents: dict[str, bytes | str] = {}
    wanted: dict[str, tuple[str, int]] = {}
    listing = run_git(root, "ls-tree", "-rlz", commit).stdout.decode(errors="replace")
    for row in listing.split("\0")[:-1]:
        details, path = row.split("\t", 1)
        mode, _, blob, size = details.split()
        if not mode.startswith("100") or not size.isdecimal():
            contents[path] = "not a regular file"
        elif int(size) > MAX_SOURCE_BYTES:
            contents[path] = "too large"
        else:
            wanted[path] = blob, int(size)
    request = "".join(f"{blob}\n" for blob, _ in wanted.values()).encode()
    output = run_git(root, "cat-file", "--batch", stdin=request).stdout
    position = 0
    for path, (_, length) in wanted.items():
        start = output.index(b"\n", position) + 1
        contents[path] = output[start : start + length]
        position = start + length + 1
    return _tree(name, commit, dict(sorted(contents.items())))


def _tree(name: str, commit: str, contents: Mapping[str, bytes | str]) -> Tree:
    """`contents` has each file's bytes, or the reason why it was not read."""
    files, unread = {}, {}
    for path, data in contents.items():
        if isinstance(data, str):
            unread[path] = data
        elif _SECRET_FILE.search(path):
            unread[path] = "may hold secrets"
        elif is_binary(decode(data)):
            unread[path] = "binary"
        else:
            files[path] = data
    if not files:
        raise Unreadable("it holds no text files", "check the path and the branch")
    return Tree(name, commit, files, unread)
