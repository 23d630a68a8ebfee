"""Tells whether a command that worked does the job of one that failed, and how the two differ."""

import re
from difflib import SequenceMatcher

from kbgit.base.command_errors import displays_files, signature
from kbgit.base.shell import Command

# With these a program says what it would do, and does nothing.
_ONLY_ASKS = frozenset(
    ("--help", "-h", "--version", "--dry-run", "--list", "--collect-only", "help", "version")
)
_LOOKING_PROGRAMS = frozenset(
    "[ cd command date df du env file id lsof printenv ps pwd sleep stat test true type uname "
    "whereis which whoami".split()
)
_LOOKING_SUBCOMMANDS = frozenset(
    "branch doctor get info inspect list ls ls-files ps rev-parse status which why".split()
)
# The word after one of these names a script or a task, and so says what the job is.
_RUNS_A_SCRIPT = frozenset(("run", "run-script", "exec", "x", "-m"))
_INTERPRETERS = ("python", "node", "ruby", "perl", "php", "bash", "sh")
_SAME_SPELLING = 0.8
_VARIABLE = re.compile(r"[A-Z_]+=")  # As an argument, the way that make takes one.
_BAD_LETTER = re.compile(r"(?:option|switch)\W+([A-Za-z])\b")
_UNKNOWN_ADDRESS = re.compile(r"\b40[45]\b")


def only_looks(command: Command) -> bool:
    """Return True if the command reads or reports, and changes nothing."""
    if not command.words or command.program in _LOOKING_PROGRAMS or displays_files(command):
        return True
    plain = [word for word in command.words[1:] if not word.startswith("-")]
    if command.program in ("go", "dart", "flutter") and "get" in plain:
        return False  # With these, `get` installs.
    if not plain and command.words[1:] in (["-v"], ["-V"]):
        return True
    return bool(_LOOKING_SUBCOMMANDS.intersection(plain[:2]) or _ONLY_ASKS & set(command.words))


def terms(command: Command) -> list[str]:
    """Return the command's variables and words, without the prose of a message."""
    return [*command.assignments, *(word for word in command.words if "\n" not in word)]


def named_words(command: Command, errors: list[str]) -> set[str]:
    """Return the words of the command that the error speaks of."""
    # A signature has neither paths nor a task runner's label, which repeat words by the way.
    text = " ".join(map(signature, errors))
    said = {word.strip("-.:") for word in re.split(r"[\s'\"`‘’,()=]+", text)} - {""}
    named = {word for word in command.words if word.partition("=")[0].lstrip("-").lower() in said}
    for letter in _BAD_LETTER.findall(" ".join(errors)):  # It may be in a bundle, such as `-oP`.
        named.update(word for word in command.words if re.fullmatch(rf"-\w*{letter}\w*", word))
    return named


def change_between(failed: Command, worked: Command, errors: list[str]) -> str:
    """Return what `worked` changes, such as `-npm +pnpm`, or "" if it does another job."""
    removed, added = _only_in(failed, worked), _only_in(worked, failed)
    if _ONLY_ASKS.intersection(added) or not _is_same_kind(failed, worked):
        return ""
    if [*removed, *added] == ["run"]:  # `bun test` is built in, and `bun run test` is a script.
        return "run"
    named = named_words(failed, errors)
    if not _keeps_the_job(removed, failed, worked, named):
        return ""
    causes = [f"-{word}" for word in removed if _was_a_cause(word, failed, named)]
    if displays_files(failed) and not (causes and _shows_the_same(removed, added)):
        return ""
    return " ".join(_with_cures(causes, removed, added, worked, errors))


def _only_in(command: Command, other: Command) -> list[str]:
    others = terms(other)
    return [word for word in terms(command) if word not in others]


def _keeps_the_job(removed: list[str], failed: Command, worked: Command, named: set[str]) -> bool:
    replaced = [word for word in removed if not _may_go(word, failed, worked, named)]
    return not replaced or _is_other_destination(replaced, failed, worked)


def _with_cures(
    causes: list[str], removed: list[str], added: list[str], worked: Command, errors: list[str]
) -> list[str]:
    """Return the `causes` that were taken out, followed by the added words that helped."""
    changes = [*causes, *(f"+{word}" for word in added if _is_a_cure(word, worked, removed))]
    changes += _corrected_address(removed, added, errors)
    # A new option proves nothing if the command also works on something else.
    has_other_operand = any(_is_operand(word) and not _is_option(word) for word in removed)
    if changes or not has_other_operand:
        changes += [f"+{word}" for word in filter(_is_option, added)]
    return changes


