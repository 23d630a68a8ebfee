"""System prompts: the vault's own version of a task's file, or else the one that ships with kb."""

from pathlib import Path

from kbgit.base.errors import KbError
from kbgit.base.paths import bundled
from kbgit.vault.workspace import Workspace
from kbgit.wiki.decoding import decode

# Every call pays for its prompt, so a huge one is a mistake.
_MOST_BYTES = 100_000


def system_prompt(ws: Workspace, task: str) -> str:
    override = ws.vault / "prompts" / f"{task}.md"
    # A pulled symbolic link could otherwise send any file on this machine to the model.
    if override.is_file() and override.resolve() == override and (text := _read(override)):
        return text
    return Path(bundled("vault_template", "prompts", f"{task}.md")).read_text("utf-8").strip()


def _read(path: Path) -> str:
    if path.stat().st_size > _MOST_BYTES:
        hint = "correct the file, or delete it to use kb's own prompt"
        raise KbError(f"the prompt {path} is over {_MOST_BYTES // 1000} kB", hint)
    return decode(path.read_bytes()).strip()
