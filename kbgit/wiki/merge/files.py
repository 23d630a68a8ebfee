"""Three-way merge of one file. The result is the same whichever side is ours."""

from dataclasses import dataclass
from typing import Any

from kbgit.base.errors import KbError
from kbgit.wiki import limits
from kbgit.wiki.decoding import decode
from kbgit.wiki.ledger import LEDGER, SKIPPED
from kbgit.wiki.merge.align import choose, merge_runs
from kbgit.wiki.merge.body import Clash, merge_bodies
from kbgit.wiki.merge.disputes import (
    REMOVED,
    STATEMENT,
    property_entry,
    statement_entry,
    with_disputes,
)
from kbgit.wiki.merge.pieces import split_pieces
from kbgit.wiki.merge.properties import DERIVED, LATEST_WINS, merge_yaml
from kbgit.wiki.page import Page, is_page, parse_page
from kbgit.wiki.writing import encode_like, set_meta

_MAINTAINED = LATEST_WINS | DERIVED | {"anchors"}


@dataclass(frozen=True)
class Merged:
    data: bytes | None
    conflicts: tuple[str, ...] = ()


def merge_file(path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> Merged:
    """Merge two edits of `base`. None stands for a missing file.

    On a conflict a page keeps both versions and becomes disputed.
    """
    if ours == theirs or base in (ours, theirs):
        return Merged(choose(base, ours, theirs))
    if path.startswith(LEDGER):
        return Merged(max(ours, theirs, key=_record_rank))
    from yaml import YAMLError

    versions = sorted(data for data in (ours, theirs) if data is not None)
    unmerged = Merged(versions[0], ("both sides changed the file",))
    try:
        return _merge_versions(path, base, versions) or unmerged
    except (KbError, YAMLError):
        return unmerged  # Properties that can be read but not edited must not stop a pull.


def _merge_versions(path: str, base: bytes | None, versions: list[bytes]) -> Merged | None:
    """Merge by the kind of file, or return None if it is binary, too large or cannot be merged."""
    old = base or b""
    if len(versions) == 1:
        return _removed_or_changed(path, old, versions[0])
    if any(b"\0" in data or len(data) > limits.PAGE_BYTES for data in (old, *versions)):
        return None
    if path.endswith(".md"):
        return _merge_markdown(path, base, *versions)
    return _merge_text(path, old, *versions)


def _record_rank(record: bytes | None) -> tuple[bool, bool, bytes]:
    """Return a key by which the ledger record of the fuller compile sorts last."""
    by = (record or b"").partition(b"\n")[0].decode(errors="replace")
    return by not in ("", SKIPPED), by != "offline", record or b""


def _removed_or_changed(path: str, base: bytes, changed: bytes) -> Merged:
    conflict = ("one side removed it and the other changed it",)
    if not is_page(path):
        return Merged(changed, conflict)
    if _substance(parse_page(path, base)) == _substance(parse_page(path, changed)):
        return Merged(None)
    return Merged(with_disputes(changed, [REMOVED]), conflict)


def _substance(page: Page) -> object:
    """Return what a page says, apart from layout and the properties that kb maintains."""
    if page.problem:
        return page.text
    meta = {key: value for key, value in page.meta.items() if key not in _MAINTAINED}
    return meta, [piece.key for piece in split_pieces(page.body)[0]]


def _merge_text(path: str, base: bytes, one: bytes, other: bytes) -> Merged | None:
    if path.endswith((".yaml", ".yml")):
        if merged := merge_yaml(*map(decode, (base, one, other))):
            source, lost = merged
            conflicts = tuple(f"both sides changed `{key}`" for key in lost)
            return Merged(encode_like(one, source), conflicts)
    else:
        sides = ([row.decode("latin-1") for row in d.splitlines(True)] for d in (base, one, other))
        # Without a common version, or in JSON, edits that do not overlap still may not fit.
        if base and not path.endswith((".json", ".canvas")) and (rows := merge_runs(*sides)):
            return Merged("".join(rows).encode("latin-1"))
    return None


def _merge_markdown(path: str, base: bytes | None, one: bytes, other: bytes) -> Merged:
    # The later edit wins wherever only one side's can stay.
    one, other = sorted((one, other), key=lambda data: parse_page(path, data).updated, reverse=True)
    old, first, second = (parse_page(path, data) for data in (base or b"", one, other))
    body, clashes = merge_bodies(old.body, first.body, second.body, _disputed_digests(old))
    merged = merge_yaml(old.yaml or "", first.yaml or "", second.yaml or "")
    if merged is None:
        return _with_unreadable_properties(first, second, body, one)
    source, lost = merged
    has_fences = source or choose(old.yaml, first.yaml, second.yaml) is not None
    data = encode_like(one, f"---\n{source}---\n{body}" if has_fences else body)
    if base is None and lost:
        data, lost = _join_creations(data, lost, is_page(path))
    return _with_conflicts(path, data, lost, clashes)


def _disputed_digests(page: Page) -> list[list[str]]:
    """Return, for each statement in dispute, the digests of its rival versions."""
    return [entry.split()[1:] for entry in page.values("disputes") if entry.startswith(STATEMENT)]


def _with_conflicts(path: str, data: bytes, lost: dict[str, Any], clashes: list[Clash]) -> Merged:
    """Describe each conflict, and on a wiki page record it as a dispute."""
    conflicts = (*(f"both sides changed `{key}`" for key in lost), *map(_describe, clashes))
    if is_page(path):
        entries = [property_entry(key, value) for key, value in lost.items()]
        data = with_disputes(data, [*entries, *(statement_entry(c.versions) for c in clashes)])
    return Merged(data, conflicts)


def _join_creations(
    data: bytes, lost: dict[str, Any], is_in_wiki: bool
) -> tuple[bytes, dict[str, Any]]:
    """Keep both titles and summaries of a page that both sides created: they do not disagree.

    Returns the page, and the properties that are still in conflict.
    """
    page = parse_page("", data)
    if not is_in_wiki or page.problem:
        return data, {}
    updates: dict[str, object] = {}
    if isinstance(title := lost.get("title"), str) and title.lower() != page.title.lower():
        updates["aliases"] = list(dict.fromkeys([*page.aliases, title]))
    if isinstance(summary := lost.get("summary"), str):
        updates["summary"] = f"{page.summary} {summary}"
    others = {key: value for key, value in lost.items() if key not in ("title", "summary", "type")}
    return set_meta(data, updates), others


def _with_unreadable_properties(one: Page, other: Page, body: str, like: bytes) -> Merged:
    """Keep the properties that can be read, and show the others in the body."""
    kept, shown = (other, one) if one.problem else (one, other)
    aside = "".join(f"    {row}\n" for row in (shown.yaml or "").splitlines())
    text = f"---\n{kept.yaml or ''}---\n{body}\nProperties that could not be merged:\n\n{aside}"
    data = encode_like(like, text)
    if is_page(one.path) and not kept.problem:
        data = set_meta(data, {"disputed": True})
    return Merged(data, ("both sides changed the properties, and one is not valid YAML",))


def _describe(clash: Clash) -> str:
    words = " ".join(clash.versions[0].claim.split())
    if len(words) > 60:
        words = words[:57] + "..."
    quoted = f'"{words}"'
    if len(clash.versions) == 1:
        return f"one side removed {quoted} and the other changed it"
    return f"both sides changed {quoted}"
