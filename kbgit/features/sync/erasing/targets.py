"""Works out everything that forgetting a secret, a page or a source must take with it."""

import re
from collections.abc import Collection, Iterable, Iterator

from kbgit.features.sync.erasing.clipped import clipped_lines, words_in_name
from kbgit.features.sync.summary import lines_about
from kbgit.privacy.forgetting import MASK, SHORTEST, Forgetting, digest
from kbgit.privacy.passages import private_passages
from kbgit.wiki import ledger
from kbgit.wiki.decoding import decode
from kbgit.wiki.evidence import citations, cited_ids, read_evidence
from kbgit.wiki.merge.pieces import Piece, split_pieces
from kbgit.wiki.note import NOTE_FOLDERS, Note, read_note
from kbgit.wiki.page import UNTRUSTED_FOLDERS, Page, is_page, page_name, parse_page
from kbgit.wiki.snapshot import Snapshot

# A page's shorter phrases are too likely to occur elsewhere by chance.
_DISTINCTIVE = 12
# Many sentences begin alike, so a shortened one must match for longer.
_LONG_STUB = 30
_LINK = re.compile(r"\[\[.*?\]\]")

History = Iterable[tuple[str, bytes]]  # every version of every file


def forget_texts(texts: Iterable[str], history: History) -> Forgetting:
    """Return the texts, with the shortened forms that they took in titles and file names."""
    lines = {line.strip() for text in texts for line in text.splitlines()}
    plain = Forgetting(frozenset(line for line in lines if len(line) >= SHORTEST))
    shortened: set[str] = set()
    for path, data in history:
        # A long title is cut short, perhaps in the middle of the text.
        shortened.update(clipped_lines(data, plain.texts, SHORTEST))
        if path and plain.scrub(path, data) != data:
            # A page's title, and so its name, may be any stretch of a long sentence.
            parts = {*plain.texts, *_headings_within(path, data, plain.texts)}
            shortened.update(parts, words_in_name(path, parts))
    return Forgetting(plain.texts | {text for text in shortened if len(text) >= SHORTEST})


def _headings_within(path: str, data: bytes, texts: Collection[str]) -> Iterator[str]:
    """Yield the file's title and summary, if they were taken out of one of `texts`."""
    if not path.endswith(".md"):
        return
    page = parse_page(path, data)
    for heading in (page.title, page.summary):
        words = heading.rstrip("….")
        if len(words) >= _DISTINCTIVE and any(words.lower() in text.lower() for text in texts):
            yield words


def searchable_text(data: bytes) -> str:
    """Return the text in which to look for secrets.

    A binary file can pass for UTF-16, which would hide its ASCII, so it is read both ways.
    """
    text = decode(data)
    if b"\0" in data:
        text += "\n" + data.decode(errors="replace")
    return text


def private_lines(data: bytes) -> list[str]:
    """Return the lines of a file's private passages that forgetting has not masked, and could."""
    lines = (line.strip() for passage in private_passages(data) for line in passage.splitlines())
    return [line for line in lines if len(line.replace(MASK, "")) >= SHORTEST]


def with_dependants(head: Snapshot, path: str) -> set[str]:
    """Return the file, a document's other parts, and the pages that rest on nothing else."""
    if not path.startswith(UNTRUSTED_FOLDERS):
        return {path}
    paths = {path}
    if path.startswith(NOTE_FOLDERS) and (raw := head.page(path).value("raw")).startswith("raw/"):
        paths.add(raw)
    paths |= {note.path for note in head.pages("raw/notes/") if note.value("raw") in paths}
    return paths | {page.path for page in head.pages() if _rests_only_on(page, paths)}


def _rests_only_on(page: Page, sources: set[str]) -> bool:
    if not page.sources or not set(page.sources) <= sources:
        return False
    names = set(map(page_name, sources))
    return page.type == "source-summary" or all(_only_cites(s, names) for s in _statements(page))


def _statements(page: Page) -> list[Piece]:
    pieces, _ = split_pieces(page.body)
    return [piece for piece in pieces if piece.kind != "heading"]


def _only_cites(piece: Piece, names: Collection[str]) -> bool:
    cited = citations(piece.text)
    return bool(cited) and all(page_name(citation.target) in names for citation in cited)


def forget_files(
    head: Snapshot, paths: set[str], history: History, subjects: Iterable[str] = ()
) -> tuple[Forgetting, set[str]]:
    """Return the files with their words wherever kb copied them, and the ids of their evidence.

    `subjects` are those of the commits that touched the files.
    """
    traces = _Traces(paths)
    for path, data in history:
        traces.read_version(path, data)
    # Words that a remaining page says for itself are not the forgotten files' alone.
    staying = _staying_text(head, paths, traces.source_names)
    texts = {line for line in traces.lines() if _is_unique(line, _DISTINCTIVE, staying)}
    copies = {*paths, *traces.summary_lines, *traces.shortened_forms(texts)}
    copies.update(subject for subject in subjects if _tells_of(subject, traces.names))
    texts.update(text for text in copies if _is_unique(text, SHORTEST, staying))
    removed = frozenset(map(digest, paths | traces.ledger_records))
    return Forgetting(frozenset(texts), removed), traces.evidence


