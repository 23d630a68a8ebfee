"""Asks the model about many items, and remembers each answer by what it was asked.

That one memory is how a run resumes after a kill, and why a later run sends only what changed.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from kbgit.features.ingest.answer_cache import keep, recall
from kbgit.vault.progress import OnStep, ignore_steps
from kbgit.wiki.model import TEXT, Answer, Ask, list_of, record

_BATCH_CHARS = 24_000
_BATCH_ITEMS = 20  # Keeps the answer, too, well inside the output limit.
_ROUNDS = 3


@dataclass(frozen=True)
class Question:
    text: str
    key: str = ""  # What the answer depends on, if that is less than all of `text`.

    @property
    def cache_key(self) -> str:
        return self.key or self.text


@dataclass
class Interview:
    """Puts questions to the model.

    Without `ask` it gives only remembered answers, and so measures what a run would send.
    """

    folder: str  # where answers are remembered; "" to use none
    ask: Ask | None = None
    progress: Callable[[str], None] = lambda message: None
    on_step: OnStep = ignore_steps
    unanswered: dict[str, int] = field(default_factory=dict)  # task: characters
    skipped: int = 0

    def each(
        self,
        task: str,
        questions: Mapping[str, Question],
        context: str = "",
        **fields: Mapping[str, Any],
    ) -> dict[str, Answer]:
        """Return an answer with `fields` for each question that has one, by name."""
        answers = self._remembered(task, questions)
        if self.ask:
            schema = record(answers=list_of(record(id=TEXT, **fields)))
            for _ in range(_ROUNDS):  # A question that the model skips is asked again.
                self._ask_missing(task, questions, answers, context, schema)
        for name in questions.keys() - answers.keys():
            self.skipped += 1
            self.unanswered[task] = self.unanswered.get(task, 0) + len(questions[name].text)
        return {name: answers[name] for name in questions if name in answers}

    def _remembered(self, task: str, questions: Mapping[str, Question]) -> dict[str, Answer]:
        if not self.folder:
            return {}
        found = {name: recall(self.folder, task, q.cache_key) for name, q in questions.items()}
        return {name: answer for name, answer in found.items() if answer}

    def _ask_missing(
        self,
        task: str,
        questions: Mapping[str, Question],
        answers: dict[str, Answer],
        context: str,
        schema: Mapping[str, Any],
    ) -> None:
        """Ask, in batches, the questions that `answers` lacks, and add what the model says."""
        missing = {name: q.text for name, q in questions.items() if name not in answers}
        for batch in _batches(missing):
            self.progress(f"{task}: {len(answers)} of {len(questions)} done")
            self.on_step("Asking the model", len(answers), len(questions))
            for name, answer in self._ask(task, context, batch, schema):
                keep(self.folder, task, questions[name].cache_key, answer)
                answers[name] = answer
            self.on_step("Asking the model", len(answers), len(questions))

    def _ask(
        self, task: str, context: str, batch: dict[str, str], schema: Mapping[str, Any]
    ) -> Iterator[tuple[str, Answer]]:
        names = {str(number): name for number, name in enumerate(batch, 1)}

        def check(reply: Answer) -> None:
            if not any(answer["id"] in names for answer in reply["answers"]):
                raise ValueError(f"give one answer for each of the ids {', '.join(names)}")

        items = (
            f'<item id="{number}">\n{batch[name].replace("</item", "< /item")}\n</item>'
            for number, name in names.items()
        )
        assert self.ask
        reply = self.ask(task, "\n\n".join(filter(None, [context, *items])), schema, check)
        return ((names[a["id"]], a) for a in reply["answers"] if a["id"] in names)


def _batches(texts: Mapping[str, str]) -> Iterator[dict[str, str]]:
    batch: dict[str, str] = {}
    size = 0
    for name, text in texts.items():
        if batch and (size + len(text) > _BATCH_CHARS or len(batch) == _BATCH_ITEMS):
            yield batch
            batch, size = {}, 0
        batch[name] = text
        size += len(text)
    if batch:
        yield batch
