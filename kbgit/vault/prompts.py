"""System prompts: the vault's own version of a task's file, or else the one that ships with kb."""

from pathlib import Path

from kbgit.base.errors import KbError
from kbgit.base.paths import bundled
from kbgit.vault.workspace import Workspace

# Every call pays for its prompt, so a huge one is a mistake.
_MOST_BYTES = 100_000


def system_prompt(ws: Workspace, task: str) -> str:
    override = ws.vault / "prompts" / f"{task}.md"
    # A pulled symbolic link could otherwise send any file on this machine to the model.
    if override.is_file() and override.resolve() == override and (text := _read(override)):
        return text
    return _read(Path(bundled("vault_template", "prompts", f"{task}.md")))


def _read(path: Path) -> str:
    from kbgit.features.ingest.readers.decoding import decode

    hint = "correct the file, or delete it to use kb's own prompt"
    if path.stat().st_size > _MOST_BYTES:
        raise KbError(f"the prompt {path} is over {_MOST_BYTES // 1000} kB", hint)
    try:
        return decode(path.read_bytes()).strip()
    except KbError as error:
        raise KbError(f"cannot read the prompt {path}: {error.message}", hint) from None
