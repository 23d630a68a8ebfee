"""Chooses the pages for a failed command: by their `errors`, or else by their text."""

from kbgit.base.command_errors import (
    ERROR_VOCABULARY,
    displays_files,
    has_error_words,
    is_about_the_work,
    is_set_up_error,
)
from kbgit.base.paths import Places
from kbgit.base.shell import simple_commands
from kbgit.inject import recall, relevance
from kbgit.inject.command_runs import Run
from kbgit.inject.recall_vault import OpenVault, read_pages
from kbgit.rank import store
from kbgit.rank.terms import Analyzer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.rank.card import Recalled

_WORDS_OF_A_COMMAND = 3
_PAGES_TRIED = 3
_LEAST_SHARE = 0.5  # Of the words that tell this error from others.


def by_errors(places: Places, personal: Places | None, run: Run) -> "list[Recalled]":
    """The current pages that list an error of this run, those with the longest such text first.

    A page that has been superseded gives way to the one that replaces it.
    """

    def choose(opened: "list[OpenVault]") -> "list[Recalled]":
        found: dict[tuple[str, str], Recalled] = {}
        for vault in opened:
            errors = filter(run.states, store.trigger_values(vault.db, "errors"))
            for error in sorted(errors, key=len, reverse=True):
                for card in store.keyed_cards(vault.db, store.TRIGGER_KINDS["errors"], error):
                    for current in vault.current_versions(card):
                        found.setdefault((vault.label, current["path"]), vault.opening(current))
        return list(found.values())

    return read_pages(places, personal, choose)


def by_text(places: Places, personal: Places | None, run: Run) -> "list[Recalled]":
    """Return the page, if any, that speaks of the run's error and not merely of its command."""
    error = _error_to_look_up(run)
    if not error:
        return []
    analyzer = Analyzer()
    sentence = relevance.Sentence(analyzer, error)
    in_any_error = set(analyzer.query_terms(" ".join([*ERROR_VOCABULARY, "usage"])))
    subjects = sentence.subjects - sentence.common - in_any_error
    if not subjects:
        return []
    command = _opening_words(run.command)
    of_command = set(analyzer.query_terms(command)) - subjects
    query = f"{command} {error}"
    for page in recall.for_prompt(places, query, _PAGES_TRIED, personal, only_relevant=False):
        text = " ".join((page["title"], page["summary"], page["excerpt"]))
        terms = set(analyzer.query_terms(text))
        shared = subjects & terms
        # Words in common are chance, unless the page has them all or is about this command too.
        is_backed = bool(of_command & terms) or (len(shared) > 1 and shared == subjects)
        if is_backed and len(shared) >= _LEAST_SHARE * len(subjects):
            return [page]
    return []


def _error_to_look_up(run: Run) -> str:
    """Return the words of the run's main error, or "" if it is about the work in progress."""
    lines = run.error_lines()
    if not lines or not has_error_words(lines[0]):
        return ""
    if not is_set_up_error(lines[0]) and is_about_the_work(run.output):
        return ""
    return " ".join([word for word in lines[0].split() if _says_something(word)])


def _says_something(word: str) -> bool:
    """False for a full path, and for a label such as `KeyError:` or `(eval):1:`."""
    is_label = word.endswith(("Error:", "Exception:")) or word.startswith("(eval)")
    return not (is_label or word.strip("'\"").startswith("/"))


def _opening_words(line: str) -> str:
    """The programs and subcommands of a line, without those that only show its output."""
    commands = [each for each in simple_commands(line) if not displays_files(each)]
    words = [w for each in commands for w in (each.program, *each.words[1:_WORDS_OF_A_COMMAND])]
    return " ".join([word for word in words if " " not in word and "/" not in word])
