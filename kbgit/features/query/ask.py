"""Answers a question from the vault, with citations that are checked."""

from dataclasses import dataclass, replace
from itertools import groupby

from kbgit.base.errors import Rejected, UsageError
from kbgit.base.verdicts import contradiction, label
from kbgit.base.wrapper import CURATED, wrap
from kbgit.features.query.answer import Answered, Reading, answer
from kbgit.features.query.answer_page import already_filed, qa_page
from kbgit.features.query.search import Preset, Searcher, open_searcher
from kbgit.features.query.search_results import (
    Hit,
    disputed_label,
    labels,
    speaker_label,
    vault_label,
)
from kbgit.index.filters import Filters
from kbgit.index.finder import Found
from kbgit.inject import relevance, usage
from kbgit.inject.recall_vault import PERSONAL, excerpt
from kbgit.privacy.screen import screened
from kbgit.rank.ranking import Query
from kbgit.rank.store import storable
from kbgit.rank.terms import ends_of
from kbgit.vault.models import Model, model_for
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.page import NOT_CURRENT, WIKI
from kbgit.wiki.snapshot import Snapshot

UNKNOWN = "The vault does not know."

_PAGES = Preset(20, linked=True, embeddings=True, rerank=False)
# The best pages are always read. Short ones leave room for more, up to this many characters.
_BEST_PAGES, _ROOM = 8, 12_000
_QUESTION_SIZE = 4000
_READING_SIZE = 5000
_OFFLINE_PASSAGES = 3


@dataclass(frozen=True)
class Citation:
    path: str
    title: str
    tier: str
    vault: str
    state: str
    status: str
    disputed: bool
    start_line: int
    end_line: int
    quote: str


@dataclass(frozen=True)
class Reply:
    answer: str  # each [n] in it is the nth citation
    known: bool
    citations: tuple[Citation, ...] = ()
    warnings: tuple[str, ...] = ()
    model: str = ""  # "" offline, where the answer is the passages themselves
    cost: float = 0.0
    outcome: Outcome | None = None  # of filing the answer as a page
    refused: tuple[str, ...] = ()  # claims left out because no page has the quote that they cite

    def text(self) -> str:
        cited = [
            f"[{number}] {c.path}:{c.start_line}  {c.title}"
            + labels(
                c.status,
                disputed_label(c.disputed),
                c.state,
                c.tier,
                vault_label(c.vault),
            )
            for number, c in enumerate(self.citations, 1)
        ]
        warnings = [f"warning: {warning}" for warning in self.warnings]
        return "\n\n".join(filter(None, (self.answer, "\n".join(cited), "\n".join(warnings))))

    def to_context_string(self) -> str:
        return wrap(self.text(), max((c.tier for c in self.citations), default=CURATED))


def ask(ws: Workspace, question: str, *, save: bool = True, dry_run: bool = False) -> Reply:
    """With no model, the reply is the best passages. A new insight is filed as a `qa` page."""
    question = " ".join(storable(ends_of(screened(question), _QUESTION_SIZE)).split())
    if not question:
        raise UsageError("the question is empty", "put it in quotes after `kb ask`")
    model = model_for(ws)
    with open_searcher(ws) as searcher:
        query, found = searcher.find(question, Filters(), _PAGES)
        pairs = [
            (item, hit)
            for item, hit in zip(found, searcher.hits(query, found), strict=True)
            if (hit.type, hit.status) != ("qa", "retired")  # It fell with what it was made from.
        ]
        if model is None:
            return _offline_reply(searcher, question, query, pairs[:_BEST_PAGES])
        readings = _readings(query, pairs)
        hits = {_label(hit): hit for _, hit in pairs[: len(readings)]}
    answered = answer(model.ask, question, readings) if readings else Answered(())
    reply = _reply(answered, hits, model)
    cited = {hits[claim.label] for claim in answered.claims}
    _record_usage(ws, sorted(cited))
    if not (save and answered.title):
        return reply
    try:
        outcome = _file_answer(ws, question[:500], answered, hits, model, dry_run)
    except Rejected as error:
        return replace(reply, warnings=(*reply.warnings, f"the answer was not filed: {error}"))
    if not outcome.pages:
        return reply
    return replace(reply, outcome=outcome)


def _file_answer(
    ws: Workspace, asked: str, answered: Answered, hits: dict[str, Hit], model: Model, dry_run: bool
) -> Outcome:
    """Write the answer as a page, unless one has it already. Raise Rejected if it may not be."""
    cited = {claim.label: hits[claim.label] for claim in answered.claims}
    if obstacle := _obstacle(ws, list(cited.values())):
        raise Rejected(obstacle)
    paths = {name: hit.path for name, hit in cited.items()}
    seen = [hit.path for hit in hits.values()]

    def plan(head: Snapshot) -> Change:
        edits = {}
        if not already_filed(head, seen, asked, answered.title):
            path, data = qa_page(head, asked, answered, paths, model.name)
            edits[path] = data
        reason = f"Answer: {answered.title}"
        return Change("ask", reason, head.commit, edits, model=model.name, cost=model.cost)

    return write(ws, plan, dry_run)


