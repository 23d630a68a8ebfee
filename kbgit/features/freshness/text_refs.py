"""Finds the refs that a page's own text names, such as `src/auth.py#login`."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from kbgit.code.syntax.symbols import parse
from kbgit.features.freshness.session_code import KnownCode
from kbgit.wiki.page import Page
from kbgit.wiki.quoted_names import SYMBOL, quoted_names
from kbgit.wiki.refs import Ref, implied_refs, named_refs, parse_refs

# A page that names more files than this is a list of them, not a claim about each.
_MAX_NAMED_FILES = 12

# The contents that a session gave each file that it edited, oldest first.
Touched = Mapping[str, Sequence[bytes]]

_parse_cached = lru_cache(maxsize=_MAX_NAMED_FILES)(parse)


def refs_in_text(
    code: KnownCode, page: Page, earlier: str, touched: Touched, guessed: Collection[Ref] = ()
) -> list[Ref]:
    """Return the existing files and symbols that the page's text names, and `earlier` did not.

    A whole file in the page's refs covers its symbols, unless it is among those `guessed`.
    """
    old = {*named_refs(earlier), *implied_refs(earlier)}
    declared = parse_refs(page.refs)

    def is_new_in_a_file(ref: Ref) -> bool:
        # Text names a folder to say where things go, which stays true as its files change.
        return ref not in old and bool(ref.path in touched or code.of(ref).tree.blob(ref.path))

    named = filter(is_new_in_a_file, named_refs(page.body))
    found = [symbol_or_file(code, ref, touched) for ref in named]
    already_covered = [*declared, *found]
    for ref in filter(is_new_in_a_file, implied_refs(page.body)):
        if _is_covered(ref, already_covered) or _has_whole_file(declared, ref, guessed):
            continue
        if _is_defined(code, ref, touched):
            found.append(ref)
    if page.value("made_by"):
        symbols = [ref for ref in found if ref.symbol]
        found += _quoted_definitions(code, page, earlier, touched, [*declared, *symbols])
    return _worth_adding(found, declared)


def _quoted_definitions(
    code: KnownCode, page: Page, earlier: str, touched: Touched, chosen: list[Ref]
) -> list[Ref]:
    """Return the newly quoted symbols that the files in the page's scope define.

    A decision about a file often goes on to say how a function in it carries that out.
    """
    paths = {pattern.lstrip("/") for pattern in page.applies_to} - {ref.path for ref in chosen}
    files = [path for path in sorted(paths) if code.present.tree.blob(path)]
    symbols = [
        name.text
        for name in quoted_names(page)
        if name.kind == SYMBOL and not name.is_plain_word and name.text not in earlier
    ]
    pairs = (Ref(path, symbol) for path in files[:_MAX_NAMED_FILES] for symbol in symbols)
    return [ref for ref in pairs if _is_defined(code, ref, touched)]


def symbol_or_file(code: KnownCode, ref: Ref, touched: Touched) -> Ref:
    """Return the ref, or its file if that has no such symbol."""
    if ref.symbol and not code.of(ref).states(ref, touched.get(ref.path, ())):
        return Ref(ref.path)
    return ref


def _is_covered(symbol: Ref, others: list[Ref]) -> bool:
    """Return whether one of the other symbols contains this one, or lies inside it."""
    return any(other.symbol and (other.covers(symbol) or symbol.covers(other)) for other in others)


def _has_whole_file(declared: Collection[Ref], symbol: Ref, guessed: Collection[Ref]) -> bool:
    file = Ref(symbol.path)
    return file in declared and file not in guessed


def _is_defined(code: KnownCode, ref: Ref, touched: Touched) -> bool:
    """Return whether a parser finds the symbol. A file with no grammar defines none."""
    contents = touched.get(ref.path) or [code.of(ref).tree.read(ref.path) or b""]
    source = _parse_cached(ref.path, contents[-1])
    return bool(source and source.find(ref.symbol))


def _worth_adding(found: list[Ref], declared: Collection[Ref]) -> list[Ref]:
    """Return the found refs that add something, each once; none if they name too many files."""
    # The file of a symbol that the page is about would flag every edit elsewhere in it.
    files_with_symbols = {Ref(ref.path) for ref in (*declared, *found) if ref.symbol}
    new = [ref for ref in found if ref not in declared and ref not in files_with_symbols]
    if len({ref.path for ref in new}) > _MAX_NAMED_FILES:
        return []
    return list(dict.fromkeys(new))
