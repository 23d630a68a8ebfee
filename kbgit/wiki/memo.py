"""Turns a few stated words into a new page, or an addition to the page of that title."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

from kbgit.base.errors import UsageError
from kbgit.base.repositories import differ
from kbgit.wiki import clock
from kbgit.wiki.folders import are_apart
from kbgit.wiki.links import fold
from kbgit.wiki.names import file_name, slug
from kbgit.wiki.page import DEFAULT_TYPE, WIKI, Page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import new_page, set_body, set_meta

_TITLE_CHARS = 80
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|(?<=[。！？])|\n")
_TYPE_CUES = (
    ("anti-pattern", re.compile(r"(?i)(avoid|don['’]t|do not)\b")),
    ("tenet", re.compile(r"(?i)(we |i )?(always|never|prefer)\b|.*\bmust\b")),
    ("decision", re.compile(r"(?i)use\b|decision\b|.*\b(decided|chose|we use|we['’]ll use)\b")),
)


@dataclass(frozen=True)
class Memo:
    text: str
    title: str = ""
    type: str = ""
    tags: tuple[str, ...] = ()
    refs: tuple[str, ...] = ()
    pinned: bool = False
    speaker: str = "user"
    triggers: Mapping[str, list[str]] = field(default_factory=dict)  # by property
    repositories: tuple[str, ...] = ()  # the marks that the writer's repository is known by


def write_memo(snapshot: Snapshot, memo: Memo) -> tuple[str, bytes]:
    """Return the path and the content of the page that holds the memo."""
    _check_type(snapshot, memo.type)
    text = memo.text.replace("\r\n", "\n").strip()
    title = " ".join(memo.title.split()) or _title_from(text)
    if existing := _page_titled(snapshot, title, memo):
        return existing.path, _added(snapshot.read(existing.path) or b"", existing, memo, text)
    guessed = guess_type(text)
    if guessed not in snapshot.schema.types:
        guessed = DEFAULT_TYPE
    meta = {
        "title": title,
        "type": memo.type or guessed,
        "tags": _tags(memo),
        "pinned": memo.pinned or None,
        "stated_by": memo.speaker,
        "created": clock.now(),
        "updated": clock.now(),
        "refs": list(dict.fromkeys(memo.refs)),
        **memo.triggers,
    }
    return file_name(title, snapshot.paths), new_page(meta, text)


def guess_type(text: str) -> str:
    """Return the page type that the text's wording suggests."""
    return next((name for name, cue in _TYPE_CUES if cue.match(text.strip())), "learning")


def _check_type(snapshot: Snapshot, name: str) -> None:
    types = snapshot.schema.writable_types
    if name and name not in types:
        hint = f"use one of {', '.join(types)}"
        if close := get_close_matches(name, types, 1):
            hint = f"did you mean {close[0]}?"
        if name in snapshot.schema.types:
            raise UsageError(f"{name} is only for pages that ingest makes of code", hint)
        raise UsageError(f"{name} is not a page type", hint)


def _title_from(text: str) -> str:
    sentence = _SENTENCE_END.split(text, maxsplit=1)[0]
    plain = re.sub(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1", sentence[: _TITLE_CHARS * 4])
    title = " ".join(plain.lstrip("#>-* ").replace("`", "").split()).rstrip(".。:")
    if len(title) > _TITLE_CHARS:
        title = (title[:_TITLE_CHARS].rpartition(" ")[0] or title[:_TITLE_CHARS]) + "…"
    return title or "Note"


def _page_titled(snapshot: Snapshot, title: str, memo: Memo) -> Page | None:
    """Return the current page with this title that the memo may be added to, if there is one."""
    stem = WIKI + slug(title)  # Names come from titles, so few pages need to be read.
    for path in sorted(p for p in snapshot.paths if p.startswith(stem) and p.endswith(".md")):
        page = snapshot.page(path)
        # An agent's words must not borrow the authority of a person's page, nor the reverse.
        same_voice = page.is_trusted == (memo.speaker == "user")
        is_apart = are_apart(page.applies_to, memo.triggers.get("applies_to", ()))
        same_scope = not is_apart and not differ(page.repositories, memo.repositories)
        if page.value("title") == title and page.is_current and same_scope and same_voice:
            return page
    return None


def _added(data: bytes, page: Page, memo: Memo, text: str) -> bytes:
    """Return the page with whatever it lacks of the memo's text and properties."""
    updates = {
        "type": memo.type or page.type,
        "tags": list(dict.fromkeys((*page.tags, *_tags(memo)))),
        "refs": list(dict.fromkeys((*page.refs, *memo.refs))),
        "pinned": page.pinned or memo.pinned,
    }
    stored = {"type": page.type, "tags": [*page.tags], "refs": [*page.refs], "pinned": page.pinned}
    for name, values in memo.triggers.items():
        stored[name] = list(page.values(name))
        updates[name] = list(dict.fromkeys((*page.values(name), *values)))
    edited = set_meta(data, {key: value for key, value in updates.items() if value != stored[key]})
    if f"\n{fold(text)}\n" not in f"\n{fold(page.body)}\n":
        edited = set_body(edited, f"{page.body.rstrip()}\n\n{text}")
    return data if edited == data else set_meta(edited, {"updated": clock.now()})


def _tags(memo: Memo) -> list[str]:
    parts = (part.strip().lstrip("#") for tag in memo.tags for part in tag.split(","))
    return list(dict.fromkeys("-".join(part.split()) for part in parts if part))
