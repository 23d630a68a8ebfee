"""Runs the rules, each at the level that `kb.yaml` gives it."""

from collections.abc import Iterable
from dataclasses import replace

from kbgit.lint.finding import INFO, LEVELS, OFF, Finding
from kbgit.lint.registry import RULES
from kbgit.lint.scope import Scope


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
    return sorted(findings, key=lambda finding: (finding.path, finding.line, finding.rule))


def lint(scope: Scope) -> list[Finding]:
    """Return the findings of every rule."""
    return run_rules(scope, levels(scope).items())
