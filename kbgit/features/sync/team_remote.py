"""`.kb-remote`: the file in which a project says where its memory is.

It arrives with a clone, so it is only ever an offer. kb uses the address once this user has agreed
to it, and reads nothing else from the file.
"""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from kbgit.base.errors import KbError
from kbgit.base.git import run_git
from kbgit.privacy.redact import redact
from kbgit.wiki import frontmatter
from kbgit.wiki.decoding import decode

FILE = ".kb-remote"
DEFAULT_BRANCH = "kb/memory"
_HEADER = "# Where this project's kb memory is. `kb init` shows the address and asks to use it.\n"
# Where to look when the file is not on disk, as on an old branch or in a sparse checkout.
_REVISIONS = ("HEAD", "refs/remotes/origin/HEAD")
_MOST_BYTES = 4096
# A URL, `user@host:path` or a path. `helper::address` would have git run another program.
_ADDRESS = re.compile(r"(?:(?:https?|ssh|git|file)://|(?![-\s])(?!.*(?:::|://))).+")
_BRANCH = re.compile(r"\w[\w./-]*")


@dataclass(frozen=True)
class TeamRemote:
    address: str
    branch: str = DEFAULT_BRANCH

    def __str__(self) -> str:
        if self.branch == DEFAULT_BRANCH:
            return self.address
        return f"{self.address} (branch {self.branch})"

    @property
    def join_command(self) -> str:
        return shlex.join(["kb", "init", "--remote", self.address])

    def as_file(self) -> bytes:
        branch = "" if self.branch == DEFAULT_BRANCH else f"branch: {self.branch}\n"
        return os.fsencode(f"{_HEADER}remote: {frontmatter.quoted(self.address)}\n{branch}")


def read_team_remote(root: Path) -> TeamRemote | None:
    """Return what the project at `root` names, if anything. Raise if its file is malformed."""
    data = _read(root)
    if data is None:
        return None
    fields, problem = frontmatter.load(decode(data), first_line=1)
    address = public_address(str(fields.get("remote") or ""))
    branch = str(fields.get("branch") or DEFAULT_BRANCH)
    if problem or len(data) > _MOST_BYTES or not address or not _BRANCH.fullmatch(branch):
        raise KbError(
            f"{root / FILE} does not name a git address that kb can offer",
            "make it `remote: URL`, with no credential; or choose with `kb config remote URL`",
        )
    return TeamRemote(address, branch)


def public_address(url: str) -> str:
    """Return `url` without its credentials, or "" if it is not fit to publish or to offer."""
    scheme, has_scheme, rest = url.partition("://")
    if has_scheme:
        # People paste passwords unescaped, so the last @ ends one.
        login, _, location = rest.rpartition("@")
        # An ssh user is part of the address. Over HTTP the user's name is often the token.
        user = login.partition(":")[0] if scheme == "ssh" else ""
        location = re.split("[?#]", location)[0]
        url = f"{scheme}://{user}@{location}" if user else f"{scheme}://{location}"
    elif re.match(r"[^/@]*:[^/]*@", url):
        return ""
    if url.isprintable() and _ADDRESS.fullmatch(url) and redact(url) == url:
        return url
    return ""


def _read(root: Path) -> bytes | None:
    file = root / FILE
    if file.is_symlink():
        return b""
    if file.is_file():
        with file.open("rb") as stream:
            return stream.read(_MOST_BYTES + 1)
    for revision in _REVISIONS:
        done = run_git(root, "cat-file", "blob", f"{revision}:{FILE}", check=False)
        if not done.returncode:
            return done.stdout[: _MOST_BYTES + 1]
    return None
