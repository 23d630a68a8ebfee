"""Files an answer as a `qa` page."""

import hashlib
from collections.abc import Mapping

from kbgit.base.repositories import REPOSITORY
from kbgit.features.query.answer import Answered
from kbgit.wiki import clock
from kbgit.wiki.links import fold
from kbgit.wiki.names import file_name
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import inert, new_page


def qa_page(
    snapshot: Snapshot, question: str, answered: Answered, cited: Mapping[str, str], model: str
) -> tuple[str, bytes]:
    """The new page's path and content. `cited` gives the path for each claim's label."""
    path = file_name(answered.title, snapshot.paths)
    pages = [snapshot.page(cited_path) for cited_path in dict.fromkeys(cited.values())]
    from_web = any(page.stated_by == "web" and not page.value("accepted") for page in pages)
    links = {label: snapshot.resolver.shortest_target(to, path) for label, to in cited.items()}
    now = clock.now()
    meta = {
        "title": answered.title,
        "type": "qa",
        # What a person asked stays on their machine. This only shows that it is asked again.
        "asked": _digest(question),
        "tags": sorted({tag for page in pages for tag in page.tags})[:6],
        "created": now,
        "updated": now,
        # The answer goes stale with the code that its pages describe.
        "refs": list(dict.fromkeys(ref for page in pages for ref in page.refs)),
        "anchors": list(dict.fromkeys(anchor for page in pages for anchor in page.anchors)),
        REPOSITORY: sorted({mark for page in pages if page.refs for mark in page.repositories}),
        "stated_by": "web" if from_web else "assistant",
        "made_by": model,
    }
    lines = [f"- {inert(claim.text)} See [[{links[claim.label]}]]." for claim in answered.claims]
    return path, new_page(meta, "\n".join(lines))


def already_filed(snapshot: Snapshot, paths: list[str], question: str, title: str) -> bool:
    """Whether one of these pages has this title, or answers this very question."""
    asked = {_plain(question), _plain(title)}
    pages = map(snapshot.page, paths)
    return any(
        page.value("asked") == _digest(question)
        or not asked.isdisjoint(map(_plain, (page.title, *page.values("questions"))))
        for page in pages
    )


def _digest(question: str) -> str:
    """Short enough that it cannot confirm a guess at the question."""
    return "q" + hashlib.sha256(_plain(question).encode()).hexdigest()[:4]


def _plain(text: str) -> str:
    return " ".join(fold(text).split()).rstrip("?.")
