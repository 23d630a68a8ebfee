"""Tells whether a file defines a name, as against using one that belongs to another tool."""

import re
from pathlib import PurePosixPath

from kbgit.code.file_kinds import only_mentions_names
from kbgit.code.names.task_runners import may_have_tasks, tasks_in
from kbgit.code.names.values import is_set, value_pattern
from kbgit.code.syntax.documents import Part, is_justfile, is_makefile, parts
from kbgit.code.syntax.languages import language_of
from kbgit.code.syntax.symbols import parse, plain_text
from kbgit.wiki.quoted_names import (
    FLAG,
    PROGRAM,
    RECIPE,
    SCRIPT,
    SYMBOL,
    TARGET,
    VALUE,
    VARIABLE,
    Name,
    key_and_value,
)

# The kinds of name that a manifest or a Makefile lists.
LISTED_KINDS = (SCRIPT, PROGRAM, TARGET, RECIPE)

_MANIFESTS = ("package.json", "composer.json", "deno.json", "deno.jsonc", "pyproject.toml")
_TABLES = {
    SCRIPT: re.compile(r"(?:scripts|tasks|tool\.(?:pdm|rye)\.scripts|tool\.poe\.tasks)\.(.+)"),
    PROGRAM: re.compile(r"(?:bin|project\.scripts|tool\.poetry\.scripts)\.(.+)"),
}
COMMENT = re.compile(r"^\s*(?:#(?!define|if|\[)|//|/\*|\*\s|<!--)|\s(?:#|//)\s")
_STRING = re.compile(r"""(["'])(?:\\.|(?!\1)[^\\])*\1""")
# With one of these, a string may be a command or a template, and so use a name.
_CODE_IN_STRING = re.compile(r"[${=;]")
_DECLARES_FLAG = re.compile(r"(?i)add_?argument|add_?option|option\s*\(|flag|argv|\bcase\b|==")
_READS_ARGUMENTS = re.compile(r"(?i)\barg\w*\.(?:includes|indexOf|contains|has)\(|\bin\s+args\b")
_RUNS_A_PROGRAM = re.compile(r"(?i)subprocess|spawn|exec\w*\s*[.(]|popen|\brun\w*\s*\(|\[")


def word_of(name: Name) -> str:
    """Return the text that any file with this name in it must hold."""
    if name.kind == FLAG:
        return name.text.removeprefix("--")
    if name.kind in LISTED_KINDS:
        return name.text
    if name.kind == VALUE:
        key, value = key_and_value(name.text)
        return key.removeprefix("--") or value
    return name.text.rpartition(".")[2]


def module_of(name: Name) -> str:
    """Return the `auth` of the symbol `app.auth.login`. A class, with its capital, gives ""."""
    owner = name.text.rpartition(".")[0].rpartition(".")[2]
    return owner if name.kind == SYMBOL and owner.islower() else ""


def is_in_module(name: Name, path: str) -> bool:
    """Return True if the file, or its folder, is the module or package that the name gives."""
    file = PurePosixPath(path)
    return bool(module_of(name)) and module_of(name) in (file.stem, file.parent.name)


def may_list(kind: str, path: str) -> bool:
    """Return whether this is the sort of file that lists names of one of the `LISTED_KINDS`."""
    if kind == TARGET:
        return is_makefile(path)
    if kind == RECIPE:
        return is_justfile(path)
    return path.rpartition("/")[2] in _MANIFESTS or (kind == SCRIPT and may_have_tasks(path))


def listed(kind: str, path: str, data: bytes) -> dict[str, Part] | None:
    """Return the file's names of one of the `LISTED_KINDS`, each with the part that gives it.

    The result is None if the file cannot be parsed.
    """
    if kind == SCRIPT and may_have_tasks(path):
        return tasks_in(path, data)
    found = parts(path, data) if may_list(kind, path) else ()
    if found is None:
        return None
    if kind not in _TABLES:
        return {part.name: part for part in found}
    names: dict[str, Part] = {}
    for part in found:
        if match := _TABLES[kind].fullmatch(part.name):
            names.setdefault(match[1], part)
        elif kind == PROGRAM and part.name == "name":
            names[part.content.strip('"')] = Part(part.name, "the package", part.lines)
    return names


