"""Shows what became of the code behind a ref since it was anchored."""

import difflib
from collections.abc import Callable
from dataclasses import replace

from kbgit.code.findings import Claim, Finding
from kbgit.code.syntax.symbols import parse, plain_text
from kbgit.code.trees import Tree
from kbgit.privacy.passages import public_code
from kbgit.wiki.refs import Ref

_CONTEXT_LINES = 20
# difflib can take quadratic time.
_MAX_COMPARED_LINES = 10_000


def describe_change(
    tree: Tree, claim: Claim, finding: Finding, is_shown: Callable[[str], bool]
) -> str:
    """A unified diff, or the code as it is now if this clone lacks the earlier state."""
    repository, place = tree.repository, finding.location
    if not (is_shown(claim.ref.path) and is_shown(place.path)):
        return ""
    anchor = claim.anchors[-1] if claim.anchors else None
    first = f"{finding.commits[-1].id}^" if finding.commits else tree.commit
    wanted = anchor.commit if anchor else first
    known = repository.known_commits([wanted, first])
    then = Tree(repository, known.get(wanted) or known.get(first, ""), claim.ref.path)
    if tree.files_under(place.path) or then.files_under(claim.ref.path):
        return _folder_diff(then, claim.ref, tree, place, is_shown)
    old = (repository.read(anchor.blob) if anchor else None) or then.read(claim.ref.path)
    new = _lines(place, tree.read(place.path))
    diff = _diff(claim.ref, _lines(claim.ref, old), place, new) if old else ""
    if old and diff and not (anchor and anchor.uncommitted and not repository.read(anchor.blob)):
        return diff
    return "\n".join(["The earlier code is not available. This is the code now:", *new])


def at_first_change(base: Tree, tree: Tree, finding: Finding) -> Finding:
    """The finding, pointing at the first line of its code that differs between the trees."""
    place = finding.location.path
    inside = sorted({*base.files_under(place), *tree.files_under(place)})
    file = next((path for path in inside if base.blob(path) != tree.blob(path)), "")
    old = _lines(Ref(place), base.read(file or finding.path))
    new = _lines(Ref(place), tree.read(file or place))
    if max(len(old), len(new)) > _MAX_COMPARED_LINES:
        return replace(finding, file=file)
    blocks = difflib.SequenceMatcher(None, old, new).get_opcodes()
    ends = ((start + 1, end + 1) for tag, _, _, start, end in blocks if tag != "equal")
    lines = (max(start, finding.line) for start, end in ends if end > finding.line)
    return replace(finding, file=file, line=max(min(next(lines, finding.line), len(new)), 1))


def _folder_diff(
    then: Tree, was: Ref, tree: Tree, place: Ref, is_shown: Callable[[str], bool]
) -> str:
    old = {path.removeprefix(f"{was.path}/"): path for path in then.files_under(was.path)}
    new = {path.removeprefix(f"{place.path}/"): path for path in tree.files_under(place.path)}
    pairs = [(Ref(old.get(n, "")), Ref(new.get(n, ""))) for n in sorted(old.keys() | new.keys())]
    changed = [(a, b) for a, b in pairs if then.blob(a.path) != tree.blob(b.path)]
    changed = [(a, b) for a, b in changed if is_shown(b.path or a.path)]
    diffs = [
        _diff(a, _lines(a, then.read(a.path)), b, _lines(b, tree.read(b.path))) for a, b in changed
    ]
    return "\n".join(diffs)


def _diff(was: Ref, old: list[str], place: Ref, new: list[str]) -> str:
    names = (str(was) or "/dev/null", str(place) or "/dev/null")
    return "\n".join(difflib.unified_diff(old, new, *names, n=_CONTEXT_LINES, lineterm=""))


def _lines(ref: Ref, data: bytes | None) -> list[str]:
    if data is None:
        return []
    data = public_code(plain_text(data))
    if b"\0" in data[:8000]:
        return [f"(a binary file of {len(data)} bytes)"]
    lines = data.decode(errors="replace").removesuffix("\n").split("\n")
    source = parse(ref.path, data) if ref.symbol else None
    if source is None:
        return lines
    spans = (found.lines for found in source.find(ref.symbol))
    return [line for start, end in spans for line in lines[start - 1 : end]]
