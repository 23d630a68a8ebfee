"""Reads from an event what the agent does: the commands that it runs and the files it touches."""

import os

from kbgit.base.paths import Checkout, Places
from kbgit.hook.events import EDIT_TOOLS, Event
from kbgit.inject.triggers import Action

_PATH_ARGUMENTS = ("file_path", "notebook_path", "absolute_path", "path")
_PATCH_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")
_MOST_FILES = 60


def tool_action(event: Event, places: Places, checkout: Checkout | None) -> Action:
    """Return what the event's tool call does."""
    arguments = event.payload.get("tool_input")
    if not isinstance(arguments, dict):
        return Action([], [], [])
    project = _Project(event.cwd, places, checkout)
    line = arguments.get("command")
    if not isinstance(line, str):
        names = _texts(arguments, _PATH_ARGUMENTS)
        if event.text("tool_name") in EDIT_TOOLS:
            return Action([], [], project.paths(names))
        return Action([], project.existing_files(names), [])
    if event.text("tool_name") == "apply_patch":
        return Action([], [], project.paths(_patched_files(line)))
    folder = os.path.join(event.cwd, *_texts(arguments, ("dir_path", "workdir")))
    return _shell_action(line, _Project(folder, places, checkout))


def prompt_action(event: Event, places: Places, checkout: Checkout | None) -> Action:
    """Return the reads that the client makes for `@path` in a prompt, with no tool event."""
    names = []
    before, *pieces = event.prompt.split("@")
    for after in pieces[:_MOST_FILES]:
        if not before[-1:].isalnum():  # Otherwise it is an address.
            names += _mentioned_names(after)
        before = after
    present = [name for name in names if name and os.path.exists(os.path.join(event.cwd, name))]
    return Action([], _Project(event.cwd, places, checkout).paths(present), [])


def _mentioned_names(text: str) -> list[str]:
    """Return the file names that the text after an `@` may start with."""
    if text.startswith('"'):
        return [text[1:].partition('"')[0]]
    words = text[:1000].replace("\\ ", "\0").split(maxsplit=1)
    if not words or text[0].isspace():
        return []
    word = words[0].replace("\0", " ")
    return [word, word.partition("#")[0].partition(":")[0].rstrip(".,;!?)]}'\"`")]


def _shell_action(line: str, project: "_Project") -> Action:
    from kbgit.base.shell import simple_commands
    from kbgit.hook.shell_files import files_of

    commands = simple_commands(line)
    read, written = files_of(commands, project.cwd)
    if any(command.program == "apply_patch" for command in commands):
        written += _patched_files(line)
    return Action(commands, project.existing_files(read), project.paths(written))


def _texts(arguments: dict[str, object], keys: tuple[str, ...]) -> list[str]:
    return [value for key in keys if isinstance(value := arguments.get(key), str)]


def _patched_files(patch: str) -> list[str]:
    headers = [line for line in patch.splitlines() if line.startswith(_PATCH_HEADERS)]
    return [header.partition(": ")[2].strip() for header in headers]


class _Project:
    """Turns the names that an agent uses into paths from the checkout's root."""

    __slots__ = ("checkout", "cwd", "vault")

    def __init__(self, cwd: str, places: Places, checkout: Checkout | None) -> None:
        self.cwd = cwd
        self.checkout = checkout
        self.vault = places.vault

    def existing_files(self, names: list[str]) -> list[str]:
        """Return the `paths` of those names that are files."""
        full = [os.path.join(self.cwd, name) for name in names[: 10 * _MOST_FILES]]
        return self.paths([name for name in full if os.path.isfile(name)])

    def paths(self, names: list[str]) -> list[str]:
        """Return each path once, less those that are outside the checkout or in the vault."""
        if self.checkout is None:
            return []
        root = self.checkout.root + os.sep
        paths = []
        for name in names[:_MOST_FILES]:
            if not name or "\0" in name + self.cwd:
                continue
            folder, file = os.path.split(os.path.normpath(os.path.join(self.cwd, name)))
            full = os.path.join(os.path.realpath(folder), file)
            if full.startswith(root) and not full.startswith(self.vault + os.sep):
                paths.append(full.removeprefix(root).replace(os.sep, "/"))
        return list(dict.fromkeys(paths))
