"""Finds the vault, and holds what every operation needs. Heavy parts load on first use."""

import errno
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kbgit.base import local_files, paths
from kbgit.base.errors import KbError
from kbgit.base.files import read_bytes, read_line, remove, remove_tree, write_atomic
from kbgit.base.paths import ID_FILE, VAULT_FOLDER, Checkout, Places
from kbgit.base.relocation import project_places
from kbgit.vault.settings import Settings
from kbgit.wiki.version import SCHEMA_FILE, check_format

if TYPE_CHECKING:
    from kbgit.privacy.exclusions import Exclusions
    from kbgit.store.repository import Store
    from kbgit.wiki.snapshot import Snapshot

PathLike = str | os.PathLike[str]


class NoVault(KbError):
    """There is no vault here."""


class Workspace:
    def __init__(
        self, places: Places, checkout: Checkout | None, cwd: Path, stands_in_for: str = ""
    ) -> None:
        """`stands_in_for` is a project with no vault, in which the personal one was opened."""
        self.stands_in_for = stands_in_for
        self.places = places
        self.vault = Path(places.vault)
        self.checkout = checkout
        self.cwd = cwd
        self.settings = Settings(places.id)

    @property
    def code_root(self) -> Path | None:
        """The code worktree that refs are relative to."""
        return Path(self.checkout.root) if self.checkout else None

    @property
    def is_personal(self) -> bool:
        return self.places.vault == paths.personal_vault()

    @cached_property
    def store(self) -> "Store":
        from kbgit.store.repository import Store

        return Store(self.vault, project=self.code_root)

    @property
    def exclusions(self) -> "Exclusions":
        """The files that `capture.exclude` keeps out of memory and away from models."""
        from kbgit.privacy.exclusions import Exclusions

        return Exclusions(self.settings.items("capture.exclude"), [str(self.code_root or "")])

    @cached_property
    def personal(self) -> "Workspace | None":
        """The user's personal vault, if there is one and this is not it."""
        places = paths.personal_places()
        if places is None or self.is_personal:
            return None
        return open_workspace(places.vault, self.cwd)

    def require_personal(self) -> "Workspace":
        """Return the personal vault, opened on purpose. Raise `NoVault` if there is none."""
        if self.stands_in_for:
            return open_workspace(self.vault, self.cwd)
        if self.is_personal:
            return self
        if self.personal:
            return self.personal
        raise NoVault("you have no personal vault", "make one with `kb init --global`")

    def check_is_meant(self) -> None:
        """Refuse to put a project's knowledge in the personal vault, which every project reads."""
        if self.stands_in_for:
            raise NoVault(
                f"the project {self.stands_in_for} has no vault",
                "run `kb init` to give it one; for your personal vault, "
                "add --global to `kb remember`, `ingest` or `import`, or `-p ~/kb` to any command",
            )

    def use_temporary_cache(self) -> None:
        """Keep caches in a private folder, which is removed with this workspace."""
        import tempfile
        import weakref

        self.places.cache = tempfile.mkdtemp(prefix="kb-cache-")
        weakref.finalize(self, remove_tree, self.places.cache)

    def head(self) -> "Snapshot":
        """Return what is committed."""
        return self.store.snapshot()

    def working(self) -> "Snapshot":
        """Return what is on disk, hand edits included, without private passages."""
        from kbgit.privacy.snapshots import public_snapshot
        from kbgit.wiki.snapshot import folder_snapshot

        return public_snapshot(folder_snapshot(self.vault, skip_generated=True))


