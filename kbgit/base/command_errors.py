"""Finds the lines of a command's output that state its error, and tells whether it failed."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.base.shell import Command

ERROR_LINES = 3
_LONGEST_LINE = 300
_READ_AT_EACH_END = 30_000


def _phrases(text: str) -> tuple[str, ...]:
    return tuple([phrase.strip() for phrase in text.split(",")])


# The machine, the tools or the call is wrong, whatever the state of the code.
_SET_UP = _phrases(
    """command not found, : not found, is not recognized as, executable file not found,
    could not locate, not installed, bad interpreter, cannot execute, exec format error,
    cannot find module, cannot find package, no module named, cannot load such file,
    could not find gem, no required module, missing go.sum, cannot open shared object,
    library not loaded, externally-managed, unrecognized, unrecognised, unknown option,
    unknown flag, unknown shorthand, unknown command, unknown subcommand, unknown switch,
    unknown argument, illegal option, invalid option, invalid choice, unexpected argument,
    no such option, no such command, no such subcommand, missing script, script not found,
    no rule to make target, no matches found, permission denied, operation not permitted,
    connection refused, econnrefused, eaddrinuse, already in use, cannot connect,
    could not connect, is not running, is not set, must be set, missing environment,
    missing required, required environment, environment variable is, must be specified,
    error: missing, must specify, not logged in, authentication failed, not a git repository"""
)
_ERROR_WORDS = _phrases(
    """error, err!, fatal, fail, panic, exception, cannot, can't, could not, couldn't, unable to,
    not found, no such, denied, refused, rejected, invalid, illegal, unknown, unexpected,
    unsupported, missing, required, requires, must, not allowed, does not, doesn't, is not,
    timed out, conflict, already, too many, out of, abort"""
)
ERROR_VOCABULARY = " ".join(_SET_UP + _ERROR_WORDS).replace(":", "").split()
# These say only that something before them went wrong.
_CLOSING_REMARKS = _phrases(
    """exit code, exit status, exited with, exited (, make: ***, ]: ***, command failed, run failed,
    script failed, build failed, elifecycle, lifecycle script, a complete log, for more information,
    traceback (most recent, during handling of, unhandled error between, failed to push some refs,
    error occurred:, npm error code, npm err! code, npm error path, npm error command"""
)
# Red tests, compile and lint errors, conflicts and missing paths.
_ABOUT_THE_WORK = _phrases(
    """(fail), --- fail, fail:, failed tests, tests failed, test failed, failures:, failing, ✗, ✕,
    ×, syntax error, parse error, failed to parse, file not found, directory not found,
    assert, expect(, expected:, syntaxerror, typeerror, nameerror, referenceerror, attributeerror,
    error ts, error[e, error cs, could not compile, compilation, undefined:, would reformat,
    would be reformatted, problems (, problem (, issues:, lint/, conflict, unmerged,
    no such file or directory, enoent, did not match any file, nothing to commit"""
)
_MISSING_OWN_MODULE = ("module '.", 'module ".', "module '/")
_BACKGROUND_STARTS = (
    *("at ", 'file "', "raise ", "throw ", "return ", "> ", "$ ", "+", "//", "usage:", "hint:"),
    *("received:", "tip:", "note:"),
    *("(pass)", "(skip)", "✓", "✔", "ok ", "pass ", "--- pass", "=== run", "warn", "npm warn"),
)
_DOMAINS = "app cloud com dev internal io local localhost net org svc test".split()  # host:port
_SHELL_LABELS = ("bash:", "sh:", "zsh:", "dash:")
_DISPLAYING_PROGRAMS = frozenset(
    """ack ag awk bat cat cut diff echo egrep fd find get-content grep head journalctl jq less ls
    man more nl od printf rg sed sort strings tac tail tree uniq wc xxd yq zcat""".split()
)
_DISPLAYING_SUBCOMMANDS = frozenset("blame cat-file diff grep log logs read show view".split())


def error_lines(output: str, limit: int = ERROR_LINES) -> list[str]:
    """Return up to `limit` different lines that say what went wrong, the most telling first.

    If no line looks like an error, these are the last lines of the output.
    """
    lines = [line[:_LONGEST_LINE] for line in telling_lines(output)]
    causes = [line for line in lines if not _has(line, _CLOSING_REMARKS)]
    errors = [line for line in causes if has_error_words(line)]
    errors.sort(key=lambda line: (not is_set_up_error(line), not is_labelled_error(line)))
    different: dict[str, str] = {}
    for line in errors or (causes or lines)[-limit:]:
        different.setdefault(signature(line), line)
        if len(different) == limit:
            break
    return list(different.values())


def failure_lines(command: str, output: str, failed: bool) -> list[str]:
    """Return the lines that state why a run failed, or none. `failed` is by its exit code.

    Behind a pipe, `;` or `||` the exit code is another command's, and only a set-up error counts.
    """
    if failed:
        return error_lines(output)
    return set_up_errors(command, output) if may_hide_exit_code(command) else []


def set_up_errors(command: str, output: str) -> list[str]:
    """Return the lines that show a failure clearly enough to need no exit code."""
    if not _has(_ends_of(output), _SET_UP):
        return []
    return own_lines(command, [line for line in error_lines(output) if is_set_up_error(line)])


def has_failed(command: str, output: str, failed: bool) -> bool:
    """Return True if a run failed, by its exit code or behind a pipe."""
    return failed or bool(failure_lines(command, output, failed))


def reports_failure(command: str, output: str) -> bool:
    """Return True if a run that exited with 0 says all the same that a part of it went wrong."""
    if not may_hide_exit_code(command):
        return False
    lines = [line.lower() for line in output_lines(output)]
    errors = [line for line in lines if line.startswith(("error:", "fatal:", "npm err", "make: *"))]
    return bool(own_lines(command, errors))


def may_hide_exit_code(command: str) -> bool:
    """Return True if a part of `command` could fail while the whole exits with 0."""
    return any(mark in command.strip() for mark in "|;\n")


def own_lines(command: str, lines: list[str]) -> list[str]:
    """Return those of the output's `lines` that cannot be from a file that the command shows."""
    from kbgit.base.shell import simple_commands

    commands = simple_commands(command) if lines else []
    is_fed = False
    for each in commands:
        if not is_fed and displays_files(each) and each.program not in ("echo", "printf"):
            return [line for line in lines if any(is_complaint(line, c) for c in commands)]
        is_fed = each.is_piped
    return lines


def is_complaint(line: str, command: "Command") -> bool:
    """Return True if the line starts with the command's program, or names one of its options."""
    said = {word.strip("'\"`‘’.,:") for word in line.split()}
    options = [word for word in command.words if word.startswith("-") and word.strip("-")]
    return line.startswith(f"{command.program}: ") or not said.isdisjoint(options)


def displays_files(command: "Command") -> bool:
    """Return True if all that the command does is to show files, logs or its input."""
    if command.program.casefold() in _DISPLAYING_PROGRAMS:
        return True
    subcommands = command.words[1:5]
    return not _DISPLAYING_SUBCOMMANDS.isdisjoint(subcommands) or "--help" in command.words


def is_set_up_error(line: str) -> bool:
    """Return True if the line blames the machine, the tools or the call, and not the code."""
    if not _has(line, _SET_UP) or points_into_code(line):
        return False
    return not _has(line, (*_MISSING_OWN_MODULE, "assert", "expect("))


def is_about_the_work(output: str) -> bool:
    """Return True for red tests, compile or lint errors, conflicts or a missing path."""
    return any(
        _has(line, _ABOUT_THE_WORK + _MISSING_OWN_MODULE)
        or line.startswith("FAIL")
        or points_into_code(line)
        for line in telling_lines(output)
    )


def is_generic(line: str) -> bool:
    """Return True if the line has only words that any program's error could have."""
    words = [word.strip(":.,!'\"()") for word in signature(line).split()]
    return set(words) <= {*ERROR_VOCABULARY, "*", "from", "for", "by"}


def points_into_code(line: str) -> bool:
    """Return True if the line has a place in a source file, as in `a.go:12:3:` or `a.ts(12,3):`."""
    for word in line.replace("(", ":").replace(",", ":").split():
        file, _, position = word.partition(":")
        extension = file.rpartition(".")[2]
        is_file = "." in file and extension.isalpha() and extension not in _DOMAINS
        if is_file and position.partition(":")[0].isdigit():
            return word.endswith(":") or position.count(":") > 0
    return False


def signature(line: str) -> str:
    """Return what stays the same when an error recurs: the line less numbers, hashes and paths."""
    words = line.casefold().split()
    if "error:" in words[:-1]:  # A task runner may put its own label first.
        del words[: words.index("error:")]
    for at, word in reversed(list(enumerate(words[:-2]))):
        if word.rpartition("/")[2] in _SHELL_LABELS:
            del words[: at + 1]
            break
    masked = [_masked(word) for word in words]
    while len(masked) > 1 and masked[0] in ("*", "line", "e"):
        del masked[0]
    return " ".join(masked)


def _masked(word: str) -> str:
    """Return `*` for a variable word. Of a scoped package, such as `@acme/ui`, keep the scope."""
    if word.startswith(("'@", '"@')):
        return word.partition("/")[0]
    return "*" if is_variable(word) else word


def is_variable(word: str) -> bool:
    """Return True if a word of an error may differ next time: a path, a number or a hash."""
    if "/" in word or "\\" in word:
        return True
    if word.isalpha():
        return False
    pieces = "".join([char if char.isalnum() else " " for char in word]).split()
    # A name such as `python3` or `psycopg2` stays.
    return any(piece[0].isdigit() or sum(map(str.isdigit, piece)) > 2 for piece in pieces)


def output_lines(output: str) -> list[str]:
    """Return the lines at both ends of `output` that have words, less colours and extra spaces."""
    lines = [" ".join(line.split()) for line in _without_colours(_ends_of(output)).splitlines()]
    return [line for line in lines if any(map(str.isalpha, line))]


def telling_lines(output: str) -> list[str]:
    """Return the lines less stack frames, quoted source, passing tests, warnings and help."""
    return [line for line in output_lines(output) if not _is_background(line)]


def comparable(text: str) -> str:
    """Return `text` in lower case, without colours and with single spaces."""
    return " ".join(_without_colours(text).lower().split())


def _without_colours(text: str) -> str:
    first, *coloured = text.split("\x1b[")
    return first + "".join([part.lstrip("0123456789;?")[1:] for part in coloured])


def _ends_of(output: str) -> str:
    if len(output) <= 2 * _READ_AT_EACH_END:
        return output
    return f"{output[:_READ_AT_EACH_END]}\n{output[-_READ_AT_EACH_END:]}"


def _has(text: str, phrases: tuple[str, ...]) -> bool:
    return any(map(text.lower().__contains__, phrases))


def has_error_words(line: str) -> bool:
    return _has(line, _SET_UP + _ERROR_WORDS)


def is_labelled_error(line: str) -> bool:
    """Return True if the line calls itself an error, as `fatal: ...` and `KeyError: ...` do."""
    return _has(line, ("error:", "error ", "error[", "fatal:", "panic:", "exception:", "err!"))


def _is_background(line: str) -> bool:
    lower = line.lower()
    words = lower.split()
    is_quoted_source = any(
        number.isdigit() and bar in ("|", "│")
        for number, bar in zip(words, words[1:5], strict=False)  # noqa: RUF007
    )
    is_passing_test = "(pass)" in words or "✓" in words or "PASSED" in line
    is_stack_frame = ": at " in lower and line.endswith(")")
    return (
        lower.startswith(_BACKGROUND_STARTS)
        or is_quoted_source
        or is_passing_test
        or is_stack_frame
    )
