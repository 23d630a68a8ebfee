"""The check that every write passes: which errors does this change bring in?

An error that the vault already had never blocks a write, even when its text moves.
"""

from collections import Counter
from collections.abc import Collection, Hashable

from kbgit.lint.finding import ERROR, Finding
from kbgit.lint.registry import RULES
from kbgit.lint.run import levels, run_rules
from kbgit.lint.scope import Scope
from kbgit.wiki.relink import pages_mentioning
from kbgit.wiki.snapshot import Snapshot

_Identified = list[tuple[Hashable, Finding]]


def introduced_errors(
    base: Snapshot, after: Snapshot, changed: Collection[str], is_vault: bool = True
) -> list[Finding]:
    """Return the errors that `after` has and `base` had not. `changed` lists the edited paths."""
    chosen = levels(Scope(after, is_vault))
    rules = [(name, ERROR) for name, rule in RULES.items() if rule.gated and chosen[name] == ERROR]
    only = None
    if all(RULES[name].local for name, _ in rules):
        only = _affected_paths(base, after, changed)
    found = run_rules(Scope(after, is_vault, only), rules)
    if not found:
        return []
    inherited = run_rules(Scope(base, is_vault, only), rules)
    new, vanished = _unpaired(
        [(_identity_in_place(finding), finding) for finding in found],
        [(_identity_in_place(finding), finding) for finding in inherited],
    )
    # An error that vanished from one page and appeared on another has only moved.
    introduced, _ = _unpaired(
        [(_identity_anywhere(finding, after), finding) for finding in new],
        [(_identity_anywhere(finding, base), finding) for finding in vanished],
    )
    return introduced


def _affected_paths(base: Snapshot, after: Snapshot, changed: Collection[str]) -> set[str]:
    """Return the changed paths, and the pages that may link to a deleted one."""
    deleted = {path for path in changed if path in base and path not in after}
    return {*changed, *(page.path for page in pages_mentioning(after, deleted))}


def _identity_in_place(finding: Finding) -> Hashable:
    return finding.path, finding.rule, finding.target, finding.key


def _identity_anywhere(finding: Finding, snapshot: Snapshot) -> Hashable:
    # With nothing else to know it by, an error has moved only if its page's text has.
    return finding.rule, finding.key or finding.target or snapshot.page(finding.path).body


def _unpaired(new: _Identified, old: _Identified) -> tuple[list[Finding], list[Finding]]:
    """Pair off findings of equal identity, and return what is left on each side."""
    return _without_partner(new, old), _without_partner(old, new)


def _without_partner(findings: _Identified, others: _Identified) -> list[Finding]:
    partners = Counter(identity for identity, _ in others)
    left = []
    for identity, finding in findings:
        if partners[identity]:
            partners[identity] -= 1
        else:
            left.append(finding)
    return left
