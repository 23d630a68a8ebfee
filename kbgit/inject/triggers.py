"""Every page's triggers in one small file, so that a hook can rule them out without the index.

The index writes the file whenever its pages change. It only says what is worth looking up: whether
a page is current, and may be shown, is still the index's to say.
"""

import marshal

from kbgit.base.files import read_bytes, read_cache, remove, write_cache
from kbgit.base.paths import Places
from kbgit.inject import recall_edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.base.shell import Command

# For each property, such as `errors`, the values that any page has.
Triggers = dict[str, list[str]]


class Action:
    """What an agent does in one tool call, as far as it can trigger a page.

    Paths start at the checkout's root. Those that are written need not exist.
    """

    __slots__ = ("commands", "read", "written")

    def __init__(self, commands: "list[Command]", read: list[str], written: list[str]) -> None:
        self.commands = commands
        self.read = read
        self.written = written  # created, edited, moved or deleted

    @property
    def paths(self) -> list[str]:
        """Every file that it touches, those that it writes first."""
        return list(dict.fromkeys([*self.written, *self.read]))

    @property
    def is_empty(self) -> bool:
        return not (self.commands or self.read or self.written)


def triggers_file(index_file: str) -> str:
    return index_file + ".triggers"


def save_triggers(index_file: str, triggers: Triggers) -> None:
    """Store each value after a clue: text that an action must have for the value to match it."""
    from kbgit.base.command_match import telling_word
    from kbgit.base.globs import plain_part

    with_clues = {
        "applies_to": [(plain_part(pattern), pattern) for pattern in triggers["applies_to"]],
        "commands": [(telling_word(command), command) for command in triggers["commands"]],
        "errors": [("", error) for error in triggers["errors"]],
    }
    # A hook unpacks only the list that it needs. Version 2 gives equal lists equal bytes.
    saved = {name: marshal.dumps(pairs, 2) for name, pairs in with_clues.items()}
    if read_cache(triggers_file(index_file)) != saved:
        write_cache(triggers_file(index_file), saved)


def load_triggers(places: Places, name: str) -> list[str]:
    """Return the values that the vault's pages have for the property `name`."""
    return [value for _, value in _with_clues(places, name)]


def may_bear_on(places: Places, action: Action) -> bool:
    """Return False if it is certain that no page of the vault bears on the action."""
    if action.is_empty:
        return False
    if not recall_edits.lists_every_page(places):
        return True
    if commands_run(places, action) or patterns_touched(places, action):
        return True
    return any(recall_edits.may_have_pages(places, path) for path in action.paths)


def commands_run(places: Places, action: Action) -> list[str]:
    """Return the values of `commands` that the action runs, the longest first."""
    if not action.commands:
        return []
    words = set()
    for command in action.commands:
        words.update([command.program, *command.launchers, *command.words])
    likely = [listed for word, listed in _with_clues(places, "commands") if word in words]
    if not likely:
        return []
    from kbgit.base.command_match import runs

    run = [listed for listed in likely if runs(action.commands, listed)]
    return sorted(run, key=len, reverse=True)


def patterns_touched(places: Places, action: Action) -> list[str]:
    """Return the values of `applies_to` that cover a file of the action, the longest first."""
    if not (paths := action.paths):
        return []
    text = "\n".join(paths)
    likely = [pattern for part, pattern in _with_clues(places, "applies_to") if part in text]
    if not likely:
        return []
    from kbgit.base.globs import covers

    touched = [pattern for pattern in likely if any(covers([pattern], path) for path in paths)]
    return sorted(touched, key=len, reverse=True)


def _with_clues(places: Places, name: str) -> list[tuple[str, str]]:
    file = triggers_file(recall_edits.index_file(places))
    if (data := read_bytes(file)) is None:
        return []
    try:
        pairs: list[tuple[str, str]] = marshal.loads(marshal.loads(data)[name])
    except (KeyError, EOFError, ValueError, TypeError):
        remove(file)  # It is damaged. The index writes one that is missing.
        return []
    return pairs
