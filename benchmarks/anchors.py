"""Replays a Python project's history, and judges anchors and the age rule against `ast`.

    python -m benchmarks.anchors REPOSITORY... [--commits 200] [--end HEAD]

Every function is anchored at the first commit. After each later commit on the first-parent line,
the functions of the files that it touched are checked again. The repository is only read.
"""

import argparse
import ast
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from benchmarks.harness import print_table
from kbgit.code.anchors import Anchorer
from kbgit.code.by_date import check_by_age
from kbgit.code.check import check
from kbgit.code.findings import FRESH, Claim
from kbgit.code.repository import Repository
from kbgit.code.trees import Tree
from kbgit.wiki.refs import Ref

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_RULES = ("anchors", "age")

Functions = dict[str, list[str]]


def functions(source: bytes) -> Functions:
    """The dump of each function with no docstrings, by dotted name."""
    try:
        module = ast.parse(source)
    except SyntaxError:
        return {}
    for node in ast.walk(module):
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef)) and ast.get_docstring(node) is not None:
            del node.body[0]
        elif isinstance(node, ast.Constant):
            node.kind = None
    found: Functions = {}
    for name, function in _named(module, ""):
        found.setdefault(name, []).append(ast.dump(function))
    return found


def _named(node: ast.AST, scope: str) -> Iterator[tuple[str, ast.AST]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _FUNCTIONS):
            yield scope + child.name, child
        is_scope = isinstance(child, (*_FUNCTIONS, ast.ClassDef))
        yield from _named(child, f"{scope}{getattr(child, 'name', '')}." if is_scope else scope)


def _named_back(dumps: list[str], name: str, old_name: str) -> list[str]:
    """The dumps of a function, as they would be under its old name."""
    new, old = (f"name='{each.rpartition('.')[2]}'" for each in (name, old_name))
    return [dump.replace(new, old, 1) for dump in dumps]


def replay(repository: Repository, commits: list[str]) -> dict[tuple[str, str], Counter[str]]:
    """For each rule, the counts over all checks, and over all functions at the last commit."""
    in_blob = cache(lambda blob: functions(repository.read(blob) or b"") if blob else {})
    tree = start = Tree(repository, commits[0])
    anchorer = Anchorer(start)
    time = float(repository.git("log", "-1", "--format=%ct", commits[0]))
    original = {
        Ref(path, name): dumps
        for path in start.paths
        if path.endswith(".py")
        for name, dumps in in_blob(start.blob(path)).items()
    }
    claims = [Claim(ref, tuple(anchorer.anchors(ref)), time) for ref in original]
    if lost := [str(claim.ref) for claim in claims if not claim.anchors]:
        raise SystemExit(f"could not anchor {lost}")

    changed_in = lru_cache(1)(lambda tree: tree.changed_since(start.commit))

    def has_changed(ref: Ref) -> bool:
        if dumps := in_blob(tree.blob(ref.path)).get(ref.symbol):
            return dumps != original[ref]
        # A function that now stands unchanged in a new place, or under a new name, has moved.
        return not any(
            name not in in_blob(old) and _named_back(dumps, name, ref.symbol) == original[ref]
            for path, old in changed_in(tree).items()
            if path.endswith(".py")
            for name, dumps in in_blob(tree.blob(path)).items()
        )

    counts: dict[tuple[str, str], Counter[str]] = {}
    for commit in commits[1:]:
        previous, tree = tree, Tree(repository, commit)
        is_last = commit == commits[-1]
        due = [c for c in claims if is_last or tree.blob(c.ref.path) != previous.blob(c.ref.path)]
        changed = {claim for claim in due if has_changed(claim.ref)}
        results = (check(tree, anchorer.versions, due), check_by_age(tree, due))
        for rule, findings in zip(_RULES, results, strict=True):
            flagged = {c for c, found in findings.items() if found.state != FRESH or found.minor}
            for scope in ("every check", "last commit")[: 1 + is_last]:
                counts.setdefault((scope, rule), Counter()).update(
                    checked=len(due),
                    changed=len(changed),
                    flagged=len(flagged),
                    minor=sum(found.minor for found in findings.values()),
                    missed=len(changed - flagged),
                    right=len(changed & flagged),
                )
            if is_last and rule == "anchors":
                for claim in sorted(changed ^ flagged, key=lambda claim: claim.ref):
                    print("missed" if claim in changed else "false alarm", claim.ref)
    return counts


def _precision(counts: Counter[str]) -> str:
    return f"{counts['right'] / counts['flagged']:.1%}" if counts["flagged"] else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--end", default="HEAD")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    columns = ("checked", "changed", "flagged", "minor", "missed")
    for path in args.repositories:
        with Repository(path) as repository:
            options = ("--first-parent", "--reverse", f"-{args.commits + 1}", args.end)
            commits = repository.git("rev-list", *options).split()
            print(f"\n{path}: {len(commits) - 1} commits, {commits[0][:7]}..{commits[-1][:7]}")
            counts = replay(repository, commits)
        rows = [[*key, *(c[name] for name in columns), _precision(c)] for key, c in counts.items()]
        print_table(["Over", "Rule", *map(str.title, columns), "Flagged that changed"], rows)


if __name__ == "__main__":
    main()
