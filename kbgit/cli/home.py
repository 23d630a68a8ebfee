"""What bare `kb` shows in a project: its status, and the one thing to do next."""

import os

from kbgit.base.paths import find_checkout
from kbgit.cli.commands.status import status_text
from kbgit.cli.invocation import Invocation
from kbgit.cli.output import print_text
from kbgit.features.setup.next_step import next_step
from kbgit.features.setup.status import status
from kbgit.vault.workspace import NoVault

_MORE = "`kb --help` lists the commands."


def show_home() -> bool:
    """Print the project's status and next step. Return False if this is no project."""
    if find_checkout(os.getcwd()) is None:
        return False
    ctx = Invocation(None, False, False, None)
    try:
        has_vault = not ctx.workspace.stands_in_for
    except NoVault:
        has_vault = False
    if not has_vault:
        print_text(f"This project has no memory yet.\n\nNext: run `kb init`. {_MORE}")
        return True
    found = status(ctx.workspace)
    print_text(f"{status_text(ctx, found)}\n\nNext: {next_step(ctx.workspace, found)}. {_MORE}")
    return True
