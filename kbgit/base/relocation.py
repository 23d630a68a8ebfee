"""Finds a project's vault, and tells a moved project from a copied one.

Both carry the id of a vault last seen elsewhere. A moved project keeps its id, and so its state
and backup. A copy gets new ones. This runs in hooks, which take no lock, so each step gives the
same result when two of them race.
"""

import os

from kbgit.base import local_files
from kbgit.base.files import read_bytes, read_line, short_name, write_atomic
from kbgit.base.paths import (
    COPY_MARK,
    HOME_FILE,
    ID_FILE,
    Checkout,
    Places,
    config_home,
    find_worktree,
    is_vault,
    read_id,
    unmoved_places,
)

# What the user chose for the original holds for its copy. What kb recorded about it does not.
_INHERITED_STATE = (local_files.AGENTS, local_files.PAUSES)


def project_places(checkout: Checkout) -> Places | None:
    """Return the project's vault, if this user ran `kb init` for it. Its folder may be missing."""
    if unmoved := unmoved_places(checkout):
        return unmoved
    places = Places(checkout.default_vault, read_id(checkout.common_dir))
    if not (places.id and places.enabled):
        return None
    recorded = read_line(places.in_state(local_files.LOCATION))
    located = _locate(checkout, Places(recorded, places.id))
    if read_id(checkout.common_dir) != places.id:
        # A copy has just got its own id. If another hook did that, `located` may be the original.
        return project_places(checkout)
    return located


def _locate(checkout: Checkout, known: Places) -> Places | None:
    """Return the project's vault, given the `known` one that is not at its default place.

    Return None for a copy that came without a vault of its own.
    """
    home_file = os.path.join(checkout.common_dir, HOME_FILE)
    home = read_line(home_file)
    own_vault = _own_vault(checkout, known, home)
    if original := _original(checkout, known, home, own_vault):
        return _separate(checkout, known, own_vault, original)
    if home != checkout.main_root:
        write_atomic(home_file, os.fsencode(checkout.main_root), durable=True)
    if _vault_id(own_vault) == known.id:
        if own_vault != known.vault:
            write_atomic(known.in_state(local_files.LOCATION), os.fsencode(own_vault), durable=True)
        return Places(own_vault, known.id)
    # Only the recorded location is followed: a `.kb` pointer file can arrive with a clone.
    return known if is_vault(known.vault) else Places(checkout.default_vault, known.id)


def _own_vault(checkout: Checkout, known: Places, home: str) -> str:
    """Return where the vault is if it travelled with the project's folder."""
    if home and known.vault.startswith(home + os.sep):
        return checkout.main_root + known.vault[len(home) :]
    return checkout.default_vault


def _original(checkout: Checkout, known: Places, home: str, own_vault: str) -> str:
    """Return the folder of another project that still has this vault, or ""."""
    folders = [home]
    holder = find_worktree(os.path.dirname(known.vault)) if known.vault else None
    if holder and (not home or holder.default_vault == known.vault):
        folders.append(holder.main_root)
    for folder in filter(None, folders):
        other = find_worktree(folder)
        if other and _are_twins(other.common_dir, checkout.common_dir):
            return folder
    if _vault_id(own_vault) == known.id and _are_twins(f"{own_vault}/.git", f"{known.vault}/.git"):
        return os.path.dirname(known.vault)
    return ""


def _are_twins(git_dir: str, other: str) -> bool:
    """Return True if two different git directories hold the same id."""
    # One folder can have two paths, through a mount or where case is ignored.
    vault_id = read_id(git_dir)
    return bool(vault_id) and vault_id == read_id(other) and not os.path.samefile(git_dir, other)


def _separate(checkout: Checkout, known: Places, own_vault: str, original: str) -> Places | None:
    """Give a copy its own id and state, or with no vault cut its tie. Return its places."""
    marker = os.path.join(checkout.common_dir, ID_FILE)
    is_present = is_vault(own_vault) and not os.path.islink(own_vault)
    places = Places(own_vault, _id_for_copy(known, own_vault) if is_present else "")
    if not is_present or _vault_id(own_vault) not in ("", known.id, places.id):
        write_atomic(marker, os.fsencode(COPY_MARK + original), durable=True)
        return None
    settings = os.path.join(config_home(), "vaults", "")
    _copy_file(f"{settings}{known.id}.yaml", f"{settings}{places.id}.yaml")
    for name in _INHERITED_STATE:
        _copy_file(known.in_state(name), places.in_state(name))
    # The project's marker comes last, so that an interrupted run is simply made again.
    for path, text in (
        (places.in_state(local_files.LOCATION), own_vault),
        (places.in_state(local_files.NEEDS_BACKUP), ""),
        (places.in_state(local_files.ENABLED), ""),
        (os.path.join(own_vault, ".git", ID_FILE), places.id),
        (os.path.join(checkout.common_dir, HOME_FILE), checkout.main_root),
        (marker, places.id),
    ):
        write_atomic(path, os.fsencode(text), durable=True)
    return places


def _id_for_copy(known: Places, own_vault: str) -> str:
    """Return an id that racing hooks agree on, and that a later copy at this path will not get."""
    head = os.stat(os.path.join(own_vault, ".git", "HEAD"))
    return short_name(known.id, own_vault, str(head.st_ino), str(head.st_ctime_ns))[-16:]


def _vault_id(folder: str) -> str:
    """Return the id of the vault in `folder`. A link to a vault has none."""
    return "" if not folder or os.path.islink(folder) else read_id(os.path.join(folder, ".git"))


def _copy_file(source: str, target: str) -> None:
    if (data := read_bytes(source)) is not None:
        write_atomic(target, data, durable=True)
