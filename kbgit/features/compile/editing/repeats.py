"""Records that the user had to say a rule again, which moves it up in the brief and in packs.

A repeat is one more citation. No counter is stored, so merges and rollbacks keep the count right.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from kbgit.features.compile.checks.grounding import ground
from kbgit.features.compile.drafts import Draft, Fact, Verdict
from kbgit.features.compile.editing import statements
from kbgit.features.compile.editing.ordering import cited_quotes, session_of
from kbgit.features.compile.editing.working_copy import WorkingCopy
from kbgit.features.compile.language.claims import main_claim, plain, words
from kbgit.features.compile.language.replies import is_reminder, reminded_of
from kbgit.features.compile.language.reversals import reverses
from kbgit.features.compile.language.sameness import same_claim
from kbgit.wiki.evidence import SAID_AGAIN, Evidence, cite, cited_ids
from kbgit.wiki.markdown import Statement
from kbgit.wiki.note import Note, NoteItem
from kbgit.wiki.page import Page

_RULE_TYPES = ("tenet", "anti-pattern", "process", "pattern", "decision", "learning", "heuristic")


def take_repeats(
    working: WorkingCopy, note: Note, drafts: Sequence[Draft], verdicts: Sequence[Verdict]
) -> tuple[list[Draft], list[Verdict]]:
    """Add each reminder in the note to the rule that it is about, and return what is left to do.

    A model may report a reminder as an update, as a rule that failed, or not at all.
    """
    reminders = _Reminders(working, {quote.id: quote for quote in note.evidence})
    other_drafts = [reminders.take_from_draft(draft) for draft in drafts]
    other_verdicts = [verdict for verdict in verdicts if not reminders.take_verdict(verdict)]
    for item in note.items:
        reminders.take_unreported(item)
    return other_drafts, other_verdicts


class _Reminders:
    """Cites the reminders of one note on their rules, and remembers which it has cited."""

    def __init__(self, working: WorkingCopy, known: Mapping[str, Evidence]) -> None:
        self._working = working
        self._known = known
        self._cited: set[str] = set()

    def take_from_draft(self, draft: Draft) -> Draft:
        """Cite the draft's reminders, and return it with the facts that say something new."""
        working, facts = self._working, []
        for fact in draft.facts:
            if is_repeat(working, draft, fact, self._known):
                page = working.page(working.find(draft.page or draft.title))
                self._cite(page, _users(fact.evidence, self._known))
                is_known = same_claim(fact.text, main_claim(page))
                if is_known or not ground(working.snapshot, fact, self._known):
                    continue
            facts.append(fact)
        return replace(draft, facts=tuple(facts))

    def take_verdict(self, verdict: Verdict) -> bool:
        """If the verdict is only a reminder of a rule, cite it and return True."""
        page = self._working.page(self._working.find(verdict.page))
        quotes = _users(verdict.fact.evidence, self._known)
        if not (_is_rule(page) and is_reminder(_joined(quotes))):
            return False
        self._cite(page, quotes)
        return True

    def take_unreported(self, item: NoteItem) -> None:
        """Cite the item if it is a reminder that no draft or verdict has reported."""
        if self._cited.isdisjoint(item.evidence):
            quotes = _users(item.evidence, self._known)
            related = [self._working.page(path) for path in self._working.related]
            if rule := reminded_rule(_joined(quotes), related):
                self._cite(rule, quotes)

    def _cite(self, rule: Page, quotes: list[Evidence]) -> None:
        cite_again(self._working, rule.path, rule.statements[0], quotes)
        self._cited.update(quote.id for quote in quotes)


def is_repeat(
    working: WorkingCopy, draft: Draft, fact: Fact, known: Mapping[str, Evidence]
) -> bool:
    """Return True if a fact that updates a rule rests on the user's reminder of that rule."""
    if draft.action != "update" or fact.replaces:
        return False
    page = working.page(working.find(draft.page or draft.title))
    said = _joined(_users(fact.evidence, known))
    return _is_rule(page) and is_reminder(said) and not reverses(said, main_claim(page))


def reminded_rule(said: str, pages: Sequence[Page]) -> Page | None:
    """Return the rule that has most of the words of a reminder, or None if there is none."""
    subject = reminded_of(said) if is_reminder(said) else frozenset()

    def shared(page: Page) -> int:
        return len(subject & words(" ".join((page.title, *page.aliases, main_claim(page)))))

    rules = [
        page
        for page in pages
        if _is_rule(page)
        and 2 * shared(page) > len(subject)
        and not reverses(said, main_claim(page))
    ]
    return max(rules, key=lambda page: (shared(page), -len(main_claim(page))), default=None)


def cite_again(
    working: WorkingCopy, path: str, said: Statement, quotes: Sequence[Evidence]
) -> None:
    """Add `quotes` as evidence for a statement that the page already makes."""
    page, data = working.page(path), working.read(path)
    target: Statement | None = said
    if not cited_ids(said.text):
        # A citation would turn a person's statement into one that kb may remove.
        if not _is_rule(page) or said != page.statements[0]:
            return
        quotes = [quote for quote in quotes if quote.speaker == "user"]
        target = _said_again_line(page)
    if target:
        quotes = list(_not_yet_counted(working, page, target, quotes))
        data = statements.add_citations(data, target, quotes)
    elif quotes:
        text = " ".join([SAID_AGAIN, *map(cite, quotes)])
        data = statements.add_statement(data, "Repeated", text)
    if data != working.read(path):
        sources = [quote.source for quote in quotes if quote.source]
        working.put(path, statements.extend_lists(data, {"sources": sources}))


def _said_again_line(page: Page) -> Statement | None:
    """Return the line that collects the reminders of a rule which a person wrote by hand."""
    return next((each for each in page.statements if plain(each.text) == SAID_AGAIN), None)


def _not_yet_counted(
    working: WorkingCopy, page: Page, statement: Statement, quotes: Sequence[Evidence]
) -> Iterator[Evidence]:
    """Leave out what would count a session twice, or cite an assistant's very words again."""
    cited = cited_quotes(working.snapshot, page, statement)
    counted = {
        session_of(working.snapshot, q.source): q.source for q in cited if q.speaker == "user"
    }
    for quote in quotes:
        if quote.speaker != "user":
            if quote.id not in cited_ids(statement.text):
                yield quote
        elif counted.get(session_of(working.snapshot, quote.source), quote.source) == quote.source:
            yield quote


def _is_rule(page: Page) -> bool:
    is_readable = bool(page.statements) and not page.problem
    is_standing = page.is_current and page.status != "open"
    return is_readable and is_standing and page.is_trusted and page.type in _RULE_TYPES


def _users(cited: Sequence[str], known: Mapping[str, Evidence]) -> list[Evidence]:
    """Return those of the cited quotes that are the user's."""
    return [known[found] for found in cited if found in known and known[found].speaker == "user"]


def _joined(quotes: Sequence[Evidence]) -> str:
    return " ".join(quote.text for quote in quotes)
