"""Runs the git program so that it never prompts and never acts on another repository."""

import functools
import os
import re
import subprocess
from collections.abc import Callable, Mapping

from kbgit.base.errors import KbError

# History needs `log --diff-merges`. `.ci/other-machine` runs kb with this version.
OLDEST_GIT = (2, 31)
# What `git rev-parse --local-env-vars` lists. Git sets these for hooks, and they
# would point a command that is meant for the vault at the code repository.
# GIT_CONFIG_COUNT stays: it is the user's, and containers give `safe.directory` by it.
_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        "ALTERNATE_OBJECT_DIRECTORIES",
        "COMMON_DIR",
        "CONFIG",
        "CONFIG_PARAMETERS",
        "DIR",
        "GRAFT_FILE",
        "IMPLICIT_WORK_TREE",
        "INDEX_FILE",
        "INTERNAL_SUPER_PREFIX",
        "NAMESPACE",
        "NO_REPLACE_OBJECTS",
        "OBJECT_DIRECTORY",
        "PREFIX",
        "REPLACE_REF_BASE",
        "SHALLOW_FILE",
        "WORK_TREE",
    )
)


class GitError(KbError):
    """Git exited with an error."""


def git_environment() -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    # Without optional locks, reading a repository never rewrites its index.
    env.update(GIT_TERMINAL_PROMPT="0", GCM_INTERACTIVE="never", GIT_OPTIONAL_LOCKS="0")
    return {**env, "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}


def run_git(
    folder: str | os.PathLike[str],
    *args: str,
    stdin: bytes = b"",
    check: bool = True,
    env: Mapping[str, str] | None = None,
    timeout: float = 600,
    meanwhile: Callable[[], object] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Run git in `folder`. `meanwhile` is called while git is at work."""
    with _start(folder, args, env or {}) as process:
        try:
            if meanwhile:
                meanwhile()
        finally:  # A git that was killed instead would leave its lock behind.
            done = _finish(process, stdin, timeout)
    if check and done.returncode:
        reason = done.stderr.decode(errors="replace").strip() or f"exit code {done.returncode}"
        raise GitError(f"git failed in {os.fspath(folder)}: {reason}", "run `kb doctor`")
    return done


def _start(
    folder: str | os.PathLike[str], args: tuple[str, ...], env: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            ["git", "-C", os.fspath(folder), *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**git_environment(), **env},
        )
    except FileNotFoundError:
        raise KbError("git is not on PATH", "install git, then try again") from None


def _finish(
    process: subprocess.Popen[bytes], stdin: bytes, timeout: float
) -> subprocess.CompletedProcess[bytes]:
    try:
        stdout, stderr = process.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        raise GitError(f"git gave no answer in {timeout:g} s", "try again") from None
    finally:
        process.kill()  # This does nothing once it has ended.
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def git_text(folder: str | os.PathLike[str], *args: str, check: bool = True) -> str:
    """Return git's output without the last line end, or "" if it fails and `check` is off."""
    done = run_git(folder, *args, check=check)
    return "" if done.returncode else os.fsdecode(done.stdout).rstrip("\r\n")


def status_paths(listing: bytes) -> list[str]:
    """Return the paths in the output of `git status --porcelain -z --no-renames`."""
    return [os.fsdecode(entry[3:]) for entry in listing.split(b"\0") if entry]


@functools.cache
def supported_git_version() -> str:
    """Return the version of the git on PATH. Raise if kb cannot work with it."""
    found = re.search(r"(\d+)\.(\d+)[.\d]*", git_text(os.sep, "--version"))
    if not found:
        raise KbError("`git --version` names no version", "check which git is on PATH")
    if (int(found[1]), int(found[2])) < OLDEST_GIT:
        oldest = ".".join(map(str, OLDEST_GIT))
        message = f"kb needs git {oldest} or later, and the one on PATH is {found[0]}"
        raise KbError(message, "install a newer git, then try again")
    return found[0].rstrip(".")
