"""Every page's triggers in one small file, so that a hook can rule them out without the index.

The index writes the file whenever its pages change. It only says what is worth looking up: whether
a page is current, and may be shown, is still the index's to say.
"""

from kbgit.base.files import read_cache, write_cache
from kbgit.base.paths import Places
from kbgit.inject import recall_edits

# For each property, such as `errors`, the values that any page has.
Triggers = dict[str, list[str]]


def triggers_file(index_file: str) -> str:
    return index_file + ".triggers"


def save_triggers(index_file: str, triggers: Triggers) -> None:
    if read_cache(triggers_file(index_file)) != triggers:
        write_cache(triggers_file(index_file), triggers)


def load_triggers(places: Places, name: str) -> list[str]:
    """The values that the vault's pages have for the property `name`."""
    triggers = read_cache(triggers_file(recall_edits.index_file(places)))
    return triggers.get(name, []) if isinstance(triggers, dict) else []
