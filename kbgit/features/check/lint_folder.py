"""Lint on any folder of markdown. It needs no vault and writes nothing."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from kbgit.base.errors import KbError, UsageError
from kbgit.base.files import read_bytes
from kbgit.lint.finding import ERROR, WARNING, Finding
from kbgit.lint.run import lint
from kbgit.lint.scope import Scope
from kbgit.wiki.snapshot import folder_snapshot
from kbgit.wiki.version import SCHEMA_FILE, check_format


@dataclass(frozen=True)
class LintReport:
    findings: tuple[Finding, ...]
    pages: int  # how many were checked
    root: Path  # what the findings' paths are relative to
    cost: float = 0.0
    unread: tuple[str, ...] = ()  # why the model did not read some pages

    def fails(self, strict: bool = False) -> bool:
        failing = (ERROR, WARNING) if strict else (ERROR,)
        return any(finding.severity in failing for finding in self.findings)

    def as_dict(self) -> dict[str, object]:
        findings = [finding.as_dict() for finding in self.findings]
        return {"findings": findings, "pages": self.pages, "cost": self.cost, "unread": self.unread}


@contextmanager
def without_collection() -> Iterator[None]:
    """Parsed pages hold no cycles, and scanning them for some makes a big vault twice as slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def folder_scope(folder: str | os.PathLike[str]) -> tuple[Path, Scope]:
    """The folder that links resolve in, and the part of it to look at.

    A folder with a `kb.yaml` is laid out as a vault. Its `wiki/` cites notes outside itself, so
    that is read as a part of the whole.
    """
    root = Path(folder).expanduser().resolve()
    if not root.exists():
        raise KbError(f"{folder} does not exist", "name a folder of markdown files")
    if not root.is_dir():
        raise UsageError(f"{folder} is not a folder", "name the folder that holds it")
    is_part = root.name == "wiki" and (root.parent / SCHEMA_FILE).is_file()
    root = root.parent if is_part else root
    config = read_bytes(str(root / SCHEMA_FILE))
    check_format(config, str(root))
    is_vault = config is not None and ((root / "wiki").is_dir() or (root / "KB.md").is_file())
    snapshot = folder_snapshot(root, skip_generated=is_vault)
    return root, Scope(snapshot, is_vault, snapshot.page_paths() if is_part else None)


@without_collection()
def lint_folder(folder: str | os.PathLike[str]) -> LintReport:
    root, scope = folder_scope(folder)
    findings = lint(scope) if scope.is_vault else map(_without_offer, lint(scope))
    return LintReport(tuple(findings), len(scope.pages), root)


def _without_offer(finding: Finding) -> Finding:
    """`--fix` writes only to a vault, so a hint must not offer it elsewhere."""
    if not finding.fix:
        return finding
    return replace(finding, hint=finding.hint.partition("`kb lint --fix`")[0].rstrip("; "))
