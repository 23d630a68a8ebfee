"""Arguments and options that several commands share."""

from typing import Annotated

import typer

from kbgit.base.errors import KbError


def complete_page(incomplete: str) -> list[str]:
    from kbgit.vault.workspace import open_workspace

    try:
        names = (path.stem for path in open_workspace().vault.glob("wiki/*.md"))
        return sorted(name for name in names if name.lower().startswith(incomplete.lower()))
    except (KbError, OSError):
        return []


def page_argument(
    metavar: str = "PAGE", help: str = "A path, file name, title or alias."
) -> object:
    return typer.Argument(
        metavar=metavar, help=help, autocompletion=complete_page, show_default=False
    )


PageName = Annotated[str, page_argument()]
OptionalPageName = Annotated[str | None, page_argument("[PAGE]")]
PageNames = Annotated[list[str], page_argument("PAGE...")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", "-n", help="Show what would change, and write nothing.")
]

VaultPath = Annotated[
    str | None,
    typer.Option("--vault-path", "-p", metavar="FOLDER", help="The vault, if not the project's."),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Agree to whatever would be asked.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
