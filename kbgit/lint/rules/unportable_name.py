"""A file's name does not work on Windows or macOS.

Windows refuses some characters and device names, and both take two names that differ only in
case for one. Teammates there would have to do without the file.
"""

from collections import Counter
from collections.abc import Iterator

from kbgit.lint.finding import ERROR, Finding
from kbgit.lint.scope import Rule, Scope
from kbgit.wiki.links import fold
from kbgit.wiki.names import windows_problem

_HINT = "rename it; `kb mv` does that for a committed page"


def check(scope: Scope) -> Iterator[Finding]:
    if not scope.is_vault:
        return
    checked = set(map(fold, scope.files))
    uses = Counter(filter(checked.__contains__, map(fold, scope.snapshot.paths)))
    for path in scope.files:
        if problem := windows_problem(path):
            yield Finding(path, 1, problem, _HINT, key=path)
        elif uses[fold(path)] > 1:
            twins = (other for other in scope.snapshot.paths if fold(other) == fold(path))
            twin = next(other for other in twins if other != path)
            yield Finding(path, 1, f"differs only in case from {twin}", _HINT, key=path)


RULE = Rule("unportable-name", ERROR, __doc__, check)
