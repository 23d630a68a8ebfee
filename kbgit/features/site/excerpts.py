"""The code behind a page. Only committed source files are quoted."""

from collections.abc import Callable, Iterable
from typing import Any

from kbgit.code.findings import Finding
from kbgit.code.repository import Repository
from kbgit.code.syntax.languages import language_of
from kbgit.code.syntax.symbols import plain_text
from kbgit.code.trees import Tree
from kbgit.code.versions import Versions
from kbgit.features.site.screen import Screen
from kbgit.privacy.passages import public_code
from kbgit.wiki.refs import Ref

_LINES = 30
_LONGEST_LINE = 200
_COMMITS = 5
# Source code for which kb has no grammar. Settings and data, where secrets live, are not quoted.
_ALSO_CODE = (".kt", ".swift", ".php", ".scala", ".ex", ".hs", ".lua", ".dart", ".vue", ".svelte")

Record = dict[str, Any]


def excerpts(
    repository: Repository, refs: Iterable[Ref], is_excluded: Callable[[str], bool], screen: Screen
) -> dict[Ref, Record]:
    tree, versions = Tree(repository, repository.head), Versions()
    wanted = sorted({ref for ref in refs if ref.path in tree.tracked and _is_code(ref.path)})
    ignored = _ignored(repository, {ref.path for ref in wanted})
    found = {}
    for ref in wanted:
        if ref.path in ignored or is_excluded(ref.path) or not (data := tree.read(ref.path)):
            continue
        text = public_code(plain_text(data)).decode(errors="replace")
        lines = text.rstrip("\n").split("\n")
        first, last = 1, len(lines)
        if ref.symbol and (source := versions.source(ref.path, tree.blob(ref.path), data)):
            if not (definitions := source.find(ref.symbol)):
                continue
            first, last = definitions[0].lines
        # Screened before it is cut, so that no secret is cut in two and missed.
        shown = screen.code("\n".join(lines[first - 1 : last][: 10 * _LINES])).split("\n")[:_LINES]
        if "\0" not in text:
            more = max(last - first + 1 - _LINES, 0)
            found[ref] = {"line": first, "lines": [s[:_LONGEST_LINE] for s in shown], "more": more}
    return found


def described(finding: Finding, excerpt: Record | None, screen: Screen) -> Record:
    return {
        "ref": screen.code(str(finding.ref)),
        "state": finding.state,
        "change": screen.code(finding.change),
        "commits": [[c.id[:7], c.date, screen.code(c.subject)] for c in finding.commits[:_COMMITS]],
        "excerpt": excerpt,
    }


def _is_code(path: str) -> bool:
    is_hidden = path.rpartition("/")[2].startswith(".")
    return not is_hidden and (language_of(path) is not None or path.endswith(_ALSO_CODE))


def _ignored(repository: Repository, paths: Iterable[str]) -> set[str]:
    """Those that were committed although the project ignores them."""
    listing = repository.git("ls-files", "-z", "-ci", "--exclude-standard", check=False)
    return set(listing.split("\0")).intersection(paths)
