"""Scores what session notes say again and again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbgit.features.compile.language.claims import without_reason, words
from kbgit.features.compile.language.headlines import to_the_point
from kbgit.features.compile.language.sameness import essence, same_claim
from kbgit.features.upkeep.fixes.outdated import written
from kbgit.vault.related.likeness import Likeness
from kbgit.wiki import ledger
from kbgit.wiki.evidence import Evidence
from kbgit.wiki.note import Note, NoteItem, read_note
from kbgit.wiki.snapshot import Snapshot

# Enough for a page: the user in two sessions, or anyone else in four.
LASTING_SCORE = 2.0
_OTHERS_WEIGHT = 0.5
_LASTING_KINDS = ("decision", "rule", "correction", "lesson", "fact", "hypothesis", "bug-fixed")
_LEAST_ALIKE = 0.4
_FEWEST_WORDS = 2


@dataclass(frozen=True)
class Mention:
    item: NoteItem
    note: Note
    evidence: tuple[Evidence, ...]
    time: float

    @property
    def is_users(self) -> bool:
        return any(evidence.speaker == "user" for evidence in self.evidence)


@dataclass(frozen=True)
class Theme:
    mentions: tuple[Mention, ...]  # oldest first

    @property
    def best(self) -> Mention:
        """The user's fullest words, or else anyone's."""
        return max(reversed(self.mentions), key=lambda m: (m.is_users, len(words(m.item.text))))

    @property
    def last(self) -> Mention:
        """Where the speaker of those words last said it."""
        is_users = self.best.is_users
        return next(m for m in reversed(self.mentions) if m.is_users == is_users)

    @property
    def time(self) -> float:
        return self.last.time

    @property
    def sessions(self) -> dict[str, float]:
        """Each session's weight in the score. One that left several notes still counts once."""
        weights: dict[str, float] = {}
        for mention in sorted(self.mentions, key=lambda mention: mention.is_users):
            session = str(mention.note.meta.get("session") or mention.note.path)
            weights[session] = 1.0 if mention.is_users else _OTHERS_WEIGHT
        return weights

    @property
    def score(self) -> float:
        return sum(self.sessions.values())

    @property
    def evidence(self) -> list[Evidence]:
        found = (e for mention in (*self.mentions, self.best) for e in mention.evidence)
        return list({evidence.id: evidence for evidence in found}.values())


def read_mentions(snapshot: Snapshot) -> list[Mention]:
    """Return every note item that has its evidence, oldest first, except in skipped notes."""
    return sorted(_mentions(snapshot), key=lambda mention: mention.time)


def find_themes(mentions: Sequence[Mention]) -> list[Theme]:
    """Return what two sessions or more have said, the highest score first."""
    by_wording: dict[tuple[str, ...], list[Mention]] = {}
    for mention in mentions:
        if mention.item.kind in _LASTING_KINDS:
            by_wording.setdefault(essence(mention.item.text), []).append(mention)
    themes = []
    for group in _join_same_claims(_join_same_quotes(list(by_wording.values()))):
        theme = Theme(tuple(sorted(group, key=lambda mention: mention.time)))
        if len(theme.sessions) > 1:
            themes.append(theme)
    return sorted(themes, key=lambda theme: (-theme.score, -theme.time))


def _join_same_quotes(groups: list[list[Mention]]) -> list[list[Mention]]:
    """Join the groups that rest on the same sentence, however their notes word it."""
    joined: list[list[Mention]] = []
    by_quote: dict[str, list[Mention]] = {}
    for group in groups:
        quotes = [quote for mention in group for quote in _telling_quotes(mention)]
        earlier = (by_quote[quote] for quote in quotes if quote in by_quote)
        home = next((found for found in earlier if _can_join(found, group)), None)
        if home is None:
            home = []
            joined.append(home)
        home += group
        for quote in quotes:
            by_quote.setdefault(quote, home)
    return joined


def _telling_quotes(mention: Mention) -> list[str]:
    """Return the ids of the quotes that say something alone, as "yes, do that" does not."""
    return [quote.id for quote in mention.evidence if len(words(quote.text)) >= _FEWEST_WORDS]


def _can_join(one: list[Mention], other: list[Mention]) -> bool:
    """Return False if a note has both, since one sentence can make two points."""
    return {m.note.path for m in one}.isdisjoint(m.note.path for m in other)


def _join_same_claims(groups: list[list[Mention]]) -> list[list[Mention]]:
    """Join the groups that make one claim in different words."""
    texts = [to_the_point(group[0].item.text) for group in groups]
    likeness = Likeness([words(without_reason(text)) for text in texts])
    # Each wording is compared with a theme's first, so that a chain cannot drift off the point.
    joined_to: dict[int, int] = {}
    for earlier, later, _ in likeness.pairs(_LEAST_ALIKE):
        first = joined_to.get(earlier, earlier)
        if later not in joined_to and same_claim(texts[first], texts[later]):
            joined_to[later] = first
            groups[first] += groups[later]
    return [group for number, group in enumerate(groups) if number not in joined_to]


def _mentions(snapshot: Snapshot) -> Iterator[Mention]:
    for page in snapshot.pages("sessions/"):
        if ledger.consumed_by(snapshot, page.path) != ledger.SKIPPED:
            note = read_note(page)
            quotes = {evidence.id: evidence for evidence in note.evidence}
            for item in note.items:
                if item.evidence and all(found in quotes for found in item.evidence):
                    cited = tuple(quotes[found] for found in item.evidence)
                    yield Mention(item, note, cited, written(page))
