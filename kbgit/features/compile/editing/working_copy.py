"""The wiki while drafts are merged into it: pages as edited so far, and how to find them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count

from kbgit.wiki.links import fold
from kbgit.wiki.names import slug
from kbgit.wiki.page import WIKI, Page, is_page, page_name, parse_page
from kbgit.wiki.snapshot import Snapshot


class WorkingCopy:
    """A snapshot with the edits made so far, in which pages can be found by name or title."""

    def __init__(
        self,
        snapshot: Snapshot,
        related: Iterable[str],
        is_elsewhere: Callable[[Page], bool] = lambda page: False,
    ) -> None:
        """A page that `is_elsewhere` is another repository's, and is never found."""
        self._is_elsewhere = is_elsewhere
        self.snapshot = snapshot
        self.edits: dict[str, bytes] = {}
        self.related = [path for path in related if path in snapshot]
        self._edited: dict[str, Page] = {}
        self._names = {fold(page_name(p)): p for p in snapshot.paths if not p.startswith(".")}
        self._titles: dict[str, str] = {}
        for page in map(snapshot.page, reversed(self.related)):
            for title in (*page.aliases, page.title):
                self.remember_title(title, page.path)

    def read(self, path: str) -> bytes:
        return self.edits.get(path) or self.snapshot.read(path) or b""

    def page(self, path: str) -> Page:
        return self._edited.get(path) or self.snapshot.page(path)

    def put(self, path: str, data: bytes) -> None:
        if data != self.read(path):
            self.edits[path] = data
            self._edited[path] = parse_page(path, data)

    def remember_title(self, title: str, path: str) -> None:
        self._titles[title] = self._titles[fold(title)] = path

    def claim_path(self, title: str) -> str:
        """Return a path for a new page, unlike any other even where case is ignored."""
        name = next(name for name in _numbered(slug(title)) if name not in self._names)
        self._names[name] = f"{WIKI}{name}.md"
        return self._names[name]

    def find(self, name: str) -> str:
        """Return the wiki page with that path, file name or title, or ""."""
        name = name.strip().removeprefix("[[").removesuffix("]]").partition("|")[0]
        stem = name.removeprefix(WIKI).removesuffix(".md")
        candidates = []
        if name in self.snapshot:
            candidates.append(name)
        if stem and f"{WIKI}{stem}.md" in self.snapshot:
            candidates.append(f"{WIKI}{stem}.md")
        candidates.append(self._titles.get(name) or self._titles.get(fold(name), ""))
        candidates.append(self._names.get(fold(stem), ""))
        if stem and "/" not in stem:
            candidates.append(self._names.get(slug(stem), ""))
        return next(filter(self._is_own_page, candidates), "")

    def namesakes(self, title: str) -> Iterator[Page]:
        """Yield the pages whose file name, title or alias is like `title`."""
        if path := self._titles.get(title) or self._titles.get(fold(title)):
            yield self.page(path)
        for name in _numbered(slug(title)):
            if name not in self._names:
                return
            if self._is_own_page(self._names[name]):
                yield self.page(self._names[name])

    def _is_own_page(self, path: str) -> bool:
        return is_page(path) and not self._is_elsewhere(self.page(path))

    def link_target(self, path: str, source: str) -> str:
        """Return what to write in a link from the page `source` to the page `path`."""
        if path in self.snapshot:
            return self.snapshot.resolver.shortest_target(path, source)
        return page_name(path)


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in count(2))
