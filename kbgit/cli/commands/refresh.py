from typing import Annotated

from kbgit.base.errors import KbError, NeedsApproval
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun, page_argument
from kbgit.features.freshness.refresh import refresh


def command(
    ctx: Invocation,
    pages: Annotated[list[str] | None, page_argument("[PAGE...]")] = None,
    dry_run: DryRun = False,
) -> int:
    """Have the model confirm, rewrite or retire stale pages.

    Confirmations are committed. Rewrites and retirements become a proposal for `kb review`.
    A dry run still asks the model.

    Example:
      kb refresh retry-policy
    """
    done = refresh(ctx.workspace, pages or (), dry_run, ctx.note if ctx.interactive else None)
    lines = [f"{page.result:<8}{page.path}: {page.reason}" for page in done.pages]
    lines += [ctx.describe_all(done.outcomes)] if done.outcomes else []
    data = {**vars(done), "commit": done.commit, "proposal": done.proposal}
    if done.failed:
        data["error"] = next(f"{p.path}: {p.reason}" for p in done.pages if p.result == "failed")
    ctx.emit(data, "\n".join(lines) or "No page is stale")
    if done.failed:
        return KbError.exit_code
    return NeedsApproval.exit_code if done.proposal else 0
