"""Runs the rules, each at the level that `kb.yaml` gives it."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import astuple, replace

from kbgit.base.forked import fork
from kbgit.lint.finding import INFO, LEVELS, OFF, Finding
from kbgit.lint.registry import RULES
from kbgit.lint.rules import secret_value
from kbgit.lint.scope import Scope

_PAGES_WORTH_A_FORK = 200


def levels(scope: Scope) -> dict[str, str]:
    """Return each rule's level for this scope."""
    stated = scope.snapshot.schema.lint
    chosen = {name: rule.level for name, rule in RULES.items()}
    for name in chosen:
        if stated.get(name) in LEVELS:
            chosen[name] = stated[name]
    if not scope.is_vault and not _uses_page_format(scope):
        chosen.update({name: INFO for name, rule in RULES.items() if rule.page_format})
    return chosen


def _uses_page_format(scope: Scope) -> bool:
    """Return True if at least half of the pages have a type."""
    typed = [page for page in scope.pages if page.type]
    return len(typed) >= len(scope.pages) / 2


def run_rules(scope: Scope, rules: Iterable[tuple[str, str]]) -> list[Finding]:
    """Return the findings of these (rule, level) pairs, sorted by path and line."""
    findings = [
        replace(finding, rule=name, severity=level)
        for name, level in rules
        if level != OFF
        for finding in RULES[name].check(scope)
    ]
    return _in_order(findings)


def _in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.path, finding.line, finding.rule))


def lint(scope: Scope) -> list[Finding]:
    """Return the findings of every rule."""
    return run_rules(scope, levels(scope).items())


def lint_on_two_cores(scope: Scope) -> list[Finding]:
    """As `lint`, while a child looks for secrets, which takes as long as all the other rules.

    The scope must be of files on disk, since two processes cannot share an open git pack.
    """
    others = levels(scope)
    secrets = [(secret_value.RULE.name, others.pop(secret_value.RULE.name))]
    child = None
    if len(scope.pages) >= _PAGES_WORTH_A_FORK:
        child = fork(lambda: [astuple(finding) for finding in run_rules(scope, secrets)])
    if child is None:
        return lint(scope)
    with closing(child):
        findings = run_rules(scope, others.items())
        from_child = child.result()
    if from_child is None:  # It failed, which must not pass for a vault with no secret.
        findings += run_rules(scope, secrets)
    else:
        findings += [Finding(*fields) for fields in from_child]
    return _in_order(findings)
