"""The kinds of source. A new one is a function and a line in `INGESTORS`."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from kbgit.base.errors import UsageError
from kbgit.code.syntax.languages import language_of
from kbgit.features.ingest.experiments.report import read_experiments
from kbgit.features.ingest.readers.archive import folder_members
from kbgit.features.ingest.readers.document import Document, Failure, Unreadable
from kbgit.features.ingest.readers.formats import FORMATS, SUFFIXES
from kbgit.features.ingest.readers.reading import read_source
from kbgit.features.ingest.repository.tree import OTHER_CODE
from kbgit.features.ingest.run import Run, origin_of
from kbgit.vault.workspace import Workspace
from kbgit.wiki.source import Source

Extract = Callable[[Workspace, Source], Iterator[Document | Failure]]

_GIT_URL = re.compile(
    r"(?:ssh|git|file|git\+\w+)://|[\w.-]+@[\w.-]+:|.*\.git/?$"
    r"|https?://(?:www\.)?(?:github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)/[^/]+/[^/?#]+/?$"
)


@dataclass(frozen=True)
class Ingestor:
    extract: Extract
    detects: Callable[[Source], bool] = lambda source: False
    # For a source that is more than the documents that `extract` gives.
    learn: Callable[[Run, Source], None] | None = None


def _documents(format: str) -> Extract:
    return lambda ws, source: read_source(source, origin_of(ws, source), ws.exclusions, format)


def _experiments(ws: Workspace, source: Source) -> Iterator[Document | Failure]:
    return read_experiments(source, origin_of(ws, source), ws.exclusions)


def _repository_map(ws: Workspace, source: Source) -> Iterator[Document | Failure]:
    from kbgit.features.ingest.repository.run import extract_repository

    try:
        yield extract_repository(ws, source)
    except Unreadable as error:
        yield Failure(origin_of(ws, source), error)


def _learn_repository(run: Run, source: Source) -> None:
    from kbgit.features.ingest.repository.run import learn_repository

    learn_repository(run, source)


def _is_repository(source: Source) -> bool:
    if source.branch:
        return True
    if source.is_url:
        return bool(_GIT_URL.match(source.location))
    if source.content is not None:
        return False
    folder = Path(source.location).expanduser()
    is_bare = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
    return is_bare or _is_mostly_code(folder)


def _is_mostly_code(folder: Path) -> bool:
    """Some code is not enough: a saved site has scripts, and a wiki in git may have a few."""
    names = list(folder_members(folder))
    code = sum(_is_code(folder / name) for name in names)
    prose = sum(Path(name).suffix.lower() in SUFFIXES for name in names)
    if not code:
        return False
    if (folder / ".git").exists():
        return code * 10 >= prose
    return code >= prose


def _is_code(file: Path) -> bool:
    if file.suffix:
        return language_of(file.name) is not None or bool(OTHER_CODE.search(file.name))
    with suppress(OSError), file.open("rb") as script:
        return script.read(3) == b"#!/"
    return False


INGESTORS = {
    "repo": Ingestor(_repository_map, _is_repository, _learn_repository),
    "solution": Ingestor(_experiments),
    "document": Ingestor(_documents(""), lambda source: True),
    **{name: Ingestor(_documents(name)) for name in FORMATS},
}


def ingestor_for(source: Source) -> Ingestor:
    if not source.type:
        return next(ingestor for ingestor in INGESTORS.values() if ingestor.detects(source))
    if source.type not in INGESTORS:
        close = get_close_matches(source.type, INGESTORS, 1, 0.5)
        hint = f"did you mean {close[0]}? " if close else ""
        raise UsageError(
            f"there is no source type {source.type}", f"{hint}The types are {', '.join(INGESTORS)}"
        )
    if source.branch and source.type != "repo":
        raise UsageError("only a repository has branches", "leave out --branch or --type")
    return INGESTORS[source.type]
