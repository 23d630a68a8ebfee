"""Gives the pages of a change their refs and anchors."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache

from kbgit.base.errors import NotFound, UsageError
from kbgit.code.anchors import Anchorer
from kbgit.code.repository import Repository
from kbgit.code.syntax.symbols import parse
from kbgit.code.trees import Tree, checked_out
from kbgit.features.freshness.claims import claims_of
from kbgit.features.freshness.session_code import KnownCode, Moment
from kbgit.vault.workspace import PathLike, Workspace
from kbgit.wiki.page import Page, is_page, parse_page
from kbgit.wiki.refs import (
    Anchor,
    Ref,
    anchors_by_ref,
    implied_refs,
    named_refs,
    parse_ref,
    parse_refs,
)
from kbgit.wiki.snapshot import Edits, Snapshot
from kbgit.wiki.writing import set_meta

# A page that names more files than this is a list of them, not a claim about each.
_MAX_NAMED_FILES = 12

Touched = Mapping[str, Sequence[bytes]]

_parsed = lru_cache(maxsize=_MAX_NAMED_FILES)(parse)


def anchor_edits(
    ws: Workspace,
    snapshot: Snapshot,
    edits: Edits,
    touched: Touched | None = None,
    moment: Moment | None = None,
) -> dict[str, bytes | None]:
    """`touched` holds the contents that a session gave its files, oldest first. Other new refs
    are anchored to the code of its `moment`, or with none to the checkout.

    A ref keeps its anchors unless that session worked on its code: adding a line to a stale
    page must not make it fresh.
    """
    result = dict(edits)
    if ws.checkout is None:
        return result
    with Repository(ws.checkout.root) as repository:
        code = KnownCode(Anchorer(checked_out(repository)), moment)
        for path, data in edits.items():
            if data is not None and is_page(path) and not (page := parse_page(path, data)).problem:
                updates = _anchored(ws, code, snapshot.page(path), page, touched or {})
                result[path] = set_meta(data, updates)
    return result


def checked_refs(ws: Workspace, texts: Iterable[str], cwd: PathLike | None = None) -> list[str]:
    """Refs as a person typed them, relative to the repository's root. Each must exist."""
    texts = list(texts)
    if not texts:
        return []
    if ws.checkout is None:
        raise UsageError("this vault has no code for a ref to name", "leave out `--ref`")
    with Repository(ws.checkout.root) as repository:
        anchorer = Anchorer(checked_out(repository))
        refs = [typed_ref(ws, text, cwd) for text in texts]
        for ref in refs:
            if not anchorer.versions.of(ref, anchorer.tree):
                raise _missing(ref, anchorer.tree)
    return [str(ref) for ref in dict.fromkeys(refs)]


def typed_ref(ws: Workspace, text: str, cwd: PathLike | None = None) -> Ref:
    """A path may be absolute, or relative to the working folder or to the repository's root."""
    root, here = str(ws.code_root or ws.cwd), os.fspath(cwd or ws.cwd)
    folder, name = os.path.split(text.strip().replace("\0", "\1"))
    full = os.path.join(os.path.realpath(os.path.join(here, folder)), name)
    from_root, from_here = parse_ref(text), parse_ref(os.path.relpath(full, root))
    options = [ref for ref in (from_here, from_root) if ref and text.strip()]
    if not options:
        raise UsageError(
            f"{text!r} is not a path inside the code repository",
            "give a file, a folder or FILE#SYMBOL, such as src/auth.py#login",
        )
    existing = (ref for ref in options if os.path.lexists(os.path.join(root, ref.path)))
    return next(existing, options[-1])


def refs_in_text(
    code: KnownCode, page: Page, earlier: str, touched: Touched, guessed: Collection[Ref] = ()
) -> list[Ref]:
    """The files and symbols that the page's text names, that `earlier` did not, and that exist.

    A whole file in the page's refs covers its symbols, unless it is among those `guessed`.
    """
    known = {*named_refs(earlier), *implied_refs(earlier)}
    declared = parse_refs(page.refs)

    def is_new_in_a_file(ref: Ref) -> bool:
        # Text names a folder to say where things go, which stays true as its files change.
        return ref not in known and bool(ref.path in touched or code.of(ref).tree.blob(ref.path))

    named = filter(is_new_in_a_file, named_refs(page.body))
    found = [_narrowest(code.of(ref), ref, touched) for ref in named]
    found += [
        ref
        for ref in filter(is_new_in_a_file, implied_refs(page.body))
        if not any(_overlap(ref, other) for other in (*declared, *found))
        and (Ref(ref.path) not in declared or Ref(ref.path) in guessed)
        and _is_defined(code.of(ref), ref, touched)
    ]
    # The file of a symbol that the page is about would flag every edit elsewhere in it.
    narrowed = {ref.path for ref in (*declared, *found) if ref.symbol}
    found = [r for r in found if r not in declared and (r.symbol or r.path not in narrowed)]
    return list(dict.fromkeys(found)) if len({r.path for r in found}) <= _MAX_NAMED_FILES else []


