"""What every change must pass before it is committed."""

from kbgit.base.errors import Rejected
from kbgit.lint.finding import Finding
from kbgit.lint.gate import introduced_errors
from kbgit.privacy.passages import private_passages
from kbgit.wiki import limits
from kbgit.wiki.names import is_safe_path
from kbgit.wiki.snapshot import Edits, Snapshot, is_generated

_SHOWN = 5


def gate_errors(base: Snapshot, edits: Edits) -> list[Finding]:
    """Return the errors that `edits` would introduce. Inherited ones block nothing."""
    refused = [
        Finding(path, 1, *reason, rule="file", severity="error")
        for path, data in edits.items()
        if data is not None and (reason := _refusal(path, data))
    ]
    return refused or introduced_errors(base, base.with_edits(edits), list(edits))


def rejection(errors: list[Finding], fallback_hint: str = "nothing was written") -> Rejected:
    lines = [str(error) for error in errors[:_SHOWN]]
    if len(errors) > _SHOWN:
        lines.append(f"and {len(errors) - _SHOWN} more")
    return Rejected("\n".join(lines), errors[0].hint or fallback_hint)


def _refusal(path: str, data: bytes) -> tuple[str, str] | None:
    """Return the problem and a hint if no vault may hold this file."""
    if not is_safe_path(path) or is_generated(path):
        return "is not a path that a vault can hold", "choose another name"
    if len(data) > limits.FILE_BYTES:
        return (
            f"is over {limits.FILE_BYTES >> 20} MB, which would make the branch unpushable",
            "move it out of the vault, or split it",
        )
    if private_passages(data):  # kb takes them out of its own commits, so this one is plain git's.
        return (
            "holds a private passage",
            "`kb commit` commits the rest of the file, and leaves the passage on disk",
        )
    return None
