"""Applies the safe fixes until none is left."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from kbgit.lint.finding import ERROR, WARNING, Finding, ReplaceLines, Retarget, SetProperties
from kbgit.lint.run import levels, run_rules
from kbgit.lint.scope import Scope
from kbgit.wiki.decoding import decode
from kbgit.wiki.markdown import Link
from kbgit.wiki.relink import retargeted, rewrite_links
from kbgit.wiki.writing import encode_like, set_meta

# One fix can uncover another: readable frontmatter may lack a type, or hold an alias.
_MOST_PASSES = 6


@dataclass(frozen=True)
class Fixed:
    edits: dict[str, bytes]
    originals: dict[str, bytes]
    findings: tuple[Finding, ...]


def fix(scope: Scope) -> Fixed:
    rules = [(name, level) for name, level in levels(scope).items() if level in (ERROR, WARNING)]
    edits: dict[str, bytes] = {}
    originals: dict[str, bytes] = {}
    fixed: list[Finding] = []
    for _ in range(_MOST_PASSES):
        fixable = [finding for finding in run_rules(scope, rules) if finding.fix]
        changed = {}
        for path, group in groupby(fixable, key=lambda finding: finding.path):
            findings, before = list(group), scope.snapshot.read(path) or b""
            if (after := apply_fixes(before, findings)) != before:
                changed[path] = after
                originals.setdefault(path, before)
                fixed += findings
        if not changed:
            break
        edits.update(changed)
        scope = replace(scope, snapshot=scope.snapshot.with_edits(changed))
    return Fixed(edits, originals, tuple(fixed))


def apply_fixes(data: bytes, findings: Sequence[Finding]) -> bytes:
    """Lines go first, because the other fixes can renumber them."""
    fixes = [finding.fix for finding in findings]
    if lines := [line for fix in fixes if isinstance(fix, ReplaceLines) for line in fix.lines]:
        rows = decode(data).split("\n")
        for number, text in lines:
            rows[number - 1] = text
        data = encode_like(data, "\n".join(rows))
    if targets := {fix.raw: fix for fix in fixes if isinstance(fix, Retarget)}:

        def markup(link: Link) -> str | None:
            if not (fix := targets.get(link.raw)):
                return None
            return retargeted(replace(link, text=link.text or fix.text), fix.target)

        data = rewrite_links(data, markup)
    values = dict(pair for fix in fixes if isinstance(fix, SetProperties) for pair in fix.values)
    return set_meta(data, values) if values else data
