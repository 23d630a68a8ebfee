"""Drafts with no model: a page for each thing that was stated outright, in the same words."""

import re
from collections.abc import Sequence

from kbgit.features.compile.drafts import Draft, Fact, Verdict
from kbgit.features.compile.editing.beliefs import takes_verdicts
from kbgit.features.compile.editing.ordering import is_older
from kbgit.features.compile.editing.repeats import reminded_rule
from kbgit.features.compile.language.claims import main_claim, words
from kbgit.features.compile.language.headlines import headline, to_the_point
from kbgit.features.compile.language.replies import is_reminder
from kbgit.features.compile.language.reversals import reverses
from kbgit.features.compile.language.topics import refs_for, tags_for
from kbgit.features.compile.offline import cues
from kbgit.features.compile.offline.verdicts import outcome_of, verdict_on
from kbgit.wiki.evidence import Evidence
from kbgit.wiki.note import CHOICE_KINDS, Note, NoteItem
from kbgit.wiki.page import Page, parse_page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import new_page

_TYPES = {
    "decision": "decision",
    "rule": "tenet",
    "correction": "tenet",
    "lesson": "learning",
    "bug-opened": "learning",
    "bug-fixed": "learning",
    "fact": "concept",
    "hypothesis": "hypothesis",
    "outcome": "learning",
}
_CHOICE_TYPES = ("decision", "tenet", "anti-pattern", "pattern", "concept")
_FINDING_KINDS = ("outcome", "lesson", "bug-fixed", "correction", "fact", "abandoned")
_BAN = re.compile(r"(?:never|don['’]?t|do not|avoid|stop)\b", re.I)
# A correction may put a fact right, or say how to work.
_ORDER = re.compile(r"\b(?:use|do|must|should|always|never|only|instead)\b", re.I)
_SYMPTOM = re.compile(
    r"\bcause (?:of|for) (?P<of>.+?) (?:is|was)\b|^(?!it\b|that\b|this\b)(?P<subject>.+) caused by",
    re.I,
)
_FILLER = "root cause found fix fixed issue problem file code change turns instead rather"
_MOST_LINKS = 3


def draft_verbatim(
    snapshot: Snapshot, note: Note, related: Sequence[Page]
) -> tuple[list[Draft], list[Verdict]]:
    """Return a draft for each item that teaches something, and verdicts on the related pages."""
    drafts: list[Draft] = []
    verdicts: list[Verdict] = []
    pages = [page for page in related if page.is_current]
    speakers = {evidence.id: evidence.speaker for evidence in note.evidence}
    for item in note.items:
        fact = Fact(item.text, item.evidence)
        if reminded_rule(item.text, pages):
            continue
        if verdict := _verdict(item, fact, note, pages):
            verdicts.append(verdict)
            if item.kind == "outcome" or verdict.verdict in ("refuted", "confirmed"):
                continue
        # An assistant guesses aloud all the time.
        if item.kind == "hypothesis" and "user" not in map(speakers.get, item.evidence):
            continue
        if draft := _draft(snapshot, note, item, pages):
            drafts.append(draft)
            meta = {"title": draft.title, "type": draft.type, "sources": [note.path]}
            pages.append(parse_page(draft.title, new_page(meta, item.text)))
    return drafts, verdicts


def _draft(snapshot: Snapshot, note: Note, item: NoteItem, pages: list[Page]) -> Draft | None:
    """Return the item's page, or None if it teaches nothing or a later page reverses it."""
    quotes = [quote for quote in note.evidence if quote.id in item.evidence]
    earlier, later = _choices_around(snapshot, item, quotes, pages)
    if any(reverses(main_claim(page), item.text) for page in later):
        return None
    undone = [page.path for page in earlier if reverses(item.text, main_claim(page))]
    page_type = _type(item, reverses_a_page=bool(undone))
    if not page_type or (_only_bears_on_a_page(item, quotes) and not _is_retold(item, note)):
        return None
    return Draft(
        title=headline(item.text),
        type=page_type,
        summary=to_the_point(item.text),
        facts=(Fact(item.text, item.evidence),),
        tags=tags_for(item.text),
        refs=refs_for(item.text, note.files) or _file_of_bug(note, item),
        links=tuple(("", path) for path in _neighbours(item.text, pages) if path not in undone),
        supersedes=tuple(undone),
    )


