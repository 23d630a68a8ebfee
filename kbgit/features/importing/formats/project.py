"""A code project: its instructions, decision records and journals, and none of its code."""

import re
from collections.abc import Iterator

from kbgit.code.syntax.languages import language_of
from kbgit.features.importing.formats import agent_memory, decisions, instructions, memsearch
from kbgit.features.importing.formats.agent_files import is_model_note, is_rule_file
from kbgit.features.importing.formats.entry import Entry, is_markdown
from kbgit.features.importing.formats.tree import Tree
from kbgit.features.ingest.repository.tree import OTHER_CODE

_MARKS = (
    *(".kb", "pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml", "pom.xml"),
    *("build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "CMakeLists.txt", "src"),
)
# Other people's code, installed skills and test data may hold files of the same names.
_NOT_THE_PROJECTS = re.compile(
    r"(?:^|/)(?:vendor|third_party|\.\w+/skills|_*fixtures_*|testdata)/"
    r"|(?:^|/)(?:\w+-)?tests?/.*\b(?:adrs?|decisions)/"
)


def _own(paths: list[str]) -> list[str]:
    return [path for path in paths if not _NOT_THE_PROJECTS.search(path)]


def _instructions(tree: Tree) -> list[str]:
    return _own(instructions.paths_in(tree))


def _records(tree: Tree) -> list[str]:
    return [
        path
        for path in _own(tree.paths)
        if any(map(decisions.FOLDER.fullmatch, path.split("/")[:-1]))
        and path.lower().endswith((".md", ".png", ".svg", ".jpg", ".jpeg", ".gif", ".pdf"))
        and not (is_rule_file(path) or is_model_note(path))
    ]


def detect(tree: Tree) -> bool:
    if tree.has(".obsidian"):
        return False
    has_notes = tree.has(".memsearch/memory") or bool(agent_memory.paths_in(tree))
    if has_notes and _instructions(tree):
        return True
    is_code = any(map(tree.has, _MARKS)) or _has_more_code_than_notes(tree)
    return is_code and not _has_only_journals(tree)


def _has_more_code_than_notes(tree: Tree) -> bool:
    code = [path for path in tree.paths if language_of(path) or OTHER_CODE.search(path)]
    return len(code) > len(tree.notes)


def _has_only_journals(tree: Tree) -> bool:
    return tree.has(".memsearch/memory") and not (_records(tree) or agent_memory.paths_in(tree))


def read(tree: Tree) -> Iterator[Entry]:
    # A rule file may include a record or a model's note, which stays what it is.
    others = [
        *decisions.read_files(tree, _records(tree)),
        *agent_memory.read_files(tree, _own(agent_memory.paths_in(tree))),
    ]
    taken = {entry.file for entry in others}
    rules = instructions.read_files(tree, _instructions(tree))
    entries = [*(entry for entry in rules if entry.file not in taken), *others]
    if tree.has(".memsearch/memory"):
        entries += memsearch.read(tree)
    _report_the_rest(tree, {*tree.skipped, *(entry.file for entry in entries)})
    yield from entries


def _report_the_rest(tree: Tree, seen: set[str]) -> None:
    """Report the files that an owner might expect to be taken. Plain notes are reported anyway."""
    visible = set(tree.paths)
    for path in (path for path in tree.agent_paths if path not in seen):
        folders = path.split("/")[:-1]
        if is_markdown(path) and _NOT_THE_PROJECTS.search(path):
            tree.skip([path], "it is test data, a skill or others' code; name it to import it")
        elif path in visible:
            if not is_markdown(path) and any(map(decisions.FOLDER.fullmatch, folders)):
                tree.skip([path], "it is not markdown; `kb ingest` reads other documents")
        elif is_markdown(path) or "rules" in folders:
            tree.skip([path], "no agent loads it as a rule or a memory; name it to import it")
