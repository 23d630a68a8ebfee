"""Findings as text for a terminal, as GitHub annotations, and as SARIF.

A page's text can reach a message, and each format keeps it from being read as anything else.
"""

import json
import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from kbgit.lint.finding import ERROR, INFO, WARNING, Finding
from kbgit.wiki.change import counted

_MOST_OF_A_WARNING = 10
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_GITHUB_LEVELS = {ERROR: "error", WARNING: "warning", INFO: "notice"}
_SARIF_LEVELS = {ERROR: "error", WARNING: "warning", INFO: "note"}


def _printable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def text(
    findings: Sequence[Finding], files: int, *, everything: bool = False, is_complete: bool = True
) -> str:
    """Return every error, the first warnings of each rule, and only a count of the rest."""
    lines = []
    shown: Counter[str] = Counter()
    hidden: Counter[str] = Counter()
    # Errors come last, nearest to the prompt.
    for finding in sorted(findings, key=lambda finding: finding.severity == ERROR):
        room = {ERROR: len(findings), WARNING: _MOST_OF_A_WARNING, INFO: 0}[finding.severity]
        if not everything and shown[finding.rule] >= room:
            hidden[finding.rule] += 1
            continue
        shown[finding.rule] += 1
        lines.append(_printable(f"{finding.severity}: {finding} [{finding.rule}]"))
        if finding.hint:
            lines.append(_printable(f"hint: {finding.hint}"))
    pages, totals = counted(files, "page"), _totals(findings)
    if is_complete:
        lines.append(f"Checked {pages}: {totals or 'no problems'}")
    else:
        so_far = f" So far: {totals}" if totals else ""
        lines.append(
            f"The check of {pages} is incomplete: the model did not read them all.{so_far}"
        )
    if hidden:
        counts = ", ".join(f"{number} {rule}" for rule, number in hidden.most_common())
        lines.append(f"Not shown: {counts}. `--all` lists them")
    return "\n".join(lines)


def _totals(findings: Sequence[Finding]) -> str:
    levels = Counter(finding.severity for finding in findings)
    totals = [counted(levels[level], level) for level in (ERROR, WARNING) if levels[level]]
    return ", ".join(totals)


def annotation(level: str, path: str, line: int, title: str, message: str) -> str:
    """Return one GitHub workflow command. `level` is error, warning or notice."""

    def data(value: str) -> str:
        escaped = value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
        return _printable(escaped)

    def field(value: str) -> str:
        return data(value).replace(":", "%3A").replace(",", "%2C")

    return f"::{level} file={field(path)},line={line},title={field(title)}::{data(message)}"


def github(findings: Sequence[Finding], prefix: str = "") -> str:
    """Return annotations. Errors go first, because GitHub shows only the first few of a step."""
    return "\n".join(
        annotation(
            _GITHUB_LEVELS[finding.severity],
            prefix + finding.path,
            finding.line,
            f"kb lint: {finding.rule}",
            f"{finding.path} {finding.message}\n{finding.hint}".strip(),
        )
        for finding in sorted(findings, key=lambda finding: finding.severity != ERROR)
    )


def markdown_text(text: str) -> str:
    """Return one line that markdown shows as it is: no link, image, tag, mention or cell."""
    # What is common in a path, and means nothing inside a line, stays legible in the source.
    marks = r"[!-+:-@\[-^`{-~]|(?<![^\W_])_|_(?![^\W_])|(?<=(?i:www))\.|^-|(?<=\d)\.(?= )"
    return re.sub(marks, r"\\\g<0>", _printable(text))


def sarif(findings: Sequence[Finding], prefix: str = "") -> str:
    """Return a SARIF 2.1.0 log. `prefix` goes before each path."""
    from kbgit.lint.registry import RULES

    rules = [
        {
            "id": rule.name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": " ".join(rule.explanation.split())},
            "help": {"text": rule.explanation.strip()},  # GitHub requires it.
        }
        for rule in RULES.values()
    ]
    results = [_sarif_result(finding, prefix) for finding in findings]
    run = {"tool": {"driver": {"name": "kb", "rules": rules}}, "results": results}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_result(finding: Finding, prefix: str) -> dict[str, object]:
    # Even in plain SARIF text, brackets make a link and braces a placeholder.
    message = _printable(f"{finding.path} {finding.message}. {finding.hint}".strip())
    message = re.sub(r"[\\\[\]]", r"\\\g<0>", message).replace("{", "{{").replace("}", "}}")
    place = {
        "artifactLocation": {"uri": quote(prefix + finding.path, errors="surrogateescape")},
        "region": {"startLine": finding.line},
    }
    return {
        "ruleId": finding.rule,
        "level": _SARIF_LEVELS[finding.severity],
        "message": {"text": message},
        "locations": [{"physicalLocation": place}],
    }
