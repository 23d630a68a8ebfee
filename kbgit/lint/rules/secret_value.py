"""A file holds what looks like a password, a token or a private key.

The memory branch is meant to be shared. The finding never repeats the value. There is no fix:
once a secret is committed, masking it is not enough.
"""

from collections.abc import Iterator

from kbgit.lint.finding import ERROR, Finding
from kbgit.lint.scope import Rule, Scope
from kbgit.privacy.redact import MASK, find_secrets

_HINT = f"write {MASK} in its place; if it was committed, revoke it and run `kb forget`"


def check(scope: Scope) -> Iterator[Finding]:
    for path, text in scope.texts():
        for secret in find_secrets(text):
            value = text[secret.start : secret.end]
            yield Finding(path, secret.line, f"holds a secret ({secret.kind})", _HINT, key=value)


RULE = Rule("secret-value", ERROR, __doc__, check)
