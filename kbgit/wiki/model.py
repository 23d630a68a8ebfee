"""The interface through which features ask a model, without knowing any back end."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

Answer = dict[str, Any]


class BadAnswer(ValueError):
    """Raised by a `check` to have the question asked again, with this message as the reason."""


class Ask(Protocol):
    def __call__(
        self,
        task: str,
        prompt: str,
        schema: Mapping[str, Any],
        check: Callable[[Answer], object] | None = None,
    ) -> Answer:
        """An answer that fits `schema` and passes `check`. `task` names the system prompt."""


TEXT: Mapping[str, Any] = {"type": "string"}


def record(**fields: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of an object with exactly these fields, as structured output requires."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def list_of(item: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}


def one_of(*choices: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(choices)}
