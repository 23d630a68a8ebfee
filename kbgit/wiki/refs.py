"""Refs name code; anchors record what that code was when the page was known to hold."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kbgit.base.code_files import clean_path, split_ref

# Raise this when a fingerprint's meaning changes. Older anchors then count by blob id only.
ANCHOR_VERSION = "1"
ABSENT = "none"
# In the anchor of a ref that a compile chose.
AUTOMATIC_MARK = " by=kb"
# A sentence with more pairs of a file and a name is a listing.
_MOST_PAIRS = 200

_HEX = re.compile(r"[0-9a-f]{12,64}")
_URL = re.compile(r"\b[a-z][a-z0-9+.-]{0,20}://\S+|\[\[[^\[\]\n]*\]\]")
_NAMED = re.compile(
    r"(?<![\w./@~+-])(?P<path>[\w./@+-]{2,300})(?:(?:#|::)(?P<symbol>[\w$]+(?:(?:\.|::)[\w$]+)*))?"
)
_QUOTED = re.compile(r"`([^`\n]{2,300})`")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n(?=\s*(?:\n|[-*#|>]|\d+\.))")
_WORD = re.compile(r"(?<![\w./#$-])(`?)([A-Za-z_$][\w$]*(?:(?:\.|::)[\w$]+)*)(?![\w/-])([`(]?)")
_LOOKS_LIKE_CODE = re.compile(r"[_.:]|[a-z][A-Z]")


@dataclass(frozen=True, order=True)
class Ref:
    """A file, a folder or a symbol, relative to the root of the code repository."""

    path: str
    symbol: str = ""

    def __str__(self) -> str:
        return f"{self.path}#{self.symbol}" if self.symbol else self.path

    def holds(self, path: str) -> bool:
        return self.path in (path, ".") or path.startswith(f"{self.path}/")

    def covers(self, other: "Ref") -> bool:
        """Whether `other` is this code or a part of it. A symbol may leave out its class."""
        if not self.symbol:
            return self.holds(other.path)
        return self.path == other.path and f".{dotted(self.symbol)}." in f".{dotted(other.symbol)}."


@dataclass(frozen=True)
class Anchor:
    """One accepted state of a ref. Ids are abbreviated."""

    ref: Ref
    blob: str
    code: str
    # The fingerprint without type annotations, in languages where they are optional.
    untyped: str = ""
    commit: str = ""
    uncommitted: bool = False
    # What the code was before the described work, if that work was not on the default branch.
    before: tuple[str, ...] = ()
    version: str = ANCHOR_VERSION
    # A compile chose the ref, and no person.
    is_automatic: bool = False

    def moved(self, ref: Ref) -> "Anchor":
        return replace(self, ref=ref)

    def __str__(self) -> str:
        fields = {"blob": self.blob, "code": self.code}
        if self.untyped != self.code:
            fields["untyped"] = self.untyped
        if self.uncommitted:
            fields["after"] = self.commit
        else:
            fields["commit"] = self.commit
        fields["before"] = "/".join(self.before)
        if self.is_automatic:
            fields["by"] = "kb"
        pairs = " ".join(f"{name}={value}" for name, value in fields.items() if value)
        return f"{self.ref} @{self.version} {pairs}"


def dotted(symbol: str) -> str:
    """`Store::get`, `Store#get` and `Store.get()` all become `Store.get`."""
    return symbol.removesuffix("()").replace("::", ".").replace("#", ".").strip(".")


def parse_ref(text: str) -> Ref | None:
    """Return the ref in `text`, or None if it names nothing inside a checkout."""
    path, symbol = split_ref(text)
    return Ref(path, symbol) if path else None


def parse_refs(texts: Iterable[str]) -> list[Ref]:
    return list(dict.fromkeys(ref for text in texts if (ref := parse_ref(text))))


def parse_anchor(text: str) -> Anchor | None:
    """Return the anchor in `text`, or None if it is damaged.

    Its ids reach git's command line, so only hex digits pass.
    """
    name, _, rest = text.rpartition(" @")
    version, _, pairs = rest.partition(" ")
    fields = {}
    for pair in pairs.split():
        key, _, value = pair.partition("=")
        fields[key] = value
    ref = parse_ref(name)
    blob, code = fields.get("blob", ""), fields.get("code", "")
    commit = fields.get("commit") or fields.get("after", "")
    if not ref or not _HEX.fullmatch(blob) or (commit and not _HEX.fullmatch(commit)):
        return None
    return Anchor(
        ref,
        blob,
        code,
        untyped=fields.get("untyped", code),
        commit=commit,
        uncommitted="after" in fields,
        before=tuple(filter(None, fields.get("before", "").split("/"))),
        version=version,
        is_automatic=AUTOMATIC_MARK in rest,
    )


def are_automatic(anchors: Sequence[Anchor]) -> bool:
    """Return True if these anchors of one ref all say that kb chose it."""
    return bool(anchors) and all(anchor.is_automatic for anchor in anchors)


def anchors_by_ref(texts: Iterable[str]) -> dict[Ref, list[Anchor]]:
    grouped: dict[Ref, list[Anchor]] = {}
    for anchor in filter(None, map(parse_anchor, texts)):
        grouped.setdefault(anchor.ref, []).append(anchor)
    return grouped


def named_refs(text: str) -> list[Ref]:
    """Return what looks like a code path in prose. The caller keeps those that exist."""
    text = _URL.sub(" ", text)
    # Code spans may hold a path with spaces, or a file such as `Makefile`.
    found = parse_refs(span for span in _QUOTED.findall(text) if " " in span or span.istitle())
    for match in _NAMED.finditer(text):
        written = match["path"].rstrip(".")
        if ("/" in written or "." in written) and (path := clean_path(written)):
            found.append(parse_ref(f"{path}#{match['symbol'] or ''}") or Ref(path))
    return [ref for ref in dict.fromkeys(found) if ref.path != "."]


def implied_refs(text: str) -> list[Ref]:
    """Return each file that a sentence names, paired with each name in it written as code.

    A plain word does not count, even if the file defines it. The caller keeps those that exist.
    """
    found = []
    for sentence in sentences(text):
        paths = [ref.path for ref in named_refs(sentence) if not ref.symbol]
        if not paths:
            continue
        names = code_names(sentence)
        if len(paths) * len(names) <= _MOST_PAIRS:
            found += [Ref(path, name) for path in paths for name in names if name != path]
    return list(dict.fromkeys(found))


def sentences(text: str) -> list[str]:
    """Return the sentences and list items of markdown text, without its links."""
    return _SENTENCE_END.split(_URL.sub(" ", text))


def code_names(sentence: str) -> list[str]:
    """Return the words that are in backticks, are called, or are spelled like identifiers."""
    return [
        dotted(name)
        for tick, name, after in _WORD.findall(sentence)
        if (tick and after) or after == "(" or _LOOKS_LIKE_CODE.search(name)
    ]
