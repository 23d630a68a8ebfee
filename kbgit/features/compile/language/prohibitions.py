"""Finds the commands and files that a person's words forbid."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbgit.base.shell import simple_commands

# Each match is what follows a prohibition, up to where the sentence turns to something else.
_PROHIBITION = re.compile(
    r"""\b(?:never|don['’]?t|do\ not|(?:must|should|may)\ not|(?:must|should)n['’]t|not\ to
        |stop|avoid|no\ more)\s+
    (?:(?:ever|directly|manually|just|again)\s+)*
    (?P<clause>(?:`[^`\n]+`|(?!
        [.!?:](?:\s|$) | [;(—–] | \s-+\s | ,(?!\s*(?:or\s+|nor\s+)?`)
        | \s(?:but|because|since|instead|unless|without|until|before|after|when|if|use|always)\b
    )[^`\n])+)""",
    re.IGNORECASE | re.VERBOSE,
)
# "Don't forget to run X" and "never skip X" ask for X.
_ASKS_FOR_IT = re.compile(r"(?i)(forget|skip|omit|miss|hesitate|worry|need|have to|think|know)")
_RUNNING = re.compile(r"(?i)(?:run|running|execute|executing)\s+(?:an?\s+|the\s+)?")
_USING = re.compile(r"(?i)(?:(?:use|using|do|doing|call|calling)\s+(?:an?\s+|the\s+)?)?")
_EDITING = re.compile(
    r"""(?ix)(?:hand[- ])?(?:(?:edit|modify|touch|alter)(?:ing)?
    |(?:chang|updat|overwrit|delet|remov|writ)(?:e|ing))\s+
    (?:(?:to|in|inside|under|any|anything|the|of|files?|code|generated|by\ hand)\s+)*"""
)
_NEXT_IN_A_LIST = re.compile(r",?\s*(?:or|nor|and)\s+|,\s*")
_SPAN = re.compile(r"`([^`]+)`")
_PATH = re.compile(r"[\w.*/@+-]*(?:/[\w.*@+-]*|[\w*]?\.[A-Za-z]\w*)|(?:Docker|Make|Gem)file")
_PROGRAMS = frozenset(
    """alembic apt apt-get aws az brew bun bunx cargo chmod composer conda curl deno docker
    docker-compose dotnet gcloud gh git gradle helm kubectl mvn mysql npm npx pip pip3 pipenv
    pkill pnpm poetry prisma psql pulumi pytest python python3 rails rm rsync scp ssh sudo
    terraform uv vercel wget yarn""".split()
)
_ALSO_WORDS = frozenset(("make", "go", "kill"))  # Programs only in backticks, or after "run".
# In running text, a command ends before one of these.
_PROSE = frozenset(
    """a again against and any anymore anywhere as at by directly ever for from here in inside into
    it locally manually my nor on or our please that the this to with your yourself""".split()
)
# After one of these, a program alone is forbidden only for some purpose.
_PURPOSES = ("to", "for", "with", "as", "on")


@dataclass(frozen=True)
class Forbidden:
    commands: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


def forbidden_in(
    said: str, listed_commands: Sequence[str] = (), listed_paths: Sequence[str] = ()
) -> Forbidden:
    """Return what `said` forbids by name, or in other words among a page's listed triggers."""
    commands: list[str] = []
    paths: list[str] = []
    for match in _PROHIBITION.finditer(said):
        clause = match["clause"].strip()
        if _ASKS_FOR_IT.match(clause):
            continue
        if verb := _EDITING.match(clause):
            named = list(_paths_at(clause[verb.end() :]))
            paths += named or [each for each in listed_paths if _is_about(clause, each)]
        elif named := list(_commands_at(clause)):
            commands += named
        else:
            commands += [each for each in listed_commands if _describes(clause, each)]
    return Forbidden(tuple(dict.fromkeys(commands)), tuple(dict.fromkeys(paths)))


def _paths_at(text: str) -> Iterator[str]:
    """Yield the paths that the text starts with, as in "`a.py` or `b/`"."""
    for item in _NEXT_IN_A_LIST.split(text):
        path = item.partition(" ")[0].strip("`'\"")
        if not _PATH.fullmatch(path):
            return
        yield path


def _commands_at(clause: str) -> Iterator[str]:
    """Yield the commands that the clause starts with, after any verb such as "run"."""
    running = _RUNNING.match(clause)
    verb = running or _USING.match(clause)
    for item in _NEXT_IN_A_LIST.split(clause[verb.end() if verb else 0 :]):
        if span := _SPAN.match(item):
            command = span[1].partition(" <")[0]  # As in `git push origin <branch>`.
            is_command = bool(running) or _program(command) in _PROGRAMS | _ALSO_WORDS
        else:
            command = _unquoted_command(item)
            known = _PROGRAMS | _ALSO_WORDS if running else _PROGRAMS
            is_command = _program(command) in known
        if not is_command:
            return
        yield command


def _program(command: str) -> str:
    return command.partition(" ")[0]


def _unquoted_command(text: str) -> str:
    """Return the words up to where prose resumes, or "" if that leaves too wide a ban."""
    words = [word.strip("'\"") for word in text.split()]
    end = next((at for at, word in enumerate(words) if word.lower() in _PROSE), len(words))
    is_qualified = end < len(words) and words[end].lower() in _PURPOSES
    if end == 1 and is_qualified:
        return ""
    return " ".join(words[:end])


def _describes(clause: str, command: str) -> bool:
    """Whether the clause starts with the command's verb and has all of its arguments."""
    parsed = simple_commands(command)
    if len(parsed) != 1:
        return False
    arguments = _words(" ".join(word for word in parsed[0].words[1:] if word != "run"))
    said = _words(clause)
    if not (arguments and said):
        return False
    return set(arguments) <= set(said) and said[0] in (*arguments, "run", "use", "pass")


def _is_about(clause: str, pattern: str) -> bool:
    """Whether the clause names the last plain part of the pattern, such as "migrations"."""
    parts = [part for part in pattern.split("/") if _words(part)]
    return bool(parts) and set(_words(parts[-1])) <= set(_words(clause))


def _words(text: str) -> list[str]:
    return [word.removesuffix("ing") for word in re.findall(r"[^\W_]+", text.lower())]
