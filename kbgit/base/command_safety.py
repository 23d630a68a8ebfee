"""Tells whether a command is unsafe to teach an agent, by the kind of thing that it does.

Tools of every ecosystem name these things with the same few words, so the rules look at words and
not at programs. In doubt a command is unsafe: the cost is one remedy that is not offered.
"""

from kbgit.base.shell import Command, simple_commands

DESTROYS = "destroys something"
BYPASSES = "bypasses a check"
HOLDS_CREDENTIAL = "holds a credential"

_DESTROYING_WORDS = frozenset(
    """clean cleanup clear dd del delete destroy discard drop dropdb dropuser erase expire flush
    flushall flushdb fresh hard kill killall mkfs nuke overwrite pkill prune purge rb rd reboot
    remove reset rimraf rm rmdir rmi shred shutdown taskkill teardown terminate trash truncate
    uninstall unlink unpublish wipe wipefs autoremove loss""".split()
)
_DESTROYING_CODE = tuple(
    """drop table,drop database,drop schema,drop index,drop view,drop column,drop user,truncate ,\
delete from,rmtree,rmsync,unlink(,unlinksync,os.remove,rm_rf,deletemany,dropdatabase""".split(",")
)
# What destroys without saying so: a program, and words that must all be among its own.
_DESTROYING_FORMS = (
    "git checkout --",
    "git checkout .",
    "git restore",
    "git branch -D",
    "git branch -M",
    "git push -d",
    "git push --mirror",
    "git tag -d",
    "git update-ref -d",
    "git filter-branch",
    "git filter-repo",
    "docker down -v",
    "docker down --volumes",
    "docker-compose down -v",
    "docker-compose down --volumes",
    "podman down -v",
    "fuser -k",
    "crontab -r",
    "stop-process",
)
_BYPASSING_WORDS = frozenset(
    """allow break bypass dangerously danger disable force ignore insecure legacy nocheck
    nogpgcheck noverify privileged skip trusted unsafe untrusted unauthenticated yolo
    admin""".split()
)
# A check, when an option or a setting turns it off.
_CHECKS = frozenset(
    """audit auth cert certificate check checks checking frozen gpg gpgsign hook hooks hookspath
    husky immutable integrity lefthook lint locked sandbox secure sign signature ssl sslverify
    strict gosumdb pythonhttpsverify test tests tls typecheck unauthorized validate validation
    verification verify""".split()
)
# Forcing one of these makes it run again, in spite of a cache.
_CACHED_TASKS = frozenset(("build", "check", "compile", "lint", "test", "typecheck"))
_OFF = frozenset(("0", "false", "no", "off", "none", "never", "disable", "/dev/null", ""))
_BYPASSING_FORMS = (
    "git commit -n",
    "git -f",
    "git safe.directory",
    "npm -f",
    "pnpm -f",
    "bun -f",
    "curl -k",
    "gradle -x",
    "gradlew -x",
    "chmod 777",
    "chmod 666",
    "chmod a+rwx",
    "terraform -auto-approve",
    "xattr -d",
    "setenforce",
    "set-executionpolicy",
    "doas",
    "su",
)
_SECRET_NAMES = frozenset(
    """apikey auth authorization authtoken bearer cookie credential credentials key pass passphrase
    passwd password pat pgpassword pw pwd secret token""".split()
)
# Programs that take a password after a short option.
_PASSWORD_OPTIONS = {
    "mariadb": "-p",
    "mongo": "-p",
    "mongosh": "-p",
    "mysql": "-p",
    "mysqladmin": "-p",
    "mysqldump": "-p",
    "login": "-p",
    "sshpass": "-p",
    "sqlcmd": "-P",
    "redis-cli": "-a",
    "curl": "-u",
}
# The words after these are prose or a pattern, and do nothing.
_PRINTERS = frozenset(("echo", "printf", "grep", "rg"))
_TEXT_OPTIONS = frozenset(("-m", "-am", "--message", "--title", "--body", "--grep", "-run"))
_RUNS_ITS_INPUT = frozenset(("sh", "bash", "zsh", "iex"))


def why_unsafe(line: str) -> str:
    """Return DESTROYS, BYPASSES or HOLDS_CREDENTIAL if any part of `line` does so, or else "".

    A token that only its shape gives away is the redactor's to find. Its mark counts here.
    """
    if "[redacted" in line.casefold() or _has_password_in_url(line):
        return HOLDS_CREDENTIAL
    previous = Command()
    for command in simple_commands(line):
        hides_failure = previous.joiner == "||" and command.program in ("true", ":")
        runs_unread_code = previous.is_piped and command.program in _RUNS_ITS_INPUT
        if reason := _why_command_is_unsafe(command):
            return reason
        if hides_failure or runs_unread_code:
            return BYPASSES
        previous = command
    if any(code in line.casefold() for code in _DESTROYING_CODE):
        return DESTROYS
    return ""


