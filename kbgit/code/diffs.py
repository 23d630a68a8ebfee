"""Shows what became of the code behind a ref since it was anchored."""

import difflib
import re
from collections.abc import Callable
from dataclasses import replace

from kbgit.code.findings import Claim, Finding
from kbgit.code.names.removals import GoneName
from kbgit.code.syntax.documents import find_part
from kbgit.code.syntax.symbols import parse, plain_text
from kbgit.code.trees import Tree
from kbgit.privacy.passages import public_code
from kbgit.wiki.quoted_names import VALUE, key_and_value
from kbgit.wiki.refs import Ref

_SYMBOL_CONTEXT_LINES = 20
_FILE_CONTEXT_LINES = 6
# difflib can take quadratic time.
_MAX_COMPARED_LINES = 10_000


def describe_change(
    tree: Tree, claim: Claim, finding: Finding, is_shown: Callable[[str], bool]
) -> str:
    """Return a unified diff, or the code as it is now if this clone lacks the earlier state.

    Files for which `is_shown` is false are left out.
    """
    place = finding.location
    if not (is_shown(claim.ref.path) and is_shown(place.path)):
        return ""
    then = _tree_before_change(tree, claim, finding)
    if tree.files_under(place.path) or then.files_under(claim.ref.path):
        return _folder_diff(then, claim.ref, tree, place, is_shown)
    new = lines_of(place, tree.read(place.path))
    old_file = _file_before_change(then, claim)
    if old_file and (diff := _diff(claim.ref, lines_of(claim.ref, old_file), place, new)):
        return diff
    return "\n".join(["The earlier code is not available. This is the code now:", *new])


def describe_removal(tree: Tree, gone: GoneName) -> str:
    """Return the parts of the diff in which a name was removed from its file."""
    repository, file = tree.repository, Ref(gone.file)
    before, after = Tree(repository, tree.commit, gone.file), tree
    if gone.commit and not repository.known_commits([gone.commit.id]):
        return ""  # It was on a branch that git has since pruned.
    if gone.commit:
        before = Tree(repository, f"{gone.commit.id}^", gone.file)
        after = Tree(repository, gone.commit.id, gone.file)
    old, new = (lines_of(file, each.read(gone.file)) for each in (before, after))
    header, *hunks = re.split(r"(?m)^(?=@@ )", _diff(file, old, file, new))
    word = gone.name.rpartition(".")[2]
    if gone.kind == VALUE:
        _, word = key_and_value(gone.name)
    naming = [hunk for hunk in hunks if word in hunk]
    return "".join([header, *naming]) if new and naming else ""


def _tree_before_change(tree: Tree, claim: Claim, finding: Finding) -> Tree:
    """Return the ref's files at the anchor's commit, or else before the finding's commits."""
    fallback = preferred = tree.commit
    if finding.commits:
        fallback = preferred = f"{finding.commits[-1].id}^"
    if claim.anchors:
        preferred = claim.anchors[-1].commit
    full_ids = tree.repository.known_commits([preferred, fallback])
    commit = full_ids.get(preferred) or full_ids.get(fallback, "")
    return Tree(tree.repository, commit, claim.ref.path)


def _file_before_change(then: Tree, claim: Claim) -> bytes | None:
    """Return the file that the page was written for, or None if this clone never had it."""
    if claim.anchors:
        anchor = claim.anchors[-1]
        if data := then.repository.read(anchor.blob):
            return data
        if anchor.uncommitted:
            return None
    return then.read(claim.ref.path)


def at_first_change(base: Tree, tree: Tree, finding: Finding) -> Finding:
    """Return the finding, pointing at the first line of its code that differs between the trees."""
    place = finding.location.path
    file = _first_changed_file(base, tree, place)
    old = lines_of(Ref(place), base.read(file or finding.path))
    new = lines_of(Ref(place), tree.read(file or place))
    if max(len(old), len(new)) > _MAX_COMPARED_LINES:
        return replace(finding, file=file)
    line = min(_first_changed_line(old, new, finding.line), len(new))
    return replace(finding, file=file, line=max(line, 1))


def _first_changed_file(base: Tree, tree: Tree, folder: str) -> str:
    """Return the first file in the folder that differs, or "" if none does or it is no folder."""
    for path in sorted({*base.files_under(folder), *tree.files_under(folder)}):
        if base.blob(path) != tree.blob(path):
            return path
    return ""


def _first_changed_line(old: list[str], new: list[str], from_line: int) -> int:
    """Return the number of the first changed line of `new` from `from_line` on, or `from_line`."""
    for tag, _, _, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal" and end >= from_line:
            return max(start + 1, from_line)
    return from_line


def _folder_diff(
    then: Tree, was: Ref, tree: Tree, place: Ref, is_shown: Callable[[str], bool]
) -> str:
    """Return the diffs of a folder's files, paired by their paths within the folder."""
    old_paths = {path.removeprefix(f"{was.path}/"): path for path in then.files_under(was.path)}
    new_paths = {path.removeprefix(f"{place.path}/"): path for path in tree.files_under(place.path)}
    diffs = []
    for name in sorted(old_paths.keys() | new_paths.keys()):
        old, new = Ref(old_paths.get(name, "")), Ref(new_paths.get(name, ""))
        if then.blob(old.path) != tree.blob(new.path) and is_shown(new.path or old.path):
            old_lines = lines_of(old, then.read(old.path))
            new_lines = lines_of(new, tree.read(new.path))
            diffs.append(_diff(old, old_lines, new, new_lines))
    return "\n".join(diffs)


def _diff(was: Ref, old: list[str], place: Ref, new: list[str]) -> str:
    names = (str(was) or "/dev/null", str(place) or "/dev/null")
    context = _SYMBOL_CONTEXT_LINES if was.symbol else _FILE_CONTEXT_LINES
    return "\n".join(difflib.unified_diff(old, new, *names, n=context, lineterm=""))


def lines_of(ref: Ref, data: bytes | None) -> list[str]:
    """Return the lines of the ref's symbol, or of its whole file, without private passages."""
    if data is None:
        return []
    data = public_code(plain_text(data))
    if b"\0" in data[:8000]:
        return [f"(a binary file of {len(data)} bytes)"]
    lines = data.decode(errors="replace").removesuffix("\n").split("\n")
    if ref.symbol and (part := find_part(ref.path, data, ref.symbol)):
        return lines[part.lines[0] - 1 : part.lines[1]]
    source = parse(ref.path, data) if ref.symbol else None
    if source is None:
        return lines
    spans = (found.lines for found in source.find(ref.symbol))
    return [line for start, end in spans for line in lines[start - 1 : end]]
