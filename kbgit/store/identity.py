"""Who a vault's commits are by: whoever git would name in the project.

The vault is a repository of its own, so git there does not see the project's `user.email`, nor an
`includeIf` that matches only the project. Such settings are copied into the vault's configuration,
where plain git finds them too.
"""

import os
import re
from pathlib import Path

from kbgit.base.git import git_text, run_git

# `kb.user.email` holds what kb copied to `user.email`, to tell it from what a person set there.
_COPIED = "kb."
_KEYS = r"^(kb\.)?(user|author|committer)\.(name|email)$"


def commit_identity(git_dir: Path, project: Path | None) -> bytes:
    """Return `Name <address>` for a commit, and leave plain git in the vault with the same."""
    settings = _follow_project(git_dir, project)

    def part(key: str, default: str) -> bytes:
        configured = (
            os.environ.get(f"GIT_AUTHOR_{key.upper()}")
            or settings.get(f"author.{key}")
            or settings.get(f"user.{key}", "")
        )
        value = re.sub(r"[<>\n]", "", configured).strip()
        return os.fsencode(value or default)

    email = part("email", os.environ.get("EMAIL") or "kb@localhost")
    return b"%b <%b>" % (part("name", "kb"), email)


def _follow_project(git_dir: Path, project: Path | None) -> dict[str, str]:
    """Copy the project's identity settings that the vault lacks. Return those now in force."""
    in_vault = ("--git-dir", str(git_dir), "config")
    inherited, local = _read(git_dir, in_vault)
    if project is None or not project.is_dir():
        return inherited | local
    wanted, project_local = _read(project, ("config",))
    wanted |= project_local
    copied = {key.removeprefix(_COPIED): local[key] for key in local if key.startswith(_COPIED)}
    by_hand = {key: value for key, value in local.items() if copied.get(key) != value}
    for key in (wanted.keys() | copied.keys()) - by_hand.keys():
        # What the vault inherits anyway is not copied, so that it cannot fall out of date.
        value = wanted.get(key)
        if value == inherited.get(key):
            value = None
        if value != local.get(key):
            _write_copied(git_dir, key, value)
    return wanted | by_hand


def _write_copied(git_dir: Path, key: str, value: str | None) -> None:
    """Set a key in the vault's configuration and mark it as copied, or with None unset both."""
    config = ("--git-dir", str(git_dir), "config")
    for name in (_COPIED + key, key):
        if value is None:
            run_git(git_dir, *config, "--unset-all", name, check=False)
        else:
            run_git(git_dir, *config, "--replace-all", name, value, check=False)


def _read(folder: Path, command: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the identity settings that a repository inherits, and those that are its own."""
    listing = git_text(folder, *command, "--show-scope", "-z", "--get-regexp", _KEYS, check=False)
    fields = listing.split("\0")
    inherited: dict[str, str] = {}
    local: dict[str, str] = {}
    for scope, entry in zip(fields[::2], fields[1::2], strict=False):
        key, _, value = entry.partition("\n")
        if scope in ("system", "global"):
            inherited[key] = value
        else:
            local[key] = value
    return inherited, local
