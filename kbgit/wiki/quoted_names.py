"""Finds the scripts, targets, flags, variables, paths, symbols and values that a page quotes.

It goes by spelling alone. `kbgit.code.names` finds out which of them the project has, or had.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from kbgit.base.code_files import split_ref
from kbgit.wiki.page import Page
from kbgit.wiki.refs import dotted, sentences

SCRIPT = "script"
TARGET = "target"  # of make
RECIPE = "recipe"  # of just
PROGRAM = "program"  # a command or a package that the project installs
FLAG = "flag"
VARIABLE = "variable"
PATH = "path"
SYMBOL = "symbol"
VALUE = "value"  # alone, or with its key: `staging`, `--project staging`, `retries = 3`

VALUE_SPELLING = r"\.?[\w@](?:[\w.:/@+-]*\w)?"

# A page that quotes more is a listing, and these are enough to tell that it is out of date.
_MAX_NAMES = 200
_SPAN = re.compile(r"(?<!`)(`{1,2})(?!`)([^\n]{1,300}?)(?<!`)\1(?!`)")
_FENCE = re.compile(r"^[ \t]*(```+)[ \t]*(\w*)[^\n]*\n(.*?)^[ \t]*\1", re.M | re.DOTALL)
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console")
_PAST_HEADING = re.compile(
    r"(?i)\W*(rejected|failed|history|before|previous|former|old|superseded|alternatives|removed)\b"
)
_CALLED_OLD_BEFORE = re.compile(
    r"""(?:\b(?:instead\sof|rather\sthan|in\splace\sof|no\slonger|formerly|previously|used\sto
            |replace[sd]|renamed|removed|deleted|dropped|neither|nor|no|old|former|legacy
            |obsolete|deprecated|(?:moved|migrated|switched|changed)\s(?:\w+\s)?from)
          (?:\s(?!to\b|with\b|by\b|as\b|now\b|use\b|run\b)\w+){0,3}
        | \bno\slonger\s(?:use|run) | \bused\sto\s(?:use|run) | (?:,|\band)\snot | \(was
       ):?\s(?:`[^`]*`(?:,|,?\s(?:and|or))\s)*$""",
    re.IGNORECASE | re.VERBOSE,
)
_CALLED_OLD_AFTER = re.compile(
    r"""(?:(?:,|,?\s(?:and|or))\s`[^`]*`)*,?(?:\s\w+){0,3}?\s\(?
        (?:(?:was|were|been|got)\s(?:\w+\s)?(?:renamed|replaced|moved|removed|deleted|dropped)
          |(?:is|are|was|were)\s(?:now\s`|now\scalled|(?:now\s)?(?:gone|obsolete|deprecated|the\sold))
          |no\slonger|used\sto|gave\sway|became|(?:does\snot|doesn.t)\sexist)""",
    re.IGNORECASE | re.VERBOSE,
)
# The name is one of a list, as in "The `A` type, `b()` and their tests no longer exist".
_ALL_CALLED_OLD_AFTER = re.compile(
    r"""(?:\s\w+)?(?:,\s(?:the\s)?`[^`]*`(?:\s\w+)?)*,?\sand(?:\s(?:\w+|`[^`]*`)){1,3}\s
        (?:no\slonger\sexist|are\sgone|(?:were|have\sbeen)\s(?:removed|deleted|dropped))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_SEPARATOR = re.compile(r"&&|\|\|?|;|\s--\s(?=[a-z])")
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w:.-]*", re.ASCII)
_PACKAGE = re.compile(r"@[\w.-]+/[\w.-]+", re.ASCII)
_FLAG = re.compile(r"--[a-zA-Z][\w-]+", re.ASCII)
_VARIABLE = re.compile(r"(?<![\w/-])[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?![\w/.-])", re.ASCII)
_PATH = re.compile(r"[\w.@+-]*(?:/[\w.@+-]*)+|[\w.-]*\.[A-Za-z]\w{0,7}|[A-Z]\w+file")
_SYMBOL = re.compile(r"@?([A-Za-z_]\w+(?:(?:\.|::|#)\w+)*)(?:\(.*\))?", re.ASCII)
# As a command is given one test to run.
_TEST_NAME = re.compile(r"[Tt]est[A-Z_]\w+", re.ASCII)
_OPTION_VALUE = re.compile(rf"""(--[a-zA-Z][\w-]+)[ =](["']?)({VALUE_SPELLING})\2""", re.ASCII)
_KEY_VALUE = re.compile(
    rf"""["']?(?:[\w-]+\.)*([A-Za-z_][\w-]*)["']?(?: ?= ?|: )(["']?)({VALUE_SPELLING})\2""",
    re.ASCII,
)
# A number or a version says nothing without its key.
_LONE_VALUE = re.compile(rf"""(["']?)(?!v?\d)(?=\S{{3}})({VALUE_SPELLING})/?\1""", re.ASCII)
# A page that warns against a value is not wrong once the project has dropped it.
_WARNED_AGAINST = re.compile(
    r"(?i)(?:\b(?:never|not|avoid|fail(?:s|ed)?|breaks?|broke|wrong)|n['\u2019]t)\b[^;:,]*$"
)
_CALLED_WRONG = re.compile(r"`([^`\n]+)` (?:is|was) (?:not (?:a )?valid|invalid|wrong)\b")
_RUNNERS = ("npm", "pnpm", "yarn", "bun", "composer", "deno", "pdm", "rye", "poe")
_RUN_WORDS = ("run", "run-script", "task")
_OPTIONS_WITH_VALUE = ("-C", "-f", "-F", "-w", "--filter", "--workspace", "--prefix", "--cwd")
# These work with no script of that name.
_BUILT_IN = frozenset(
    "add audit ci create dlx exec init install link pack publish remove update version x".split()
)
_LAUNCHERS = frozenset(
    "$ sudo env time npx bunx uv uvx poetry pipenv run exec python python3 -m node bash sh".split()
)


class Name(NamedTuple):
    kind: str
    text: str
    # For a flag or its value: the program that gets it, or "" if that is unstated or a script.
    owner: str = ""

    @property
    def is_plain_word(self) -> bool:
        """Whether it is a word such as `origin`, which code has in many places by chance."""
        if self.kind == VALUE:
            return not key_and_value(self.text)[0]
        return self.kind == SYMBOL and self.text.islower() and "_" not in self.text


def quoted_names(page: Page) -> list[Name]:
    """Return the names on which the page relies, leaving out any that it calls old."""
    if page.type == "false-belief" or "`" not in page.text:
        return []
    relied_on: list[Name] = []
    called_old: set[str] = set()
    for text in (page.title, page.summary, *current_sections(page)):
        for names, is_old in _quotations(text):
            if is_old:
                called_old.update(name.text for name in names)
            else:
                relied_on += names
    # A value can be the old name of one thing, and still the name of another.
    current = (name for name in relied_on if name.kind == VALUE or name.text not in called_old)
    called_wrong = set(_CALLED_WRONG.findall(page.text))
    return [name for name in dict.fromkeys(current) if name.text not in called_wrong][:_MAX_NAMES]


def current_sections(page: Page) -> list[str]:
    """Return the text of each section, except those that are about the past."""
    return [each.text for each in page.sections if not _PAST_HEADING.match(each.heading)]


def respelled(text: str, old: str, new: str) -> str:
    """Return the text with `new` wherever its code quotes the name `old`."""

    def in_span(span: re.Match[str]) -> str:
        return span[1] + respelled_code(span[2], old, new) + span[1]

    def in_block(block: re.Match[str]) -> str:
        if block[2].lower() not in _SHELLS:
            return block[0]
        return "\n".join(respelled_code(line, old, new) for line in block[0].split("\n"))

    return _SPAN.sub(in_span, _FENCE.sub(in_block, text))


def respelled_code(code: str, old: str, new: str) -> str:
    """Return a command or an expression with `new` for the name `old`, if it quotes that."""
    if all(name.text != old for name in _in_span(code.strip(), "", "")):
        return code
    # Renaming `ship` leaves `ship.js` and `ship:docs` alone. `Store.get` is a use of `Store`.
    joiners = "-" if old[0].isupper() else "-.:/"
    whole = rf"(?<![\w@-])(?<!\w[:/]){re.escape(old)}(?![{joiners}]?\w)"
    return re.sub(whole, lambda _: new, code)


def key_and_value(text: str) -> tuple[str, str]:
    """Return the two parts of a `VALUE`. The key is "" if it stands alone."""
    if match := _OPTION_VALUE.fullmatch(text) or _KEY_VALUE.fullmatch(text):
        return match[1], match[3]
    return "", text


def _quotations(text: str) -> Iterator[tuple[list[Name], bool]]:
    """Yield the names in each piece of code, and whether the words around it call it old."""
    for _, language, block in _FENCE.findall(text):
        if language.lower() in _SHELLS:
            for line in block.replace("\\\n", " ").split("\n"):
                yield list(_in_commands(line.partition("#")[0][:300])), False
    for sentence in sentences(_FENCE.sub("", text)):
        sentence = " ".join(sentence.split())
        for span in _SPAN.finditer(sentence):
            before = sentence[max(span.start() - 150, 0) : span.start()]
            after = sentence[span.end() : span.end() + 150]
            is_old = _CALLED_OLD_BEFORE.search(before) or _CALLED_OLD_AFTER.match(after)
            is_old = is_old or _ALL_CALLED_OLD_AFTER.match(after)
            names = list(_in_span(span[2].strip(), before, after))
            if _WARNED_AGAINST.search(before):
                names = [name for name in names if name.kind != VALUE]
            yield names, bool(is_old)


def _in_span(code: str, before: str, after: str) -> Iterator[Name]:
    if _VARIABLE.fullmatch(code):
        yield Name(VARIABLE, code)
        return
    if _PLAIN_NAME.fullmatch(code):
        for kind in (SCRIPT, TARGET):
            if before.endswith(f"{kind} ") or after.startswith(f" {kind}"):
                yield Name(kind, code)
        if ":" in code and "::" not in code:
            yield Name(SCRIPT, code)
    if symbol := _SYMBOL.fullmatch(code):
        yield from _symbols(symbol[1])
    yield from _in_commands(code)
    if _KEY_VALUE.fullmatch(code):
        yield Name(VALUE, code)
    elif value := _LONE_VALUE.fullmatch(code):
        yield Name(VALUE, value[2])


def _symbols(written: str) -> Iterator[Name]:
    name = dotted(written)
    yield Name(SYMBOL, name)
    if "." in name and name[0].isupper():
        yield Name(SYMBOL, name.partition(".")[0])


def _in_commands(code: str) -> Iterator[Name]:
    yield from (Name(VARIABLE, name) for name in _VARIABLE.findall(code))
    for command in _SEPARATOR.split(code):
        words = [word.strip("\"',") for word in command.split()]
        for word in words:
            yield from _places(word)
            if len(words) > 1 and _TEST_NAME.fullmatch(word):
                yield Name(SYMBOL, word)
            if "=" in word and _KEY_VALUE.fullmatch(word):
                yield Name(VALUE, word)
        while words and (words[0] in _LAUNCHERS or _VARIABLE.match(words[0])):
            del words[0]
        if words:
            yield from _in_command(words)


def _places(word: str) -> Iterator[Name]:
    """Yield the package, or the path and the symbol in it, that a word names."""
    path, symbol = split_ref(word)
    if _PACKAGE.fullmatch(word):
        yield Name(PROGRAM, word)
    elif path.strip(".") and not path.startswith("-") and _PATH.fullmatch(word.partition("#")[0]):
        yield Name(PATH, path)
        if _SYMBOL.fullmatch(symbol):
            yield from _symbols(symbol)


def _in_command(words: list[str]) -> Iterator[Name]:
    program, *arguments = words
    operands = _operands(arguments)
    owner = "" if program.startswith("-") else program.removeprefix("./")
    if program == "make":
        yield from (Name(TARGET, name) for name in takewhile(_PLAIN_NAME.fullmatch, operands))
    elif program == "just" and operands and _PLAIN_NAME.fullmatch(operands[0]):
        yield Name(RECIPE, operands[0])
    elif script := _script(program, operands):
        yield Name(SCRIPT, script)
        owner = ""
        words = words[words.index(script) :]
    elif arguments and _PLAIN_NAME.fullmatch(program):
        yield Name(PROGRAM, program)
    for word in words:
        if flag := _FLAG.match(word):
            yield Name(FLAG, flag[0], owner)
    for option in _OPTION_VALUE.finditer(" ".join(words)):
        yield Name(VALUE, option[0], owner)


def _operands(arguments: list[str]) -> list[str]:
    """Return the arguments that are neither options, their values, nor assignments."""
    return [
        word
        for previous, word in zip(["", *arguments], arguments, strict=False)
        if not word.startswith("-") and "=" not in word and previous not in _OPTIONS_WITH_VALUE
    ]


def _script(program: str, operands: list[str]) -> str:
    """Return the script that a package manager or a task runner is told to run, or ""."""
    if program == "mise":  # Without `run`, the word may be one of its own commands.
        operands = operands[1:] if operands[:1] in (["run"], ["r"]) else []
    if program in ("mise", "task"):
        return operands[0] if operands and _PLAIN_NAME.fullmatch(operands[0]) else ""
    if program not in _RUNNERS or not operands:
        return ""
    name = operands[0]
    if name in _RUN_WORDS:
        name = "".join(operands[1:2])
    elif name in _BUILT_IN or (program in ("bun", "deno") and name in ("test", "build")):
        return ""
    return name if _PLAIN_NAME.fullmatch(name) else ""
