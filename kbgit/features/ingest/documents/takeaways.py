"""A document's note, and the pages that summarise it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from kbgit.features.compile.drafts import Draft, Fact
from kbgit.features.compile.extraction.extract import extract_note
from kbgit.features.compile.language.sentences import Passage, read_lines, split_line
from kbgit.features.ingest.documents.stored import Shelf
from kbgit.features.ingest.readers.document import Document
from kbgit.wiki.evidence import make_evidence
from kbgit.wiki.model import Ask
from kbgit.wiki.note import HEADINGS, Note, NoteItem
from kbgit.wiki.page import parse_page
from kbgit.wiki.writing import inert

T = TypeVar("T")

_WHOLE = 40  # A document with no more sentences than this is its own summary.
_MOST_FACTS = 120
_MOST_TRIALS = 40
_DEPENDENT = re.compile(r"(It|They|This|That|These|Those|So|But|And|However|Even|Note also)\b")
_FIRM = re.compile(r"\b(always|never|must)\b", re.IGNORECASE)
_WHOLE_SENTENCE = re.compile(r"[.!?。！？।][\"'”’)*_]*$")
# The sections of an experiment report that become pages of their own.
_FINDINGS = {"What worked": "learning", "What did not work": "anti-pattern"}


def take_note(document: Document, ask: Ask | None) -> Note:
    """Its items go on to compile. Quotes that no item cites are for the summary alone."""
    note = extract_note([Passage("document", document.text)], ask, document.title)
    found = [line for name in ("Result", *_FINDINGS) for line in _findings(document, name)]
    # Each finding gets its page from `summary_drafts`, so compile is not to make another.
    items = tuple(item for item in note.items if not any(item.text in line for line in found))
    extra = found
    if not ask:
        openers = {split_line(line.text)[0] for line in read_lines(document.text)}
        lesser = [item.text for item in items if not _deserves_a_page(item, openers)]
        items = tuple(item for item in items if item.text not in lesser)
        extra = [*(found or _key_sentences(document.text)), *lesser]
    cited = {quoted for item in items for quoted in item.evidence}
    quotes = [q for q in note.evidence if q.id in cited]
    quotes += (make_evidence("document", text) for text in extra)
    return replace(note, items=items, evidence=tuple({q.id: q for q in quotes}.values()))


def takeaways(note: Note) -> list[NoteItem]:
    cited = {quoted for item in note.items for quoted in item.evidence}
    plain = (NoteItem("fact", q.text, (q.id,)) for q in note.evidence if q.id not in cited)
    return [*plain, *note.items]


def summary_drafts(
    document: Document, note: Note, shelf: Shelf, citing: list[str]
) -> dict[str, Draft]:
    drafts = {}
    for heading, page_type in _FINDINGS.items():
        if not (lines := _findings(document, heading)):
            continue
        facts = (Fact(line, (make_evidence("document", line).id,)) for line in lines)
        title = f"{document.title}: {heading.lower()}"
        drafts[heading] = Draft(
            title=title, type=page_type, facts=tuple(facts), links=(("", "summary"),)
        )
    elsewhere = {fact.evidence for draft in drafts.values() for fact in draft.facts}
    items = spread(
        [item for item in takeaways(note) if item.evidence not in elsewhere], _MOST_FACTS
    )
    origin = document.origin.replace("`", "'")
    target = shelf.raw.removesuffix(".md")
    text = f"`{shelf.raw}`" if set(target) & set("[]#|^") else f"[[{target}]]"
    opening = next((item.text for item in items if item.kind == "fact"), "")
    drafts["summary"] = Draft(
        title=f"Summary of {document.title}",
        type="source-summary",
        summary=note.context or opening or next((item.text for item in items), document.title),
        body="\n\n".join(filter(None, [inert(note.context), f"From `{origin}`, kept as {text}."])),
        facts=tuple(Fact(item.text, item.evidence, _section(item.kind)) for item in items),
        aliases=(document.title,),
        links=tuple(("", target) for target in (*drafts, *citing)),
    )
    return drafts


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most `most` of the items, evenly spaced from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(at * (len(items) - 1) / (most - 1))] for at in range(most)]


def _section(kind: str) -> str:
    return "Takeaways" if kind == "fact" else HEADINGS[kind]


def _findings(document: Document, heading: str) -> list[str]:
    if document.format != "solution":
        return []
    sections = parse_page("", document.text.encode()).sections
    text = next((section.text for section in sections if section.heading == heading), "")
    return [row[2:] for row in text.split("\n") if row.startswith("- ")][:_MOST_TRIALS]


def _deserves_a_page(item: NoteItem, openers: set[str]) -> bool:
    """Cues that mark a lesson in a conversation are everywhere in a manual, so ask for more."""
    text = item.text
    if item.kind in ("correction", "lesson") or _DEPENDENT.match(text):
        return False
    is_firm = any(map(openers.__contains__, split_line(text))) or _FIRM.search(text)
    return item.kind != "rule" or bool(is_firm and text[0] != ":")


def _key_sentences(text: str) -> list[str]:
    """With no model to judge, the sentences that open sections stand for the rest."""
    found: list[str] = []
    section_leads: list[str] = []
    paragraph_leads: list[str] = []
    fragments: list[str] = []
    is_new_section = True
    for line in read_lines(text):
        is_new_section |= line.kind == "heading"
        if line.kind in ("prose", "item"):
            said = [s for s in split_line(line.text) if _says_something(s)]
            whole = list(filter(_WHOLE_SENTENCE.search, said))
            fragments += said
            found += whole
            paragraph_leads += whole[:1]
            section_leads += whole[:2] if is_new_section else []
            is_new_section &= not whole
    if len(fragments) <= _WHOLE:
        return fragments
    most = min(_WHOLE // 2 + len(text) // 4000, _MOST_FACTS)
    enough = (leads for leads in (section_leads, paragraph_leads) if len(leads) >= most // 2)
    return spread(next(enough, found if len(found) >= most // 2 else fragments), most)


def _says_something(sentence: str) -> bool:
    letters = sum(map(str.isalpha, sentence))
    is_long_enough = len(sentence.split()) >= 4 or (not sentence.isascii() and letters >= 8)
    is_markup = sentence.startswith(("[", "!", "<", "..", ":", "Copyright")) or sentence.endswith(
        ":"
    )
    return is_long_enough and len(sentence) <= 500 and letters > len(sentence) / 2 and not is_markup
