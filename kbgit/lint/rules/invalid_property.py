"""A property that kb reads has a value of the wrong kind.

kb ignores such a value: `pinned: maybe` pins nothing. Other properties may hold anything.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime

from kbgit.lint.finding import WARNING, Finding
from kbgit.lint.scope import Rule, Scope
from kbgit.wiki.frontmatter import as_list
from kbgit.wiki.page import NOT_CURRENT
from kbgit.wiki.triggers import TRIGGERS

_STATUSES = sorted({"active", "open", "confirmed", *NOT_CURRENT})
_FLAGS = ("true", "false", "yes", "no", "on", "off", "1", "0")
_SPEAKERS = ("user", "assistant", "tool", "document", "web")
_OUTSIDE = re.compile(r"[/~]|[A-Za-z]:[\\/]|\.\./")

_Kind = tuple[str, Callable[[object], bool]]


def _one_of(choices: tuple[str, ...] | list[str]) -> Callable[[object], bool]:
    return lambda value: isinstance(value, str) and value.strip().lower() in choices


def _is_list(value: object) -> bool:
    # A list within a list is an unquoted link, which has a rule of its own.
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, dict) for item in items)


def _is_date(value: object) -> bool:
    try:
        datetime.fromisoformat(str(value).strip())
    except ValueError:
        return False
    return True


def _is_refs(value: object) -> bool:
    return _is_list(value) and not any(_OUTSIDE.match(ref) for ref in as_list(value))


def _is_links(value: object) -> bool:
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, list) or str(item).strip().startswith("[[") for item in items)


_LINKS: _Kind = ('links in quotes, such as "[[page]]"', _is_links)
_KINDS: dict[str, _Kind] = {
    "summary": ("text", lambda value: isinstance(value, str)),
    "status": (f"one of {', '.join(_STATUSES)}", _one_of(_STATUSES)),
    "stated_by": (f"one of {', '.join(_SPEAKERS)}", _one_of(_SPEAKERS)),
    "refs": ("a list of paths inside the code repository", _is_refs),
    **dict.fromkeys(("pinned", "disputed", "guard"), ("true or false", _one_of(_FLAGS))),
    **dict.fromkeys(("tags", "aliases", "questions", "sources", "anchors"), ("a list", _is_list)),
    **dict.fromkeys(TRIGGERS, ("a list of texts, in quotes if they hold a colon", _is_list)),
    **dict.fromkeys(("created", "updated", "verified"), ("a date such as 2026-03-01", _is_date)),
}


def check(scope: Scope) -> Iterator[Finding]:
    kinds = {**_KINDS, **dict.fromkeys(scope.snapshot.schema.links, _LINKS)}
    for page in scope.readable_pages:
        for key, value in page.meta.items():
            if key in kinds and value not in ("", "null", "~") and not kinds[key][1](value):
                message = f"has a value for `{key}` that kb cannot use"
                yield Finding(page.path, page.line_of(key), message, f"write {kinds[key][0]}", key)


RULE = Rule("invalid-property", WARNING, __doc__, check, page_format=True)