def _is_same_kind(failed: Command, worked: Command) -> bool:
    """Return True if the two share their program, or what they ask of a program."""
    if displays_files(failed):
        return worked.program == failed.program
    if only_looks(worked) and not only_looks(failed):
        return False
    names = [word.rpartition("/")[2] for word in worked.words]
    if failed.program in names or _is_respelled(failed.program, [worked.program]):
        return True
    asked = {word for word in failed.words[1:] if not _is_option(word)} - _RUNS_A_SCRIPT
    return not asked.isdisjoint(worked.words)


def _shows_the_same(removed: list[str], added: list[str]) -> bool:
    """Return True if a look at a file is the failed one with other options."""
    return any(map(_is_option, added)) or (not added and all(map(_is_option, removed)))


def _corrected_address(removed: list[str], added: list[str], errors: list[str]) -> list[str]:
    """Return the new form of an address that a server did not know, unless only an id differs."""
    if not _UNKNOWN_ADDRESS.search(" ".join(errors)):
        return []
    old, new = ([re.sub(r"\d+", "N", w) for w in words if "/" in w] for words in (removed, added))
    is_same_request = not any(map(_is_option, removed))
    if is_same_request and old and new and _SAME_SPELLING <= _likeness(old[0], new[0]) < 1:
        return [f"+{new[0]}"]
    return []


def _may_go(word: str, failed: Command, worked: Command, named: set[str]) -> bool:
    """Return True if the job stays the same without this word of the failed command."""
    if word == failed.words[0] or word in failed.assignments or _is_option(word):
        return True
    if word in _RUNS_A_SCRIPT:
        return True
    if word in _job_words(failed):
        return _is_respelled(word, _job_words(worked))
    follows_option = _is_option(failed.words[failed.words.index(word) - 1])
    return follows_option or word in named or _is_operand(word)


def _job_words(command: Command) -> list[str]:
    """Return the words that name the job: the subcommand, and the script after `run`."""
    words = [word for word in command.words[1:] if word == "-m" or not _is_option(word)]
    if not command.program.startswith(_INTERPRETERS):
        words = [word for word in words if not _is_operand(word)]
    return words[:2] if _RUNS_A_SCRIPT.intersection(words[:1]) else words[:1]


def _is_other_destination(replaced: list[str], failed: Command, worked: Command) -> bool:
    """Return True if one argument gave way to another, as `fork` for `origin` in a push."""
    if len(replaced) != 1 or replaced[0] in _job_words(failed):
        return False
    before, after = ([w for w in each.words if not _is_option(w)] for each in (failed, worked))
    differences = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
    return len(before) == len(after) and len(differences) == 1 and before[-1] == after[-1]


def _was_a_cause(word: str, failed: Command, named: set[str]) -> bool:
    if word == failed.words[0] or word in failed.assignments:
        return True
    return word in named and (_is_option(word) or not _is_operand(word))


def _is_a_cure(word: str, worked: Command, removed: list[str]) -> bool:
    if word in worked.assignments or word == worked.words[0] or _VARIABLE.match(word):
        return True
    # A plain word at the end only narrows the job, unless it takes the place of another.
    return _is_plain(word) and any(map(_is_plain, removed))


def _is_respelled(word: str, others: list[str]) -> bool:
    """Return True if one of `others` is a variant: `python3`, `test:env`, or a typo put right."""
    if _is_operand(word):
        return False
    for other in others:
        if re.match(rf"{re.escape(word)}[\W\d_]", other) or word.startswith(f"{other}-"):
            return True
        if _likeness(word, other) >= _SAME_SPELLING:
            return True
    return False


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one[:200], other[:200]).ratio()


def _is_plain(word: str) -> bool:
    return not (_is_option(word) or _is_operand(word))


def _is_option(word: str) -> bool:
    return word.startswith("-")


def _is_operand(word: str) -> bool:
    """Return True if it looks like a path, a number or text, and not a name of the tool's own."""
    return word[:1].isdigit() or any(char in word for char in "/.\\ \n*")
