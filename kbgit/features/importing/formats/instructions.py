"""CLAUDE.md and AGENTS.md. Each section becomes a page, to be recalled only when it applies."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kbgit.features.importing.formats.entry import Entry
from kbgit.features.importing.formats.tree import Tree
from kbgit.wiki.markdown import Section
from kbgit.wiki.names import INSTRUCTION_NAMES

_RULE_HEADING = re.compile(r"(?i)\b(?:rule|convention|style|guideline|principle|standard|polic)")
_PROCESS_HEADING = re.compile(r"(?i)\b(?:command|build|test|set ?up|workflow|deploy|releas|run)")
_ORDER = re.compile(r"(?i)[-*+\d.\s]*(?:always|never|do not|don't|use|prefer|avoid|must)\b")
_ONLY_INCLUDES = re.compile(r"(?:\s*+@\S++)*+\s*")
# `kb pack export --into` wrote this from pages that the vault has already.
_PACK_BLOCK = re.compile(rb"(?ms)^<!-- kb:(\S+) .*?^<!-- kb:\1 end -->\n?")


def is_instructions(path: str) -> bool:
    return path.rpartition("/")[2].lower() in map(str.lower, INSTRUCTION_NAMES)


def detect(tree: Tree) -> bool:
    notes = [path for path in tree.notes if path != "README.md"]
    return bool(notes) and all(map(is_instructions, notes))


def read(tree: Tree) -> Iterator[Entry]:
    if tree.only:
        return read_files(tree, tree.notes)
    return read_files(tree, filter(is_instructions, tree.notes))


def read_files(tree: Tree, paths: Iterable[str]) -> Iterator[Entry]:
    first_with: dict[bytes, str] = {}
    for entry in tree.read(paths):
        entry = replace(entry, data=_PACK_BLOCK.sub(b"", entry.data))
        if _ONLY_INCLUDES.fullmatch(entry.page.body):
            tree.skip([entry.path], "it has no text of its own")
        elif first_with.setdefault(entry.data, entry.path) != entry.path:
            tree.skip([entry.path], f"it is a copy of {first_with[entry.data]}")
        else:
            yield from _pages(entry)


def _pages(entry: Entry) -> Iterator[Entry]:
    starts = _top_sections(entry.page.sections)
    whole = replace(entry, properties={"title": f"Instructions from {entry.path}"})
    if not starts:
        yield replace(whole, type=_type("", entry))
        return
    rows = entry.page.text.split("\n")
    stops = [section.start_line for section in starts[1:]] + [len(rows) + 1]
    contents, names = [], set[str]()
    for number, (section, stop) in enumerate(zip(starts, stops, strict=True), start=1):
        name = " ".join(re.sub(r"[^\w\s.+-]", " ", section.heading).split()).strip(". ")
        if not name or name.lower() in names:
            name = f"{name} {number}".strip()
        names.add(name.lower())
        stem = f"{posixpath.splitext(entry.page.name)[0]} - {name}"
        part = replace(
            entry,
            path=posixpath.join(posixpath.dirname(entry.path), f"{stem}.md"),
            data="\n".join(rows[section.start_line - 1 : stop - 1]).rstrip().encode() + b"\n",
            properties={"title": f"{name} ({entry.path})"},
            part_of=entry.path,
            heading=section.heading,
        )
        contents.append(f"- [[{part.path.removesuffix('.md')}|{name}]]\n")
        yield replace(part, type=_type(section.heading, part))
    preamble = "\n".join(rows[: starts[0].start_line - 1]).rstrip()
    yield replace(
        whole, data=f"{preamble}\n\n{''.join(contents)}".lstrip().encode(), type="overview"
    )


def _top_sections(sections: Iterable[Section]) -> list[Section]:
    """The headings down to the highest level that has several, without the file's own title."""
    headed = [section for section in sections if section.level]
    for level in (1, 2, 3):
        if sum(section.level == level for section in headed) > 1:
            top = [section for section in headed if section.level <= level]
            if top[0].level < level:
                return top[1:]
            return top
    return []


def _type(heading: str, entry: Entry) -> str:
    # A subfolder's instructions hold only there, so they must not be briefed as everyone's rules.
    if "/" in entry.path and not entry.path.startswith(".claude/"):
        return "concept"
    statements = entry.page.statements
    orders = sum(bool(_ORDER.match(statement.text)) for statement in statements)
    if _RULE_HEADING.search(heading) or orders * 2 >= len(statements) > 0:
        return "tenet"
    return "process" if _PROCESS_HEADING.search(heading) else "concept"
