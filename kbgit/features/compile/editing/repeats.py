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
from kbgit.wiki.note import Note
from kbgit.wiki.page import Page

_RULE_TYPES = ("tenet", "anti-pattern", "process", "pattern", "decision", "learning", "heuristic")


def take_repeats(
    working: WorkingCopy, note: Note, drafts: Sequence[Draft], verdicts: Sequence[Verdict]
) -> tuple[list[Draft], list[Verdict]]:
    """Add each reminder in the note to the rule that it is about, and return what is left to do.

    A model may report a reminder as an update, as a rule that failed, or not at all.
    """
    known = {quote.id: quote for quote in note.evidence}
    placed: set[str] = set()

    def add(page: Page, quotes: list[Evidence]) -> None:
        cite_again(working, page.path, page.statements[0], quotes)
        placed.update(quote.id for quote in quotes)

    other_drafts = []
    for draft in drafts:
        facts = []
        for fact in draft.facts:
            if is_repeat(working, draft, fact, known):
                page = working.page(working.find(draft.page or draft.title))
                add(page, _users(fact.evidence, known))
                if same_claim(fact.text, main_claim(page)) or not ground(
                    working.snapshot, fact, known
                ):
                    continue
            facts.append(fact)
        other_drafts.append(replace(draft, facts=tuple(facts)))

    other_verdicts = []
    for verdict in verdicts:
        page, quotes = (
            working.page(working.find(verdict.page)),
            _users(verdict.fact.evidence, known),
        )
        if _is_rule(page) and is_reminder(_joined(quotes)):
            add(page, quotes)
        else:
            other_verdicts.append(verdict)

    for item in note.items:
        quotes = _users(item.evidence, known)
        if placed.isdisjoint(item.evidence):
            rule = reminded_rule(_joined(quotes), list(map(working.page, working.related)))
            if rule:
                add(rule, quotes)
    return other_drafts, other_verdicts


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
        is_rule = _is_rule(page) and said == page.statements[0]
        quotes = [quote for quote in quotes if is_rule and quote.speaker == "user"]
        target = next((s for s in page.statements if plain(s.text) == SAID_AGAIN), None)
    if target:
        quotes = list(_not_yet_counted(working, page, target, quotes))
        data = statements.add_citations(data, target, quotes)
    elif quotes:
        text = " ".join([SAID_AGAIN, *map(cite, quotes)])
        data = statements.add_statement(data, "Repeated", text)
    if data != working.read(path):
        sources = [quote.source for quote in quotes if quote.source]
        working.put(path, statements.extend_lists(data, {"sources": sources}))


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
    return [known[found] for found in cited if found in known and known[found].speaker == "user"]


def _joined(quotes: Sequence[Evidence]) -> str:
    return " ".join(quote.text for quote in quotes)
