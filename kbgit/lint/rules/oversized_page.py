"""A page is over 5,000 tokens.

It takes a large share of an agent's context each time it is opened, and goes stale as a whole.
"""

from collections.abc import Iterator

from kbgit.base.tokens import count_tokens
from kbgit.lint.finding import WARNING, Finding
from kbgit.lint.scope import Rule, Scope

_MOST_TOKENS = 5_000


def check(scope: Scope) -> Iterator[Finding]:
    for page in scope.pages:
        if len(page.body) * 2 > _MOST_TOKENS and (tokens := count_tokens(page.body)) > _MOST_TOKENS:
            hint = "split it by topic, by hand or with `kb reorganize`"
            yield Finding(page.path, 1, f"is about {tokens:,} tokens long", hint)


RULE = Rule("oversized-page", WARNING, __doc__, check, page_format=True)
