"""A cross-encoder, from ONNX or from the safetensors weights of a BERT classifier.

Rerankers are often published without an ONNX export, and BERT's forward pass is short enough in
numpy to spare the install of torch.
"""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from kbgit.base.errors import KbError
from kbgit.index.model_files import load_tokenizer, model_file, running
from kbgit.index.onnx_model import OnnxModel, Vectors

_LONGEST = 256


class _Bert:
    def __init__(self, file: str, config: dict[str, Any]) -> None:
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise KbError(f"{file} is not a BERT model", "choose one with an ONNX export")
        self._config = config
        self._weights = {
            name.removeprefix("bert."): np.asarray(array, dtype=np.float32)
            for name, array in load_file(file).items()
        }

    def __call__(self, encoding: Any) -> Vectors:
        x = (
            self._weights["embeddings.word_embeddings.weight"][encoding.ids]
            + self._weights["embeddings.position_embeddings.weight"][: len(encoding.ids)]
            + self._weights["embeddings.token_type_embeddings.weight"][encoding.type_ids]
        )
        x = self._norm("embeddings.LayerNorm", x)
        layers = self._config["num_hidden_layers"]
        for number in range(layers):
            # The classifier reads only the first token, so the last layer computes no other.
            x = self._layer(f"encoder.layer.{number}", x[:1] if number == layers - 1 else x, x)
        return self._dense("classifier", np.tanh(self._dense("pooler.dense", x[0])))

    def _layer(self, name: str, x: Vectors, context: Vectors) -> Vectors:
        def heads(part: str, rows: Vectors) -> Vectors:
            projected = self._dense(f"{name}.attention.self.{part}", rows)
            split = projected.reshape(len(rows), self._config["num_attention_heads"], -1)
            return split.transpose(1, 0, 2)

        query, key, value = heads("query", x), heads("key", context), heads("value", context)
        scores = query @ key.transpose(0, 2, 1) * query.shape[-1] ** -0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed = (shares @ value / shares.sum(axis=-1, keepdims=True)).transpose(1, 0, 2)
        x = x + self._dense(f"{name}.attention.output.dense", mixed.reshape(x.shape))
        x = self._norm(f"{name}.attention.output.LayerNorm", x)
        wide = self._dense(f"{name}.intermediate.dense", x)
        wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))  # GELU
        return self._norm(f"{name}.output.LayerNorm", x + self._dense(f"{name}.output.dense", wide))

    def _dense(self, name: str, x: Vectors) -> Vectors:
        return x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, name: str, x: Vectors) -> Vectors:
        x = x - x.mean(axis=-1, keepdims=True)
        x /= np.sqrt((x * x).mean(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        x *= self._weights[f"{name}.weight"]
        return np.asarray(x + self._weights[f"{name}.bias"])


class CrossEncoder:
    def __init__(self, model: str) -> None:
        file = model_file(model, "model.safetensors", "onnx/model.onnx", "model.onnx")
        self._model: Callable[[Any], Vectors]
        if file.endswith(".onnx"):
            self._model = OnnxModel(file)
        else:
            self._model = _Bert(
                file, json.loads(Path(model_file(model, "config.json")).read_bytes())
            )
        self._tokenizer = load_tokenizer(model, _LONGEST)

    def score(self, query: str, text: str) -> float:
        """A logit: above 0, the text is more likely than not to answer the query."""
        return float(self._model(self._tokenizer.encode((query, text)))[-1])


@functools.lru_cache(maxsize=1)
def load_cross_encoder(model: str) -> CrossEncoder:
    with running(model):
        encoder = CrossEncoder(model)
        encoder.score("A", "trial.")
    return encoder
