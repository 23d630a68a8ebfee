"""A folder of architecture decision records, in Nygard's style or MADR."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

from kbgit.base.wrapper import one_line
from kbgit.features.importing.formats.decision_status import (
    PARTLY,
    REPLACED_BY,
    REPLACES,
    is_partly_replaced,
    status_lines,
    status_of,
)
from kbgit.features.importing.formats.entry import Entry
from kbgit.features.importing.formats.prose import (
    LIST_ITEM,
    SUMMARY_CHARS,
    opening,
    plain_line,
    without_code,
)
from kbgit.features.importing.formats.tree import Tree
from kbgit.wiki.links import Resolver
from kbgit.wiki.page import Page, implied_title

FOLDER = re.compile(r"(?i)adrs?|decisions|(?:architecture[-_])?decision(?:s|[-_]records?|[-_]log)")
_NUMBERED = re.compile(r"(?i)(?:adr[-_ ]?)?(\d{1,8})(?:[-_ .].*)?")
_NOT_A_RECORD = re.compile(r"(?i)_?(?:readme|index)|(?:adr[-_]|[0xn]+[-_])*_?template")
_HAS_STATUS = re.compile(r"(?im)^[-*#|\s]*status\b")
_DATE_LINE = re.compile(
    r"(?im)^[-*| ]*(?:dat[ea]|datum|fecha|дата|日付|日期|날짜)"
    r"[*_]*\s*[:：|][*_]* *(\d{4}-\d\d-\d\d)"
)
_NUMBER_IN_TITLE = re.compile(r"(?i)^(?:adr[-_ ]?\d+[.:\s–—-]*|\d+ ?[.:–—-] +)(?=\S)")
_DECISION = (
    r"(?:the )?decisions?(?: outcome)?|outcome|chosen (?:option|solution)|entscheidung|décision"
    r"|decisión|decisão|decisione|besluit|decyzja|решение|рішення|karar|決定(?:事項|内容)?|决策|决定"
    r"|결정(?: ?사항)?"
)
_OUTCOME = re.compile(rf"(?i)[\W\d]*(?:{_DECISION})\W*(?:\(.*\))?")
_OUTCOME_LINE = re.compile(rf"(?im)^[-* ]*(?:{_DECISION})\**[:：]\** *(\S.*)")
_PROPERTY_LINE = re.compile(r"[^:：]{1,24}[:：]|[\d\W]+$")
_BARE_ADDRESS = re.compile(r"\s*https?://\S+\s*")
_NOT_PROSE = ("```", "~~~", "|", "!", "<")


def _is_record(path: str) -> bool:
    return not _NOT_A_RECORD.fullmatch(path.rpartition("/")[2].rpartition(".")[0])


def detect(tree: Tree) -> bool:
    """Return True if at least two thirds of the notes look like decision records."""
    records = list(filter(_is_record, tree.notes))[:50]
    if not records:
        return False
    if FOLDER.fullmatch(tree.root.name):
        return True
    fitting = [path for path in records if _looks_decided(tree, path)]
    return len(fitting) * 3 >= len(records) * 2


def _looks_decided(tree: Tree, path: str) -> bool:
    if not _NUMBERED.fullmatch(path.rpartition("/")[2]):
        return False
    head = tree.head(path)
    return bool(_HAS_STATUS.search(head)) and "decision" in head.lower()


def read(tree: Tree) -> Iterator[Entry]:
    yield from read_files(tree, tree.paths)
    tree.report_unwalked()


def read_files(tree: Tree, paths: Iterable[str]) -> Iterator[Entry]:
    entries = list(tree.read(paths))
    tree.skip((entry.path for entry in entries if not entry.data.strip()), "it is empty")
    entries = [entry for entry in entries if entry.data.strip()]
    records = {e.path: e.page for e in entries if e.is_note and _is_record(e.path)}
    replaced = _replacements(records)
    outdated = {old for olds in replaced.values() for old in olds}
    for entry in entries:
        if entry.path not in records:
            yield replace(entry, type="overview")
            continue
        stated = status_lines(entry.page)
        if stated and not status_of(stated):
            reason = f"{one_line(stated[0], 60)!r} was not understood, so it counts as in force"
            tree.skip([f"{entry.path}#status"], reason)
        properties = _properties(entry.page, replaced.get(entry.path, set()))
        if entry.path in outdated:
            properties["status"] = "superseded"
        yield replace(entry, type="decision", properties=properties)


def _properties(page: Page, replaces: set[str]) -> dict[str, object]:
    stated = status_lines(page)
    date = _DATE_LINE.search(without_code(page.text))
    summary = page.value("description") or _outcome(page) or _first_prose(page)
    # The rest of such a record holds, so it is briefed, and its reader has to know.
    caveats = [plain_line(line).rstrip(".") + "." for line in stated if is_partly_replaced(line)]
    return {
        "title": _NUMBER_IN_TITLE.sub("", implied_title(page)),
        "summary": one_line(" ".join([*caveats[:1], summary]), SUMMARY_CHARS),
        "status": status_of(stated),
        "created": date[1] if date else "",
        "supersedes": [f"[[{old.rpartition('.')[0]}]]" for old in sorted(replaces)],
    }


def _outcome(page: Page) -> str:
    """What was decided. A record opens with its date or its context, which say nothing of that."""
    headed = [each for each in page.sections if each.level and _OUTCOME.fullmatch(each.heading)]
    if not headed:
        line = _OUTCOME_LINE.search(without_code(page.body))
        return plain_line(line[1]) if line else ""
    start = headed[0]
    later = (s for s in page.sections if s.start_line > start.start_line and s.level <= start.level)
    end = next((section.start_line for section in later), page.text.count("\n") + 2)
    said = [each.text for each in page.statements if start.start_line < each.start_line < end]
    prose = [text for text in said if not text.startswith(_NOT_PROSE) and _plain(text)]
    outcome = _with_its_list(prose[0], prose[1:4]) if prose else ""
    if outcome.endswith((":", "：")):  # It leads into a table or a block of code.
        return opening("\n\n".join(said))
    return outcome


def _with_its_list(statement: str, following: list[str]) -> str:
    """Return the statement as plain text. One that has not ended runs on into its list."""
    text = _plain(statement)
    if text.endswith((".", "。", "!", "?")):
        return text
    items = takewhile(LIST_ITEM.match, following)
    return f"{text} {'; '.join(_plain(item).rstrip('.') for item in items)}".strip()


def _first_prose(page: Page) -> str:
    """Return the first statement that is not the record's date, status or list of authors."""
    stated = status_lines(page)
    for statement in page.statements:
        text = _plain(statement.text)
        is_property = _PROPERTY_LINE.match(text) or statement.text.split("\n")[0].strip() in stated
        if not (is_property or statement.text.startswith(_NOT_PROSE)):
            return text
    return _NUMBER_IN_TITLE.sub("", implied_title(page))


