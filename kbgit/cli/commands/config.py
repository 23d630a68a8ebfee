from typing import Annotated

import typer

from kbgit.base.errors import UsageError
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.vault.settings import SETTINGS, Settings, Value
from kbgit.vault.workspace import NoVault

_VERB_ARGUMENTS = {"list": 0, "get": 1, "set": 2, "unset": 1}


def _complete(incomplete: str) -> list[str]:
    words = [*SETTINGS, *(choice for setting in SETTINGS.values() for choice in setting.choices)]
    return [word for word in (words if incomplete else SETTINGS) if word.startswith(incomplete)]


def command(
    ctx: Invocation,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[KEY [VALUE]]",
            help="A setting to show, or to change.",
            autocompletion=_complete,
        ),
    ] = None,
    unset: Annotated[bool, typer.Option("--unset", help="Go back to the default.")] = False,
    everywhere: Annotated[
        bool, typer.Option("--global", help="For all your vaults, not only this one.")
    ] = False,
    dry_run: DryRun = False,
) -> None:
    """Show or change settings.

    They are kept in your own config folder, never in the project or the vault.

    Example:
      kb config inject.mode eager
    """
    verb, arguments = _parse(words or [], unset)
    settings = _settings(ctx, everywhere, must_exist=verb in ("set", "unset"))
    if verb == "list":
        rows = [_describe(settings, key) for key in SETTINGS]
        ctx.emit({"settings": rows, "files": settings.files}, _table(ctx, settings))
        return
    key = arguments[0]
    if verb == "get":
        value, _ = settings.lookup(key)
        ctx.emit(_describe(settings, key), _shown(value))
        return
    settings.set(key, arguments[1] if verb == "set" else None, dry_run=dry_run)
    if dry_run:
        ctx.emit({"key": key}, f"Would {verb} {key} in {settings.files[0]}")
        return
    if not everywhere:
        _apply_to_vault(ctx, key)
    value, origin = settings.lookup(key)
    if origin not in (settings.files[0], "default"):
        ctx.note(f"note: the value in use comes from {origin}")
    ctx.emit(_describe(settings, key), f"{key} = {_shown(value)}")


def _apply_to_vault(ctx: Invocation, key: str) -> None:
    """Update what is derived from a setting that has just changed."""
    if key.startswith("inject."):
        from kbgit.vault.caches.refresh import refresh_settings

        refresh_settings(ctx.workspace)
    if key in ("remote", "branch"):
        from kbgit.features.sync.remote import record_remote

        if notice := record_remote(ctx.workspace):
            ctx.note(notice)


def _parse(words: list[str], unset: bool) -> tuple[str, list[str]]:
    """Return the verb and its arguments. As in git, `KEY VALUE` means `set KEY VALUE`."""
    if words and words[0] in _VERB_ARGUMENTS:
        verb, *words = words
    elif unset:
        verb = "unset"
    else:
        verb = {0: "list", 1: "get"}.get(len(words), "set")
    if len(words) != _VERB_ARGUMENTS[verb]:
        hint = "use `kb config`, `kb config KEY`, `kb config KEY VALUE` or `kb config --unset KEY`"
        raise UsageError(f"wrong number of arguments to {verb} a setting", hint)
    return verb, words


def _settings(ctx: Invocation, everywhere: bool, must_exist: bool) -> Settings:
    try:
        if everywhere:
            return Settings()
        settings = ctx.workspace.settings
    except NoVault as error:
        if must_exist or ctx.vault_path:
            raise NoVault(error.message, f"{error.hint}, or add --global") from None
        return Settings()
    if must_exist and (project := ctx.workspace.stands_in_for):
        hint = "run `kb init`; or add --global for all your vaults, or `-p ~/kb` for your own"
        raise NoVault(f"the project {project} has no vault", hint)
    return settings


def _describe(settings: Settings, key: str) -> dict[str, object]:
    value, origin = settings.lookup(key)
    return {"key": key, "value": value, "origin": origin, "help": SETTINGS[key].help}


def _table(ctx: Invocation, settings: Settings) -> str:
    lines = []
    for key, setting in SETTINGS.items():
        value, origin = settings.lookup(key)
        entry = f"{key} = {_shown(value)}".ljust(32)
        comment = f"# {setting.help}"
        if setting.choices:
            comment += f" ({', '.join(setting.choices)})"
        if origin != "default":
            entry = ctx.paint(entry, "bold")
            comment += f"; from {origin}"
        lines.append(f"{entry}  {ctx.paint(comment, 'dim')}")
    return "\n".join(lines)


def _shown(value: Value) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:g}"
    return value
