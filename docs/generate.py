"""Writes the manual's pages that come from the code: `python -m docs.generate`."""

import re
from pathlib import Path
from textwrap import fill

from kbgit.cli.app import load_command
from kbgit.cli.registry import GROUPS
from kbgit.vault.settings import SETTINGS, Value

FOLDER = Path(__file__).parent
_MARK = "<!-- The rest of this page is written by `python -m docs.generate`. -->\n"
_DRY_RUN = "--dry-run"
# The top of the page explains these once.
_COMMON_OPTIONS = {"--vault-path", "--yes", "--json", "--help", _DRY_RUN}
_PAGE_HELP = "A path, file name, title or alias."
_NOTATION = {
    r"\[required\]|\[x>=0\]|; x>=0|^verb:": "",
    r"<str>": "TEXT",
    r"<path>": "PATH",
    r"<int( range)?>": "N",
}
_GUIDES = {
    "Set up": ("getting-started", "agents", "configuration"),
    "Learn": ("capture", "compile", "ingest", "import"),
    "Recall": ("search",),
    "Check": ("lint", "freshness"),
    "History": ("history",),
    "Curate": ("history", "upkeep"),
    "Share": ("teams", "packs"),
    "See": ("view",),
    "Agents": ("agents", "mcp"),
}


def commands() -> str:
    writers = [name for names in GROUPS.values() for name in names if _takes_dry_run(name)]
    listed = ", ".join(f"`{name}`" for name in writers)
    sentence = (
        f"`-n` or `{_DRY_RUN}` shows what would change, and writes nothing. "
        "It may still ask the model, and so cost the same. These commands take it:"
    )
    parts = [fill(f"{sentence} {listed}.", 100)]
    for group, names in GROUPS.items():
        guides = ", ".join(f"[{guide}]({guide}.md)" for guide in _GUIDES[group])
        parts += [f"## {group}", f"See {guides}."]
        parts += map(_section, names)
    return "\n\n".join(parts)


def settings() -> str:
    rows = ["| Key | Default | Meaning | Variable |", "|---|---|---|---|"]
    for key, setting in SETTINGS.items():
        choices = ", ".join(f"`{choice}`" for choice in setting.choices)
        meaning = ": ".join(filter(None, (setting.help, choices)))
        variable = f"`{setting.variable}`" if setting.variable else ""
        rows.append(f"| `{key}` | {_shown(setting.default)} | {meaning} | {variable} |")
    return "\n".join(rows)


def pages() -> dict[Path, str]:
    generated = {FOLDER / "commands.md": commands(), FOLDER / "configuration.md": settings()}
    return {
        path: f"{path.read_text(encoding='utf-8').partition(_MARK)[0]}{_MARK}\n{text}\n"
        for path, text in generated.items()
    }


def _takes_dry_run(name: str) -> bool:
    return any(_DRY_RUN in parameter.opts for parameter in load_command(name).params)


def _section(name: str) -> str:
    """Return a command's summary and parameters. The guides have the rest, with examples."""
    command = load_command(name)
    context = command.context_class(command, info_name=f"kb {name}")
    usage, items = ["kb", name], []
    for parameter in command.params:
        record = parameter.get_help_record(context)
        if record is None or _COMMON_OPTIONS.intersection(parameter.opts):
            continue
        label, meaning = map(_plain, record)
        if parameter.param_type_name == "argument":
            label = re.sub(r"^\w+$", lambda word: word[0].upper(), label)
            usage.append(label)
        if meaning != _PAGE_HELP:
            items.append(f"- `{label}`: {meaning}")
    summary = (command.help or "").partition("\n")[0]
    parts = [f"### `{' '.join(usage)}`", summary]
    if items:
        parts.append("\n".join(items))
    return "\n\n".join(parts)


def _plain(help_text: str) -> str:
    """Return a piece of typer's help without the notation that only a programmer needs."""
    for notation, plain in _NOTATION.items():
        help_text = re.sub(notation, plain, help_text)
    return " ".join(help_text.split())


def _shown(value: Value) -> str:
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    if isinstance(value, float):
        return f"`{value:g}`"
    return f"`{value}`" if value else ""


if __name__ == "__main__":
    for page, content in pages().items():
        page.write_text(content, encoding="utf-8")
