from typing import Annotated

from kbgit.cli.invocation import Invocation, exit_code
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
    done = refresh(ctx.workspace, pages or (), dry_run, ctx.note_on_terminal)
    lines = [f"{page.result:<8}{page.path}: {page.reason}" for page in done.pages]
    if done.outcomes:
        lines.append(ctx.describe_all(done.outcomes))
    data = {**vars(done), "commit": done.commit, "proposal": done.proposal}
    if done.failed:
        data["error"] = next(f"{p.path}: {p.reason}" for p in done.pages if p.result == "failed")
    ctx.emit(data, "\n".join(lines) or "No page is stale")
    return exit_code(failed=bool(done.failed), outcomes=done.outcomes)