def lines_with(name: Name, data: bytes) -> list[tuple[str, re.Match[str]]]:
    """Return each line that has a name of the other kinds outside a comment or a message."""
    spelling = word_of(name)
    word = re.escape(spelling)
    if name.kind == FLAG:
        # Some libraries are given a flag's name without its dashes.
        pattern = re.compile(rf"""--{word}(?![\w-])|(?i:flag|option|long).*?["']{word}["']""")
    elif name.kind == VALUE:
        pattern = value_pattern(name.text)
    else:
        pattern = re.compile(rf"(?<!\w){word}(?!\w)")
    lines = plain_text(data).decode(errors="replace").split("\n")
    lines = [line for line in lines if spelling in line]
    if name.kind in (SYMBOL, VARIABLE):
        lines = [line for line in lines if pattern.search(_STRING.sub(_unless_message, line))]
    matches = ((line, pattern.search(line)) for line in lines)
    return [(line, at) for line, at in matches if at and not COMMENT.search(line[: at.start()])]


def _unless_message(string: re.Match[str]) -> str:
    """Return the string, or "" if it is a sentence, which a rename leaves behind like a comment."""
    is_message = len(string[0].split()) > 2 and not _CODE_IN_STRING.search(string[0])
    return "" if is_message else string[0]


def defines(name: Name, path: str, data: bytes) -> bool:
    """Return whether the file makes this name the project's own."""
    if name.kind in LISTED_KINDS:
        return name.text in (listed(name.kind, path, data) or {})
    if only_mentions_names(path):
        return False
    if name.kind == FLAG:
        return _is_program(path, data) and _declares_flag(name, data)
    if name.kind == VARIABLE:
        return _reads_variable(name, path, data)
    if name.kind == VALUE:
        # The same option of another program is another matter.
        is_for_owner = name.owner.encode() in data
        lines = lines_with(name, data)
        return is_for_owner and any(is_set(name.text, path, line) for line, _ in lines)
    source = parse(path, data)
    text = word_of(name) if is_in_module(name, path) else name.text
    found = source.find(text) if source else []
    is_plain_word = text.isalpha() and text.islower()
    return any(each.kind != "variable" or not is_plain_word for each in found)


def _is_program(path: str, data: bytes) -> bool:
    return bool(language_of(path)) or data.startswith(b"#!")


def _declares_flag(name: Name, data: bytes) -> bool:
    text = data.decode(errors="replace")
    for line, at in lines_with(name, data):
        is_shell_case = re.match(r"\s*(?:-[\w=*-]+\s*\|\s*)*--[\w=*|\s-]+\)", line)
        if is_shell_case or _DECLARES_FLAG.search(line) or _READS_ARGUMENTS.search(line):
            return True
        # A call that is wrapped has the flag on a line of its own.
        if len(line[: at.start()].strip()) == 1:
            opening = text[: text.find(line.strip())].rstrip().rpartition("\n")[2]
            if _DECLARES_FLAG.search(opening) and not _RUNS_A_PROGRAM.search(opening):
                return True
    return False


def _reads_variable(name: Name, path: str, data: bytes) -> bool:
    """Return whether a program reads or defines it. To set a variable is to use another tool's."""
    if path.rpartition("/")[2].startswith(".env"):
        return bool(lines_with(name, data))
    is_shell = path.endswith((".sh", ".bash")) or is_makefile(path) or not language_of(path)
    if not (_is_program(path, data) or is_makefile(path)):
        return False
    for line, at in lines_with(name, data):
        before, after = line[: at.start()], line[at.end() :]
        if is_shell:
            is_read = before.endswith(("$", "${", "$("))
        else:
            is_read = not ("env" in before.lower() and re.match(r"""["'\]]*\s*[:=](?!=)""", after))
        if is_read:
            return True
    return False
