"""Splits a shell line into its simple commands and their words. It expands and runs nothing.

`shlex` knows no heredocs or substitutions, and would import `re`, which a hook cannot afford.
"""

_LONGEST_LINE = 20_000
_DEEPEST_NESTING = 20
_JOINERS = ("&&", "||", "|&", ";;", "|", ";", "&", "\n")
_REDIRECTIONS = ("&>>", "<<<", "<<-", "&>", ">>", "<<", ">&", "<&", ">|", ">", "<")
_WORD_ENDS = frozenset(" \t\r\n;&|<>()")
_KEYWORDS = frozenset("! { } if then elif else fi while until do done esac time".split())
_HEADERS = frozenset(("for", "case", "select", "function"))
_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh"))
# Programs that run the rest of their words as a command, and their options that take a value.
_LAUNCHERS = {
    "command": (),
    "env": ("-u", "-C"),
    "exec": (),
    "nice": ("-n",),
    "nohup": (),
    "sudo": ("-u", "-g"),
    "timeout": ("-s", "-k"),
}


class Command:
    """One program and its arguments."""

    __slots__ = ("assignments", "joiner", "launchers", "text", "words", "writes")

    def __init__(self) -> None:
        self.words: list[str] = []  # The program first, with quotes removed.
        self.assignments: list[str] = []  # `NAME=value` before the program.
        self.launchers: list[str] = []  # Such as `sudo` or `timeout`, before the program.
        self.writes: list[str] = []  # Files that its output is redirected to.
        self.text = ""  # As it was typed, less the body of a heredoc.
        self.joiner = ""  # The operator after it, such as `&&` or `|`.

    @property
    def program(self) -> str:
        """The program's name without its folder, or "" for a bare assignment."""
        if not self.words:
            return ""
        return self.words[0].replace("\\", "/").rpartition("/")[2].removesuffix(".exe")

    @property
    def is_piped(self) -> bool:
        """Whether its output goes to the next command, which then hides its exit code."""
        return self.joiner in ("|", "|&")

    def starts_with(self, words: list[str]) -> bool:
        """Return True if its first words are these. The program may be called by its path."""
        if not (words and self.words):
            return False
        is_same_program = words[0] in (self.words[0], self.program)
        return is_same_program and self.words[1 : len(words)] == words[1:]


def simple_commands(line: str) -> list[Command]:
    """Return the commands of `line` in order, then those inside its `$(...)` and backticks.

    The script of `bash -c` stands in for that command. Quoted text and heredocs are not commands.
    A line that the shell would reject is read as far as it makes sense.
    """
    return _Parser(line[:_LONGEST_LINE], 0, 0).parse()


def is_assignment(word: str) -> bool:
    """Return True if `word` has the form `NAME=value`."""
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


