"""Talks to the remote, with the user's own git and credentials. It never forces or prompts."""

import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from kbgit.base.errors import KbError
from kbgit.base.git import git_text, run_git

NAME = "origin"
TRACKING = f"refs/remotes/{NAME}/"
# What a project's own git configuration may hold about reaching its host.
_TRANSPORT_KEYS = r"^(credential\.|http\.|url\.|ssh\.|core\.sshcommand$|core\.gitproxy$)"
_USER_INFO = re.compile(r"(?<=://)[^/\s]*@")
_WRITTEN_BY_KB = "kb.origin"
# Refusals that a pull request would not get past, each with its hint.
_HOST_RULES = (
    (
        r"create or update workflow",
        "the commits hold a GitHub workflow, so your token needs the `workflow` scope: "
        "run `gh auth refresh -s workflow`, or push over SSH",
    ),
    (
        r"verified signature|must be signed|not signed",
        "kb does not sign its commits: exempt the memory branch, and those whose names start "
        "with its name, from the rule that requires signatures",
    ),
    (
        r"cannot contain secrets|secrets? detected",
        "the host found a secret: remove it with `kb forget -`, then push again",
    ),
)


class RemoteError(KbError):
    """The remote could not be reached, or said no."""


class Refused(RemoteError):
    """The remote was reached, and its rules forbid the push."""


class Protected(Refused):
    """The branch takes changes only by pull request."""


@dataclass(frozen=True)
class Remote:
    vault: Path
    url: str
    branch: str
    push_url: str = ""
    config: tuple[tuple[str, str], ...] = ()
    unattended: bool = False
    timeout: float = 600

    @property
    def destination(self) -> str:
        """Where a push goes, without any password."""
        return _USER_INFO.sub("", self.push_url or self.url)

    @property
    def tracking_ref(self) -> str:
        return TRACKING + self.branch


def remote_urls(repository: str | Path) -> dict[str, tuple[str, str]]:
    """Return each remote's URL and push URL, with relative paths made absolute."""
    values = dict(_config(repository, r"^remote\..*\.(push)?url$"))
    names = [key[len("remote.") : -len(".url")] for key in values if key.endswith(".url")]
    return {
        name: (
            absolute(values[f"remote.{name}.url"], repository),
            absolute(values.get(f"remote.{name}.pushurl", ""), repository),
        )
        for name in names
    }


def absolute(url: str, folder: str | Path) -> str:
    """Return the URL, with a local path made absolute from `folder`."""
    if not url or re.match(r"[^/\\]{2,}:", url):  # A scheme or a host; one letter is a drive.
        return url
    return os.path.normpath(os.path.join(folder, os.path.expanduser(url)))


def own_origin(vault: Path) -> tuple[str, str] | None:
    """Return the URLs of the origin that a person, rather than kb, gave the vault, if any."""
    written = git_text(vault, "config", "--local", _WRITTEN_BY_KB, check=False)
    urls = remote_urls(vault).get(NAME)
    if urls is None or urls[0] == written:
        return None
    return urls


def transport_config(repository: str | Path) -> tuple[tuple[str, str], ...]:
    """Return the repository's own settings for reaching its host, such as credential helpers."""
    return tuple(_config(repository, _TRANSPORT_KEYS))


def _config(repository: str | Path, pattern: str) -> list[tuple[str, str]]:
    """Return the keys that match in the repository's own configuration, with their values."""
    args = ("config", "--local", "--includes", "-z", "--get-regexp", pattern)
    settings = []
    for entry in git_text(repository, *args, check=False).split("\0"):
        key, has_value, value = entry.partition("\n")
        if has_value:
            settings.append((key, value))
        elif key:  # To git, a key with no value is true.
            settings.append((key, "true"))
    return settings


def register(remote: Remote, local_branch: str) -> None:
    """Make plain `git pull` and `git push` in the vault go where kb's do."""
    wanted = {
        f"remote.{NAME}.fetch": f"+refs/heads/{remote.branch}:{remote.tracking_ref}",
        f"branch.{local_branch}.remote": NAME,
        f"branch.{local_branch}.merge": f"refs/heads/{remote.branch}",
        "push.default": "upstream",
    }
    if not own_origin(remote.vault):
        wanted |= {_WRITTEN_BY_KB: remote.url, f"remote.{NAME}.url": remote.url}
    present = dict(_config(remote.vault, r"^(remote|branch|push|kb)\."))
    for key, value in wanted.items():
        if present.get(key) != value:
            run_git(remote.vault, "config", "--replace-all", "--", key, value)


def branches(remote: Remote) -> dict[str, str]:
    """Return the commit at the tip of each of the remote's branches."""
    done = _output_or_raise(remote, _git(remote, "ls-remote", "--heads", "--", remote.url))
    rows = (row.split("\t") for row in done.splitlines())
    return {ref.removeprefix("refs/heads/"): commit for commit, ref in rows}