def _record_usage(ws: Workspace, cited: list[Hit]) -> None:
    own = [hit.path for hit in cited if hit.vault != PERSONAL or ws.is_personal]
    usage.record(ws.places, usage.OPENED, own, why="ask")


def _label(hit: Hit) -> str:
    name = hit.path.removeprefix(WIKI).removesuffix(".md")
    return f"{PERSONAL}:{name}" if hit.vault == PERSONAL else name


def _readings(query: Query, pairs: list[tuple[Found, Hit]]) -> list[Reading]:
    """Return what the model is given of the first pages."""
    readings: list[Reading] = []
    size = 0
    for item, hit in pairs:
        reading = _reading(query, item, hit)
        size += len(reading.text)
        if len(readings) >= _BEST_PAGES and size > _ROOM:
            break
        readings.append(reading)
    return readings


def _reading(query: Query, item: Found, hit: Hit) -> Reading:
    """Return as much of the page as the model is given, around its best passage."""
    passages, best = item.best_passage(query)
    chosen, room = [], _READING_SIZE
    for at in sorted(range(len(passages)), key=lambda at: abs(at - best)):
        if (room := room - len(passages[at]["text"])) < 0:
            break
        chosen.append(at)
    kept = [passages[at] for at in sorted(chosen)]
    texts = []
    for heading, under in groupby(kept, lambda passage: passage["heading"]):
        for number, passage in enumerate(under):
            lead = f"## {heading}\n" if heading and not number else ""
            texts.append((passage["start_line"], passage["end_line"], lead + passage["text"]))
    if line := _instead_of_page(hit):
        texts = [(hit.start_line, hit.end_line, line)]
    speaker = speaker_label(hit.stated_by)
    remarks = labels(hit.type, hit.status, disputed_label(hit.disputed), hit.state, speaker)
    return Reading(_label(hit), hit.path, hit.title, remarks, tuple(texts))


def _instead_of_page(hit: Hit) -> str:
    """Return what stands for a contradicted page, or "" for any other."""
    line = contradiction(hit.state)
    return f"{hit.path} is out of date: {line}." if line else ""


def _offline_reply(
    searcher: Searcher, question: str, query: Query, pairs: list[tuple[Found, Hit]]
) -> Reply:
    """Offline nothing can judge an answer, so a page must hold much of the question's words."""
    asked = relevance.Sentence(searcher.pages.analyzer, question)
    good = {
        hit.path
        for item, hit in pairs
        if item.match and relevance.answers(query, asked, item.match)
    }
    for item, hit in reversed(pairs):  # A successor is listed before the page that it replaces.
        if hit.path in good:
            good.update(card["path"] for card in item.index.successors(hit.path))
    citations = []
    for item, hit in pairs:
        if hit.path in good:
            passage = excerpt(*item.best_passage(query), size=600)
            quote = _instead_of_page(hit) or passage or hit.title
            citations.append(_citation(hit, hit.start_line, hit.end_line, quote))
    citations = citations[:_OFFLINE_PASSAGES]
    text = "\n\n".join(f"{c.quote} [{number}]" for number, c in enumerate(citations, 1))
    return Reply(text or UNKNOWN, bool(citations), tuple(citations), _warnings(citations))


def _reply(answered: Answered, hits: dict[str, Hit], model: Model) -> Reply:
    cited = [_citation(hits[c.label], c.start_line, c.end_line, c.quote) for c in answered.claims]
    citations = list(dict.fromkeys(cited))
    sentences = (
        f"{claim.text} [{citations.index(citation) + 1}]"
        for claim, citation in zip(answered.claims, cited, strict=True)
    )
    warnings = _warnings(citations)
    if answered.dropped:
        count = len(answered.dropped)
        warnings += (f"claims dropped for citing what the vault does not say: {count}",)
    text = " ".join(sentences) or UNKNOWN
    reply = Reply(text, bool(citations), tuple(citations), warnings, model.name, model.cost)
    return replace(reply, refused=tuple(map(screened, answered.dropped)))


def _citation(hit: Hit, start: int, end: int, quote: str) -> Citation:
    return Citation(
        hit.path,
        hit.title,
        hit.tier,
        hit.vault,
        hit.state,
        hit.status,
        hit.disputed,
        start,
        end,
        quote,
    )


def _doubt(cited: Hit | Citation) -> str:
    retired = cited.status if cited.status in NOT_CURRENT else ""
    return label(cited.state) or retired or disputed_label(cited.disputed)


def _warnings(citations: list[Citation]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f"{c.path} is {_doubt(c)}" for c in citations if _doubt(c)))


def _obstacle(ws: Workspace, cited: list[Hit]) -> str:
    """Why an answer that rests on these pages must not become a page itself."""
    if ws.stands_in_for:
        return "this project has no vault, and `kb init` makes one"
    if not ws.is_personal and any(hit.vault == PERSONAL for hit in cited):
        return "it draws on personal pages, and this vault may be shared"
    if any(map(_doubt, cited)):
        return "it rests on a page that is out of date or disputed"
    return ""