def _plain(text: str) -> str:
    rows = (row for row in without_code(text).split("\n") if not _BARE_ADDRESS.fullmatch(row))
    lines = " ".join(map(plain_line, rows))
    return plain_line(lines)  # A link may run over two lines.


def _replacements(records: dict[str, Page]) -> dict[str, set[str]]:
    """For each record, those that it replaces. Either side may say so, by link or by number."""
    resolver = Resolver(records)
    numbers = {int(m[1]): path for path, p in records.items() if (m := _NUMBERED.fullmatch(p.name))}
    replaced: dict[str, set[str]] = {}
    for path, page in records.items():
        # A proposal replaces nothing until it is accepted.
        is_in_force = status_of(status_lines(page)) not in ("proposed", "rejected")
        for other in _named_by(REPLACED_BY, page, resolver, numbers):
            replaced.setdefault(other, set()).add(path)
        if is_in_force:
            replaced.setdefault(path, set()).update(_named_by(REPLACES, page, resolver, numbers))
    # A record that calls itself partly replaced knows better than the one that replaces it.
    partly = {p for p, page in records.items() if any(map(is_partly_replaced, status_lines(page)))}
    return {path: olds - partly for path, olds in replaced.items()}


def _named_by(
    phrase: re.Pattern[str], page: Page, resolver: Resolver, numbers: dict[int, str]
) -> set[str]:
    """Return the other records that the lines of a status with `phrase` link to or number."""
    named: set[str | None] = set()
    for row in status_lines(page):
        said = REPLACED_BY.search(row) or REPLACES.search(row)
        if not said or said.re is not phrase or PARTLY.search(row):
            continue
        if links := [link for link in page.links if link.raw in row]:
            named.update(resolver.resolve(link.target, page.path) for link in links)
        elif said[1]:
            named.add(numbers.get(int(said[1])))
    return {path for path in named - {page.path} if path}
