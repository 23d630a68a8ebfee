"""An agent's rule files, such as CLAUDE.md. Each section becomes a page, with the file's scope."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kbgit.features.importing.formats.agent_files import is_rule_file
from kbgit.features.importing.formats.entry import Entry
from kbgit.features.importing.formats.prose import COMMENT, opening
from kbgit.features.importing.formats.rule_files import read_rule_files
from kbgit.features.importing.formats.rule_scope import RuleScope
from kbgit.features.importing.formats.section_types import section_type
from kbgit.features.importing.formats.tree import Tree
from kbgit.privacy.redact import redact
from kbgit.wiki.markdown import Section

_ONLY_INCLUDES = re.compile(r"(?:\s*+(?:@\S++|#++ .*+))*+\s*")
# `kb pack export --into` wrote this from pages that the vault has already.
_PACK_BLOCK = re.compile(rb"(?ms)^<!-- kb:(\S+) .*?^<!-- kb:\1 end -->\n?")
_SECOND_HEADER = re.compile(r"\s*---\n((?:\w+:.*\n)+)---\n")
# Agents' generators open a file with a sentence about the file itself.
_ABOUT_THE_FILE = re.compile(r"(?im)\A\s*(?:#.*\s+)*This (?:file|document) (?:provides|contains).*")


def paths_in(tree: Tree) -> list[str]:
    return [path for path in tree.agent_paths if is_rule_file(tree.location(path))]


def detect(tree: Tree) -> bool:
    paths = paths_in(tree)
    return bool(paths) and {*tree.notes} <= {*paths, "README.md"}


def read(tree: Tree) -> Iterator[Entry]:
    return read_files(tree, tree.paths if tree.only else paths_in(tree))


def read_files(tree: Tree, paths: Iterable[str]) -> Iterator[Entry]:
    """Yield the pages of these files and of those that they include, each text only once."""
    first_with: dict[object, str] = {}
    for entry, scope in read_rule_files(tree, paths):
        if _PACK_BLOCK.search(entry.data):
            tree.skip([f"{entry.path}#pack"], "kb wrote this block, from pages that it has")
            entry = replace(entry, data=_PACK_BLOCK.sub(b"", entry.data))
        entry = _with_second_header_as_code(entry)
        text = (entry.page.body.strip(), scope, entry.personal)
        if _ONLY_INCLUDES.fullmatch(COMMENT.sub("", entry.page.body)):
            tree.skip([entry.path], "it has no text of its own")
        elif first_with.setdefault(text, entry.path) != entry.path:
            tree.skip([entry.path], f"it is a copy of {first_with[text]}")
        else:
            yield from _pages(tree, entry, scope, first_with)


def _with_second_header_as_code(entry: Entry) -> Entry:
    """A rule that was pasted into an editor's form has two headers. Markdown sees a heading."""
    page = entry.page
    if page.yaml is None or not (header := _SECOND_HEADER.match(page.body)):
        return entry
    first = page.text.removesuffix(page.body)
    text = f"{first}```yaml\n{header[1]}```\n{page.body[header.end() :]}"
    return replace(entry, data=text.encode())


def _pages(
    tree: Tree, entry: Entry, scope: RuleScope, first_with: dict[object, str]
) -> Iterator[Entry]:
    """Yield a page for each section that no earlier file had, and one for the file itself."""
    title = f"Instructions from {entry.path}"
    starts = _top_sections(entry.page.sections)
    if not starts:
        headings = [section.heading for section in entry.page.sections[:1]]
        yield _described(entry, title, " ".join([*headings, entry.page.name]), scope)
        return
    contents = []
    for name, part in _parts(entry, starts):
        first = first_with.setdefault((part.data, scope, entry.personal), part.path)
        contents.append(f"- [[{first.removesuffix('.md')}|{name}]]\n")
        if first == part.path:
            yield _described(part, f"{name} ({entry.path})", part.heading, scope)
        else:
            tree.skip([f"{entry.path}#{name}"], f"it is a copy of {first.removesuffix('.md')}")
    preamble = "\n".join(entry.page.text.split("\n")[: starts[0].start_line - 1]).rstrip()
    top = _described(replace(entry, data=preamble.encode()), title, "", scope)
    if top.type != "tenet":
        # A list of contents is no use to an agent that opens a file in the scope.
        summary = top.properties["summary"] or "; ".join(each.heading for each in starts[:10])
        properties = {**entry.properties, "title": title, "summary": summary}
        top = replace(top, type="overview", properties=properties)
    yield replace(top, data=f"{preamble}\n\n{''.join(contents)}".lstrip().encode())


def _parts(entry: Entry, starts: list[Section]) -> Iterator[tuple[str, Entry]]:
    """Yield each section, with a name that no other in the file has."""
    rows = entry.page.text.split("\n")
    stops = [section.start_line for section in starts[1:]] + [len(rows) + 1]
    names = set[str]()
    for number, (section, stop) in enumerate(zip(starts, stops, strict=True), start=1):
        # Without its punctuation, a harmless heading can look like a secret.
        name = _as_name(redact(_as_name(section.heading)))
        if not name or name.lower() in names:
            name = f"{name} {number}".strip()
        names.add(name.lower())
        stem = f"{posixpath.splitext(entry.page.name)[0]} - {name}"
        part = replace(
            entry,
            path=posixpath.join(posixpath.dirname(entry.path), f"{stem}.md"),
            data="\n".join(rows[section.start_line - 1 : stop - 1]).rstrip().encode() + b"\n",
            part_of=entry.path,
            heading=section.heading,
        )
        yield name, part


def _as_name(heading: str) -> str:
    return " ".join(re.sub(r"[^\w\s.+-]", " ", heading).split()).strip(". ")


def _described(entry: Entry, title: str, heading: str, scope: RuleScope) -> Entry:
    """Return the entry with its type, title, summary and scope."""
    body = _ABOUT_THE_FILE.sub("", entry.page.body)
    kind = section_type(heading, body)
    # What its own agent loads only when asked must not be briefed to everyone.
    if scope.on_request or _ONLY_INCLUDES.fullmatch(body):
        kind = "concept"
    properties = {**entry.properties, "title": title, "summary": opening(body)}
    if not scope.on_request:
        properties["applies_to"] = list(scope.patterns)
    return replace(entry, type=kind, properties=properties)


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
