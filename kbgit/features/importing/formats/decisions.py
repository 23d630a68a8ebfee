"""A folder of architecture decision records, in Nygard's style or MADR."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from textwrap import shorten

from kbgit.features.importing.formats.entry import Entry
from kbgit.features.importing.formats.tree import Tree
from kbgit.wiki.links import Resolver
from kbgit.wiki.page import Page, implied_title

FOLDER = re.compile(r"(?i)adrs?|decisions|decision-records|architecture-decisions")
_NUMBERED = re.compile(r"(?i)(?:adr[-_ ]?)?(\d{1,8})(?:[-_ .].*)?")
_NOT_A_RECORD = re.compile(r"(?i)readme|index|(?:adr[-_]|0+[-_])*template")
_HAS_STATUS = re.compile(r"(?im)^[-*#|\s]*status\b")
_STATUS_LINE = re.compile(r"(?im)^[-*| ]*status[*_]*\s*[:|][*_]* *(.+)")
_DATE_LINE = re.compile(r"(?im)^[-*| ]*date[*_]*\s*[:|][*_]* *(\d{4}-\d\d-\d\d)")
_NUMBER_IN_TITLE = re.compile(r"(?i)^(?:adr[-_ ]?\d+[.:\s–—-]*|\d+ ?[.:–—-] +)(?=\S)")
_REPLACED_BY = re.compile(r"(?i)(?:super[sc]eded|replaced) by\b\D{0,12}(\d+)?")
_REPLACES = re.compile(r"(?i)\b(?:super[sc]edes|replaces)\b\D{0,12}(\d+)?")
_OUTCOME = re.compile(r"(?i)(?:the )?decisions?(?: outcome)?")
_BULLET = re.compile(r"^(?:[-*+>]|\d+\.) ")
_LINK = re.compile(r"\[\[(?:[^\]|]*\|)?([^\]]*)\]\]|\[([^\]]*)\]\([^)]*\)")
_SUMMARY_CHARS = 200
# The first that fits wins: a record is often "Accepted", and on the next line "Superseded by".
_STATUSES = {
    "superseded": r"super[sc]eded|replaced by",
    "deprecated": r"deprecated|obsolete|withdrawn",
    "rejected": r"rejected|declined",
    "active": r"accepted|approved|adopted|implemented|active",
    "proposed": r"proposed|draft|pending",
}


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
    records = {e.path: e.page for e in entries if e.is_note and _is_record(e.path)}
    replaced = _replacements(records)
    outdated = {old for olds in replaced.values() for old in olds}
    for entry in entries:
        if entry.path not in records:
            yield replace(entry, type="overview")
            continue
        properties = _properties(entry.page, replaced.get(entry.path, set()))
        if entry.path in outdated:
            properties["status"] = "superseded"
        yield replace(entry, type="decision", properties=properties)


def _properties(page: Page, replaces: set[str]) -> dict[str, object]:
    said = _status_text(page).lower()
    date = _DATE_LINE.search(page.text)
    return {
        "title": _NUMBER_IN_TITLE.sub("", implied_title(page)),
        "summary": page.value("description") or _outcome(page),
        "status": next((name for name, words in _STATUSES.items() if re.search(words, said)), ""),
        "created": date[1] if date else "",
        "supersedes": [f"[[{old.rpartition('.')[0]}]]" for old in sorted(replaces)],
    }


def _outcome(page: Page) -> str:
    """What was decided. A record opens with its date or its context, which say nothing of that."""
    said = [s.text for s in page.statements if _OUTCOME.fullmatch(s.heading.strip(": "))]
    prose = [text for text in said if not text.startswith(("```", "~~~", "|", "!", "<"))]
    # A sentence that ends in a colon or a comma runs on into its list.
    runs_on = prose and prose[0].rstrip().endswith((":", ",", "because"))
    text = " ".join(_BULLET.sub("", text) for text in prose[: 3 if runs_on else 1])
    return shorten(_LINK.sub(r"\1\2", text), _SUMMARY_CHARS, placeholder="…")


def _status_text(page: Page) -> str:
    sections = (s.text for s in page.sections if s.heading.strip(": ").lower() == "status")
    line = _STATUS_LINE.search(page.body)
    if status := page.value("status") or next(sections, ""):
        return status
    return line[1] if line else ""


def _replacements(records: dict[str, Page]) -> dict[str, set[str]]:
    """For each record, those that it replaces. Either side may say so, by link or by number."""
    resolver = Resolver(records)
    numbers = {int(m[1]): path for path, p in records.items() if (m := _NUMBERED.fullmatch(p.name))}
    replaced: dict[str, set[str]] = {}
    for path, page in records.items():
        status = _status_text(page)
        # A proposal replaces nothing until it is accepted.
        is_in_force = not re.search(f"(?i){_STATUSES['proposed']}|{_STATUSES['rejected']}", status)
        for other in _named_by(_REPLACED_BY, page, resolver, numbers):
            replaced.setdefault(other, set()).add(path)
        if is_in_force:
            replaced.setdefault(path, set()).update(_named_by(_REPLACES, page, resolver, numbers))
    return replaced


def _named_by(
    phrase: re.Pattern[str], page: Page, resolver: Resolver, numbers: dict[int, str]
) -> set[str]:
    """Return the other records that the lines of a status with `phrase` link to or number."""
    named: set[str | None] = set()
    for row in _status_text(page).split("\n"):
        said = _REPLACED_BY.search(row) or _REPLACES.search(row)
        if not said or said.re is not phrase:
            continue
        if links := [link for link in page.links if link.raw in row]:
            named.update(resolver.resolve(link.target, page.path) for link in links)
        elif said[1]:
            named.add(numbers.get(int(said[1])))
    return {path for path in named - {page.path} if path}
