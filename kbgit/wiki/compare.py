"""Differences between two snapshots, by page and by word."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from kbgit.wiki.change import ADDED, REMOVED, change_kind
from kbgit.wiki.decoding import decode
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.ledger import LEDGER
from kbgit.wiki.ordering import longest_in_order
from kbgit.wiki.page import UNTRUSTED_FOLDERS, is_page, parse_page
from kbgit.wiki.snapshot import Snapshot

SAME = "="
_WORD = re.compile(r"\s+|[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|.")
# Matching words is quadratic, and a hunk this long is a rewrite anyway.
_MOST_WORDS = 4000
_MOST_LINES = 60
# Properties that kb maintains, which tell a reader nothing.
_MAINTAINED = re.compile(r"^(created|updated|anchors):.*\n(?:[ -].*\n)*", re.MULTILINE)


@dataclass(frozen=True)
class Span:
    kind: str  # ADDED, REMOVED or SAME
    text: str


@dataclass(frozen=True)
class PageDiff:
    path: str
    kind: str  # ADDED, REMOVED or CHANGED
    type: str  # "" for a file that is not a page
    hunks: tuple[tuple[Span, ...], ...]  # none for sources and attachments
    old_path: str = ""  # set if the page was renamed


def compare(
    before: Snapshot, after: Snapshot, paths: Iterable[str] | None = None
) -> list[PageDiff]:
    """Return a diff for each file that differs, or for each of `paths` that does."""
    wanted = before.changed_paths(after) if paths is None else sorted(paths)
    changed = [
        path
        for path in wanted
        if not path.startswith(LEDGER) and before.blob_id(path) != after.blob_id(path)
    ]
    renamed = _renames(before, after, changed)
    return [
        _page_diff(before, after, path, renamed.get(path, ""))
        for path in changed
        if path not in renamed.values()
    ]


def _renames(before: Snapshot, after: Snapshot, changed: list[str]) -> dict[str, str]:
    """Return the old path of each file that was moved with its content unchanged."""
    gone = {before.blob_id(path): path for path in changed if path not in after}
    renamed = {}
    for path in changed:
        if path not in before and after.blob_id(path) in gone:
            renamed[path] = gone.pop(after.blob_id(path))
    return renamed


def word_diff(old: str, new: str) -> tuple[tuple[Span, ...], ...]:
    """Return a hunk for each run of changed lines."""
    hunks = (
        tuple(_spans("\n".join(removed).strip("\n"), "\n".join(added).strip("\n")))
        for stretch in _between_landmarks(old.splitlines(), new.splitlines())
        for removed, added in _changed_runs(*stretch)
    )
    return tuple(filter(None, hunks))


def _between_landmarks(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Split both texts at the lines that each has exactly once, as a patience diff does.

    Matching lines is quadratic, and this keeps each stretch to be matched short.
    """
    in_old, in_new = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    pairs = [(at, places[line]) for at, line in enumerate(old) if line in places]
    landmarks = [pairs[at] for at in longest_in_order([new_at for _, new_at in pairs])]
    old_start = new_start = 0
    for old_end, new_end in (*landmarks, (len(old), len(new))):
        yield old[old_start:old_end], new[new_start:new_end]
        old_start, new_start = old_end + 1, new_end + 1


def _changed_runs(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each run of lines that differs. A long stretch is matched a window at a time."""
    old_start = new_start = 0
    while old_start < len(old) or new_start < len(new):
        removed = old[old_start : old_start + _MOST_LINES]
        added = new[new_start : new_start + _MOST_LINES]
        steps = SequenceMatcher(None, removed, added, autojunk=False).get_opcodes()
        # The window's edge may have cut the last run, so the next window starts with it.
        if len(steps) > 1 and _MOST_LINES in (len(removed), len(added)):
            steps.pop()
        for tag, old_from, old_to, new_from, new_to in steps:
            if tag != "equal":
                yield removed[old_from:old_to], added[new_from:new_to]
        _, _, old_done, _, new_done = steps[-1]
        old_start += old_done
        new_start += new_done


def _page_diff(before: Snapshot, after: Snapshot, path: str, old_path: str) -> PageDiff:
    was = old_path or path
    kind, latest = change_kind(before, after, was, path)
    page_type = latest.page(path).type if is_page(path) else ""
    if path.startswith(UNTRUSTED_FOLDERS):
        return PageDiff(path, kind, "", (), old_path)
    old, new = (_readable(data or b"") for data in (before.read(was), after.read(path)))
    return PageDiff(path, kind, page_type, word_diff(old, new), old_path)


def _readable(data: bytes) -> str:
    """Return the text to compare: without citations and the properties that kb maintains."""
    if b"\0" in data:
        return ""
    page = parse_page("", data)
    if page.problem:
        return decode(data)
    return _MAINTAINED.sub("", page.yaml or "") + strip_citations(page.body)


def _spans(old: str, new: str) -> Iterator[Span]:
    """Yield the words that stay, go and come. Texts that are little alike are replaced whole."""
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=False)
    if max(len(old_words), len(new_words)) > _MOST_WORDS or matcher.ratio() < 0.5:
        yield from _replacement(old, new)
        return
    for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        old_text = "".join(old_words[old_from:old_to])
        if tag == "equal":
            yield Span(SAME, old_text)
        else:
            yield from _replacement(old_text, "".join(new_words[new_from:new_to]))


def _replacement(old: str, new: str) -> Iterator[Span]:
    if old:
        yield Span(REMOVED, old)
    if new:
        yield Span(ADDED, new)
