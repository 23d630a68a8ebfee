"""Finds the change that took a name out of the project."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import islice

from kbgit.base.git import run_git
from kbgit.code.history import Commit, Log, Touch
from kbgit.code.names.definitions import defines, lines_with, listed, may_list, word_of
from kbgit.code.names.presence import Witness, files_mentioning, matching_paths, witness_in
from kbgit.code.names.replacements import renamed_path, replacement_in
from kbgit.code.names.task_runners import task_of_file
from kbgit.code.names.values import is_constant
from kbgit.code.syntax.languages import language_of
from kbgit.code.trees import Tree
from kbgit.wiki.quoted_names import FLAG, PATH, PROGRAM, SCRIPT, VALUE, Name, key_and_value

_UNCOMMITTED = Commit("", "", "", "")
# A command line has a limited length.
_WORDS_PER_SEARCH = 500
_MOST_HEIRS = 10


@dataclass(frozen=True)
class GoneName:
    """A name that a page quotes and the project no longer has.

    Its fields are those of a name in `kb stale --json`.
    """

    name: str
    kind: str
    file: str  # where it was
    replacement: str  # "" unless the change shows it
    commit: Commit | None  # None if the change is not committed

    def __str__(self) -> str:
        fate = f"renamed to `{self.replacement}`" if self.replacement else "removed"
        if self.replacement and self.kind == VALUE:
            fate = f"changed to `{self.replacement}`"
        when = f"commit {self.commit.id[:7]}" if self.commit else "uncommitted changes"
        where = "" if self.kind == PATH else f" in {self.file}"
        return f"the {self.kind} `{self.name}`{where} was {fate} by {when}"


# A gone name, and where it was.
Removal = tuple[GoneName, Witness]


def each_once(gone: Iterable[GoneName]) -> tuple[GoneName, ...]:
    """Return the gone names, less those that only repeat another.

    One word can be read as a script, a symbol and a value, and a value with its key or without.
    """
    by_name: dict[str, GoneName] = {}
    for each in gone:
        by_name.setdefault(each.name, each)
    settings = (key_and_value(each.name) for each in by_name.values() if each.kind == VALUE)
    with_keys = {value for key, value in settings if key}
    return tuple(each for each in by_name.values() if each.name not in with_keys)


class Removals:
    """Looks through the changes since some commits for names that the tree lacks."""

    def __init__(self, tree: Tree, names: Collection[Name], floors: Collection[str]) -> None:
        """A floor of "" stands for the start of history."""
        self._tree = tree
        self._repository = tree.repository
        self._names = names
        self._floors = floors
        self._read = lru_cache(maxsize=64)(self._repository.read)
        self._removals = cache(self._find_removals)

    def of(self, name: Name, floor: str) -> Removal | None:
        """Return how the name went after the commit `floor`, and where it was; or None."""
        later = (each for each in self._removals(name) if self._is_after(floor, name, each[0]))
        return next(later, None)

    def _is_after(self, floor: str, name: Name, gone: GoneName) -> bool:
        if not (gone.commit and floor):
            return True
        fork = self._repository.merge_base(gone.commit.id, floor)
        if fork == gone.commit.id:
            return False
        if fork == floor:
            return True
        # If the page's own branch had removed it, the commit is a squash or a rebase of that.
        return self._had(floor, name, gone.file) or not self._had(fork, name, gone.file)

    def _had(self, commit: str, name: Name, path: str) -> bool:
        tree = Tree(self._repository, commit, path)
        if name.kind == PATH:
            return bool(tree.blob(path))
        return defines(name, path, tree.read(path) or b"")

    def _find_removals(self, name: Name) -> list[Removal]:
        """Return the changes by which the name may be said to have gone, the best first."""
        if name.kind == PATH:
            removal = self._path_removal(name)
            return [removal] if removal else []
        if name.kind != VALUE:
            return [*self._deleted_task(name), *islice(self._removals_from_files(name), 1)]
        if any(matching_paths(name.text, self._tree.paths)):
            return []  # The page means that file, whether or not any code names it.
        found = list(islice(self._removals_from_files(name), _MOST_HEIRS))
        # A value can have several heirs, as when a migration script keeps the old data.
        if len({gone.replacement for gone, _ in found}) > 1:
            found.sort(key=lambda each: -self._uses_of_replacement(each[0]))
        return found

    def _uses_of_replacement(self, gone: GoneName) -> int:
        if not gone.replacement:
            return 0
        tree = Tree(self._repository, gone.commit.id) if gone.commit else self._tree
        return len(files_mentioning(tree, Name(VALUE, gone.replacement)))

    def _removals_from_files(self, name: Name) -> Iterator[Removal]:
        """Yield each change that took the name's definition out of a file, newest first."""
        word = word_of(name).encode()
        for touch in self._touches_by_word[word]:
            old, new = self._read(touch.old) or b"", self._content_after(touch)
            # Git lists a commit for any of the names, and to parse its files for each is slow.
            if touch.commit.id and _lines_holding(word, old) == _lines_holding(word, new):
                continue
            if not defines(name, touch.path, old):
                continue
            if defines(name, touch.path, new) or not self._is_for_own_program(name):
                continue
            replacement = replacement_in(name, touch.path, old, new)
            if name.kind == VALUE and not replacement:
                if not _was_constant(name, touch.path, old):
                    continue  # To stop using another tool's value is not to make it wrong.
                if files_mentioning(self._tree, name):
                    continue  # It may have become part of a longer string.
            witness = witness_in(name, touch.path, old) or Witness(touch.path, word)
            yield _gone(name, touch, replacement), witness

    def _path_removal(self, name: Name) -> Removal | None:
        for touch in (*self._uncommitted, *self._deletions):
            if touch.new or not any(matching_paths(name.text, [touch.path])):
                continue
            if self._is_ignored(name.text, f"{name.text}/", touch.path):
                return None  # It is still made on each machine.
            replacement = renamed_path(name.text, touch.path, self._renames_with(touch))
            return _gone(name, touch, replacement), Witness(touch.path)
        return None

    def _deleted_task(self, name: Name) -> list[Removal]:
        """Return the removal of a script that had its name from its file, if there is one."""
        for touch in (*self._uncommitted, *self._deletions) if name.kind == SCRIPT else ():
            if not touch.new and task_of_file(touch.path) == name.text:
                replacement = task_of_file(self._renames_with(touch).get(touch.path, ""))
                return [(_gone(name, touch, replacement), Witness(touch.path))]
        return []

    def _renames_with(self, touch: Touch) -> dict[str, str]:
        if not touch.commit.id:
            return self._tree.renames_since(self._tree.commit)
        return Tree(self._repository, touch.commit.id).renames_since(f"{touch.commit.id}^")

    def _is_ignored(self, *paths: str) -> bool:
        # Unlike other commands, this one refuses to take its paths literally.
        check = ("check-ignore", "--no-index", "--", *paths)
        literal = {"GIT_LITERAL_PATHSPECS": "0"}
        return bool(run_git(self._repository.root, *check, check=False, env=literal).stdout)

    def _content_after(self, touch: Touch) -> bytes:
        if not touch.new:
            return b""
        if touch.commit is _UNCOMMITTED:
            return self._tree.read(touch.path) or b""
        return self._read(touch.new) or b""

    def _is_for_own_program(self, name: Name) -> bool:
        """Return False for a flag that the page gives to another tool."""
        if name.kind != FLAG or not name.owner:
            return True
        module = name.owner.replace(".", "/")
        return not self._programs.isdisjoint((name.owner, posixpath.basename(name.owner), module))

    @cached_property
    def _programs(self) -> set[str]:
        """The names by which the project's own code can be run."""
        names: set[str] = set()
        for path in self._tree.paths:
            if may_list(PROGRAM, path):
                names.update(listed(PROGRAM, path, self._tree.read(path) or b"") or ())
            folder, file = posixpath.split(path)
            if file in ("__main__.py", "__init__.py", "main.go", "Cargo.toml"):
                names.add(posixpath.basename(folder))
            names.update((file, path.removeprefix("src/").removesuffix(".py")))
        return names | {posixpath.basename(self._repository.root)}

    @cached_property
    def _touches_by_word(self) -> dict[bytes, list[Touch]]:
        """For each name's word, the changes to files that had it. Each file is read once."""
        by_word: dict[bytes, list[Touch]] = {word_of(name).encode(): [] for name in self._names}
        for touch in (*self._uncommitted, *self._edits):
            old = self._read(touch.old) or b""
            for word, touches in by_word.items():
                if word in old:
                    touches.append(touch)
        return by_word

    @cached_property
    def _uncommitted(self) -> list[Touch]:
        if not self._tree.edited:
            return []
        committed = Tree(self._repository, self._tree.commit).tracked
        return [
            Touch(0, _UNCOMMITTED, 0, path, committed[path], self._tree.blob(path))
            for path in sorted(self._tree.edited & committed.keys())
        ]

    @cached_property
    def _edits(self) -> list[Touch]:
        """The changes to lines that have any of the names, newest first."""
        words = sorted({word_of(name) for name in self._names if name.kind != PATH})
        touches: list[Touch] = []
        for start in range(0, len(words), _WORDS_PER_SEARCH):
            pattern = "|".join(words[start : start + _WORDS_PER_SEARCH])
            touches += self._log("--no-textconv", "-G" + re.sub(r"[.+]", r"\\\g<0>", pattern))
        return touches

    @cached_property
    def _deletions(self) -> list[Touch]:
        return list(self._log("--diff-filter=D"))

    def _log(self, *filters: str) -> Iterator[Touch]:
        floor, tip = self._common_floor, self._tree.commit
        if floor != tip:
            log = Log(self._repository, tip, ["."], floor=floor, filters=filters)
            yield from (touch for touch in log.touching(["."]) if touch.old)

    @cached_property
    def _common_floor(self) -> str:
        floors = sorted(set(self._floors))
        if "" in floors or len(floors) == 1:
            return floors[0]
        return self._repository.merge_base(*floors)


def _lines_holding(word: bytes, data: bytes) -> list[bytes]:
    return [line for line in data.splitlines() if word in line]


def _was_constant(name: Name, path: str, data: bytes) -> bool:
    lines = (line for line, _ in lines_with(name, data))
    return bool(language_of(path)) and is_constant(name.text, lines)


def _gone(name: Name, touch: Touch, replacement: str) -> GoneName:
    commit = None if touch.commit is _UNCOMMITTED else touch.commit
    return GoneName(name.text, name.kind, touch.path, replacement, commit)
