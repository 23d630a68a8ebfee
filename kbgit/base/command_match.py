"""Tells whether a shell line runs a command that a page lists in `commands`."""

from kbgit.base.shell import Command, simple_commands

# The word after one of these is its value, and no subcommand.
_TAKE_A_VALUE = frozenset(
    "-C -c -m -R --context --cwd --filter --git-dir --namespace --prefix --repo --work-tree".split()
)


def runs(commands: list[Command], listed: str) -> bool:
    """Return True if one of `commands` starts with the `listed` words.

    Options may stand anywhere, so `git push origin` is run by `git -C app push -u origin main`,
    and `git commit --no-verify` by `git commit -m Fix --no-verify`.
    """
    wanted = simple_commands(listed)
    return bool(wanted) and all(any(_fits(each, part) for each in commands) for part in wanted)


def telling_word(listed: str) -> str:
    """Return a word that every line which runs `listed` has: its last operand, or its program."""
    for command in simple_commands(listed):
        operands = [word for word in command.words[1:] if not word.startswith("-")]
        return operands[-1] if operands else command.program
    return ""


def _fits(command: Command, wanted: Command) -> bool:
    prefixes = {*command.launchers, *command.assignments}
    if not prefixes.issuperset([*wanted.launchers, *wanted.assignments]):
        return False
    if prefixes.issuperset(wanted.words):  # Such as `sudo` alone.
        return True
    if command.starts_with(wanted.words):
        return True
    if command.program != wanted.program:
        return False
    operands, options = _operands_and_options(command)
    wanted_operands, wanted_options = _operands_and_options(wanted)
    return operands[: len(wanted_operands)] == wanted_operands and wanted_options <= options


def _operands_and_options(command: Command) -> tuple[list[str], set[str]]:
    operands, options = [], set()
    words = iter(command.words[1:])
    for word in words:
        if not word.startswith("-"):
            operands.append(word)
            continue
        options.update([word, word.partition("=")[0]])
        if word in _TAKE_A_VALUE and (value := next(words, "")):
            options.add(f"{word} {value}")
    return operands, options
