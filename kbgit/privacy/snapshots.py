"""Views of a vault's files that lack what must not be shown."""

from collections.abc import Iterable
from functools import cache

from kbgit.privacy.passages import public_part
from kbgit.privacy.screen import screened_file
from kbgit.wiki.compare import PageDiff, compare
from kbgit.wiki.page import Page, is_page, parse_page
from kbgit.wiki.snapshot import Snapshot


def screened_page(path: str, data: bytes) -> Page:
    """Parse a file without its secrets and private passages."""
    return parse_page(path, screened_file(data))


def screened_snapshot(snapshot: Snapshot) -> Snapshot:
    """Return the same files, each screened when it is read. They keep their blob ids."""
    return Snapshot(
        lambda: {path: snapshot.blob_id(path) for path in snapshot.paths},
        lambda path, _blob: screened_file(snapshot.read(path) or b""),
        snapshot.commit,
    )


def screened_comparison(
    before: Snapshot, after: Snapshot, paths: Iterable[str] | None = None
) -> list[PageDiff]:
    """Compare files word by word. Once cut into words, a secret could not be recognised."""
    return compare(screened_snapshot(before), screened_snapshot(after), paths)


def public_snapshot(on_disk: Snapshot) -> Snapshot:
    """Return files on disk as they would be committed. A wholly private page is not there."""

    @cache
    def read(path: str) -> bytes | None:
        data = on_disk.read(path)
        return None if data is None else public_part(data)

    def files() -> dict[str, str]:
        return {p: "" for p in on_disk.paths if not is_page(p) or read(p) is not None}

    return Snapshot(files, lambda path, _blob: read(path))