def fetch(remote: Remote) -> str:
    """Fetch the remote's memory branch and return its tip, or "" if there is no such branch."""
    refspec = f"+refs/heads/{remote.branch}:{remote.tracking_ref}"
    options = ("--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")
    done = _git(remote, "fetch", "--quiet", *options, "--", remote.url, refspec)
    if b"couldn't find remote ref" in done.stderr:
        _git(remote, "update-ref", "-d", remote.tracking_ref)
        return ""
    if re.search(rb"fsck error|error: object [0-9a-f]+:", done.stderr):
        raise RemoteError(
            f"{remote.destination} holds a malformed or hostile object: {_reason(done)}",
            f"nothing was pulled; whoever pushed it must take it out of {remote.branch}'s history",
        )
    _output_or_raise(remote, done)
    return git_text(remote.vault, "rev-parse", "--verify", f"{remote.tracking_ref}^{{commit}}")


def send(remote: Remote, commit: str, branch: str) -> bool:
    """Push `commit` to a branch. Return False if someone else pushed first."""
    options = ("--porcelain", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
    url = remote.push_url or remote.url
    done = _git(remote, "push", *options, "--", url, f"{commit}:refs/heads/{branch}")
    lost_race = rb"\[rejected\]|failed to update ref|cannot lock ref|incorrect old value"
    if done.returncode and re.search(lost_race, done.stdout + done.stderr):
        return False
    if b"[remote rejected]" in done.stdout:
        raise _refusal(remote, branch, done)
    _output_or_raise(remote, done)
    _git(remote, "update-ref", TRACKING + branch, commit)
    return True


def _refusal(remote: Remote, branch: str, done: subprocess.CompletedProcess[bytes]) -> Refused:
    """Return the error for a push that the host turned down, with a hint for its reason."""
    said = (done.stderr + done.stdout).decode(errors="replace").lower()
    message = f"{remote.destination} refused the push to {branch}: {_words_of_host(done)}"
    for pattern, hint in _HOST_RULES:
        if re.search(pattern, said):
            return Refused(message, hint)
    if not re.search(r"declined|protected|pull request|merge request|not allowed", said):
        return Refused(message, "try again, or ask whoever runs the host; nothing was lost")
    if branch == remote.branch:
        return Protected(message, "`kb push --pull-request` publishes a branch for review")
    return Refused(message, f"ask the host's administrator to allow branches {remote.branch}-*")


def force_command(remote: Remote, lease: str) -> str:
    """Return what a person runs to replace the remote's history, if it still ends at `lease`."""
    ref = f"refs/heads/{remote.branch}"
    push = ["push", f"--force-with-lease={ref}:{lease}", remote.destination, f"HEAD:{ref}"]
    return shlex.join(["git", "-C", str(remote.vault), *push])


def deletion_command(remote: Remote, branch: str) -> str:
    # With its full name, git succeeds even if the host deleted the branch when it merged it.
    push = ["push", remote.destination, "-d", f"refs/heads/{branch}"]
    return shlex.join(["git", "-C", str(remote.vault), *push])


def _git(remote: Remote, *args: str) -> subprocess.CompletedProcess[bytes]:
    # Passed in the environment, since a value may be a token and arguments are public.
    config = [
        *remote.config,
        ("fetch.fsckObjects", "true"),
        ("protocol.ext.allow", "never"),
        ("core.hooksPath", os.devnull),
    ]
    given = os.environ.get("GIT_CONFIG_COUNT", "")
    first = int(given) if given.isdecimal() else 0
    env = {"GIT_CONFIG_COUNT": str(first + len(config))}
    for number, (key, value) in enumerate(config, start=first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    if remote.unattended:
        env |= {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
        own_ssh = any(key == "core.sshcommand" for key, _ in config) or git_text(
            remote.vault, "config", "core.sshCommand", check=False
        )
        if not own_ssh and not {"GIT_SSH", "GIT_SSH_COMMAND"} & os.environ.keys():
            env["GIT_SSH_COMMAND"] = "ssh -o BatchMode=yes"
    return run_git(remote.vault, *args, check=False, env=env, timeout=remote.timeout)


def _output_or_raise(remote: Remote, done: subprocess.CompletedProcess[bytes]) -> str:
    if done.returncode:
        reason = _reason(done)
        hint = "check the address and your connection, then try again; nothing was lost"
        if re.search(r"Username|Password|Authentication|Permission denied|40[13]", reason):
            hint = (
                "kb uses your git credentials and never prompts: set up a credential helper or key"
            )
        elif re.search("hash algorithm|mismatched algorithms", reason):
            hint = (
                "a vault is SHA-1 and that remote is SHA-256: name another with `kb config remote`"
            )
        raise RemoteError(f"git could not use {remote.destination}: {reason}", hint)
    return os.fsdecode(done.stdout)


def _reason(done: subprocess.CompletedProcess[bytes]) -> str:
    """Return git's account of a failure as one line, without any password."""
    refused = [row for row in done.stdout.splitlines() if row.startswith(b"!")]
    return _one_line([*done.stderr.splitlines()[:3], *refused])


def _words_of_host(done: subprocess.CompletedProcess[bytes]) -> str:
    """Return what the host itself said, without git's account of the same failure."""
    said = re.findall(rb"^remote:(.*[A-Za-z].*)", done.stderr, re.MULTILINE)
    verdict = re.findall(rb"\[remote rejected\] (.*)", done.stdout)
    return _one_line([line.strip() for line in (*said[:3], *verdict)])


def _one_line(lines: list[bytes]) -> str:
    text = b" ".join(lines).decode(errors="replace")
    return _USER_INFO.sub("", "".join(c if c.isprintable() else " " for c in text)).strip()
