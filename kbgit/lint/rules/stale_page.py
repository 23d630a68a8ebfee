"""The code that a page describes has changed or is gone, or a name that it quotes has gone.

`kb stale` shows the commits. This rule never blocks a write, whatever its level.
"""

from collections.abc import Iterator

from kbgit.base.verdicts import contradiction, reason
from kbgit.lint.finding import WARNING, Finding
from kbgit.lint.scope import Rule, Scope

_MESSAGES = {"stale": "describes code that has changed", "gone": "describes code that is gone"}


def check(scope: Scope) -> Iterator[Finding]:
    for path, state in scope.facts.states.items():
        if line := contradiction(state):
            page = scope.snapshot.page(path)
            hint = f"correct the page, or `kb verify {page.name}` if it still holds"
            yield Finding(path, page.body_line, f"is contradicted: {line}", hint)
        elif state in _MESSAGES:
            page = scope.snapshot.page(path)
            hint = f"`kb stale` shows what changed; `kb verify {page.name}` if it still holds"
            message = ": ".join(filter(None, (_MESSAGES[state], reason(state))))
            yield Finding(path, page.line_of("refs"), message, hint)


RULE = Rule("stale-page", WARNING, __doc__, check, gated=False)
