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

# Searching each page for more names than this is slower than parsing it.
_MOST_NAMES_SEARCHED = 200


def retargeted(link: Link, target: str) -> str:
    """Return the link's markup, pointing at `target` instead."""
    bang = "!" if link.embed else ""
    if link.raw.endswith("]]"):
        return f"{bang}[[{target}{_fragment(link)}{_label(link)}]]"
    if link.target.lower().endswith(".md") and not target.endswith(".md"):
        target += ".md"
    text = link.text or link.raw.lstrip("![").partition("]")[0]
    return f"{bang}[{text}]({quote(target + _fragment(link), safe='/#^')})"


def _fragment(link: Link) -> str:
    if link.block:
        return f"#^{link.block}"
    if link.heading:
        return f"#{link.heading}"
    return ""


def _label(link: Link) -> str:
    """Return a wikilink's `|label`, with the bar escaped where a table needs that."""
    if not link.text:
        return ""
    if link.in_table or "\\|" in link.raw:
        return f"\\|{link.text}"
    return f"|{link.text}"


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
    """Return a property's value with links replaced. A list drops empty and repeated items."""
    if isinstance(value, str):
        return swaps.get(value.strip(), value)
    if isinstance(value, dict):
        return {key: _swapped(item, swaps) for key, item in value.items()}
    if not isinstance(value, list):
        return []
    items = [_swapped(item, swaps) for item in value]
    return [item for at, item in enumerate(items) if item != "" and item not in items[:at]]


def unlink(data: bytes, is_dead: Callable[[Link], bool]) -> bytes:
    """Turn dead links into their text. A list item or property that is only the link goes."""
    page = parse_page("", data)
    rows = page.body.split("\n")
    dropped = _rows_of_only_a_link(page, rows, is_dead)
    if dropped:
        dropped |= _emptied_sections(page, rows, dropped)
        data = set_body(data, "\n".join(row for at, row in enumerate(rows) if at not in dropped))

    def as_text(link: Link) -> str | None:
        if not is_dead(link):
            return None
        if link.offset < 0:  # It is in a property.
            return ""
        return link.text or page_name(link.target)

    return rewrite_links(data, as_text)


def _rows_of_only_a_link(page: Page, rows: list[str], is_dead: Callable[[Link], bool]) -> set[int]:
    found = set()
    for link in page.links:
        if link.offset >= 0 and is_dead(link):
            at = link.line - page.body_line
            if re.sub(r"^\s*[-*+] +", "", rows[at]).strip() == link.raw:
                found.add(at)
    return found


def _emptied_sections(page: Page, rows: list[str], dropped: set[int]) -> set[int]:
    """Return the rows of each section that has only its heading left without the `dropped`."""
    found: set[int] = set()
    for section in page.sections:
        first, last = section.start_line - page.body_line, section.end_line - page.body_line
        below = {at for at in range(first + 1, last + 1) if rows[at].strip()}
        if section.level and below and below <= dropped:
            found.update(range(first, last + 1))
    return found


def pages_mentioning(snapshot: Snapshot, paths: Iterable[str]) -> Iterator[Page]:
    """Yield every page that might link to one of `paths`, without parsing the others."""
    names = {fold(page_name(path)) for path in paths if not path.startswith(".")}
    if not names:
        return
    for path in snapshot.page_paths(""):
        if path.startswith((".", *UNTRUSTED_FOLDERS)):
            continue
        if len(names) > _MOST_NAMES_SEARCHED or _mentions(snapshot.read(path) or b"", names):
            yield snapshot.page(path)


def _mentions(data: bytes, names: set[str]) -> bool:
    text = fold(unquote(decode(data)))
    return any(name in text for name in names)


def repair_links(
    before: Iterable[Snapshot],
    after: Snapshot,
    moves: Mapping[str, str] | None = None,
    suspects: Iterable[str] = (),
) -> dict[str, bytes | None]:
    """Return edits to `after` for links that worked in a snapshot of `before` and no longer do.

    They follow `moves` (old path: new path), or else become plain text. Links that were
    always dead stay. `suspects` are more pages to check, such as those just restored.
    """
    before, moves = list(before), moves or {}
    came_from = {new: old for old, new in moves.items()}
    edits: dict[str, bytes | None] = {}
    for source in _pages_to_check(before, after, moves, suspects):
        if not source.startswith(UNTRUSTED_FOLDERS) and not after.page(source).problem:
            data = _repaired(before, after, moves, source, came_from.get(source, source))
            if data != after.read(source):
                edits[source] = data
    return edits


def _pages_to_check(
    before: list[Snapshot], after: Snapshot, moves: Mapping[str, str], suspects: Iterable[str]
) -> list[str]:
    gone = {path for old in before for path in old.paths if path not in after} | set(moves)
    paths = {page.path for page in pages_mentioning(after, gone)}
    paths |= {p for p in (*suspects, *moves.values()) if p in after and p.endswith(".md")}
    return sorted(paths)


def _repaired(
    before: list[Snapshot], after: Snapshot, moves: Mapping[str, str], source: str, was_at: str
) -> bytes:
    """Return the page at `source`, which used to be `was_at`, with its broken links mended."""

    def meant(link: Link) -> str | None:
        """Return the file that the link used to point at."""
        if not link.target:
            return None
        for old in before:
            if path := old.resolver.resolve(link.target, was_at):
                return path
        return None

    def follow(link: Link) -> str | None:
        """Return new markup for a link whose file has moved, or None to keep it."""
        old = meant(link) or ""
        new, now = moves.get(old, old), after.resolver.resolve(link.target, source)
        if new not in after or now == new or (now and old not in moves):
            return None
        return retargeted(link, after.resolver.shortest_target(new, source))

    def is_dead(link: Link) -> bool:
        return not after.resolver.resolve(link.target, source) and meant(link) is not None

    return unlink(rewrite_links(after.read(source) or b"", follow), is_dead)


def move(snapshot: Snapshot, old: str, new: str) -> dict[str, bytes | None]:
    """Return the edits that move a file and make the links to it follow."""
    edits = {old: None, new: snapshot.read(old)}
    return {**edits, **repair_links([snapshot], snapshot.with_edits(edits), {old: new})}


def delete(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, bytes | None]:
    """Return the edits that delete files and turn the links to them into plain text."""
    edits: dict[str, bytes | None] = dict.fromkeys(paths)
    return {**edits, **repair_links([snapshot], snapshot.with_edits(edits))}
