"""Collects the text that a push makes visible, and lays it out for a person to read."""

from collections.abc import Collection, Mapping, Sequence

from kbgit.store.create import template_files
from kbgit.store.message import parse_message
from kbgit.store.repository import Store
from kbgit.store.rewrite import contents
from kbgit.wiki.decoding import decode
from kbgit.wiki.ledger import LEDGER

_MOST_FILES = 40
_MOST_LINES = 40
_THE_REST = "which `kb push --dry-run` shows"

Texts = Mapping[str, tuple[str, ...]]


def new_text(store: Store, outgoing: Sequence[str], tip: str) -> tuple[Texts, tuple[str, ...]]:
    """Return each file's lines that the remote's `tip` lacks, and the commits' messages.

    Every version counts: a line that a later commit removed is published with the history.
    """
    published, template = store.snapshot(tip), template_files()
    lines: dict[str, dict[str, None]] = {}
    messages: list[str] = []  # oldest commit first
    for path, data in contents(store, *outgoing):
        if not path:
            messages[:0] = _lines(parse_message(decode(data))[0])
        elif not path.startswith(LEDGER) and b"\0" not in data:
            known = set(_lines(decode(published.read(path) or template.get(path, b""))))
            fresh = (line for line in _lines(decode(data)) if line not in known)
            lines.setdefault(path, {}).update(dict.fromkeys(fresh))
    texts = {path: tuple(found) for path, found in lines.items() if found}
    return texts, tuple(dict.fromkeys(messages))


def preview_rows(
    paths: Sequence[str],
    deleted: Collection[str],
    texts: Texts,
    messages: Sequence[str],
    *,
    whole: bool,
) -> list[str]:
    """Return each file with its text below it. Unless `whole`, long lists are cut short."""
    # What people said comes first. Sources are long, and packs and settings are bookkeeping.
    ordered = sorted(paths, key=lambda path: not path.startswith(("sessions/", "wiki/")))
    shown = ordered if whole else ordered[:_MOST_FILES]
    rows = []
    for path in shown:
        rows.append(f"  {path} (deleted, but in the history)" if path in deleted else f"  {path}")
        rows += _quoted(texts.get(path, ()), whole)
    if len(shown) < len(ordered):
        rows.append(f"  and {len(ordered) - len(shown)} more files, {_THE_REST}")
    return [*rows, "  commit messages", *_quoted(messages, whole)]


def _quoted(lines: Sequence[str], whole: bool) -> list[str]:
    shown = lines if whole else lines[:_MOST_LINES]
    rows = [f"    | {line}" for line in shown]
    if len(shown) < len(lines):
        rows.append(f"    and {len(lines) - len(shown)} more lines, {_THE_REST}")
    return rows


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip() not in ("", "---")]
