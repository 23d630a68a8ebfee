"""Makes a vault's repository: new from the template, or again from its backup."""

import os
import shlex
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from dulwich.repo import Repo

from kbgit.base import local_files
from kbgit.base.errors import KbError
from kbgit.base.files import read_bytes, remove, remove_tree, write_atomic
from kbgit.base.paths import ID_FILE, OWN_CONTEXT, Places, bundled, data_home, holds_repository
from kbgit.store.backup import copy_refs, open_backup
from kbgit.store.git_hook import install_hook
from kbgit.store.locking import exclusive
from kbgit.store.message import format_message
from kbgit.store.repository import BRANCH, Store
from kbgit.store.transaction import locked, write_journal
from kbgit.store.unsaved import restore_copies
from kbgit.store.withheld import on_disk_instead
from kbgit.store.worktree import write_if_absent
from kbgit.wiki.change import Change

FOLDERS = ("wiki", "sessions", "raw", "attachments", "prompts")
# The bundled prompts are not copied: a copy would override every later release's.
_NOT_COPIED = "prompts/"
_COPIED_PROMPT = "prompts/README.md"
# Files must reach git byte for byte, whatever the user's or a pulled file's settings say.
_ATTRIBUTES = (
    b"* -text -filter -ident -working-tree-encoding !diff !merge\n/wiki/**/*.md merge=kb\n"
)
# -P: a folder named kbgit in the vault must not be imported in place of kb.
_MERGE_DRIVER = "-P -m kbgit.store.merge_driver %O %A %B %P"
_EXCLUDE = b"/index.md\n/log.md\n/daily/\n/context.local.md\n*.kbtmp\n.DS_Store\n"


def template_files() -> dict[str, bytes]:
    """Return the files that a new vault starts with, by path."""
    root = Path(bundled("vault_template"))
    paths = (path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())
    return {
        path: (root / path).read_bytes()
        for path in sorted(paths)
        if path == _COPIED_PROMPT or not path.startswith(_NOT_COPIED)
    }


def create_vault(vault: Path, vault_id: str = "", project: Path | None = None) -> Store:
    """Make a vault from the template. Files already in the folder become hand edits."""

    def first_commit(store: Store) -> None:
        store.project = project
        change = Change("init", "Create the vault", "", template_files())
        store.swap_ref(BRANCH, "", store.build_commit([], change.edits, format_message(change)))

    return assemble(vault, vault_id, first_commit)


def restore_vault(places: Places) -> Store | None:
    """Bring a deleted vault back, with the edits that kb had seen, if it has a backup."""
    backup = open_backup(places)
    if backup is None:
        return None
    deleted_by_hand: list[str] = []

    def fill(draft: Store) -> None:
        copy_refs(backup, draft)
        deleted_by_hand.extend(restore_copies(draft, places))
        if own_context := read_bytes(places.in_state(local_files.OWN_CONTEXT_COPY)):
            write_if_absent(draft.vault, OWN_CONTEXT, own_context)
        for path, data in on_disk_instead(draft).items():
            if data is not None:
                write_if_absent(draft.vault, path, data)

    store = assemble(Path(places.vault), places.id, fill)
    for path in deleted_by_hand:
        remove(str(store.vault / path))
    return store


def prepare(store: Store) -> None:
    """Give a repository kb's settings, folders, merge driver and git hook. It can be repeated."""
    config = store.repo.get_config()
    wanted = {
        "bare": "false",
        "autocrlf": "false",
        "filemode": "false",
        "fsync": "committed",
        "excludesFile": "",
    }
    sections = ((b"core",), (b"merge", b"kb"))
    before = [[*config.items(section)] for section in sections]
    for key, value in wanted.items():
        config.set(sections[0], key.encode(), value.encode())
    python = shlex.quote(sys.executable).replace("%", "%%")
    config.set(sections[1], b"driver", os.fsencode(f"{python} {_MERGE_DRIVER}"))
    if [[*config.items(section)] for section in sections] != before:
        config.write_to_path()
    write_atomic(str(store.git_dir / "info" / "attributes"), _ATTRIBUTES, mode=0o666)
    excluded = read_bytes(str(store.git_dir / "info" / "exclude")) or b""
    if _EXCLUDE not in excluded:
        write_atomic(str(store.git_dir / "info" / "exclude"), _EXCLUDE + excluded, mode=0o666)
    install_hook(store.git_dir)
    for folder in FOLDERS:
        if not os.path.lexists(store.vault / folder):
            (store.vault / folder).mkdir(exist_ok=True)


def assemble(vault: Path, vault_id: str, fill: Callable[[Store], None]) -> Store:
    """Make a vault's repository, with the commits that `fill` gives it, and return its store.

    The git directory is built aside and moved in whole, so that racing first runs agree.
    """
    if os.path.lexists(vault) and not vault.is_dir():
        raise KbError(f"{vault} is not a folder", "move it away, then run `kb init`")
    vault.mkdir(parents=True, exist_ok=True)
    vault = vault.resolve()
    aside = Path(tempfile.mkdtemp(prefix=".git-", suffix=".kbtmp", dir=vault))
    try:
        Repo.init_bare(aside, default_branch=b"kb/memory").close()
        draft = Store(vault, aside)
        fill(draft)
        prepare(draft)
        write_atomic(str(aside / ID_FILE), (vault_id or new_id()).encode(), durable=True)
        write_journal(draft, "", draft.head(), {})
        _move_in(aside, vault / ".git")
    finally:
        remove_tree(aside)
    store = Store(vault)
    with locked(store):  # Taking the lock replays the journal, which writes the files.
        return store


def _move_in(aside: Path, git_dir: Path) -> None:
    # Locked from outside the vault, or one run could clear away what another just moved in.
    with exclusive(Path(data_home(), local_files.ASSEMBLE_LOCK)):
        if not holds_repository(str(git_dir)):
            remove_tree(git_dir)
            os.rename(aside, git_dir)


def new_id() -> str:
    return os.urandom(8).hex()
