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
    records = list(filter(_is_record, tree.notes))[:50]
    in_folder = FOLDER.fullmatch(tree.root.name)
    fitting = sum(
        bool(
            in_folder
            or (_NUMBERED.fullmatch(path.rpartition("/")[2]) and _looks_decided(tree, path))
        )
        for path in records
    )
    return fitting * 3 >= len(records) * 2 > 0


def _looks_decided(tree: Tree, path: str) -> bool:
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
        page = entry.page
        said = _status_text(page).lower()
        status = next((name for name, words in _STATUSES.items() if re.search(words, said)), "")
        date = _DATE_LINE.search(page.text)
        olds = sorted(replaced.get(entry.path, ()))
        properties = {
            "title": _NUMBER_IN_TITLE.sub("", implied_title(page)),
            "summary": page.value("description") or _outcome(page),
            "status": "superseded" if entry.path in outdated else status,
            "created": date[1] if date else "",
            "supersedes": [f"[[{old.rpartition('.')[0]}]]" for old in olds],
        }
        yield replace(entry, type="decision", properties=properties)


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
    return page.value("status") or next(sections, "") or (line[1] if line else "")


def _replacements(records: dict[str, Page]) -> dict[str, set[str]]:
    """For each record, those that it replaces. Either side may say so, by link or by number."""
    resolver = Resolver(records)
    numbers = {int(m[1]): path for path, p in records.items() if (m := _NUMBERED.fullmatch(p.name))}
    replaced: dict[str, set[str]] = {}
    for path, page in records.items():
        status = _status_text(page)
        # A proposal replaces nothing until it is accepted.
        is_in_force = not re.search(f"(?i){_STATUSES['proposed']}|{_STATUSES['rejected']}", status)
        for row in status.split("\n"):
            if not (said := _REPLACED_BY.search(row) or _REPLACES.search(row)):
                continue
            linked = [resolver.resolve(link.target, path) for link in page.links if link.raw in row]
            for other in linked or [numbers.get(int(said[1] or -1))]:
                if other and other != path and said.re is _REPLACED_BY:
                    replaced.setdefault(other, set()).add(path)
                elif other and other != path and is_in_force:
                    replaced.setdefault(path, set()).add(other)
    return replaced
