"""Works out everything that forgetting a secret, a page or a source must take with it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from kbgit.features.sync.forget.clipped import clipped_lines, words_in_name
from kbgit.privacy.forgetting import MASK, SHORTEST, Forgetting, digest
from kbgit.privacy.passages import private_passages
from kbgit.wiki import ledger
from kbgit.wiki.decoding import decode
from kbgit.wiki.evidence import citations, cited_ids, read_evidence
from kbgit.wiki.merge.pieces import Piece, join_pieces, split_pieces
from kbgit.wiki.note import NOTE_FOLDERS, Note, read_note
from kbgit.wiki.page import UNTRUSTED_FOLDERS, Page, is_page, page_name, parse_page
from kbgit.wiki.relink import unlink
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_body, set_meta

# A page's shorter phrases are too likely to occur elsewhere by chance.
_DISTINCTIVE = 12
# Many sentences begin alike, so a shortened one must match for longer.
_LONG_STUB = 30
_LINK = re.compile(r"\[\[.*?\]\]")

History = Iterable[tuple[str, bytes]]  # every version of every file


def forget_texts(texts: Iterable[str], history: History) -> Forgetting:
    """The texts, and the forms that they took in the file names of pages that held them."""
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


def private_lines(data: bytes) -> list[str]:
    """Return the lines of a file's private passages that forgetting has not masked, and could."""
    lines = (line.strip() for passage in private_passages(data) for line in passage.splitlines())
    return [line for line in lines if len(line.replace(MASK, "")) >= SHORTEST]


def with_dependants(head: Snapshot, path: str) -> set[str]:
    """The file, a document's other parts, and the pages that rest on nothing else."""
    if not path.startswith(UNTRUSTED_FOLDERS):
        return {path}
    raw = head.page(path).value("raw") if path.startswith(NOTE_FOLDERS) else ""
    paths = {path, raw} if raw.startswith("raw/") else {path}
    paths |= {note.path for note in head.pages("raw/notes/") if note.value("raw") in paths}
    names = {page_name(source) for source in paths}

    def rests_on_it(page: Page) -> bool:
        if not page.sources or not set(page.sources) <= paths:
            return False
        claims = [piece for piece in split_pieces(page.body)[0] if piece.kind != "heading"]
        return page.type == "source-summary" or all(_only_cites(c, names) for c in claims)

    return paths | {page.path for page in head.pages() if rests_on_it(page)}


def _only_cites(piece: Piece, names: Collection[str]) -> bool:
    cited = citations(piece.text)
    return bool(cited) and all(page_name(citation.target) in names for citation in cited)


def forget_files(
    head: Snapshot, paths: set[str], history: History, subjects: Iterable[str] = ()
) -> tuple[Forgetting, set[str]]:
    """Return the files with their words wherever kb copied them, and the ids of their evidence.

    `subjects` are those of the commits that touched the files.
    """
    sources = {page_name(path) for path in paths if path.startswith(UNTRUSTED_FOLDERS)}
    names = {page_name(path) for path in paths}
    texts: set[str] = set()
    evidence: set[str] = set()
    notes: list[Note] = []
    records = set()
    with_ellipsis = []
    for path, data in history:
        if path.startswith(ledger.CONSUMED) and decode(data).strip().rpartition("\n")[2] in paths:
            records.add(path)
        if "…".encode() in data:
            with_ellipsis.append(data)
        if not path.endswith(".md") or not (path in paths or sources or b"^e" in data):
            continue
        page = parse_page(path, data)
        pieces = [p for p in split_pieces(page.body)[0] if p.kind != "heading"]
        if b"^e" in data and not is_page(path):
            notes.append(read_note(page))
        if path in paths:
            names.add(page.title)
            texts.add(page.summary)
            evidence |= {*cited_ids(page.body), *read_evidence(page)}
        if is_page(path):
            texts |= {p.claim for p in pieces if path in paths or _only_cites(p, sources)}
            if pieces and all(_only_cites(piece, sources) for piece in pieces):
                texts.add(page.summary)  # It was written when the page had no other source.
    texts |= {*names, *_words_resting_on(evidence, notes)}
    lines = {line.strip() for text in texts for line in text.splitlines()}
    rest = "\n".join(_own_words(head.page(p), sources) for p in _staying(head, paths)).lower()
    unique = {line for line in lines if len(line) >= _DISTINCTIVE and line.lower() not in rest}
    # A note that stays has its title, its name and its commits' subjects from its first item.
    copies = {stub for data in with_ellipsis for stub in clipped_lines(data, unique, _LONG_STUB)}
    for note in notes:
        if note.path not in paths and any(quote.id in evidence for quote in note.evidence):
            copies.update(words_in_name(note.path, unique))
            copies.update(text.rstrip(".:") for text in unique if text.rstrip(".:") == note.title)
    copies |= {*paths, *(subject for subject in subjects if _tells_of(subject, names))}
    unique |= {text for text in copies if len(text) >= SHORTEST and text.lower() not in rest}
    return Forgetting(frozenset(unique), frozenset(map(digest, paths | records))), evidence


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


def _staying(head: Snapshot, paths: set[str]) -> list[str]:
    return [
        p for p in head.page_paths("") if p not in paths and not p.startswith(UNTRUSTED_FOLDERS)
    ]


def _own_words(page: Page, sources: Collection[str]) -> str:
    """What a page that stays says for itself. Text found here is not the forgotten file's alone."""
    pieces = split_pieces(page.body)[0]
    claims = [piece.claim for piece in pieces if not _only_cites(piece, sources)]
    own = [page.name, *claims] if len(claims) < len(pieces) else [page.name, page.summary, *claims]
    return "\n".join([page.title, *(_LINK.sub("", text) for text in own)])


def tidy(before: Snapshot, after: Snapshot, forgetting: Forgetting) -> dict[str, bytes | None]:
    """Edits that leave a rewritten vault whole: no dead links, and no source to compile again."""
    edits: dict[str, bytes | None] = {}
    for source in (path for path in before.paths if path.startswith(UNTRUSTED_FOLDERS)):
        now, by = forgetting.new_path(source), ledger.consumed_by(before, source)
        if now and by and now in after and not ledger.is_consumed(after, now):
            edits |= ledger.consume(after, now, by)
    gone = {path: page_name(path) for path in before.paths if not forgetting.new_path(path)}
    for page in after.pages() if gone else ():
        if not page.problem and any(name in page.text for name in (MASK, *gone.values())):
            edits[page.path] = _without_remains(page, before, after, gone)
    return {path: data for path, data in edits.items() if data != after.read(path)}


def _without_remains(
    page: Page, before: Snapshot, after: Snapshot, gone: Mapping[str, str]
) -> bytes:
    def is_lost(target: str) -> bool:
        was = MASK in target or before.resolver.resolve(target, page.path) in gone
        return was and not after.resolver.resolve(target, page.path)

    def lost_citation(text: str) -> bool:
        return any(is_lost(citation.target) for citation in citations(text))

    pieces, tail = split_pieces(page.body)
    kept = [
        replace(piece, citations=tuple(c for c in piece.citations if not lost_citation(c)))
        for piece in pieces
        if not (piece.citations and all(map(lost_citation, piece.citations)))
    ]
    data = after.read(page.path) or b""
    if kept != pieces:
        data = set_body(data, join_pieces(kept, tail))
    if page.summary.strip(".") == MASK:
        data = set_meta(data, {"summary": None})
    if lost := [source for source in page.sources if is_lost(source)]:
        data = set_meta(data, {"sources": [s for s in page.sources if s not in lost]})
    return unlink(data, lambda link: is_lost(link.target))
