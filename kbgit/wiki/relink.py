"""Keeps links whole when files move or go."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from urllib.parse import quote, unquote

from kbgit.wiki.decoding import decode
from kbgit.wiki.links import fold
from kbgit.wiki.markdown import Link
from kbgit.wiki.page import UNTRUSTED_FOLDERS, Page, page_name, parse_page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import encode_like, set_body, set_meta


def retargeted(link: Link, target: str) -> str:
    """The link's markup, pointing at `target` instead."""
    fragment = f"#^{link.block}" if link.block else f"#{link.heading}" if link.heading else ""
    bang = "!" if link.embed else ""
    if link.raw.endswith("]]"):
        bar = "\\|" if link.in_table or "\\|" in link.raw else "|"
        return f"{bang}[[{target}{fragment}{bar + link.text if link.text else ''}]]"
    if link.target.lower().endswith(".md") and not target.endswith(".md"):
        target += ".md"
    text = link.text or link.raw.lstrip("![").partition("]")[0]
    return f"{bang}[{text}]({quote(target + fragment, safe='/#^')})"


def rewrite_links(data: bytes, replace: Callable[[Link], str | None]) -> bytes:
    """Put `replace(link)` for each link; None keeps it. "" also drops it from a property."""
    page = parse_page("", data)
    body = page.body.encode()
    in_properties: dict[str, dict[str, str]] = {}
    untouched_before = len(body)
    for link in reversed(page.links):
        markup = replace(link)
        end = link.offset + len(link.raw.encode())
        if markup is None or markup == link.raw:
            continue
        if link.offset < 0:
            in_properties.setdefault(link.type, {})[link.raw] = markup
        elif end <= untouched_before:
            body = body[: link.offset] + markup.encode() + body[end:]
            untouched_before = link.offset
    if body != page.body.encode():
        data = encode_like(data, page.text[: len(page.text) - len(page.body)] + body.decode())
    updates = {key: _swapped(page.meta[key], swaps) for key, swaps in in_properties.items()}
    return set_meta(data, updates) if updates else data


def _swapped(value: object, swaps: Mapping[str, str]) -> object:
    if isinstance(value, str):
        return swaps.get(value.strip(), value)
    if isinstance(value, dict):
        return {key: _swapped(item, swaps) for key, item in value.items()}
    items = [_swapped(item, swaps) for item in value] if isinstance(value, list) else []
    return [item for at, item in enumerate(items) if item != "" and item not in items[:at]]


def unlink(data: bytes, is_dead: Callable[[Link], bool]) -> bytes:
    """Turn links into their text. A list item or property that is only the link goes."""
    page = parse_page("", data)
    rows = page.body.split("\n")
    alone = {
        link.line - page.body_line
        for link in page.links
        if link.offset >= 0
        and is_dead(link)
        and re.sub(r"^\s*[-*+] +", "", rows[link.line - page.body_line]).strip() == link.raw
    }
    for section in page.sections:
        first, last = (line - page.body_line for line in (section.start_line, section.end_line))
        below = {at for at in range(first + 1, last + 1) if rows[at].strip()}
        if section.level and below and below <= alone:
            alone.update(range(first, last + 1))
    if alone:
        data = set_body(data, "\n".join(row for at, row in enumerate(rows) if at not in alone))

    def as_text(link: Link) -> str | None:
        if not is_dead(link):
            return None
        return "" if link.offset < 0 else link.text or page_name(link.target)

    return rewrite_links(data, as_text)


def pages_mentioning(snapshot: Snapshot, paths: Iterable[str]) -> Iterator[Page]:
    """Every page that might link to one of `paths`, found without parsing the others."""
    names = {fold(page_name(path)) for path in paths if not path.startswith(".")}
    for path in snapshot.page_paths("") if names else ():
        if not path.startswith((".", *UNTRUSTED_FOLDERS)):
            text = "" if len(names) > 200 else fold(unquote(decode(snapshot.read(path) or b"")))
            if len(names) > 200 or any(name in text for name in names):
                yield snapshot.page(path)


def repair_links(
    before: Iterable[Snapshot],
    after: Snapshot,
    moves: Mapping[str, str] | None = None,
    suspects: Iterable[str] = (),
) -> dict[str, bytes | None]:
    """Edits to `after` for links that worked in a snapshot of `before` and no longer do.

    They follow `moves` (old path: new path), or else become plain text. Links that were
    always dead stay. `suspects` are more pages to check, such as those just restored.
    """
    before, moves = list(before), moves or {}
    came_from = {new: old for old, new in moves.items()}
    gone = {path for old in before for path in old.paths if path not in after} | set(moves)
    sources = {page.path for page in pages_mentioning(after, gone)}
    sources |= {p for p in (*suspects, *came_from) if p in after and p.endswith(".md")}
    edits: dict[str, bytes | None] = {}
    for source in sorted(sources):
        if not source.startswith(UNTRUSTED_FOLDERS) and not after.page(source).problem:
            data = _repaired(before, after, moves, source, came_from.get(source, source))
            if data != after.read(source):
                edits[source] = data
    return edits


def _repaired(
    before: list[Snapshot], after: Snapshot, moves: Mapping[str, str], source: str, was_at: str
) -> bytes:
    def meant(link: Link) -> str | None:
        found = (old.resolver.resolve(link.target, was_at) for old in before)
        return next(filter(None, found), None) if link.target else None

    def follow(link: Link) -> str | None:
        old = meant(link) or ""
        new, now = moves.get(old, old), after.resolver.resolve(link.target, source)
        if new not in after or now == new or (now and old not in moves):
            return None
        return retargeted(link, after.resolver.shortest_target(new, source))

    def is_dead(link: Link) -> bool:
        return not after.resolver.resolve(link.target, source) and meant(link) is not None

    return unlink(rewrite_links(after.read(source) or b"", follow), is_dead)


def move(snapshot: Snapshot, old: str, new: str) -> dict[str, bytes | None]:
    edits = {old: None, new: snapshot.read(old)}
    return {**edits, **repair_links([snapshot], snapshot.with_edits(edits), {old: new})}


def delete(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, bytes | None]:
    edits: dict[str, bytes | None] = dict.fromkeys(paths)
    return {**edits, **repair_links([snapshot], snapshot.with_edits(edits))}
