"""Gives the pages of a change their refs and anchors."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from difflib import get_close_matches

from kbgit.base.errors import NotFound, UsageError
from kbgit.code.anchors import Anchorer
from kbgit.code.repository import Repository
from kbgit.code.syntax.documents import parts
from kbgit.code.syntax.symbols import parse
from kbgit.code.trees import Tree, checked_out
from kbgit.features.freshness.claims import claims_of
from kbgit.features.freshness.scope import is_scope, widened_scope
from kbgit.features.freshness.session_code import KnownCode, Moment
from kbgit.features.freshness.text_refs import Touched, refs_in_text, symbol_or_file
from kbgit.llm.backends import OFFLINE
from kbgit.vault.repositories import marked, pages_elsewhere, present_mark
from kbgit.vault.workspace import PathLike, Workspace
from kbgit.wiki.page import Page, is_page, parse_page
from kbgit.wiki.refs import (
    Anchor,
    Ref,
    anchors_by_ref,
    are_automatic,
    parse_ref,
    parse_refs,
)
from kbgit.wiki.snapshot import Edits, Snapshot
from kbgit.wiki.writing import set_meta


def anchor_edits(
    ws: Workspace,
    snapshot: Snapshot,
    edits: Edits,
    touched: Touched | None = None,
    moment: Moment | None = None,
    given: Collection[str] = (),
) -> dict[str, bytes | None]:
    """Return the edits with up-to-date `refs` and `anchors` in each page.

    `touched` holds the contents that a session gave its files, oldest first. Other new refs are
    anchored to the code of its `moment`, or with none to the checkout. The refs that a person
    has `given` are kept even on a compiled page.

    A ref keeps its anchors unless that session worked on its code: adding a line to a stale
    page must not make it fresh.
    """
    result = dict(edits)
    if ws.checkout is None:
        return result
    edited = [parse_page(path, data) for path, data in edits.items() if data and is_page(path)]
    elsewhere, mark = pages_elsewhere(ws, edited), present_mark(ws.places, ws.checkout)
    with Repository(ws.checkout.root) as repository:
        code = KnownCode(Anchorer(checked_out(repository)), moment)
        for path, data in edits.items():
            if data is None or not is_page(path) or path in elsewhere:
                continue
            old, page = snapshot.page(path), parse_page(path, data)
            if page.problem:
                continue
            refs = _choose_refs(ws, code, old, page, touched or {})
            governed = _governed(old, page, parse_refs(ref for ref in refs if ref not in given))
            refs = [text for text in refs if parse_ref(text) not in governed]
            updates = {"refs": refs}
            if governed and path not in snapshot:
                # A scope would narrow an existing page that holds everywhere.
                updates["applies_to"] = widened_scope(page, governed)
            anchors = _choose_anchors(ws, code, old, page, parse_refs(refs), touched or {})
            anchors = _with_origin(anchors, old, page, parse_refs(given))
            anchored = set_meta(data, {**updates, "anchors": list(map(str, anchors))})
            is_written_here = _is_written_here(code, old, page)
            result[path] = marked(anchored, mark) if is_written_here else anchored
    return result


def _is_written_here(code: KnownCode, old: Page, page: Page) -> bool:
    """Return True if the edit shows a page with no mark to be this repository's."""
    if old.refs:
        return any(code.present.tree.has(ref.path) for ref in parse_refs(old.refs))
    return (page.body, page.refs, page.applies_to) != (old.body, old.refs, old.applies_to)


def checked_refs(ws: Workspace, texts: Iterable[str], cwd: PathLike | None = None) -> list[str]:
    """Return refs that a person typed, relative to the repository's root. Each must exist."""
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
                raise _not_found(ref, anchorer.tree)
    return [str(ref) for ref in dict.fromkeys(refs)]


def typed_ref(ws: Workspace, text: str, cwd: PathLike | None = None) -> Ref:
    """Return the ref that a person means by `text`.

    Its path may be absolute, or relative to the working folder or to the repository's root.
    """
    root, here = str(ws.code_root or ws.cwd), os.fspath(cwd or ws.cwd)
    # `realpath` raises on a null character. `parse_ref` refuses this other one.
    folder, name = os.path.split(text.strip().replace("\0", "\1"))
    full = os.path.join(os.path.realpath(os.path.join(here, folder)), name)
    from_root, from_here = parse_ref(text), parse_ref(os.path.relpath(full, root))
    readings = [ref for ref in (from_here, from_root) if ref]
    if not readings or not text.strip():
        raise UsageError(
            f"{text!r} is not a path inside the code repository",
            "give a file, a folder or FILE#SYMBOL, such as src/auth.py#login",
        )
    for ref in readings:
        if os.path.lexists(os.path.join(root, ref.path)):
            return ref
    return readings[-1]


def _choose_refs(
    ws: Workspace, code: KnownCode, old: Page, page: Page, touched: Touched
) -> list[str]:
    """Return the page's refs, with those that its new text names. `old` is the page as it was."""
    old_refs = parse_refs(old.refs)
    texts = [_corrected(code, text, old_refs, touched) for text in page.refs]
    is_compiled = bool(page.value("made_by"))
    # A person who gives a whole file means it. A compile's choice gives way to a symbol in it.
    guessed_files: set[Ref] = set()
    if is_compiled:
        guessed_files = {ref for ref in parse_refs(page.refs) if not ref.symbol} - set(old_refs)
    # A person may anchor a page to an excluded file. Nothing else may.
    is_by_person = page.is_trusted and not is_compiled
    allowed = parse_refs(texts) if is_by_person else old_refs
    texts += map(str, refs_in_text(code, page, old.body, touched, guessed_files))
    unwanted = _unwanted_refs(ws, parse_refs(texts), allowed, guessed_files)
    return [text for text in dict.fromkeys(texts) if parse_ref(text) not in unwanted]


