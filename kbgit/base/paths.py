"""Where things are: the user's folders, the project's checkout, and a vault's three stores."""

import os

from kbgit.base import local_files
from kbgit.base.files import read_line

VAULT_FOLDER = ".kb"
# The vault's folders of text that nobody has reviewed.
UNTRUSTED_FOLDERS = ("raw", "sessions", "daily")
# In the vault and never committed: what this user alone wants every session to know.
OWN_CONTEXT = "context.local.md"
# Kept inside git directories, where no clone or pull can put a file.
ID_FILE = "kb-id"
# Beside a project's id: the folder that the project was in when it was given that id.
HOME_FILE = "kb-home"
# What a project's id file starts with once it is known to be a copy with no vault of its own.
COPY_MARK = "copied from "


def _user_folder(variable: str, *default: str) -> str:
    base = os.environ.get(variable, "")
    if not os.path.isabs(base):
        base = os.path.join(os.path.expanduser("~"), *default)
    return os.path.join(base, "kb")


def config_home() -> str:
    return _user_folder("XDG_CONFIG_HOME", ".config")


def data_home() -> str:
    return _user_folder("XDG_DATA_HOME", ".local", "share")


def cache_home() -> str:
    return _user_folder("XDG_CACHE_HOME", ".cache")


def claude_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(os.path.expanduser("~"), ".claude")


def personal_vault() -> str:
    return os.path.realpath(os.path.join(os.path.expanduser("~"), "kb"))


def bundled(*parts: str) -> str:
    """Return a path under `hooks/` or `vault_template/`, in a wheel or in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    in_wheel = os.path.join(package, "_bundled")
    return os.path.join(in_wheel if os.path.isdir(in_wheel) else os.path.dirname(package), *parts)


class Checkout:
    """One worktree of a code repository."""

    __slots__ = ("common_dir", "git_dir", "root")

    def __init__(self, root: str, git_dir: str, common_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir

    @property
    def main_root(self) -> str:
        """The main worktree, or the common directory if there is none."""
        parent, name = os.path.split(self.common_dir)
        if name == ".git":
            return parent
        # A submodule's main worktree has its git directory elsewhere.
        is_main = self.git_dir == self.common_dir and not self.git_dir.startswith(self.root)
        return self.root if is_main else self.common_dir

    @property
    def default_vault(self) -> str:
        return os.path.join(self.main_root, VAULT_FOLDER)


class Places:
    """A vault's folder, its local state and its caches."""

    __slots__ = ("cache", "id", "state", "vault")

    def __init__(self, vault: str, vault_id: str) -> None:
        self.vault = vault
        self.id = vault_id
        self.state = os.path.join(data_home(), "vaults", vault_id)
        self.cache = os.path.join(cache_home(), "vaults", vault_id)

    def in_state(self, *parts: str) -> str:
        return os.path.join(self.state, *parts)

    def in_cache(self, *parts: str) -> str:
        return os.path.join(self.cache, *parts)

    @property
    def enabled(self) -> bool:
        """Whether this user ran `kb init` for the vault."""
        return os.path.exists(self.in_state(local_files.ENABLED))


def find_checkout(start: str) -> Checkout | None:
    """Return the worktree of the project that `start` is in.

    A submodule with no vault of its own is part of the nearest parent that has one.
    """
    innermost = checkout = find_worktree(start)
    while checkout and not _has_vault(checkout):
        checkout = _superproject(checkout)
    return checkout or innermost


def _has_vault(checkout: Checkout) -> bool:
    return bool(read_id(checkout.common_dir)) or is_vault(checkout.default_vault)


def _superproject(checkout: Checkout) -> Checkout | None:
    """Return the worktree that lists `checkout` as a submodule, if one does."""
    parent = find_worktree(os.path.dirname(checkout.root))
    if parent is None or parent.root == checkout.root:
        return None
    relative = os.path.relpath(checkout.root, parent.root).replace(os.sep, "/")
    for line in read_line(os.path.join(parent.root, ".gitmodules")).splitlines():
        key, _, value = line.partition("=")
        if key.strip().lower() == "path" and value.strip().strip('"').rstrip("/") == relative:
            return parent
    return None


def find_worktree(start: str) -> Checkout | None:
    """Return the innermost worktree that holds `start`, passing over vaults. It runs no git."""
    folder = os.path.realpath(start)
    while True:
        git_dir = _git_dir_of(folder)
        if git_dir and not is_vault(folder):
            common = read_line(os.path.join(git_dir, "commondir"))
            return Checkout(folder, git_dir, os.path.realpath(os.path.join(git_dir, common)))
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent


def _git_dir_of(folder: str) -> str:
    dot_git = os.path.join(folder, ".git")
    if os.path.isfile(os.path.join(dot_git, "HEAD")):
        return dot_git
    pointer = read_line(dot_git)
    if pointer.startswith("gitdir:"):
        return os.path.realpath(os.path.join(folder, pointer[7:].strip()))
    is_bare = all(os.path.exists(os.path.join(folder, n)) for n in ("HEAD", "objects", "refs"))
    return folder if is_bare and os.path.basename(folder) != ".git" else ""


def holds_repository(git_dir: str) -> bool:
    """Return True for a real git directory.

    A writer whose vault is deleted under it leaves a few files behind, and those are not one.
    """
    return os.path.exists(f"{git_dir}/HEAD") or os.path.exists(f"{git_dir}/config")


def is_vault(folder: str) -> bool:
    """Return True if `folder` is a vault with a repository of its own."""
    if not holds_repository(os.path.join(folder, ".git")):
        return False
    return os.path.basename(folder) == VAULT_FOLDER or all(
        os.path.exists(os.path.join(folder, name)) for name in ("kb.yaml", "KB.md")
    )


def read_id(git_dir: str) -> str:
    vault_id = read_line(os.path.join(git_dir, ID_FILE))
    return vault_id if vault_id.isascii() and vault_id.isalnum() else ""


def unmoved_places(checkout: Checkout) -> Places | None:
    """Return the project's vault if it is in `.kb`, and was last seen there.

    That is the usual case. `relocation.project_places` deals with all the others too.
    """
    vault_id = read_id(checkout.common_dir)
    if not vault_id:
        return None
    places = Places(checkout.default_vault, vault_id)
    if places.enabled and read_line(places.in_state(local_files.LOCATION)) == places.vault:
        return places
    return None


def personal_places() -> Places | None:
    """Return the personal vault, if this user ran `kb init --global`."""
    vault_id = read_id(os.path.expanduser("~/kb/.git"))
    if not vault_id:
        return None
    places = Places(personal_vault(), vault_id)
    return places if places.enabled else None
