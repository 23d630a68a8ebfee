"""One page's turn in a refresh: what the model is shown, and what the page becomes."""

from dataclasses import dataclass

from kbgit.code.anchors import Anchorer
from kbgit.code.diffs import describe_change
from kbgit.code.findings import FRESH, GONE, OUTDATED, UNMERGED, Claim, Finding
from kbgit.code.syntax.fingerprints import digest
from kbgit.code.versions import code_of
from kbgit.features.freshness.refresh_answer import CONFIRM, RETIRE, REWRITE, judge, rewritten
from kbgit.features.freshness.verify import is_text_as_anchored, renewed
from kbgit.privacy.redact import redact
from kbgit.vault.models import Model
from kbgit.vault.workspace import Workspace
from kbgit.wiki import clock
from kbgit.wiki.page import Page
from kbgit.wiki.relink import unlink
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_meta

_WITHHELD = "The user's settings keep this code from you."


@dataclass(frozen=True)
class Case:
    """A page, with the finding for each of its claims."""

    page: Page
    refs: tuple[tuple[Claim, Finding], ...]
    # Names this case in proposals and rejections. It changes when the page or its code does.
    key: str

    @classmethod
    def of(cls, page: Page, refs: tuple[tuple[Claim, Finding], ...], code: Anchorer) -> "Case":
        changed = [finding.location for _, finding in refs if finding.state in OUTDATED]
        states = [code_of(code.versions.of(ref, code.tree)) for ref in changed]
        return cls(page, refs, f"refresh {digest(ascii((page.path, page.body, states)).encode())}")

    @property
    def findings(self) -> list[Finding]:
        return [finding for _, finding in self.refs]

    @property
    def is_outdated(self) -> bool:
        return any(finding.state in OUTDATED for finding in self.findings)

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
    verdict: str
    reason: str
    data: bytes
    approval: str  # why a person must agree, or ""
    cost: float


def decide(ws: Workspace, base: Snapshot, anchorer: Anchorer, model: Model, case: Case) -> Decision:
    """Show the model the page and what changed in its code, and apply the answer to the page."""
    page, spent = case.page, model.cost
    root = anchorer.tree.repository.root
    excluded = ws.exclusions.also_in(root)
    withheld: list[str] = []

    def is_shown(path: str) -> bool:
        if excluded.covers(path, root):
            withheld.append(path)
        return path not in withheld

    changes = [
        (finding, redact(describe_change(anchorer.tree, claim, finding, is_shown)) or _WITHHELD)
        for claim, finding in case.refs
        if finding.state in OUTDATED
    ]
    judgement = judge(model.ask, page, changes)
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
    approval = _approval(case, judgement.verdict, saw_all=judgement.is_informed and not withheld)
    return Decision(case, judgement.verdict, judgement.reason, data, approval, model.cost - spent)


def _approval(case: Case, verdict: str, saw_all: bool) -> str:
    """Return why a person must agree to the verdict, or "" if it can be committed."""
    if verdict != CONFIRM:
        return f"the model would {verdict} a page"
    # Without its ref a page could never go stale again, so a person decides that.
    if any(finding.state == GONE for finding in case.findings):
        return "a page would lose its ref to deleted code"
    if not saw_all:
        return "the model could not see all that changed"
    return ""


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
