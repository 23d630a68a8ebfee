"""What was learned from one source, with its evidence. Compile reads nothing else."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kbgit.wiki.evidence import Evidence, evidence_line, read_evidence
from kbgit.wiki.page import Page
from kbgit.wiki.writing import inert, new_page, unescape

NOTE_FOLDERS = ("sessions/", "raw/notes/")

HEADINGS = {
    "decision": "Decisions",
    "rule": "Rules",
    "correction": "Corrections",
    "lesson": "Lessons",
    "fact": "Facts",
    "hypothesis": "Hypotheses",
    "outcome": "Outcomes",
    "abandoned": "Abandoned ideas",
    "action": "Action items",
    "preference": "Personal preferences",
    "bug-opened": "Bugs opened",
    "bug-fixed": "Bugs fixed",
}
# The kinds of item that choose one way of working over another.
CHOICE_KINDS = ("decision", "rule", "correction")
_KINDS = {heading.lower(): kind for kind, heading in HEADINGS.items()}
_POINTER = re.compile(r" ?\[\[#\^(e[0-9a-f]{10})\|quote\]\]")


@dataclass(frozen=True)
class NoteItem:
    kind: str  # a key of HEADINGS
    text: str
    evidence: tuple[str, ...] = ()


@dataclass(frozen=True)
class Note:
    title: str
    context: str = ""
    exchanges: tuple[str, ...] = ()
    items: tuple[NoteItem, ...] = ()
    evidence: tuple[Evidence, ...] = ()  # in the order in which it was said
    files: tuple[str, ...] = ()
    meta: Mapping[str, Any] = field(default_factory=dict)  # type, created, branch, commit, ...
    path: str = ""


def render_note(note: Note) -> bytes:
    """Return the note as a page, without its empty sections."""
    context = []
    if note.context:
        # The backslash keeps it from starting a heading or a code block.
        context.append(re.sub(r"^(?=[#`~])", r"\\", inert(note.context)))
    sections = {
        "Context": context,
        "Key exchanges": [f"- {inert(line)}" for line in note.exchanges],
        **{
            heading: [_item_line(item) for item in note.items if item.kind == kind]
            for kind, heading in HEADINGS.items()
        },
        "Files touched": [f"- `{' '.join(path.split())}`" for path in note.files],
        "Evidence": [evidence_line(evidence) for evidence in note.evidence],
    }
    body = "\n\n".join(
        f"## {name}\n\n" + "\n".join(rows) for name, rows in sections.items() if rows
    )
    return new_page({"title": note.title, "type": "session", **note.meta}, body)


def read_note(page: Page) -> Note:
    """The inverse of `render_note`, with items in the order in which they were said."""
    texts = {section.heading.lower(): section.text for section in page.sections}
    evidence = read_evidence(page)
    order = {found: position for position, found in enumerate(evidence)}
    items = [
        NoteItem(kind, unescape(_POINTER.sub("", row)), tuple(_POINTER.findall(row)))
        for heading, kind in _KINDS.items()
        for row in _bullets(texts.get(heading, ""))
    ]
    items.sort(key=lambda item: max((order.get(e, 0) for e in item.evidence), default=len(order)))
    return Note(
        title=page.title,
        context=unescape(texts.get("context", "")).removeprefix("\\"),
        exchanges=tuple(map(unescape, _bullets(texts.get("key exchanges", "")))),
        items=tuple(items),
        evidence=tuple(evidence.values()),
        files=tuple(row.strip("`") for row in _bullets(texts.get("files touched", ""))),
        meta={key: value for key, value in page.meta.items() if key != "title"},
        path=page.path,
    )


def _item_line(item: NoteItem) -> str:
    return f"- {inert(item.text)}" + "".join(f" [[#^{found}|quote]]" for found in item.evidence)


def _bullets(text: str) -> list[str]:
    return [row[2:].strip() for row in text.split("\n") if row.startswith(("- ", "* "))]
