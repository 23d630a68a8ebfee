"""A model's answers on disk, filed by what was asked, so that none is paid for twice."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from typing import Any

from kbgit.base.files import read_bytes, write_atomic
from kbgit.wiki.model import Answer, Ask


def recall(folder: str, task: str, question: str) -> Answer | None:
    """Return the answer that was kept for this question, or None."""
    try:
        answer = json.loads(read_bytes(_file(folder, task, question)) or b"")
    except ValueError:
        return None
    return answer if isinstance(answer, dict) else None


def keep(folder: str, task: str, question: str, answer: Answer) -> None:
    write_atomic(_file(folder, task, question), json.dumps(answer).encode())


def remembering(ask: Ask, folder: str) -> Ask:
    """Return a version of `ask` that keeps its answers in `folder` and reuses them."""

    def ask_once(
        task: str,
        prompt: str,
        schema: Mapping[str, Any],
        check: Callable[[Answer], object] | None = None,
    ) -> Answer:
        question = json.dumps([prompt, schema])
        answer = recall(folder, task, question)
        if answer is None:
            answer = ask(task, prompt, schema, check)
            keep(folder, task, question, answer)
        return answer

    return ask_once


def _file(folder: str, task: str, question: str) -> str:
    digest = hashlib.sha256(question.encode(errors="replace")).hexdigest()
    return os.path.join(folder, f"{task}-{digest[:24]}.json")