def _is_unique(text: str, shortest: int, staying: str) -> bool:
    return len(text) >= shortest and text.lower() not in staying


class _Traces:
    """Collects what the files to forget have left in every version of every file."""

    def __init__(self, paths: set[str]) -> None:
        self._paths = paths
        self.source_names = {page_name(p) for p in paths if p.startswith(UNTRUSTED_FOLDERS)}
        self.names = set(map(page_name, paths))  # file names and titles
        self.evidence: set[str] = set()
        self.ledger_records: set[str] = set()  # those that say that one was compiled
        self.summary_lines: set[str] = set()  # what pull requests said of them
        self._texts: set[str] = set()
        self._notes: list[Note] = []
        self._with_ellipsis: list[bytes] = []

    def read_version(self, path: str, data: bytes) -> None:
        if not path:
            self.summary_lines.update(lines_about(data.decode(errors="replace"), self._paths))
        if path.startswith(ledger.CONSUMED):
            source = data.decode(errors="replace").strip().rpartition("\n")[2]
            if source in self._paths:
                self.ledger_records.add(path)
        if "…".encode() in data:
            self._with_ellipsis.append(data)
        has_evidence = b"^e" in data
        if path.endswith(".md") and (path in self._paths or self.source_names or has_evidence):
            self._read_markdown(parse_page(path, data), has_evidence)

    def _read_markdown(self, page: Page, has_evidence: bool) -> None:
        if page.path in self._paths:
            self.names.add(page.title)
            self._texts.add(page.summary)
            self.evidence.update(cited_ids(page.body), read_evidence(page))
        if is_page(page.path):
            self._read_statements(page)
        elif has_evidence:
            self._notes.append(read_note(page))

    def _read_statements(self, page: Page) -> None:
        statements = _statements(page)
        going = statements
        if page.path not in self._paths:
            going = [piece for piece in statements if _only_cites(piece, self.source_names)]
        self._texts.update(piece.claim for piece in going)
        if statements and going == statements:
            self._texts.add(page.summary)  # It was written when the page had no other source.

    def lines(self) -> set[str]:
        """Return each line of the files' names, statements, summaries and evidence."""
        texts = {*self._texts, *self.names, *_words_resting_on(self.evidence, self._notes)}
        return {line.strip() for text in texts for line in text.splitlines()}

    def shortened_forms(self, texts: Collection[str]) -> Iterator[str]:
        """Yield what became of `texts` where kb cut them short, or made a name of them."""
        for data in self._with_ellipsis:
            yield from clipped_lines(data, texts, _LONG_STUB)
        # A note that stays has its title, its name and its commits' subjects from its first item.
        for note in self._notes:
            if note.path not in self._paths and any(q.id in self.evidence for q in note.evidence):
                yield from words_in_name(note.path, texts)
                if any(text.rstrip(".:") == note.title for text in texts):
                    yield note.title


def _words_resting_on(evidence: Collection[str], notes: Iterable[Note]) -> Iterator[str]:
    """Yield those quotes, and the items that cite no other."""
    for note in notes:
        yield from (quote.text for quote in note.evidence if quote.id in evidence)
        for item in note.items:
            if item.evidence and all(found in evidence for found in item.evidence):
                yield item.text


def _tells_of(subject: str, names: Iterable[str]) -> bool:
    """Return whether a commit's subject has one of the names, even a short or a shortened one."""
    lowered = subject.lower()
    for name in filter(None, names):
        start = re.escape(name.lower()[:_LONG_STUB])
        end = "" if len(name) > _LONG_STUB else r"(?![\w-])"
        if re.search(rf"(?<![\w-]){start}{end}", lowered):
            return True
    return False


def _staying_text(head: Snapshot, paths: set[str], sources: Collection[str]) -> str:
    """Return, in lower case, what the pages that stay say without those `sources`."""
    staying = (
        p for p in head.page_paths("") if p not in paths and not p.startswith(UNTRUSTED_FOLDERS)
    )
    return "\n".join(_own_words(head.page(path), sources) for path in staying).lower()


def _own_words(page: Page, sources: Collection[str]) -> str:
    """Return what the page says that does not rest on those `sources` alone."""
    pieces, _ = split_pieces(page.body)
    claims = [piece.claim for piece in pieces if not _only_cites(piece, sources)]
    own = [page.name]
    if len(claims) == len(pieces):  # Otherwise its summary may repeat a statement that goes.
        own.append(page.summary)
    return "\n".join([page.title, *(_LINK.sub("", text) for text in own + claims)])
