"""Writes the manual's pages that come from the code: `python -m docs.generate`."""

from pathlib import Path

from kbgit.cli.app import load_command
from kbgit.cli.registry import GROUPS
from kbgit.vault.settings import SETTINGS, Value

FOLDER = Path(__file__).parent
_MARK = "<!-- The rest of this page is written by `python -m docs.generate`. -->\n"
_COMMON = ("-p, --vault-path", "-y, --yes", "--json ", "-h, --help")


def commands() -> str:
    parts = []
    for group, names in GROUPS.items():
        parts.append(f"## {group}")
        parts += [f"### kb {name}\n\n```text\n{_help(name)}\n```" for name in names]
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


def _help(name: str) -> str:
    command = load_command(name)
    context = command.context_class(command, info_name=f"kb {name}", terminal_width=100)
    lines = command.get_help(context).split("\n")
    kept = [line for line in lines if not line.strip().startswith((*_COMMON, "--help"))]
    return "\n".join(kept).removesuffix("\n\nOptions:")


def _shown(value: Value) -> str:
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    if isinstance(value, float):
        return f"`{value:g}`"
    return f"`{value}`" if value else ""


if __name__ == "__main__":
    for page, content in pages().items():
        page.write_text(content, encoding="utf-8")
