"""What a hook knows of a release branch: its name, and the remarks that kb has left for it."""

import os

from kbgit.base import local_files
from kbgit.base.files import modified, read_cache, read_line, short_name
from kbgit.base.paths import Checkout, Places

_LINE_WORDS = ("release", "releases", "rel", "stable", "maint", "maintenance", "support", "lts")


def is_release_name(name: str) -> bool:
    """Return True for names such as `release/2.1`, `stable`, `v2.1`, `2.x` and `2-1-stable`."""
    first, _, rest = name.lower().partition("/")
    if first in _LINE_WORDS:
        return True
    words = first.replace("-", ".").replace("_", ".").split(".")
    others = [word for word in words if word not in (*_LINE_WORDS, "x", "branch")]
    numbers = [word.removeprefix("release").removeprefix("v") for word in others]
    if rest or not numbers or not all(number.isdigit() for number in numbers):
        return False
    return not first.isdigit()  # A number alone is a ticket's.


def checked_out_name(checkout: Checkout) -> str:
    """Return the branch that is checked out, or the commit if there is none."""
    return read_line(os.path.join(checkout.git_dir, "HEAD")).removeprefix("ref: refs/heads/")


def may_be_release(checkout: Checkout) -> bool:
    """Return False on the main line, where there is nothing to ask git."""
    return checked_out_name(checkout) not in ("main", "master")


def remarks_file(places: Places, checkout: Checkout) -> str:
    return places.in_cache(local_files.LATER_DECISIONS, short_name(checkout.root))


def saved_remarks(places: Places, checkout: Checkout) -> dict[str, str] | None:
    """Return the remarks by page, or None on a release branch that kb has yet to look at."""
    name = checked_out_name(checkout)
    saved = read_cache(remarks_file(places, checkout))
    if not isinstance(saved, dict) or saved["checked_out"] != name:
        return None if is_release_name(name) else {}
    if saved["is_release"] and saved["vault"] != vault_commit(places):
        return None
    return dict(saved["remarks"])


def vault_commit(places: Places) -> str:
    """Return a text that changes with each commit to the vault."""
    git_dir = os.path.join(places.vault, ".git")
    branch = read_line(os.path.join(git_dir, "HEAD")).removeprefix("ref: ")
    commit = read_line(os.path.join(git_dir, branch))
    return commit or str(modified(os.path.join(git_dir, "packed-refs")))
