"""Finds a page for a failed command by its text, when none lists the error in `errors`."""

from kbgit.base.command_errors import ERROR_VOCABULARY, displays_files
from kbgit.base.paths import Places
from kbgit.base.shell import simple_commands
from kbgit.inject import recall, relevance
from kbgit.inject.command_runs import Run
from kbgit.rank.terms import Analyzer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.rank.card import Recalled

_WORDS_OF_A_COMMAND = 3
_PAGES_TRIED = 3
_LEAST_SHARE = 0.5  # Of the words that tell this error from others.


def by_text(places: Places, personal: Places | None, run: Run) -> "list[Recalled]":
    """Return the page, if any, that speaks of the run's error and not merely of its command."""
    error = " ".join(filter(_says_something, run.main_error.split()))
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


def _says_something(word: str) -> bool:
    """Return False for a full path, and for a label such as `KeyError:` or `(eval):1:`."""
    is_label = word.endswith(("Error:", "Exception:")) or word.startswith("(eval)")
    return not (is_label or word.strip("'\"").startswith("/"))


def _opening_words(line: str) -> str:
    """Return the programs and subcommands of a line, without those that only show its output."""
    commands = [each for each in simple_commands(line) if not displays_files(each)]
    words = [w for each in commands for w in (each.program, *each.words[1:_WORDS_OF_A_COMMAND])]
    return " ".join([word for word in words if " " not in word and "/" not in word])
