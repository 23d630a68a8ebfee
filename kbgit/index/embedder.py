"""Sentence embeddings from an ONNX model."""

import functools
import os

import numpy as np

from kbgit.index.model_files import ONNX_FILES, load_tokenizer, model_file, running
from kbgit.index.onnx_model import OnnxModel, Vectors

_MOST_TOKENS = 256


class Embedder:
    def __init__(self, model: str) -> None:
        self._tokenizer = load_tokenizer(model, _MOST_TOKENS)
        file = model_file(model, *ONNX_FILES)
        status = os.stat(file)
        self.identity = f"{os.path.realpath(file)} {status.st_size} {status.st_mtime_ns}"
        self._model = OnnxModel(file)

    def embed(self, text: str) -> Vectors:
        """Return the embedding of `text`, as a vector of length 1."""
        output = self._model(self._tokenizer.encode(text))
        vector = output.sum(axis=0) if output.ndim == 2 else output
        return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-9), dtype=np.float32)


@functools.lru_cache(maxsize=1)
def load_embedder(model: str) -> Embedder:
    with running(model):
        embedder = Embedder(model)
        embedder.embed("A trial.")
    return embedder
