"""Refuses a push whose history holds a secret, a private passage or a file that is too large."""

from collections.abc import Iterator

from kbgit.base.errors import Rejected
from kbgit.features.sync.erasing.targets import private_lines, searchable_text
from kbgit.privacy.redact import find_secrets, redact
from kbgit.store.repository import Store
from kbgit.store.rewrite import added_names, contents
from kbgit.wiki import limits
from kbgit.wiki.snapshot import Snapshot

_SHOWN = 40


def scan_outgoing(store: Store, outgoing: list[str], tip: str) -> set[str]:
    """Return the paths that would be published. Raise if any version of one must not be."""
    paths = set()
    problems: list[str] = []
    published = store.snapshot(tip)
    for path, data in contents(store, *outgoing):
        if len(data) > limits.FILE_BYTES:
            raise Rejected(
                f"{path} is over {limits.FILE_BYTES >> 20} MB, which hosts refuse",
                f"remove it from the history with `kb forget {path}`; nothing was pushed",
            )
        problems += _leaks(path, data, published)
        paths.add(path)
    for name in added_names(store, *outgoing):
        if (shown := redact(name)) != name:
            problems.append(f"{shown} has a secret in its name")
    if problems:
        distinct = list(dict.fromkeys(problems))
        raise Rejected(
            "\n".join([*distinct[:_SHOWN], "in commits that were about to be pushed"]),
            "`kb forget --secrets` removes them from the history; nothing was pushed",
        )
    return paths


def _leaks(path: str, data: bytes, published: Snapshot) -> Iterator[str]:
    """Yield a line for each leak in a version of a file, or with the path "" a commit message."""

    def is_new(text: str) -> bool:
        # What the remote already shows is past saving here, and must not block the team.
        return text not in searchable_text(published.read(path) or b"")

    text = searchable_text(data)
    for secret in find_secrets(text):
        if is_new(text[secret.start : secret.end]):
            where = f"{path}:{secret.line}" if path else "a commit message"
            yield f"{where} holds a secret ({secret.kind})"
    # Only plain git, or an earlier release of kb, can have committed one.
    if path and any(map(is_new, private_lines(data))):
        yield f"{path} holds a private passage"
