import os
import sys
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.cli.progress import progress_bars
from kbgit.wiki.change import counted


def command(
    ctx: Invocation,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Where to write the site, if not in kb's cache."),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
    sources: Annotated[
        bool, typer.Option("--sources", help="Include sessions, raw documents and their quotes.")
    ] = False,
    personal: Annotated[
        bool, typer.Option("--personal", help="Include your personal vault.")
    ] = False,
) -> None:
    """Write the vault as a static site, and open it.

    Example:
      kb view --out public --no-open
    """
    from kbgit.features.site.run import view

    names_personal = bool(ctx.vault_path) and ctx.workspace.is_personal
    personal = personal or names_personal
    with progress_bars(ctx) as on_step:
        site = view(ctx.workspace, out, sources=sources, personal=personal, on_step=on_step)
    ctx.emit(
        site,
        f"Wrote {counted(site.pages, 'page')} and {counted(site.commits, 'commit')} "
        f"({site.size / 1e6:.1f} MB)\n{site.index.as_uri()}",
    )
    if out and (site.sources or site.personal):
        what = "your personal vault" if site.personal else "unreviewed sessions and documents"
        ctx.note(f"The site holds {what}: read it before you publish it.")
    if not no_open and not (_has_browser() and _open(site.index.as_uri())):
        ctx.note("No browser could be opened here; open that address in one.")


def _open(address: str) -> bool:
    """Open a browser, and return True if one started. It must not write to kb's output."""
    sys.stdout.flush()
    saved = os.dup(1)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)
        return webbrowser.open(address)
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def _has_browser() -> bool:
    """Return False where Python would start a text browser, which cannot run the site."""
    named = any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    return named or sys.platform in ("darwin", "win32")
