"""Whether the `semantic` extra is installed, found out without importing it."""

from importlib.util import find_spec

INSTALL_HINT = "they need the `semantic` extra, kbgit[semantic]"


def has_semantic_extra() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))
