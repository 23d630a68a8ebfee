"""The instruction files that a client loads by itself, so that the brief does not repeat them."""

import os

from kbgit.base.paths import claude_folder

_LARGEST_FILE = 64_000
_MOST_FILES = 40
_SENTENCE_ENDS = ".!?:;。"
_NOT_WORDS = "`*_#>-+|,\"'()[]…\ufeff" + _SENTENCE_ENDS
# A shorter text is too likely to be in a file by chance.
_FEWEST_WORDS = 2


def instruction_files(agent: str, root: str, cwd: str) -> list[str]:
    """Return the files that this client has in its context when it starts in `cwd`."""
    folders = [os.path.realpath(cwd)]
    while folders[-1].startswith(root + os.sep):
        folders.append(os.path.dirname(folders[-1]))
    if agent == "codex":
        home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
        found = [
            _present([folder], "AGENTS.override.md", "AGENTS.md") for folder in (*folders, home)
        ]
        return [files[0] for files in found if files]
    if agent == "gemini":
        home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
        return _with_imports(_present([*folders, os.path.join(home, ".gemini")], "GEMINI.md"))
    files = _present(folders, "CLAUDE.md", ".claude/CLAUDE.md") or _present(folders, "AGENTS.md")
    files += _present(folders, "CLAUDE.local.md") + _present([claude_folder()], "CLAUDE.md")
    for folder in (os.path.join(root, ".claude"), claude_folder()):
        files += _unconditional_rules(os.path.join(folder, "rules"))
    return _with_imports(files)


class LoadedText:
    """The words of some instruction files, and where their lines and sentences begin."""

    __slots__ = ("_breaks", "_words")

    def __init__(self, files: list[str]) -> None:
        text = "\n".join([_without_comments(_read(file)) for file in files])
        for end in _SENTENCE_ENDS:
            text = text.replace(end + " ", "\n")
        parts = []
        self._breaks = {0}
        length = 0
        for line in text.split("\n"):
            if words := _words(line):
                parts.append(words + " ")
                length += len(words) + 1
                self._breaks.add(length)
        self._words = "".join(parts)

    def says(self, statement: str) -> bool:
        """Return True if the files have the statement as whole sentences or lines.

        "Never use npm" therefore does not say "Use npm".
        """
        if not self._words or _words(statement).count(" ") + 1 < _FEWEST_WORDS:
            return False
        # An imported page's summary has an ellipsis where it passes over some of the file.
        return all(self._has_run(run) for run in statement.split(" … "))

    def _has_run(self, run: str) -> bool:
        is_cut = run.endswith("…")
        wanted = _words(run)
        at = self._words.find(wanted)
        while at >= 0:
            if at in self._breaks and (is_cut or at + len(wanted) + 1 in self._breaks):
                return True
            at = self._words.find(wanted, at + 1)
        return False


def _words(text: str) -> str:
    # An imported page's summary has a link's label without its target.
    first, *linked = text.split("](")
    text = first + "".join([part.partition(")")[2] for part in linked])
    text = text.replace("**", "")
    for mark in _NOT_WORDS:  # This is many times as fast as `translate`.
        text = text.replace(mark, " ")
    return " ".join(text.casefold().split())


def _without_comments(text: str) -> str:
    first, *commented = text.split("<!--")
    return first + "".join([part.partition("-->")[2] for part in commented])


def _present(folders: list[str], *names: str) -> list[str]:
    paths = [os.path.join(folder, name) for folder in folders for name in names]
    return [path for path in paths if os.path.isfile(path)]


def _unconditional_rules(folder: str) -> list[str]:
    """Return the rule files without `paths`. The others load only with a matching file."""
    files = [
        os.path.join(parent, name)
        for parent, _, names in os.walk(folder)
        for name in sorted(names)
        if name.endswith(".md")
    ]
    return [
        file for file in files[:_MOST_FILES] if "\npaths:" not in _read(file).partition("\n---")[0]
    ]


def _with_imports(files: list[str]) -> list[str]:
    """Return the files, and those that they bring in with `@path`."""
    found = list(files)
    for file in found:  # It grows meanwhile, so the imports of an import are followed too.
        for word in _read(file).split():
            if word.startswith("@") and len(found) < _MOST_FILES:
                name = os.path.expanduser(word[1:].rstrip(".,").replace("\0", ""))
                path = os.path.normpath(os.path.join(os.path.dirname(file), name))
                if path not in found and os.path.isfile(path):
                    found.append(path)
    return found


def _read(path: str) -> str:
    if not os.path.isfile(path):  # Reading a pipe would wait for ever.
        return ""
    try:
        with open(path, "rb") as file:
            return file.read(_LARGEST_FILE).decode("utf-8", "replace")
    except OSError:
        return ""
