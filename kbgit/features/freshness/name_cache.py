"""Keeps what is known of each page's quoted names, for the next check and for hooks."""

import marshal
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import astuple
from typing import Any, NamedTuple

from kbgit.base import local_files
from kbgit.base.files import read_cache, write_cache
from kbgit.base.name_verdicts import NameChecker, Row
from kbgit.base.paths import Places
from kbgit.base.wrapper import one_line
from kbgit.code.history import Commit
from kbgit.code.names.new_work import Draft
from kbgit.code.names.presence import Witness
from kbgit.code.names.removals import GoneName, Removal, each_once
from kbgit.privacy.redact import redact
from kbgit.wiki.quoted_names import PATH, RECIPE, SCRIPT, TARGET, Name

# Unlike a symbol, such a name seldom turns up in another place when it leaves its own.
_GONE_IF_MISSING = (SCRIPT, TARGET, RECIPE)


class Known(NamedTuple):
    """What is known of one name on one page."""

    floor: str  # only a removal after this commit contradicts the page
    witness: Witness | None = None  # where the name is or, if it has gone, was
    missing_at: str = ""  # a commit that lacked the name altogether
    gone: GoneName | None = None
    draft: Draft | None = None  # set if only uncommitted work had the name when it was seen
    on_branch: Witness | None = None  # where a branch had it before that was merged

    @property
    def is_present(self) -> bool:
        return self.witness is not None and self.gone is None

    @property
    def is_unmerged(self) -> bool:
        return self.on_branch is not None and self.witness is None

    @property
    def removal(self) -> Removal | None:
        """How a commit was seen to remove the name. A squash merge may since have hidden it."""
        if self.gone and self.gone.commit and self.witness:
            return self.gone, self.witness
        return None


KnownNames = dict[Name, Known]
# What was stored with other fields is worked out again.
_LAYOUT = Known._fields


class NameCache:
    """All worktrees share it, since what it says is tested against the checkout before use."""

    def __init__(self, places: Places) -> None:
        self._file = places.in_cache(local_files.NAME_CHECKS)
        self._hooks_file = places.in_cache(local_files.NAME_VERDICTS)
        self._stored = _load(self._file)
        self._dropped: set[str] = set()

    def get(self, page: str, basis: str) -> KnownNames:
        """Return what is known of the page's names, if it was stored with the same `basis`."""
        stored_basis, rows = self._stored.get(page, ("", ()))
        if stored_basis != (_LAYOUT, basis):
            return {}
        return {Name(*name): _decode(*fields) for name, *fields in rows}

    def drop(self, pages: Iterable[str]) -> None:
        """Have `save` forget these pages."""
        self._dropped.update(pages)

    def save(
        self, pages: Mapping[str, tuple[str, KnownNames]], disk: NameChecker, *, complete: bool
    ) -> None:
        """Store each page's basis and names. If `complete`, no other page is kept."""
        stored = {} if complete else self._kept(self._stored)
        for page, (basis, names) in pages.items():
            rows = [(tuple(name), *_encode(each)) for name, each in names.items()]
            stored[page] = ((_LAYOUT, basis), rows)
        if stored == self._stored:
            return
        for_hooks = {} if complete else self._kept(_load(self._hooks_file))
        for page, (_, names) in pages.items():
            for_hooks[page] = marshal.dumps(_rows_for_hooks(names, disk))
        # A read must not fail because its cache cannot be written.
        with suppress(OSError):
            write_cache(self._hooks_file, for_hooks)
            write_cache(self._file, stored)

    def _kept(self, by_page: dict[str, Any]) -> dict[str, Any]:
        return {page: value for page, value in by_page.items() if page not in self._dropped}


def gone_of(names: KnownNames) -> tuple[GoneName, ...]:
    return each_once(known.gone for known in names.values() if known.gone)


def unmerged_of(names: KnownNames) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.text for name, known in names.items() if known.is_unmerged))


def unmerged_line(name: str) -> str:
    return one_line(redact(f"`{name}` exists only on another branch"), 400)


def line_for(gone: GoneName) -> str:
    """Return the line that an agent is given in place of the page."""
    return one_line(redact(str(gone)), 400)


def _rows_for_hooks(names: KnownNames, disk: NameChecker) -> list[Row]:
    rows, reported = [], gone_of(names)
    for name, known in names.items():
        if known.witness and known.gone:
            if known.gone in reported:
                rows.append((name.text, *known.witness, True, line_for(known.gone)))
        elif known.on_branch and known.is_unmerged:
            rows.append((name.text, *known.on_branch, True, ""))
        elif known.witness and not name.is_plain_word and disk.holds(*known.witness):
            line = ""
            is_whole_path = name.kind == PATH and name.text == known.witness.path
            if is_whole_path or name.kind in _GONE_IF_MISSING:
                line = one_line(redact(_not_found(name, known.witness)), 400)
            rows.append((name.text, *known.witness, False, line))
    return rows


def _not_found(name: Name, witness: Witness) -> str:
    where = "this checkout" if name.kind == PATH else witness.path
    return f"the {name.kind} `{name.text}` is no longer in {where}"


def _encode(known: Known) -> tuple[Any, ...]:
    witness = known.witness and tuple(known.witness)
    gone, draft = known.gone and astuple(known.gone), known.draft and tuple(known.draft)
    on_branch = known.on_branch and tuple(known.on_branch)
    return known.floor, witness, known.missing_at, gone, draft, on_branch


def _decode(
    floor: str, witness: Any, missing_at: str, gone: Any, draft: Any, on_branch: Any
) -> Known:
    if gone:
        name, kind, file, replacement, commit = gone
        gone = GoneName(name, kind, file, replacement, commit and Commit(*commit))
    witness, on_branch = (each and Witness(*each) for each in (witness, on_branch))
    return Known(floor, witness, missing_at, gone, draft and Draft(*draft), on_branch)


def _load(file: str) -> dict[str, Any]:
    stored = read_cache(file)
    return stored if isinstance(stored, dict) else {}
