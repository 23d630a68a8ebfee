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
    """Return the edits that fix every error and warning that has a safe fix."""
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
    """Return a file with the fixes of these findings applied."""
    lines: dict[int, str] = {}
    retargets: dict[str, Retarget] = {}
    properties: dict[str, object] = {}
    for finding in findings:
        if isinstance(finding.fix, ReplaceLines):
            lines.update(finding.fix.lines)
        elif isinstance(finding.fix, Retarget):
            retargets[finding.fix.raw] = finding.fix
        elif isinstance(finding.fix, SetProperties):
            properties.update(finding.fix.values)
    # Lines go first, because the other fixes can renumber them.
    if lines:
        data = _with_lines(data, lines)
    if retargets:
        data = _with_targets(data, retargets)
    if properties:
        data = set_meta(data, properties)
    return data


def _with_lines(data: bytes, lines: dict[int, str]) -> bytes:
    rows = decode(data).split("\n")
    for number, text in lines.items():
        rows[number - 1] = text
    return encode_like(data, "\n".join(rows))


def _with_targets(data: bytes, retargets: dict[str, Retarget]) -> bytes:
    def new_markup(link: Link) -> str | None:
        retarget = retargets.get(link.raw)
        if retarget is None:
            return None
        return retargeted(replace(link, text=link.text or retarget.text), retarget.target)

    return rewrite_links(data, new_markup)
