"""What goes into a reader, and what comes out."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from kbgit.base.errors import KbError

# Above this a file is refused unread; the text that is kept has its own, lower limit.
MAX_FILE_BYTES = 50_000_000


class Unreadable(KbError):
    """One source cannot be read. The rest of its batch goes on."""


class Unsupported(Unreadable):
    """The file is no document at all, which inside a folder or an archive is not a failure."""


class AllPrivate(Unsupported):
    """Nothing is left of the document once its private passages are out."""


@dataclass(frozen=True)
class Blob:
    name: str
    origin: str
    data: bytes
    media_type: str = ""
    charset: str = ""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem


@dataclass(frozen=True)
class Document:
    """Markdown text. `origin` identifies the source from one ingestion to the next."""

    title: str
    text: str
    origin: str
    format: str
    from_web: bool = False
    was_screened: bool = False  # whether a secret or a private passage was taken out
    warnings: tuple[str, ...] = ()  # what its reader could not keep, or could not be sure of


@dataclass(frozen=True)
class Failure:
    origin: str
    error: KbError


def too_large(limit: int) -> Unreadable:
    return Unreadable(
        f"it is larger than the limit of {limit / 1e6:g} MB",
        "split it, or ingest the part that matters",
    )