def open_workspace(vault_path: PathLike | None = None, cwd: PathLike | None = None) -> Workspace:
    """Open the first of: `vault_path`, KB_VAULT, the project's vault, the personal vault."""
    here = Path(cwd or os.getcwd()).resolve()
    checkout = paths.find_checkout(str(here))
    named = vault_path or os.environ.get("KB_VAULT")
    vault = _named_vault(here / os.path.expanduser(named)) if named else _find(here, checkout)
    check_format(read_bytes(os.path.join(vault, SCHEMA_FILE)), vault)
    owner = owner_of(vault)
    stands_in_for = ""
    if vault == paths.personal_vault():
        if checkout and not named and not here.is_relative_to(vault):
            stands_in_for = checkout.root
        checkout = None
    elif owner and not (checkout and checkout.common_dir == owner.common_dir):
        checkout = owner
    workspace = Workspace(_places(vault, owner), checkout, here, stands_in_for)
    _finish_interrupted_work(workspace)
    return workspace


def _finish_interrupted_work(workspace: Workspace) -> None:
    """Complete a write that was killed, and a copied project's first backup."""
    if (workspace.vault / ".git" / "kb-journal").exists():
        from kbgit.store.transaction import locked

        # A writer is at work or was killed: the files are whole once the lock is free.
        with suppress(KbError, OSError), locked(workspace.store):
            pass
    if os.path.exists(workspace.places.in_state(local_files.NEEDS_BACKUP)):
        _make_first_backup(workspace)


def _make_first_backup(workspace: Workspace) -> None:
    """Back up a copied project's vault. If that fails, the next command tries again."""
    from kbgit.store.backup import update_backup
    from kbgit.store.transaction import locked

    with suppress(KbError, OSError), locked(workspace.store):
        update_backup(workspace.store, workspace.places)
        remove(workspace.places.in_state(local_files.NEEDS_BACKUP))


def enable(workspace: Workspace) -> None:
    """Record that this user chose the vault for this project, so that hooks act on it."""
    places = workspace.places
    write_atomic(places.in_state(local_files.LOCATION), os.fsencode(places.vault), durable=True)
    write_atomic(places.in_state(local_files.ENABLED), b"", durable=True)
    if checkout := workspace.checkout:
        home = os.path.join(checkout.common_dir, paths.HOME_FILE)
        write_atomic(home, os.fsencode(checkout.main_root), durable=True)
        write_atomic(os.path.join(checkout.common_dir, ID_FILE), places.id.encode(), durable=True)


def enabled_vaults() -> list[Places]:
    """Return where each vault that this user ran `kb init` for was last seen."""
    markers = sorted(Path(paths.data_home(), "vaults").glob(f"*/{local_files.ENABLED}"))
    states = [marker.parent for marker in markers]
    return [Places(read_line(str(state / local_files.LOCATION)), state.name) for state in states]


def check_is_no_worktree(folder: str) -> None:
    """Refuse a folder made by `git worktree add`, since a vault is a repository of its own."""
    if os.path.isfile(os.path.join(folder, ".git")):
        raise NoVault(
            f"{folder} is a linked git worktree, and a vault must be a repository of its own",
            f"push what is new in it, run `git worktree remove {folder}`, "
            "then `kb init`, which adopts the remote's memory",
        )


def _named_vault(folder: Path) -> str:
    named = os.path.realpath(folder)
    if paths.is_vault(named):
        return named
    checkout = paths.find_checkout(named)
    if checkout and named in (checkout.root, checkout.default_vault):
        if found := _project_vault(checkout):
            return found
    elif paths.holds_repository(str(folder / ".git")) and (folder / SCHEMA_FILE).exists():
        return named
    raise NoVault(f"{folder} is not a vault", "name a vault's folder, or make one with `kb init`")


def _find(here: Path, checkout: Checkout | None) -> str:
    """Return the vault that `here` is in or below, or else its project's, or the personal one."""
    for folder in (here, *here.parents):
        if checkout and str(folder) == checkout.root:
            break
        if not checkout and (found := _vault_in_plain_folder(folder)):
            return found
        if paths.is_vault(str(folder)):
            return str(folder)
    if checkout and (found := _project_vault(checkout)):
        return found
    if paths.is_vault(paths.personal_vault()):
        return paths.personal_vault()
    raise NoVault(f"there is no vault for {here}", "run `kb init` in your project")


