"""Puts kb's entries in the agents' settings files, and restores those files byte for byte."""

import contextlib
import copy
import hashlib
import os
import stat
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.errors import KbError, UsageError
from kbgit.base.files import read_bytes, remove, write_atomic
from kbgit.base.paths import data_home
from kbgit.features.setup.wiring.claude import CLAUDE
from kbgit.features.setup.wiring.codex import CODEX
from kbgit.features.setup.wiring.documents import (
    add_entries,
    has_entries,
    json_comments,
    parse,
    remove_entries,
    serialize,
)
from kbgit.features.setup.wiring.entries import Agent, Entries
from kbgit.features.setup.wiring.gemini import GEMINI
from kbgit.store.locking import exclusive

AGENTS = {agent.name: agent for agent in (CLAUDE, CODEX, GEMINI)}


def agent_named(name: str) -> Agent:
    if name not in AGENTS:
        raise UsageError(f"there is no agent `{name}`", f"choose from {', '.join(AGENTS)}, none")
    return AGENTS[name]


def missing_entries(agent: Agent) -> list[Entries]:
    """The files that `wire` would change. Raises if one of them cannot be edited."""
    return [entries for entries in agent.entries() if _wired(entries, _read(entries.path))]


def present_entries(agent: Agent) -> list[Entries]:
    """The files that `unwire` would change."""
    return [entries for entries in agent.entries() if _is_present(entries)]


def switched_off(agent: Agent) -> str:
    """The user's setting that keeps the agent from running any hook, or ""."""
    for entries in agent.entries():
        if entries.off_switch:
            keys, off = entries.off_switch
            value: object = parse(entries.path, _read(entries.path))
            for key in keys:
                value = value.get(key) if isinstance(value, Mapping) else None
            if value is off:
                return f"{'.'.join(keys)} in {entries.path}"
    return ""


def wire(agent: Agent) -> None:
    with _lock():
        for entries in agent.entries():
            current = _read(entries.path)
            if wired := _wired(entries, current):
                _save_original(entries, current)
                _write(entries.path, wired)


def unwire(agent: Agent) -> None:
    with _lock():
        for entries in present_entries(agent):
            _restore(entries)
            for kind in ("original", "no-file"):
                remove(_record(entries.path, kind))
        folders = {entries.path.parent for entries in agent.entries()}
        for folder in sorted(folders, reverse=True):  # A folder comes before its parent.
            if os.path.exists(marker := _record(folder, "no-folder")):
                with contextlib.suppress(OSError):  # The agent has put files of its own there.
                    folder.rmdir()
                remove(marker)


def _wired(entries: Entries, current: bytes | None) -> bytes | None:
    """The file's new content, or None if it has everything already."""
    document = parse(entries.path, current)
    before = copy.deepcopy(document)
    add_entries(document, entries)
    if document == before:
        return None
    return serialize(entries.path, document, like=current)


def _is_present(entries: Entries) -> bool:
    if any(os.path.exists(_record(entries.path, kind)) for kind in ("original", "no-file")):
        return True
    data = _read(entries.path)
    return b"kbgit" in (data or b"") and has_entries(parse(entries.path, data), entries)


def _save_original(entries: Entries, current: bytes | None) -> None:
    path = entries.path
    if has_entries(parse(path, current), entries):
        return  # A repair: the file as it was before kb is already on record.
    if not path.parent.exists():
        write_atomic(_record(path.parent, "no-folder"), b"")
    kept, dropped = ("no-file", "original") if current is None else ("original", "no-file")
    write_atomic(_record(path, kept), current or b"", durable=True)
    remove(_record(path, dropped))


def _restore(entries: Entries) -> None:
    path = entries.path
    current = _read(path)
    if current is None:
        return
    original = read_bytes(_record(path, "original"))
    document, before = parse(path, current), parse(path, original)
    # The user may have added only a comment, which comparing values would not see.
    untouched = current == _wired(entries, original)
    remove_entries(document, entries, before)
    if path.suffix == ".json" and document == before:
        untouched = json_comments(current) == json_comments(original)
    if not untouched:
        _write(path, serialize(path, document, like=current))
    elif original is not None:
        _write(path, original)
    else:
        path.resolve().unlink()


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise KbError(f"cannot read {path}: {error.strerror}", "check its permissions") from None


def _write(path: Path, data: bytes) -> None:
    target = path.resolve()  # Settings are often a link into a dotfiles repository.
    try:
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
        write_atomic(str(target), data, durable=True)
        target.chmod(mode)
    except OSError as error:
        raise KbError(f"cannot write {path}: {error.strerror}", "check its permissions") from None


def _record(path: Path, kind: str) -> str:
    key = hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
    return os.path.join(data_home(), local_files.WIRING, f"{key}.{kind}")


def _lock() -> AbstractContextManager[bool]:
    return exclusive(Path(data_home(), local_files.WIRING, "lock"))
