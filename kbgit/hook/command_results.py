"""Reads from each client's event how a shell command ended."""

from kbgit.base.paths import Places
from kbgit.hook.events import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.command_runs import Run

_EXIT_LINES = ("Exit code ", "Exit code: ", "Exit Code: ", "Process exited with code ")
_GEMINI_OUTPUT_STARTS = ("Output: ", "Stdout: ")


def possible_failure(event: Event, vaults: list[Places]) -> "Run | None":
    """Return the event's command if it may have failed with an error that the vaults know."""
    arguments = event.payload.get("tool_input")
    if not isinstance(arguments, dict) or event.payload.get("is_interrupt"):
        return None
    command = arguments.get("command")
    if not isinstance(command, str):
        return None
    output, failed = _result_of(event)
    # Behind a pipe, `;` or `||`, an exit code of 0 is another command's.
    has_worked = failed is False and not any(mark in command.strip() for mark in "|;\n")
    if has_worked or not output.strip():
        return None
    from kbgit.inject.command_runs import Run, may_be_known

    run = Run(command, output, bool(failed))
    if may_be_known(run, vaults):
        return run
    return None


def _result_of(event: Event) -> tuple[str, bool | None]:
    """Return the output, and whether the command failed, or None if the client does not say."""
    response = event.payload.get("tool_response")
    if event.name == "PostToolUseFailure":
        return _without_exit_line(event.text("error"))[0], True
    if isinstance(response, str):
        return _without_exit_line(response)
    if not isinstance(response, dict):
        return "", False
    if event.agent == "gemini":
        return _gemini_result(response)
    streams = [response.get("stdout"), response.get("stderr")]
    return "\n".join([text for text in streams if isinstance(text, str)]), False


def _without_exit_line(text: str) -> tuple[str, bool | None]:
    first, _, rest = text.partition("\n")
    if first.startswith(_EXIT_LINES):
        return rest, first.split()[-1] != "0"
    return text, None


def _gemini_result(response: dict[str, object]) -> tuple[str, bool]:
    """Return the same from Gemini's prose: `Output: ...`, then `Exit Code: 1` if it failed."""
    text = response.get("llmContent")
    lines = text.split("\n") if isinstance(text, str) else []
    starts = [at for at, line in enumerate(lines) if line.startswith(_GEMINI_OUTPUT_STARTS)]
    if not starts:
        return "", False  # It was refused or cancelled, or runs in the background.
    lines = [lines[starts[0]].partition(": ")[2], *lines[starts[0] + 1 :]]
    for at in reversed(range(max(len(lines) - 6, 1), len(lines))):
        if lines[at].startswith("Exit Code: "):
            return "\n".join(lines[:at]), lines[at].split()[-1] not in ("0", "(none)")
    return "\n".join(lines), bool(response.get("error"))
