"""Every page's triggers in one small file, so that a hook can rule them out without the index.

The index writes the file whenever its pages change. It only says what is worth looking up: whether
a page is current, and may be shown, is still the index's to say.
"""

from kbgit.base.files import read_cache, write_cache
from kbgit.base.paths import Places
from kbgit.inject import recall_edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.base.shell import Command

# For each property, such as `errors`, the values that any page has.
Triggers = dict[str, list[str]]
# These have an entry for each pattern and each command, by which most are ruled out at a glance.
_PLAIN_PARTS, _TELLING_WORDS = "plain parts", "telling words"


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
    from kbgit.base.command_match import telling_word
    from kbgit.base.globs import plain_part

    saved = {
        **triggers,
        _PLAIN_PARTS: [plain_part(pattern) for pattern in triggers["applies_to"]],
        _TELLING_WORDS: [telling_word(command) for command in triggers["commands"]],
    }
    if read_cache(triggers_file(index_file)) != saved:
        write_cache(triggers_file(index_file), saved)


def load_triggers(places: Places, name: str) -> list[str]:
    """The values that the vault's pages have for the property `name`."""
    return _load(places).get(name, [])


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
    likely = [
        listed for word, listed in _pairs(places, _TELLING_WORDS, "commands") if word in words
    ]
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
    likely = [
        pattern for part, pattern in _pairs(places, _PLAIN_PARTS, "applies_to") if part in text
    ]
    if not likely:
        return []
    from kbgit.base.globs import covers

    touched = [pattern for pattern in likely if any(covers([pattern], path) for path in paths)]
    return sorted(touched, key=len, reverse=True)


def _pairs(places: Places, clues: str, name: str) -> list[tuple[str, str]]:
    triggers = _load(places)
    return list(zip(triggers.get(clues, []), triggers.get(name, []), strict=False))


def _load(places: Places) -> Triggers:
    triggers = read_cache(triggers_file(recall_edits.index_file(places)))
    return triggers if isinstance(triggers, dict) else {}
