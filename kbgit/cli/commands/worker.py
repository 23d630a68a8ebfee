import os
from pathlib import Path

from kbgit.cli.invocation import Invocation
from kbgit.worker import run_worker


def command(ctx: Invocation) -> None:
    """Capture and compile what hooks have queued. Hooks start this by themselves.

    Example:
      kb worker
    """
    vault = os.path.abspath(ctx.vault_path) if ctx.vault_path else None
    if vault and os.path.isdir(os.path.dirname(vault)):
        # The hook's own folder may be a worktree that is about to be removed.
        os.chdir(os.path.dirname(vault))
    run_worker(vault, Path.cwd())
    ctx.emit({}, "")