class _Parser:
    """Reads commands from a position to the end of the line, or of the `$(...)` that it is in."""

    def __init__(self, line: str, position: int, depth: int) -> None:
        self.line = line
        self.position = position
        self.depth = depth
        self.commands: list[Command] = []
        self.substituted: list[Command] = []
        self.heredoc_ends: list[str] = []
        self.current = Command()
        self.start = self.end = -1  # Of the current command's text.

    def parse(self, *, in_substitution: bool = False) -> list[Command]:
        open_groups = 0
        while self.position < len(self.line) and self.depth <= _DEEPEST_NESTING:
            char = self.line[self.position]
            if char in " \t\r":
                self.position += 1
            elif self.line.startswith("\\\n", self.position):
                self.position += 2
            elif char == "#":
                self.position = self._index_of("\n", self.position)
            elif char in "()":
                self.position += 1
                open_groups += 1 if char == "(" else -1
                if in_substitution and open_groups < 0:
                    break
                self._end_command("")
            else:
                self._read_token()
        self._end_command("")
        return self.commands + self.substituted

    def _read_token(self) -> None:
        start = self.position
        if self.line.startswith(("<(", ">("), start):
            self.current.words.append(self._read_substitution())
        elif redirection := self._take(_REDIRECTIONS):
            self._read_redirection(redirection)
        elif joiner := self._take(_JOINERS):
            self._end_command(joiner)
            if joiner == "\n":
                self._skip_heredocs()
            return
        else:
            word = self._read_word()
            if self.start < 0 and self.line[start : self.position] in _KEYWORDS:
                return
            is_descriptor = word.isdigit() and self.line.startswith(("<", ">"), self.position)
            if not is_descriptor:
                self.current.words.append(word)
        if self.start < 0:
            self.start = start
        self.end = self.position

    def _take(self, operators: tuple[str, ...]) -> str:
        """Step over whichever of `operators` comes next, and return it."""
        if self.line[self.position] in _WORD_ENDS:
            for operator in operators:
                if self.line.startswith(operator, self.position):
                    self.position += len(operator)
                    return operator
        return ""

    def _read_redirection(self, operator: str) -> None:
        while self.line.startswith((" ", "\t"), self.position):
            self.position += 1
        target = self._read_word()
        if operator in ("<<", "<<-"):
            self.heredoc_ends.append(target)
        elif operator in (">", ">>", ">|", "&>", "&>>") and not target.startswith("/dev/"):
            self.current.writes.append(target)

    def _read_word(self, *, in_quotes: bool = False) -> str:
        """Read to the end of a word, or of double quotes, and return the text without quoting."""
        ends = '"' if in_quotes else _WORD_ENDS
        word = ""
        while self.position < len(self.line) and self.line[self.position] not in ends:
            char = self.line[self.position]
            if char == "\\":
                word += self._read_escape(in_quotes)
            elif char == "`" or self.line.startswith("$(", self.position):
                word += self._read_substitution()
            elif char == "'" and not in_quotes:
                end = self._index_of("'", self.position + 1)
                word += self.line[self.position + 1 : end]
                self.position = end + 1
            elif char == '"':
                self.position += 1
                word += self._read_word(in_quotes=True)
                self.position += 1
            else:
                word += char
                self.position += 1
        return word

    def _read_escape(self, in_quotes: bool) -> str:
        escaped = self.line[self.position + 1 : self.position + 2]
        self.position += 2
        if escaped == "\n":
            return ""
        if in_quotes and escaped not in '$`"\\':
            return "\\" + escaped
        return escaped

    def _read_substitution(self) -> str:
        """Note the commands inside `$(...)` or backticks, and return it as it was typed."""
        start = self.position
        if self.line[start] == "`":
            end = self._index_of("`", start + 1)
            self.substituted += _Parser(self.line[start + 1 : end], 0, self.depth + 1).parse()
            self.position = end + 1
        else:
            inner = _Parser(self.line, start + 2, self.depth + 1)
            commands = inner.parse(in_substitution=True)
            if not self.line.startswith("$((", start):  # That is arithmetic.
                self.substituted += commands
            self.position = inner.position
        return self.line[start : self.position]

    def _skip_heredocs(self) -> None:
        while self.heredoc_ends and self.position < len(self.line):
            end = self._index_of("\n", self.position)
            if self.line[self.position : end].strip() == self.heredoc_ends[0]:
                del self.heredoc_ends[0]
            self.position = end + 1

    def _index_of(self, char: str, start: int) -> int:
        found = self.line.find(char, start)
        return found if found >= 0 else len(self.line)

    def _end_command(self, joiner: str) -> None:
        command, self.current = self.current, Command()
        start, self.start = self.start, -1
        follows_group = bool(self.commands) and not self.commands[-1].joiner
        if follows_group and not command.words:  # As in `(a; b) > log`.
            self.commands[-1].writes += command.writes
        elif start >= 0 and _HEADERS.isdisjoint(command.words[:1]):
            command.text = self.line[start : self.end]
            _set_prefixes_apart(command)
            self.commands += self._script_of(command) or [command]
        # After `(a; b) | c`, the operator belongs to the last command of the group.
        if self.commands and not self.commands[-1].joiner:
            self.commands[-1].joiner = joiner

    def _script_of(self, command: Command) -> list[Command]:
        """Return the commands in the script of `bash -c SCRIPT`, and none for any other command."""
        if command.program not in _SHELLS or len(command.words) < 3:
            return []
        option, script = command.words[1:3]
        if not (option.startswith("-") and option.endswith("c")):
            return []
        inner = _Parser(script, 0, self.depth + 1).parse()
        for each in inner:
            each.assignments[:0] = command.assignments
            each.launchers[:0] = command.launchers
        return inner


def _set_prefixes_apart(command: Command) -> None:
    """Move assignments and launchers out of the words, so that the program comes first."""
    words = command.words
    while words:
        if is_assignment(words[0]):
            command.assignments.append(words.pop(0))
            continue
        if words[0] not in _LAUNCHERS or len(words) == 1 or words[:2] == ["command", "-v"]:
            return
        launcher = words.pop(0)
        command.launchers.append(launcher)
        while words and (words[0].startswith("-") or words[0].rstrip("smh").isdigit()):
            takes_value = words[0] in _LAUNCHERS[launcher]
            del words[: 2 if takes_value else 1]
