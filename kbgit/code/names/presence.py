"""Finds a place where the code still has a name."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from kbgit.code.file_kinds import TEST_FILE, only_mentions_names
from kbgit.code.names.definitions import (
    LISTED_KINDS,
    defines,
    is_in_module,
    lines_with,
    listed,
    may_list,
    module_of,
    word_of,
)
from kbgit.code.names.task_runners import may_include, task_of_file
from kbgit.code.names.values import is_set, must_be_set
from kbgit.code.syntax.symbols import is_source, plain_text
from kbgit.code.trees import Tree, WorkTree
from kbgit.wiki.quoted_names import FLAG, PATH, SCRIPT, VALUE, Name

# Git tries each word on each file, so past this it is quicker to read every file once.
_MOST_WORDS_FOR_GIT = 50
_MOST_ADDED_BYTES = 40
_WORD = re.compile(rb"\w+")
_WORD_IN_TEXT = re.compile(r"\w+")


class Witness(NamedTuple):
    """A place that shows a name to exist. A hook can check it with one read."""

    path: str
    text: bytes = b""  # what the file holds; if empty, the path itself is the name


def find_names(
    tree: Tree, names: Collection[Name], files: Iterable[str] | None = None
) -> dict[Name, Witness]:
    """Return a witness for each of the names that the tree has, looking only in `files` if given.

    Documents, lock files, comments and messages do not count.
    """
    found = dict(_paths(tree, [name for name in names if name.kind == PATH]))
    wanted = [name for name in names if name.kind != PATH]
    by_first_word: dict[bytes, list[Name]] = {}
    for name in wanted:
        by_first_word.setdefault(_WORD.findall(word_of(name).encode())[0], []).append(name)
    for path in _files_to_read(tree, wanted) if files is None else files:
        if not by_first_word:
            break
        data = b"" if only_mentions_names(path) else tree.read(path) or b""
        if not is_source(text := plain_text(data)):
            continue
        for word in by_first_word.keys() & _WORD.findall(text + b" " + task_of_file(path).encode()):
            for name in by_first_word.pop(word):
                if witness := witness_in(name, path, data):
                    found[name] = witness
                else:
                    by_first_word.setdefault(word, []).append(name)
    return found


def files_mentioning(tree: Tree, name: Name) -> set[str]:
    """Return the files of code that have the name, even where that is no witness."""
    paths = (path for path in _files_with(tree, [word_of(name)]) if not only_mentions_names(path))
    return {path for path in paths if lines_with(name, tree.read(path) or b"")}


def witness_in(name: Name, path: str, data: bytes) -> Witness | None:
    """Return where one file has a name that is not a path, or None."""
    if name.kind == FLAG and TEST_FILE.search(path) and not defines(name, path, data):
        return None  # A test may name it to show that it has gone.
    if name.kind not in LISTED_KINDS:
        line_end = "\r" if b"\r\n" in data else "\n"
        for line, at in lines_with(name, data):
            if not _is_the_name(name, path, line):
                continue
            # Without the character after it, `limit = 3` would be found in `limit = 30`.
            return Witness(path, (line + line_end)[: at.end() + 1].lstrip()[-200:].encode())
        return None
    if name.kind == SCRIPT and name.text == task_of_file(path):
        return Witness(path) if data else None
    if name.kind == SCRIPT and may_include(path, data, name.text):
        return Witness(path, name.text.partition(":")[0].encode())
    names = listed(name.kind, path, data)
    # A file that does not parse, as in the middle of a merge, has the benefit of the doubt.
    if names is not None and name.text not in names:
        return None
    text = _as_key(name.text, data, names[name.text].lines[0] if names else 1)
    return Witness(path, text) if text else None


def _as_key(name: str, data: bytes, line: int) -> bytes:
    """Return the name as that line writes it, with what it takes to be unique in the file.

    A script such as `prettier` often shares its name with a dependency.
    """
    word = re.escape(name.encode())
    start = len(b"\n".join(data.split(b"\n")[: line - 1]))
    key = re.compile(rb"""(?:\A|[^\w:-])%b["']? *[:=\]]""" % word)
    anywhere = re.compile(rb"(?:\A|[^\w-])%b(?![\w-])\S?" % word)
    if not (match := key.search(data, start) or anywhere.search(data, start) or key.search(data)):
        return b""
    texts = (data[match.start() : match.end() + more] for more in range(_MOST_ADDED_BYTES))
    return next((text for text in texts if data.count(text) == 1), match[0])


def _is_the_name(name: Name, path: str, line: str) -> bool:
    """Return False if the line only speaks of a value, or has another module's symbol."""
    if name.kind == VALUE and must_be_set(name.text):
        return is_set(name.text, path, line)
    module = module_of(name)
    return not module or is_in_module(name, path) or module in _WORD_IN_TEXT.findall(line)


def matching_paths(path: str, paths: Iterable[str]) -> Iterator[str]:
    """Yield each file that `path` can mean, or that lies in a folder that it can mean.

    A page may give a path from any folder, or a file's name alone.
    """
    return (each for each in paths if f"/{path}/" in f"/{each}/")


def _paths(tree: Tree, names: list[Name]) -> Iterator[tuple[Name, Witness]]:
    by_part: dict[str, list[str]] = {}
    for path in tree.paths if names else ():
        for part in path.split("/"):
            by_part.setdefault(part, []).append(path)
    for name in names:
        is_on_disk = os.path.lexists(os.path.join(tree.repository.root, name.text))
        if tree.has(name.text) or (is_on_disk and isinstance(tree, WorkTree)):
            yield name, Witness(name.text)
            continue
        similar = matching_paths(name.text, by_part.get(name.text.rpartition("/")[2], ()))
        if path := next(filter(tree.blob, similar), ""):
            yield name, Witness(path)


def _files_to_read(tree: Tree, names: list[Name]) -> list[str]:
    if not names:
        return []
    kinds = {name.kind for name in names}.intersection(LISTED_KINDS)
    lists = [path for path in tree.paths if any(may_list(kind, path) for kind in kinds)]
    words = sorted({word_of(name) for name in names if name.kind not in LISTED_KINDS})
    if len(words) > _MOST_WORDS_FOR_GIT:
        return tree.paths
    # Those at the top come first, since a page most likely means them.
    lists.sort(key=lambda path: path.count("/"))
    return list(dict.fromkeys([*lists, *_files_with(tree, words)]))


def _files_with(tree: Tree, words: list[str]) -> list[str]:
    if not words or not tree.commit:
        return tree.paths if words else []
    pattern = "|".join(words).replace("+", "[+]")
    search = ("grep", "-lzw", "--no-color", "--no-recurse-submodules", "-E", "-e", pattern)
    if not isinstance(tree, WorkTree):
        listing = tree.repository.git(*search, tree.commit, "--", check=False)
        return [entry.partition(":")[2] for entry in listing.split("\0")[:-1]]
    # The index has the files that a sparse checkout leaves out.
    staged = tree.repository.git(*search, "--cached", check=False).split("\0")[:-1]
    return [*staged, *sorted(tree.edited | tree.untracked)]
