"""The code behind a page. Only committed source files are quoted."""

from collections.abc import Callable, Iterable

from kbgit.code.findings import Finding
from kbgit.code.repository import Repository
from kbgit.code.syntax.languages import language_of
from kbgit.code.syntax.symbols import plain_text
from kbgit.code.trees import Tree
from kbgit.code.versions import Versions
from kbgit.features.site.masking import Masker
from kbgit.features.site.records import Record
from kbgit.privacy.passages import public_code
from kbgit.wiki.refs import Ref

_LINES = 30
_LONGEST_LINE = 200
_COMMITS = 5
# Source code for which kb has no grammar. Settings and data, where secrets live, are not quoted.
_ALSO_CODE = (".kt", ".swift", ".php", ".scala", ".ex", ".hs", ".lua", ".dart", ".vue", ".svelte")


def excerpts(
    repository: Repository, refs: Iterable[Ref], is_excluded: Callable[[str], bool], masker: Masker
) -> dict[Ref, Record]:
    """Return the first lines of the code at each of `refs` that may be quoted."""
    tree, versions = Tree(repository, repository.head), Versions()
    wanted = sorted({ref for ref in refs if ref.path in tree.tracked and _is_code(ref.path)})
    ignored = _ignored(repository, {ref.path for ref in wanted})
    found = {}
    for ref in wanted:
        if ref.path in ignored or is_excluded(ref.path):
            continue
        if excerpt := _excerpt(tree, versions, ref, masker):
            found[ref] = excerpt
    return found


def _excerpt(tree: Tree, versions: Versions, ref: Ref, masker: Masker) -> Record | None:
    """Return None for an empty or binary file, and for a symbol that is not there."""
    data = tree.read(ref.path)
    if not data:
        return None
    text = public_code(plain_text(data)).decode(errors="replace")
    if "\0" in text:
        return None
    lines = text.rstrip("\n").split("\n")
    first, last = 1, len(lines)
    if ref.symbol and (source := versions.source(ref.path, tree.blob(ref.path), data)):
        definitions = source.find(ref.symbol)
        if not definitions:
            return None
        first, last = definitions[0].lines
    # Many more lines are masked than shown, so that no secret is cut in two and missed.
    masked = masker.code("\n".join(lines[first - 1 : last][: 10 * _LINES]))
    return {
        "line": first,
        "lines": [line[:_LONGEST_LINE] for line in masked.split("\n")[:_LINES]],
        "more": max(last - first + 1 - _LINES, 0),
    }


def ref_record(finding: Finding, excerpt: Record | None, masker: Masker) -> Record:
    """Return what the reader shows of one ref: its state, the commits to it, and its code."""
    return {
        "ref": masker.code(str(finding.ref)),
        "state": finding.state,
        "change": masker.code(finding.change),
        "commits": [[c.id[:7], c.date, masker.code(c.subject)] for c in finding.commits[:_COMMITS]],
        "moreCommits": finding.commit_count - len(finding.commits[:_COMMITS]),
        "excerpt": excerpt,
    }


def _is_code(path: str) -> bool:
    is_hidden = path.rpartition("/")[2].startswith(".")
    return not is_hidden and (language_of(path) is not None or path.endswith(_ALSO_CODE))


def _ignored(repository: Repository, paths: Iterable[str]) -> set[str]:
    """Return those of `paths` that were committed although the project ignores them."""
    listing = repository.git("ls-files", "-z", "-ci", "--exclude-standard", check=False)
    return set(listing.split("\0")).intersection(paths)
