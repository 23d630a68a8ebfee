"""A document's note, and the pages that summarise it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from kbgit.features.compile.drafts import Draft, Fact
from kbgit.features.compile.extraction.extract import extract_note
from kbgit.features.compile.language.sentences import Passage, read_lines, split_line
from kbgit.features.compile.refusals import Refusal
from kbgit.features.ingest.readers.document import Document
from kbgit.features.ingest.stored import SourceFiles
from kbgit.wiki.evidence import make_evidence
from kbgit.wiki.model import Ask
from kbgit.wiki.note import HEADINGS, Note, NoteItem
from kbgit.wiki.page import parse_page
from kbgit.wiki.writing import inert

T = TypeVar("T")

_WHOLE = 12  # A document with no more sentences than this is its own summary.
_MOST_FACTS = 120
_FEW = 6
_MOST_TRIALS = 40
_MARKUP_STARTS = ("[", "!", "<", "..", ":", "Copyright")
_DEPENDENT = re.compile(r"(It|They|This|That|These|Those|So|But|And|However|Even|Note also)\b")
_FIRM = re.compile(r"\b(always|never|must)\b", re.IGNORECASE)
_WHOLE_SENTENCE = re.compile(r"[.!?。！？।][\"'”’)*_]*$")
# The sections of an experiment report that become pages of their own.
_FINDINGS = {"What worked": "learning", "What did not work": "anti-pattern"}


def take_note(document: Document, ask: Ask | None, refused: list[Refusal]) -> Note:
    """Return the document's note.

    Its items go on to compile. Quotes that no item cites are for the summary alone.
    """
    note = extract_note([Passage("document", document.text)], ask, document.title, refused)
    findings = [line for name in ("Result", *_FINDINGS) for line in _findings(document, name)]
    # Each finding gets its page from `summary_drafts`, so compile is not to make another.
    items = [item for item in note.items if not any(item.text in line for line in findings)]
    if ask:
        return _note_with(note, items, findings)
    items, minor = _split_off_minor(items, document.text)
    key_sentences = findings or _key_sentences(document.text)
    minor = spread(minor, max(2, len(document.text) // 1500))
    return _note_with(note, items, [*key_sentences, *minor])


def _split_off_minor(items: list[NoteItem], text: str) -> tuple[list[NoteItem], list[str]]:
    """Return the items that deserve a page, and the texts of the others."""
    openers = {split_line(line.text)[0] for line in read_lines(text)}
    minor = [item.text for item in items if not _deserves_a_page(item, openers)]
    return [item for item in items if item.text not in minor], minor


def _note_with(note: Note, items: list[NoteItem], sentences: list[str]) -> Note:
    """Return the note with only these items, their quotes, and a quote of each sentence."""
    cited = {quoted for item in items for quoted in item.evidence}
    quotes = {quote.id: quote for quote in note.evidence if quote.id in cited}
    for sentence in sentences:
        quote = make_evidence("document", sentence)
        quotes[quote.id] = quote
    return replace(note, items=tuple(items), evidence=tuple(quotes.values()))


def takeaways(note: Note) -> list[NoteItem]:
    cited = {quoted for item in note.items for quoted in item.evidence}
    plain = (NoteItem("fact", q.text, (q.id,)) for q in note.evidence if q.id not in cited)
    return [*plain, *note.items]


def summary_drafts(
    document: Document, note: Note, stored: SourceFiles, citing: list[str]
) -> dict[str, Draft]:
    """Return drafts of the summary and of any experiment findings, by key.

    The summary links to the pages in `citing`.
    """
    drafts = _finding_drafts(document)
    elsewhere = {fact.evidence for draft in drafts.values() for fact in draft.facts}
    remaining = [item for item in takeaways(note) if item.evidence not in elsewhere]
    items = spread(remaining, _MOST_FACTS)
    drafts["summary"] = Draft(
        title=f"Summary of {document.title}",
        type="source-summary",
        summary=note.context or _opening(items, document.title),
        body=_introduction(document, note, stored),
        facts=tuple(Fact(item.text, item.evidence, _section(item.kind)) for item in items),
        aliases=(document.title,),
        links=tuple(("", target) for target in (*drafts, *citing)),
    )
    return drafts


def _finding_drafts(document: Document) -> dict[str, Draft]:
    drafts = {}
    for heading, page_type in _FINDINGS.items():
        if lines := _findings(document, heading):
            drafts[heading] = Draft(
                title=f"{document.title}: {heading.lower()}",
                type=page_type,
                facts=tuple(Fact(line, (make_evidence("document", line).id,)) for line in lines),
                links=(("", "summary"),),
            )
    return drafts


def _opening(items: list[NoteItem], title: str) -> str:
    """Return the first plain fact, or else the first item, or else the title."""
    for item in items:
        if item.kind == "fact":
            return item.text
    if items:
        return items[0].text
    return title


def _introduction(document: Document, note: Note, stored: SourceFiles) -> str:
    origin = document.origin.replace("`", "'")
    target = stored.raw.removesuffix(".md")
    breaks_a_link = set(target) & set("[]#|^")
    reference = f"`{stored.raw}`" if breaks_a_link else f"[[{target}]]"
    provenance = f"From `{origin}`, kept as {reference}."
    if context := inert(note.context):
        return f"{context}\n\n{provenance}"
    return provenance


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
    is_firm = not openers.isdisjoint(split_line(text)) or _FIRM.search(text)
    return item.kind != "rule" or bool(is_firm and text[0] != ":")


def _key_sentences(text: str) -> list[str]:
    """With no model to judge, the sentences that open sections stand for the rest."""
    found: list[str] = []
    section_leads: list[str] = []
    paragraph_leads: list[str] = []
    fragments: list[str] = []
    is_new_section = True
    for line in read_lines(text):
        if line.kind == "heading":
            is_new_section = True
        elif line.kind in ("prose", "item"):
            said = list(filter(_says_something, split_line(line.text)))
            whole = list(filter(_WHOLE_SENTENCE.search, said))
            fragments += said
            found += whole
            paragraph_leads += whole[:1]
            if is_new_section and whole:
                section_leads += whole[:2]
                is_new_section = False
    if len(fragments) <= _WHOLE:
        return fragments
    # A few for one page, about twenty for five pages, and then one for each further page.
    most = max(_FEW, min(len(text) // 700, 20 + len(text) // 4000, _MOST_FACTS))
    for choice in (section_leads, paragraph_leads, found):
        if len(choice) >= most // 2:
            return spread(choice, most)
    return spread(fragments, most)


def _says_something(sentence: str) -> bool:
    letters = sum(map(str.isalpha, sentence))
    is_long_enough = len(sentence.split()) >= 4 or (not sentence.isascii() and letters >= 8)
    is_markup = sentence.startswith(_MARKUP_STARTS) or sentence.endswith(":")
    if is_markup or sentence.endswith(("?", "？")):
        return False
    return is_long_enough and len(sentence) <= 500 and letters > len(sentence) / 2
