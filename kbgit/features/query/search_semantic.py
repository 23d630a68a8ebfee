"""The stages of a search that need a model. Each is skipped, with a note, if it has none."""

import glob
import marshal
import sys
from collections.abc import Callable, Sequence

from kbgit.base.errors import KbError
from kbgit.base.wrapper import tier_of, wrap
from kbgit.index import finder
from kbgit.index.extra import INSTALL_HINT, has_semantic_extra
from kbgit.index.filters import Filters
from kbgit.index.finder import Found
from kbgit.index.index import Index
from kbgit.inject.recall_vault import excerpt
from kbgit.rank.ranking import Query
from kbgit.rank.store import index_file
from kbgit.vault.index import open_index
from kbgit.vault.workspace import Workspace, open_workspace

Note = Callable[[str], None]

_MEANING_WEIGHT = 0.5
# A page that shares no word with the query must be at least this similar.
_LEAST_SIMILARITY = 0.3
_MOST_BY_MEANING = 40
_SEARCH_SECONDS, _WORKER_SECONDS = 20, 300
_RERANKED_LOCALLY, _RERANKED_BY_MODEL = 7, 20
_LOGIT_WEIGHT = 0.05
_QUERY_SIZE = 600


def by_meaning(
    ws: Workspace,
    indexes: Sequence[Index],
    text: str,
    found: list[Found],
    filters: Filters,
    note: Note,
) -> list[Found]:
    """`found` rescored with embeddings, and the pages that only embeddings find."""
    if ws.settings.text("search.embedder") == "off":
        return found
    if not has_semantic_extra():
        note(f"skipped embeddings: {INSTALL_HINT}")
        return found
    near = []
    try:
        for index in indexes:
            first = [item.card["path"] for item in found if item.index is index]
            pages, waiting = _similar(ws, index, text, first, _SEARCH_SECONDS)
            near += [(similarity, index, path, passage) for path, similarity, passage in pages]
            if waiting:
                note(
                    f"{waiting} pages have no embedding yet; the next search or the worker goes on"
                )
    except KbError as error:
        note(f"skipped embeddings: {error.message}")
        return found
    return _blend(found, near, filters)


def _blend(
    found: list[Found], near: list[tuple[float, Index, str, int]], filters: Filters
) -> list[Found]:
    """Mix each page's similarity into its score, and add the nearest pages that words missed."""
    by_key = {item.key: item for item in found}
    scale = max((item.score for item in found), default=1.0)
    for item in found:
        item.score *= 1 - _MEANING_WEIGHT
    room = _MOST_BY_MEANING
    for similarity, index, path, passage in sorted(near, key=lambda row: -row[0]):
        key = (index.file, path)
        is_wanted = key not in by_key and room and similarity >= _LEAST_SIMILARITY
        if is_wanted and (card := finder.allowed_card(index, path, filters)):
            by_key[key], room = Found(index, card, 0.0, "similar in meaning"), room - 1
        if key in by_key:
            by_key[key].score += _MEANING_WEIGHT * scale * max(similarity, 0.0)
            by_key[key].passage = passage
    return list(by_key.values())


def _similar(
    ws: Workspace, index: Index, text: str, first: list[str], seconds: float
) -> tuple[list[tuple[str, float, int]], int]:
    from kbgit.index.embedder import load_embedder
    from kbgit.index.vectors import similar_pages

    embedder = load_embedder(ws.settings.text("search.embedder"))
    return similar_pages(index, embedder, text, first, seconds)


def rerank(ws: Workspace, text: str, query: Query, found: list[Found], note: Note) -> None:
    """Hand the best few pages' scores out again, in a better reader's order."""
    name = ws.settings.text("search.reranker")
    if name == "off" or len(found) < 2:
        return
    reasons = []
    rankers = (_by_model,) if name == "model" else (_by_cross_encoder, _by_model)
    for ranker in rankers:
        try:
            order = ranker(ws, text[:_QUERY_SIZE], query, found)
        except KbError as error:
            reasons.append(error.message)
            continue
        scores = sorted((item.score for item in order), reverse=True)
        for place, (item, score) in enumerate(zip(order, scores, strict=True)):
            item.score = score + (len(order) - place) * 1e-4  # No tie may undo the order.
        return
    note(f"skipped reranking: {', and '.join(reasons)}")


def _by_cross_encoder(ws: Workspace, text: str, query: Query, found: list[Found]) -> list[Found]:
    if not has_semantic_extra():
        raise KbError("the `semantic` extra is not installed")
    from kbgit.index.cross_encoder import load_cross_encoder
    from kbgit.index.vectors import chunk_from

    encoder = load_cross_encoder(ws.settings.text("search.reranker"))

    def merit(item: Found) -> float:
        nearest = chunk_from(item.index.passages(item.card["path"]), item.passage)
        passages, best = item.best_passage(query)
        worded = passages[best]["text"][:_QUERY_SIZE] if passages else ""
        texts = [nearest] if worded in nearest else [nearest, worded]
        logit = max(encoder.score(text, f"{item.card['title']}\n{each}") for each in texts)
        return item.score / (found[0].score or 1) + _LOGIT_WEIGHT * logit

    return sorted(found[:_RERANKED_LOCALLY], key=merit, reverse=True)


def _by_model(ws: Workspace, text: str, query: Query, found: list[Found]) -> list[Found]:
    from kbgit.vault.models import model_for
    from kbgit.wiki.model import list_of, record

    if (model := model_for(ws)) is None:
        raise KbError("no model is configured")
    listed = dict(enumerate(found[:_RERANKED_BY_MODEL], 1))
    blocks = (
        wrap(
            f"{number}. {item.card['title']}\n{excerpt(*item.best_passage(query), size=700)}",
            tier_of(item.card["path"]),
        )
        for number, item in listed.items()
    )
    schema = record(order=list_of({"type": "integer"}))
    chosen = model.ask("rerank", "\n".join((*blocks, f"Query: {text}")), schema)["order"]
    return [listed[number] for number in dict.fromkeys((*chosen, *listed)) if number in listed]


def embed_unattended(ws: Workspace) -> None:
    """For the worker: embed new pages, once a search has shown that embeddings are wanted."""
    if has_semantic_extra() and ws.settings.text("search.embedder") != "off":
        was_used = glob.glob(f"{glob.escape(index_file(ws.places))}.vectors-*")
        if was_used or ws.settings.flag("search.semantic_hook"):
            with open_index(ws, changed=()) as index:
                _similar(ws, index, "Any text.", [], _WORKER_SECONDS)


def _answer_hook() -> None:
    """The prompt hook's child: None if the user has not opted in, else the nearest pages."""
    vault, prompt = marshal.loads(sys.stdin.buffer.read())
    ws, pages = open_workspace(vault), None
    if ws.settings.flag("search.semantic_hook") and ws.settings.text("search.embedder") != "off":
        with open_index(ws, changed=()) as index:
            pages = sorted(_similar(ws, index, prompt, [], 1)[0], key=lambda row: -row[1])[:50]
    sys.stdout.buffer.write(marshal.dumps(pages))


if __name__ == "__main__":
    _answer_hook()
