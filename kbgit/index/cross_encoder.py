"""Scores how well a text answers a query, with an ONNX cross-encoder."""

import functools

from kbgit.index.model_files import ONNX_FILES, load_tokenizer, model_file, running
from kbgit.index.onnx_model import OnnxModel

_MOST_TOKENS = 256


class CrossEncoder:
    def __init__(self, model: str) -> None:
        self._model = OnnxModel(model_file(model, *ONNX_FILES))
        self._tokenizer = load_tokenizer(model, _MOST_TOKENS)

    def score(self, query: str, text: str) -> float:
        """Return a logit: above 0, the text is more likely than not to answer the query."""
        return float(self._model(self._tokenizer.encode((query, text)))[-1])


@functools.lru_cache(maxsize=1)
def load_cross_encoder(model: str) -> CrossEncoder:
    """Load a model by its hub name or folder. Raise KbError if it cannot be fetched or run."""
    with running(model):
        encoder = CrossEncoder(model)
        encoder.score("A", "trial.")
    return encoder