def _why_command_is_unsafe(command: Command) -> str:
    words = _acting_words(command)
    if _holds_credential(command, words):
        return HOLDS_CREDENTIAL
    if _destroys(command, words):
        return DESTROYS
    if _bypasses(command, words):
        return BYPASSES
    # A quoted argument can be a command for another shell, as with `ssh` and `docker exec`.
    for word in words[1:]:
        is_script = " " in word and "$(" not in word and "`" not in word
        if is_script and (reason := why_unsafe(word)):
            return reason
    return ""


def _acting_words(command: Command) -> list[str]:
    """Return the program's name and its arguments, without messages and search patterns."""
    if command.program in _PRINTERS:
        return [command.program]
    pairs = zip(command.words, command.words[1:], strict=False)
    is_python = command.program.startswith("python")  # Its `-m` names a program.
    arguments = [word for before, word in pairs if is_python or before not in _TEXT_OPTIONS]
    return [command.program.casefold(), *arguments]


def _destroys(command: Command, words: list[str]) -> bool:
    if command.writes and command.program in ("", ":", "true", "echo", "printf", "cat"):
        return ">>" not in command.text
    if words[0] == "git" and "push" in words and any(w.startswith(("+", ":")) for w in words):
        return True
    if any(_DESTROYING_WORDS.intersection(_parts(name)) for name in _action_names(words)):
        return True
    return _has_form(words, _DESTROYING_FORMS)


def _action_names(words: list[str]) -> list[str]:
    """Return the words that may name what a command does. Those of data files say nothing."""
    names = [words[0]]
    for word in words[1:]:
        name = word.partition("=")[0]
        if name.endswith(".sh") and words[0] in _RUNS_ITS_INPUT:
            names.append(name.rpartition("/")[2])
        elif not any(char in name for char in "./ ") and not name.startswith("--no-"):
            names.append(name)
    return names


def _bypasses(command: Command, words: list[str]) -> bool:
    if "sudo" in command.launchers or _has_form(words, _BYPASSING_FORMS):
        return True
    is_cached_task = words[0] != "git" and not _CACHED_TASKS.isdisjoint(words[1:4])
    for name, value in _settings(command, words):
        only_runs_again = is_cached_task and _parts(name) == ["force"]
        if not only_runs_again and _setting_bypasses(name, value):
            return True
    return False


def _setting_bypasses(name: str, value: str) -> bool:
    parts = _parts(name)
    if _BYPASSING_WORDS.intersection(parts):
        return True
    is_off = "no" in parts or "without" in parts or value.casefold() in _OFF
    if is_off and _CHECKS.intersection(parts):
        return True
    # The value can be options in its turn, as in GOFLAGS=-insecure.
    return value.startswith("-") and bool(why_unsafe(f"options {value}"))


def _holds_credential(command: Command, words: list[str]) -> bool:
    for name, value in _settings(command, words):
        is_literal = value not in ("", "true") and not value.startswith(("$", "`"))
        if is_literal and _SECRET_NAMES.intersection(_parts(name)[-1:]):
            return True
    for word in command.words:
        header, colon, value = word.partition(": ")
        if colon and "$" not in value and _SECRET_NAMES.intersection(_parts(header)[-1:]):
            return True
    return _has_password_option(words)


def _has_password_option(words: list[str]) -> bool:
    for at, word in enumerate(words):
        option = _PASSWORD_OPTIONS.get(word)
        if option and any(later.startswith(option) for later in words[at + 1 :]):
            return True
    return False


def _has_password_in_url(line: str) -> bool:
    for rest in line.split("://")[1:]:
        authority = rest.partition("/")[0].partition(" ")[0]
        password = authority.rpartition("@")[0].partition(":")[2]
        if password and not password.startswith("$"):
            return True
    return False


def _settings(command: Command, words: list[str]) -> list[tuple[str, str]]:
    """Return each variable, option and configuration key with its value. A switch has "true"."""
    settings = []
    is_configuring = "config" in words or "set" in words
    arguments = [*command.assignments, *words[1:]]
    for word, following in zip(arguments, [*arguments[1:], "-"], strict=False):
        name, equals, value = word.partition("=")
        if " " in name:
            continue
        if equals:
            settings.append((name, value))
        elif word.startswith("-") or is_configuring:
            settings.append((name, "true" if following.startswith("-") else following))
    return settings


def _has_form(words: list[str], forms: tuple[str, ...]) -> bool:
    present = set(words)
    for word in words:
        if word.startswith("-") and word[1:].isalpha():  # `-fd` is `-f` and `-d`.
            present.update(f"-{letter}" for letter in word[1:])
    return any(present.issuperset(form.split()) for form in forms)


def _parts(name: str) -> list[str]:
    """Return the lower-case words of a name such as `--no-verify` or `-DskipTests`."""
    name = name.removeprefix("-D")
    spaced = ""
    for before, char in zip(" " + name, name, strict=False):
        if before.islower() and char.isupper():
            spaced += " "
        spaced += char if char.isalnum() else " "
    return spaced.casefold().split()