def _anchored(
    ws: Workspace, code: KnownCode, old: Page, page: Page, touched: Touched
) -> dict[str, list[str]]:
    had = parse_refs(old.refs)
    texts = []
    for text in page.refs:
        ref = parse_ref(text)
        is_new = ref and ref not in had
        texts.append(str(_narrowest(code.of(ref), ref, touched)) if ref and is_new else text)
    # A person who gives a whole file means it. A compile's choice gives way to a symbol in it.
    new_files = {ref for ref in parse_refs(page.refs) if not ref.symbol and ref not in had}
    guessed = new_files if page.value("made_by") else set()
    # A person may anchor a page to an excluded file. Nothing else may.
    given = set(had) if page.value("made_by") or not page.is_trusted else set(parse_refs(texts))
    texts += map(str, refs_in_text(code, page, old.body, touched, guessed))
    root, exclusions = str(ws.code_root), ws.exclusions
    excluded = {ref for ref in parse_refs(texts) if exclusions.covers(ref.path, root)} - given
    too_wide = guessed & {Ref(ref.path) for ref in parse_refs(texts) if ref.symbol}
    texts = [text for text in texts if parse_ref(text) not in too_wide | excluded]
    kept, anchored_before = anchors_by_ref(page.anchors), anchors_by_ref(old.anchors)
    anchors: list[Anchor] = []
    for ref in parse_refs(texts):
        contents = touched.get(ref.path, ()) if page.body != old.body or ref not in had else ()
        if ref in kept and not contents:
            anchors += kept[ref]
        elif ref in had and ref not in anchored_before and not contents:
            anchors += _as_written(ws, code.present, old, ref)
        else:
            anchorer = code.present if contents else code.of(ref)
            new, standing = anchorer.anchors(ref, contents), kept.get(ref, [])
            is_same = {a.code for a in new} <= {a.code for a in standing}
            anchors += standing if is_same else new
    return {"refs": list(dict.fromkeys(texts)), "anchors": list(map(str, anchors))}


def _as_written(ws: Workspace, anchorer: Anchorer, old: Page, ref: Ref) -> list[Anchor]:
    """Anchor an old ref to the code of the page's date, since this edit will reset that date."""
    repository, head = anchorer.tree.repository, anchorer.tree.commit
    before = f"--min-age={max(int(claims_of(ws, [old])[old.path][0].time), 1)}"
    commit = repository.git("rev-list", "-1", "--first-parent", before, head, check=False).strip()
    then = Anchorer(Tree(repository, commit, ref.path), anchorer.versions)
    return then.anchors(ref) or anchorer.anchors(ref)


def _narrowest(anchorer: Anchorer, ref: Ref, touched: Touched) -> Ref:
    """The ref, or its file if that has no such symbol."""
    contents = touched.get(ref.path, ())
    return Ref(ref.path) if ref.symbol and not anchorer.states(ref, contents) else ref


def _overlap(symbol: Ref, other: Ref) -> bool:
    return bool(other.symbol) and (other.covers(symbol) or symbol.covers(other))


def _is_defined(anchorer: Anchorer, ref: Ref, touched: Touched) -> bool:
    """Stricter than having a state: a file with no grammar has one for any symbol."""
    contents = touched.get(ref.path) or [anchorer.tree.read(ref.path) or b""]
    source = _parsed(ref.path, contents[-1])
    return bool(source and source.find(ref.symbol))


def _missing(ref: Ref, tree: Tree) -> NotFound:
    source = parse(ref.path, tree.read(ref.path) or b"") if tree.blob(ref.path) else None
    if source:
        names = [found.name for found in source.definitions]
        close = get_close_matches(ref.symbol, names, 1, 0.5)
        hint = f"did you mean {ref.path}#{close[0]}?" if close else "leave out the symbol"
        return NotFound(f"{ref.path} defines no `{ref.symbol}`", hint)
    if os.path.isfile(os.path.join(tree.repository.root, ref.path)):
        return NotFound(f"git does not track {ref.path}", "kb never reads what git ignores")
    close = [path for path in tree.paths if path.endswith(f"/{ref.path}")]
    close = close or get_close_matches(ref.path, tree.paths, 1, 0.75)
    hint = f"did you mean {close[0]}?" if close else "give its path from the repository's root"
    return NotFound(f"the code repository has no {ref.path}", hint)
