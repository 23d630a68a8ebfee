"""What every back end takes and returns."""

import ipaddress
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

# A model's thinking counts toward this limit, and a high effort can use up all of it.
_MAX_OUTPUT_TOKENS = 16_000
CUT_OFF = "it was cut off before the end; write less"


@dataclass(frozen=True)
class Options:
    """The user's own choices. None of them may come from a project or a vault."""

    model: str = ""
    command: str = ""
    endpoint: str = ""
    timeout: float = 300
    # Dollars for a million tokens. Zero means the built-in price.
    input_price: float = 0
    output_price: float = 0
    provider: str = "anthropic"  # who serves the anthropic back end


@dataclass(frozen=True)
class Call:
    task: str
    system: str
    prompt: str
    schema: Mapping[str, Any]
    was_cut_off: bool = False  # whether an earlier answer to it ran out of tokens

    @property
    def effort(self) -> str:
        return "low" if self.was_cut_off else "medium"

    @property
    def max_tokens(self) -> int:
        if self.was_cut_off:
            return 2 * _MAX_OUTPUT_TOKENS
        return _MAX_OUTPUT_TOKENS

    @property
    def system_with_schema(self) -> str:
        """The system prompt for a server that may not show the schema to the model."""
        return f"{self.system}\n\nAnswer with JSON in this schema:\n{json.dumps(self.schema)}"


@dataclass(frozen=True)
class Reply:
    text: str
    cost: float = 0.0
    # Why the text is unusable. It is not an exception because the call was still paid for.
    problem: str = ""


def own_key() -> str:
    """Return KB_API_KEY, the one credential that goes to whichever endpoint kb is given."""
    return os.environ.get("KB_API_KEY", "").strip()


def is_same_server(url: str, other: str) -> bool:
    """Return True if both addresses have the same scheme, host and port."""
    try:
        return urlsplit(url.strip().lower())[:2] == urlsplit(other.strip().lower())[:2]
    except ValueError:
        return False


def is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
