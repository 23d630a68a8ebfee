"""Chooses the folder of a project's vault, and hides it from the project's git."""

import os
import re
from pathlib import Path

from kbgit.base import paths
from kbgit.base.errors import KbError
from kbgit.base.files import append_line, read_bytes
from kbgit.base.git import git_text
from kbgit.base.paths import Checkout
from kbgit.vault.workspace import (
    NoVault,
    check_is_no_worktree,
    open_workspace,
    owner_of,
)


def choose_folder(cwd: Path, checkout: Checkout | None, option: str | Path | None) -> Path:
    """Return the folder of a project's vault: the one named, or the one it has, or `.kb`."""
    if named := option or os.environ.get("KB_VAULT"):
        folder = (cwd / os.path.expanduser(named)).resolve()
        if not (checkout and str(folder) in (checkout.root, checkout.default_vault)):
            return unless_taken(folder)
    if checkout is None:
        hint = "run `git init` first, or make a personal vault with `kb init --global`"
        raise KbError(f"{cwd} is not in a git repository", hint)
    return _default_location(cwd, checkout)


def _default_location(cwd: Path, checkout: Checkout) -> Path:
    vault = Path(checkout.default_vault)
    try:
        return open_workspace(checkout.root, cwd).vault
    except NoVault:
        if vault.is_symlink() or vault.is_file():
            raise
    check_is_no_worktree(str(vault))
    if vault.is_dir() and git_text(vault.parent, "ls-files", "--", vault.name, check=False):
        # Merely untracked, its pages and prompts would pass for this user's own hand edits.
        hint = "`git mv .kb kb-notes`, then `kb import` what you trust; or choose a folder with -p"
        raise KbError(f"the project's own history holds {vault}", hint)
    return vault


def project_for(vault: Path, cwd: Path, checkout: Checkout | None) -> Checkout | None:
    """Return the project that the vault will serve. Refuse a vault that is not its to take."""
    owner = owner_of(str(vault))
    if checkout is None:
        return owner
    if str(vault) == paths.personal_vault():
        raise KbError(
            f"{vault} is your personal vault, which every project reads",
            "run `kb init --global` for it, or `kb init` for a vault of this project's own",
        )
    if owner is None or owner.common_dir == checkout.common_dir:
        return checkout
    submodule = paths.find_worktree(str(cwd))
    if submodule and submodule.common_dir == owner.common_dir:
        return submodule
    raise KbError(
        f"{vault} belongs to the project {owner.main_root}, and its pages refer to that code",
        "run `kb init` for a vault of this project's own; two projects can share one that is"
        " outside both, with `kb init --vault-path FOLDER` in each",
    )


def unless_taken(folder: Path) -> Path:
    """Return `folder`, or refuse one that holds files, which a new vault would commit."""
    check_is_no_worktree(str(folder))
    if folder.is_dir() and not paths.is_vault(str(folder)):
        # What a first run that is racing this one has made so far does not count.
        others = [name for name in os.listdir(folder) if not name.endswith(".kbtmp")]
        if others and not paths.read_id(str(folder / ".git")):
            hint = "move it away; `kb import` can bring its notes in afterwards"
            raise KbError(f"{folder} already holds files, and is not a vault", hint)
    return folder


def missing_exclusions(checkout: Checkout | None, vault: Path) -> list[str]:
    """Return the patterns that info/exclude still needs in order to hide the vault."""
    if checkout is None:
        return []
    patterns = [f"/{paths.VAULT_FOLDER}"]
    if vault.is_relative_to(checkout.root) and str(vault) != checkout.default_vault:
        relative = vault.relative_to(checkout.root).as_posix()
        patterns.append("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", relative))
    present = os.fsdecode(read_bytes(_exclude_file(checkout)) or b"").splitlines()
    return [pattern for pattern in patterns if pattern not in present]


def hide_vault(checkout: Checkout, vault: Path) -> None:
    """Add the missing patterns to the project's info/exclude."""
    lines = missing_exclusions(checkout, vault)
    if not lines:
        return
    present = read_bytes(_exclude_file(checkout))
    if present and not present.endswith(b"\n"):
        lines.insert(0, "")
    append_line(_exclude_file(checkout), "\n".join(lines))


def _exclude_file(checkout: Checkout) -> str:
    return os.path.join(checkout.common_dir, "info", "exclude")
