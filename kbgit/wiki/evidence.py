"""Verified sentences, and the citations by which a page's statements point at them."""

import hashlib
import re
from dataclasses import dataclass, field

from kbgit.wiki.clock import parse_time
from kbgit.wiki.page import Page, page_name
from kbgit.wiki.writing import inert, unescape

SPEAKERS = ("user", "assistant", "tool", "document")
# The statement that holds the citations of a rule that a person wrote, and so has none itself.
SAID_AGAIN = "The user has had to say this again."

_LINE = re.compile(
    rf"^- ({'|'.join(SPEAKERS)}): (.*) \^(e[0-9a-f]{{10}})$(?:\n\s+- said (\S+)$)?", re.MULTILINE
)
_CITATION = re.compile(r" ?\(\[\[([^\[\]#|\n]*)#\^(e[0-9a-f]{10})\\?\|(\w+)\]\]\)")


@dataclass(frozen=True)
class Evidence:
    id: str
    speaker: str
    text: str
    source: str = ""  # the note that holds it
    time: str = field(default="", compare=False)  # when it was last said there, if that is known


@dataclass(frozen=True)
class Citation:
    id: str
    speaker: str
    target: str  # the note, as a link names it


def evidence_id(speaker: str, text: str) -> str:
    """Return an id that is the same for the same words, on any machine and in any session."""
    words = " ".join(text.lower().split())
    return "e" + hashlib.sha256(f"{speaker}:{words}".encode("utf-8", "replace")).hexdigest()[:10]


def make_evidence(speaker: str, text: str, source: str = "", time: str = "") -> Evidence:
    return Evidence(evidence_id(speaker, text), speaker, " ".join(text.split()), source, time)


def evidence_line(evidence: Evidence) -> str:
    """Return the quote as a list item, with the time at which it was said nested below it."""
    line = f"- {evidence.speaker}: {inert(evidence.text)} ^{evidence.id}"
    said = parse_time(evidence.time)
    return f"{line}\n  - said {said:%Y-%m-%dT%H:%M:%SZ}" if said else line


def read_evidence(note: Page) -> dict[str, Evidence]:
    return {
        found: Evidence(found, speaker, unescape(text), note.path, time)
        for speaker, text, found, time in _LINE.findall(note.body)
    }


def cite(evidence: Evidence) -> str:
    """Return a citation. It is a block link, so that Obsidian previews the quote."""
    is_session = evidence.source.startswith("sessions/")
    # A document's note shares its name with the document, so it needs its path.
    target = page_name(evidence.source) if is_session else evidence.source.removesuffix(".md")
    return f"([[{target}#^{evidence.id}|{evidence.speaker}]])"


def citations(text: str) -> list[Citation]:
    if "#^e" not in text:
        return []
    return [Citation(found, speaker, target) for target, found, speaker in _CITATION.findall(text)]


def cited_ids(text: str) -> list[str]:
    return list(dict.fromkeys(citation.id for citation in citations(text)))


def times_repeated(page: Page) -> int:
    """Return in how many further sessions the user said one of the page's statements again."""
    if "|user]]" not in page.body:
        return 0
    most = 0
    for line in page.body.split("\n"):
        notes = {citation.target for citation in citations(line) if citation.speaker == "user"}
        repeats = len(notes)
        if SAID_AGAIN not in line:
            repeats -= 1  # One of the notes is where it was first said.
        most = max(most, repeats)
    return most


def citation_marks(text: str) -> str:
    """Return the text's citations as they are written, each after a space."""
    return "".join(f" {match[0].strip()}" for match in _CITATION.finditer(text))


def strip_citations(text: str) -> str:
    return _CITATION.sub("", text) if "#^e" in text else text