def _choices_around(
    snapshot: Snapshot, item: NoteItem, quotes: list[Evidence], pages: list[Page]
) -> tuple[list[Page], list[Page]]:
    """Return the pages that could conflict with the item: those said before it, and after."""
    if item.kind not in (*CHOICE_KINDS, "abandoned", "fact"):
        return [], []
    choices = [page for page in pages if page.type in _CHOICE_TYPES]
    later = [page for page in choices if is_older(snapshot, quotes, page)]
    return [page for page in choices if page not in later], later


def _only_bears_on_a_page(item: NoteItem, quotes: list[Evidence]) -> bool:
    """Return True for a bare reminder, verdict or report of a fix, which teaches nothing alone."""
    text = cues.plain(item.text)
    if item.kind == "correction":
        return is_reminder(item.text) and not cues.first_match(cues.CHOICES, text)
    if item.kind == "bug-fixed":
        # With no cause, an assistant's fix is only a report of work done.
        is_persons_fix = cues.FIX.search(text) and all(q.speaker != "assistant" for q in quotes)
        return not (is_persons_fix or cues.CAUSE.search(text) or cues.EXPLANATION.search(text))
    return item.kind == "outcome" and bool(cues.SETTLED.search(text))


def _is_retold(item: NoteItem, note: Note) -> bool:
    """Return True if a model or a person put the item in other words, and so has judged it."""
    quotes = {evidence.id: evidence.text for evidence in note.evidence}
    return item.text != " ".join(quotes.get(found, "") for found in item.evidence)


def _file_of_bug(note: Note, item: NoteItem) -> tuple[str, ...]:
    """Return the file that a bug was in, which is known if its session edited only one."""
    if item.kind in ("lesson", "bug-fixed") and len(note.files) == 1:
        return note.files
    return ()


def _type(item: NoteItem, reverses_a_page: bool) -> str:
    """Return the type of the item's page, or "" if it gets none."""
    if item.kind == "abandoned" and reverses_a_page:
        return "decision"
    if item.kind == "outcome" and outcome_of(item.text) == "worked":
        return "pattern"
    page_type, title = _TYPES.get(item.kind, ""), headline(item.text)
    if page_type == "tenet" and _BAN.match(title):
        return "anti-pattern"
    if item.kind == "correction" and not _ORDER.search(title):
        return "concept"
    return page_type


def _verdict(item: NoteItem, fact: Fact, note: Note, pages: list[Page]) -> Verdict | None:
    for page in pages:
        # "We ruled out the pool" reads as a decision.
        rules_out = item.kind == "decision" and page.type == "hypothesis"
        if item.kind not in _FINDING_KINDS and not rules_out:
            continue
        is_own = page.type != "hypothesis" and note.path in page.sources[:1]
        if takes_verdicts(page) and not is_own and (verdict := verdict_on(page, fact.text)):
            truth = _real_cause(item, note, page) if verdict == "refuted" else None
            return Verdict(page.path, verdict, fact, truth)
    return None


def _real_cause(refutal: NoteItem, note: Note, guess: Page) -> Fact | None:
    """Return the cause that the note gives besides ruling a guess out, if it gives just one."""
    causes = [item for item in note.items if cues.CAUSE.search(cues.plain(item.text))]
    if len(causes) != 1 or causes[0] == refutal:
        return None
    [cause] = causes
    if symptom := _SYMPTOM.search(cause.text):
        # "The root cause of the slow build is..." may be about something else altogether.
        is_on_topic = bool(words(symptom["of"] or symptom["subject"]) & words(guess.body))
    else:
        times = {q.time for q in note.evidence if q.id in (*cause.evidence, *refutal.evidence)}
        is_on_topic = len(times) == 1  # They were said in one message.
    return Fact(cause.text, cause.evidence) if is_on_topic else None


def _neighbours(text: str, pages: list[Page]) -> list[str]:
    """Return the paths of the pages that are plainly on the same subject."""
    said = words(text) - words(_FILLER)

    def closeness(page: Page) -> float:
        known = words(main_claim(page))
        shared = len(said & known)
        return shared / min(len(said), len(known)) if shared >= 2 else 0

    closest = sorted(pages, key=closeness, reverse=True)[:_MOST_LINKS]
    return [page.path for page in closest if closeness(page) >= 0.3]