def _vault_in_plain_folder(folder: Path) -> str:
    """Return the `.kb` of a folder that is in no git project, or "" if it has none."""
    entry = str(folder / VAULT_FOLDER)
    if paths.is_vault(entry):
        return os.path.realpath(entry)
    if os.path.isfile(entry):
        # With no git to ask, it may have come in a downloaded archive.
        raise NoVault(
            f"{entry} is not in a git project, so kb does not follow it",
            "name the vault with --vault-path or KB_VAULT",
        )
    return ""


def _project_vault(checkout: Checkout) -> str:
    """Return the project's vault, restored from its backup if it was deleted, or ""."""
    places = project_places(checkout)
    if places and paths.is_vault(places.vault):
        return os.path.realpath(places.vault)
    entry = checkout.default_vault
    if os.path.islink(entry) or os.path.isfile(entry):
        _check_pointer_is_not_copied(checkout)
        return _follow_pointer(entry)
    if paths.is_vault(entry):
        return entry
    check_is_no_worktree(entry)
    if places:
        from kbgit.store.create import restore_vault

        if restore_vault(places):
            return os.path.realpath(places.vault)
    return ""


def _check_pointer_is_not_copied(checkout: Checkout) -> None:
    marker = read_line(os.path.join(checkout.common_dir, ID_FILE))
    if marker.startswith(paths.COPY_MARK):
        raise NoVault(
            f"{checkout.default_vault} was {marker}, and points to that project's vault",
            "delete it and run `kb init`; or share that vault, with `kb init --vault-path FOLDER`",
        )


def _follow_pointer(entry: str) -> str:
    """Return the vault that a `.kb` link or file names, unless it came with the project."""
    from kbgit.base.git import git_text

    folder, name = os.path.split(entry)
    if git_text(folder, "-c", "core.fsmonitor=false", "ls-files", "--", name, check=False):
        raise KbError(
            f"{entry} came with the project, so kb does not follow it to another vault",
            "if you trust where it points, run `kb init --vault-path` with that folder",
        )
    named = read_line(entry).removeprefix("\ufeff")
    target = entry if os.path.islink(entry) else os.path.expanduser(named)
    vault = os.path.realpath(os.path.join(folder, target))
    if not paths.is_vault(vault):
        raise NoVault(f"{entry} points to {vault}, which is not a vault", "correct that path")
    return vault


def owner_of(vault: str) -> Checkout | None:
    """Return the project whose `.kb` the folder is, if it is one's."""
    checkout = paths.find_worktree(os.path.dirname(vault))
    return checkout if checkout and checkout.default_vault == vault else None


def _places(vault: str, owner: Checkout | None) -> Places:
    """Return the vault's places. A new or copied vault is given an id of its own."""
    if owner:
        project_places(owner)  # Gives a copied project its own id.
    git_dir = os.path.join(vault, ".git")
    places = Places(vault, paths.read_id(git_dir))
    recorded = read_line(places.in_state(local_files.LOCATION))
    if places.id and recorded == vault:
        return places
    from kbgit.store.locking import exclusive

    with exclusive(Path(git_dir, "kb-writer")):
        known = paths.read_id(git_dir)
        if owner and not known:
            known = paths.read_id(owner.common_dir)
        places = Places(vault, known)
        recorded = read_line(places.in_state(local_files.LOCATION))
        # A copied vault must not share the original's backup and read positions.
        is_copy = recorded not in ("", vault) and paths.read_id(f"{recorded}/.git") == known
        if is_copy or not known:
            places = Places(vault, os.urandom(8).hex())
        write_atomic(os.path.join(git_dir, ID_FILE), places.id.encode(), durable=True)
        try:
            write_atomic(places.in_state(local_files.LOCATION), os.fsencode(vault), durable=True)
        except OSError as error:
            if not is_read_only(error):  # Reading must work with a read-only home folder.
                raise
    return places


def is_read_only(error: OSError) -> bool:
    """Return True if a write failed because the folder or its file system forbids it."""
    return error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)
