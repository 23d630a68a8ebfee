"""How near pages are in meaning. With no embeddings to be had, nothing is near."""

from contextlib import suppress

from kbgit.base.errors import KbError
from kbgit.index.extra import has_semantic_extra
from kbgit.index.index import Index
from kbgit.vault.index import open_index
from kbgit.vault.workspace import Workspace

# For embedding pages that have no vector yet. The worker does the rest.
_SECONDS = 10


def similar_to_text(ws: Workspace, index: Index, text: str) -> dict[str, float]:
    """Return each page's similarity to the text."""
    if model := _embedding_model(ws):
        from kbgit.index.embedder import load_embedder
        from kbgit.index.vectors import similar_pages

        with suppress(KbError):
            found, _ = similar_pages(index, load_embedder(model), text, (), _SECONDS)
            return {path: similarity for path, similarity, _ in found}
    return {}


def similar_pairs(ws: Workspace) -> dict[tuple[str, str], float]:
    """Return each page paired with its few nearest, and the similarity of each pair."""
    if model := _embedding_model(ws):
        from kbgit.index.embedder import load_embedder
        from kbgit.index.vectors import nearest_pairs

        with suppress(KbError), open_index(ws) as index:
            return nearest_pairs(index, load_embedder(model), _SECONDS)
    return {}


def _embedding_model(ws: Workspace) -> str:
    model = ws.settings.text("search.embedder")
    return model if model != "off" and has_semantic_extra() else ""
