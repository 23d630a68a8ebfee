"""One page's turn in a refresh: what the model is shown, and what the page becomes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from kbgit.code.anchors import Anchorer
from kbgit.code.diffs import describe_change, describe_removal
from kbgit.code.findings import FRESH, GONE, OUTDATED, UNMERGED, Claim, Finding
from kbgit.code.names.removals import GoneName
from kbgit.code.syntax.fingerprints import digest
from kbgit.code.trees import Tree
from kbgit.code.versions import code_of
from kbgit.features.freshness.refresh_answer import (
    CONFIRM,
    RETIRE,
    REWRITE,
    Judgement,
    Question,
    rewritten,
)
from kbgit.features.freshness.refresh_approval import approval_needed
from kbgit.features.freshness.verify import is_text_as_anchored, renewed
from kbgit.privacy.redact import redact
from kbgit.vault.workspace import Workspace
from kbgit.wiki import clock
from kbgit.wiki.page import Page
from kbgit.wiki.refs import Ref
from kbgit.wiki.relink import unlink
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_meta

_WITHHELD = "The user's settings keep this code from you."


@dataclass(frozen=True)
class Case:
    """A page, with the finding for each of its claims."""

    page: Page
    refs: tuple[tuple[Claim, Finding], ...]
    names: tuple[GoneName, ...]  # those that the page quotes and the code has lost
    # Names this case in proposals and rejections. It changes when the page or its code does.
    key: str

    @classmethod
    def of(
        cls,
        page: Page,
        refs: tuple[tuple[Claim, Finding], ...],
        names: tuple[GoneName, ...],
        code: Anchorer,
    ) -> "Case":
        changed = [finding.location for _, finding in refs if _needs_a_look(finding)]
        states = [code_of(code.versions.of(ref, code.tree)) for ref in changed]
        states += [gone.name for gone in names]
        key = f"refresh {digest(ascii((page.path, page.body, states)).encode())}"
        return cls(page, refs, names, key)

    @property
    def findings(self) -> list[Finding]:
        return [finding for _, finding in self.refs]

    @property
    def is_outdated(self) -> bool:
        return bool(self.names) or any(finding.state in OUTDATED for finding in self.findings)

    @property
    def has_changed(self) -> bool:
        """Whether a model should look at it. It can see what a comparison of words misses."""
        return bool(self.names) or any(map(_needs_a_look, self.findings))

    @property
    def is_unmerged(self) -> bool:
        return any(finding.state == UNMERGED for finding in self.findings)

    @property
    def has_only_moved(self) -> bool:
        is_same = all(found.state == FRESH and not found.minor for found in self.findings)
        return is_same and any(found.moved_to for found in self.findings)


@dataclass(frozen=True)
class Decision:
    """The model's verdict on a page, and the page's new content in `data`."""

    case: Case
    judgement: Judgement
    data: bytes
    approval: str  # why a person must agree, or ""
    cost: float


def _needs_a_look(finding: Finding) -> bool:
    return finding.state in OUTDATED or finding.incidental


def question_about(ws: Workspace, anchorer: Anchorer, case: Case) -> Question:
    """Return the page with what changed in its code, redacted and without excluded files."""
    root = anchorer.tree.repository.root
    excluded = ws.exclusions.also_in(root)
    withheld: list[str] = []

    def is_shown(path: str) -> bool:
        if excluded.covers(path, root):
            withheld.append(path)
        return path not in withheld

    changes = [
        _described(anchorer.tree, claim, finding, is_shown)
        for claim, finding in case.refs
        if _needs_a_look(finding)
    ]
    for gone in case.names:
        if is_shown(gone.file):
            changes.append(redact(f"{gone}\n{describe_removal(anchorer.tree, gone)}"))
        else:
            changes.append(f"`{gone.name}` has gone. {_WITHHELD}")
    return Question.of(case.page, changes, is_whole=not withheld)


def _described(tree: Tree, claim: Claim, finding: Finding, is_shown: Callable[[str], bool]) -> str:
    """Return what happened to a ref: in words, as commits and as a diff."""
    commits = "".join(f"Commit: {c.date} {c.subject}\n" for c in finding.commits[:10])
    heading = f"{finding}\n{commits}"
    if finding.state == GONE and finding.symbol:
        # A symbol that was renamed and edited counts as gone. Only its file shows the new name.
        claim, finding = replace(claim, ref=Ref(finding.path)), replace(finding, symbol="")
    diff = redact(describe_change(tree, claim, finding, is_shown))
    return f"{heading}\n{diff or _WITHHELD}"


def decide(
    ws: Workspace, base: Snapshot, anchorer: Anchorer, case: Case, judgement: Judgement, cost: float
) -> Decision:
    """Apply the model's answer to the page."""
    page = case.page
    data = base.read(page.path) or b""
    if judgement.verdict == RETIRE:
        data = set_meta(data, {"status": "retired", "updated": clock.now()})
    else:
        if judgement.verdict == REWRITE:
            data = _without_new_faults(base, page, rewritten(data, judgement))
            data = set_meta(data, {"updated": clock.now()})
        keep_old = judgement.verdict == CONFIRM and is_text_as_anchored(ws, page)
        refs = renewed(anchorer, page, case.findings, keep_old=keep_old)
        data = set_meta(data, {"verified": clock.now(), **refs})
    approval = approval_needed(judgement, case.findings, has_lost_names=bool(case.names))
    return Decision(case, judgement, data, approval, cost)


def moved_refs(base: Snapshot, anchorer: Anchorer, case: Case) -> bytes:
    """Return the page with its refs and anchors pointing to where their code is now."""
    updates = renewed(anchorer, case.page, case.findings, keep_old=True)
    return set_meta(base.read(case.page.path) or b"", updates)


def _without_new_faults(base: Snapshot, page: Page, data: bytes) -> bytes:
    """Return the page without new dead links and secrets, for which lint would refuse the batch."""
    known = {link.target for link in page.links}
    data = unlink(
        data,
        lambda link: link.target not in known and not base.resolver.resolve(link.target, page.path),
    )
    return redact(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")