def _governed(old: Page, page: Page, refs: Iterable[Ref]) -> list[Ref]:
    """Return the new refs that are only the page's scope, leaving out those that were given."""
    old_refs = parse_refs(old.refs)
    listed_paths = {ref.path for ref in parse_refs(page.refs)}
    made_by = page.value("made_by")
    governed = []
    for ref in refs:
        is_listed = ref.path in listed_paths
        if ref in old_refs or (is_listed and not made_by):
            continue
        if is_scope(page, ref, is_from_model=is_listed and made_by != OFFLINE):
            governed.append(ref)
    return governed


def _corrected(code: KnownCode, text: str, old_refs: Collection[Ref], touched: Touched) -> str:
    """Return the ref's text. A new ref to a symbol that does not exist becomes one to its file."""
    ref = parse_ref(text)
    if ref is None or ref in old_refs:
        return text
    return str(symbol_or_file(code, ref, touched))


def _unwanted_refs(
    ws: Workspace, refs: Collection[Ref], allowed: Collection[Ref], guessed_files: set[Ref]
) -> set[Ref]:
    """Return the refs to excluded files, and the guessed files in which a symbol is now known."""
    root, exclusions = str(ws.code_root), ws.exclusions
    excluded = {ref for ref in refs if ref not in allowed and exclusions.covers(ref.path, root)}
    too_wide = guessed_files & {Ref(ref.path) for ref in refs if ref.symbol}
    return excluded | too_wide


def _choose_anchors(
    ws: Workspace, code: KnownCode, old: Page, page: Page, refs: Iterable[Ref], touched: Touched
) -> list[Anchor]:
    """Return anchors for the refs. `old` is the page as it was."""
    old_refs, old_anchors = parse_refs(old.refs), anchors_by_ref(old.anchors)
    existing = anchors_by_ref(page.anchors)
    anchors: list[Anchor] = []
    for ref in refs:
        is_new_claim = page.body != old.body or ref not in old_refs
        if is_new_claim and (contents := touched.get(ref.path)):
            anchors += _newer_of(existing.get(ref, []), code.present.anchors(ref, contents))
        elif ref in existing:
            anchors += existing[ref]
        elif ref in old_refs and ref not in old_anchors:
            anchors += _anchors_at_page_date(ws, code.present, old, ref)
        else:
            anchors += code.of(ref).anchors(ref)
    return anchors


def _with_origin(anchors: list[Anchor], old: Page, page: Page, given: list[Ref]) -> list[Anchor]:
    """Return the anchors, with a mark on those of the refs that a compile chose."""
    existing = anchors_by_ref(old.anchors) | anchors_by_ref(page.anchors)
    automatic = {ref for ref, earlier in existing.items() if are_automatic(earlier)}
    if page.value("made_by"):
        automatic |= {anchor.ref for anchor in anchors} - {*existing, *parse_refs(old.refs)}
    automatic -= set(given)
    return [replace(anchor, is_automatic=anchor.ref in automatic) for anchor in anchors]


def _newer_of(existing: list[Anchor], new: list[Anchor]) -> list[Anchor]:
    """Return the new anchors, unless the existing ones accept all of the same code already."""
    if {anchor.code for anchor in new} <= {anchor.code for anchor in existing}:
        return existing
    return new


def _anchors_at_page_date(ws: Workspace, anchorer: Anchorer, old: Page, ref: Ref) -> list[Anchor]:
    """Anchor an old ref to the code of the page's date, since this edit will reset that date."""
    repository, head = anchorer.tree.repository, anchorer.tree.commit
    written = claims_of(ws, [old])[old.path][0].time
    before = f"--min-age={max(int(written), 1)}"
    commit = repository.git("rev-list", "-1", "--first-parent", before, head, check=False).strip()
    then = Anchorer(Tree(repository, commit, ref.path), anchorer.versions)
    return then.anchors(ref) or anchorer.anchors(ref)


def _not_found(ref: Ref, tree: Tree) -> NotFound:
    """Return the error for a ref that names nothing, with a guess at what was meant."""
    if tree.blob(ref.path):
        data = tree.read(ref.path) or b""
        source = parse(ref.path, data)
        names = [
            each.name for each in (source.definitions if source else parts(ref.path, data) or ())
        ]
        hint = "leave out the symbol"
        if similar := get_close_matches(ref.symbol, names, 1, 0.5):
            hint = f"did you mean {ref.path}#{similar[0]}?"
        return NotFound(f"{ref.path} defines no `{ref.symbol}`", hint)
    if os.path.isfile(os.path.join(tree.repository.root, ref.path)):
        return NotFound(f"git does not track {ref.path}", "kb never reads what git ignores")
    return NotFound(f"the code repository has no {ref.path}", _path_hint(ref.path, tree))


def _path_hint(missing: str, tree: Tree) -> str:
    same_ending = [path for path in tree.paths if path.endswith(f"/{missing}")]
    if similar := same_ending or get_close_matches(missing, tree.paths, 1, 0.75):
        return f"did you mean {similar[0]}?"
    return "give its path from the repository's root"
