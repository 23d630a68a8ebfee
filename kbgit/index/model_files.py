"""Finds a model's files in a folder, or fetches them once from the Hugging Face hub."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from kbgit.base import local_files
from kbgit.base.errors import KbError
from kbgit.base.files import write_atomic
from kbgit.base.paths import cache_home

# Where a model may keep its ONNX export, the smallest first.
ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")

_ANSWER_SECONDS = 5
_DOWNLOAD_SECONDS = 120
_RETRY_SECONDS = 600


def model_file(model: str, *choices: str) -> str:
    """Return the path of the first of `choices` that the model has."""
    folder = os.path.expanduser(model)
    # A hub name can look like a relative path, and a project must not be able to supply a model.
    if os.path.isabs(folder):
        for name in choices:
            if os.path.isfile(path := os.path.join(folder, name)):
                return path
        raise KbError(f"{folder} has no {choices[0]}", "correct the folder with `kb config`")
    return _from_hub(model, choices)


def _from_hub(model: str, choices: tuple[str, ...]) -> str:
    """Return the file from the hub's cache, or download it.

    After a failure the hub is left alone for a while, or every search would wait for it.
    """
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    for name in choices:
        # `hf_hub_download` calls the hub even when it is told to use only local files.
        with suppress(OSError, ValueError):
            if isinstance(cached := try_to_load_from_cache(model, name), str):
                return cached
    marker = os.path.join(
        cache_home(), local_files.UNREACHABLE_MODELS, model.replace("/", "--")[:100]
    )
    has_failed = os.path.exists(marker) and time.time() - os.path.getmtime(marker) < _RETRY_SECONDS
    if not (has_failed or constants.HF_HUB_OFFLINE):
        chosen = _within(_ANSWER_SECONDS, lambda: _first_on_hub(model, choices))
        if chosen and (file := _within(_DOWNLOAD_SECONDS, lambda: hf_hub_download(model, chosen))):
            return file
        with suppress(OSError):
            write_atomic(marker, b"")
    problem = f"cannot fetch {model} from the hub, or it has no {choices[-1]}"
    raise KbError(problem, "name a folder with `kb config`")


def _first_on_hub(model: str, choices: tuple[str, ...]) -> str:
    from huggingface_hub import file_exists

    return next((name for name in choices if file_exists(model, name)), "")


def _within(seconds: float, call: Callable[[], object]) -> str:
    """Return the result of `call`, or "" if it fails or is late. The hub's client may hang."""
    results = []

    def run() -> None:
        with suppress(Exception):  # The client lets several libraries' errors through.
            results.append(str(call()))

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    return results[0] if results else ""


def load_tokenizer(model: str, longest: int) -> Any:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(model_file(model, "tokenizer.json"))
    tokenizer.padding = None
    tokenizer.truncation = Truncation(longest)
    return tokenizer.compile()


@contextmanager
def running(model: str) -> Iterator[None]:
    """Turn whatever the runtimes raise for a damaged or unsuitable model into a KbError."""
    try:
        yield
    except KbError:
        raise
    except Exception as error:
        reason = str(error).partition("\n")[0][:200]
        raise KbError(f"cannot run {model}: {reason}", "choose another with `kb config`") from None
