"""What of a vault may be published. All text reaches the site through a `Masker`."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PureWindowsPath
from urllib.parse import unquote

from kbgit.privacy.screen import screened
from kbgit.wiki import frontmatter, limits
from kbgit.wiki.decoding import decode
from kbgit.wiki.evidence import citations
from kbgit.wiki.links import Resolver
from kbgit.wiki.markdown import split_destination
from kbgit.wiki.page import UNTRUSTED_FOLDERS, Page, is_page, parse_page
from kbgit.wiki.snapshot import Edits

A_SOURCE = "a source"
_SOURCE_CHARACTERS = 200_000
_PATH_START = 6

_HOMES = re.compile(
    r"(?:(?<=file://)|(?<![\w.~/-]))(?:/(?:home|Users)/[\w.-]+|/root(?=/))(?=/|(?![\w.-]))"
    r"|\b[A-Za-z]:[\\/]+Users[\\/]+[\w.-]+"
)
_SOURCES_PROPERTY = re.compile(r"^[\"']?sources[\"']?[ \t]*:.*\n(?:[ \t\]-].*\n)*", re.MULTILINE)
_LINK = re.compile(
    r"(?=[(!\[])(?:\(?!?\[\[(?P<name>[^\[\]|\n]+)(?:\|(?P<alias>[^\[\]\n]*))?\]\]\)?"
    r"|!?\[(?P<label>[^\[\]\n]*)\]\(<?(?P<url>[^()<>\n]+)>?\))"
)
_SOURCE_PATH = re.compile(r"\b(?:raw|sessions)/[^\s\"'`,;:#|<>()\[\]]*\w")


def local_origins(sources: Iterable[bytes]) -> dict[str, str]:
    """Return the file or folder that each source was ingested from, and its bare name."""
    written = (parse_page("raw/", data).value("origin") for data in sources)
    origins = (text.removeprefix("repository:").removeprefix("file://") for text in written)
    return {
        origin: PureWindowsPath(origin).name
        for origin in origins
        if origin.startswith("/") or PureWindowsPath(origin).is_absolute()
    }


class Masker:
    """Masks secrets, private passages, local paths and, unless `sources`, the names of sources."""

    def __init__(self, paths: Iterable[str], stand_ins: Mapping[str, str], sources: bool) -> None:
        """`paths` are all that the vault ever held. `stand_ins` replace local folders."""
        self.shows_sources = sources
        self._paths = {path for path in paths if not path.startswith(".")}
        self.resolver = Resolver(self._paths)
        self._stand_ins = stand_ins
        # A name as short as `/app` is also a route, and gives nothing away.
        local = [path for path in stand_ins if path.count("/") + path.count("\\") > 1]
        # There is a choice for each ingested file, so most texts must not have to try them all.
        self._local_starts = {path[:_PATH_START] for path in local}
        choice = "|".join(map(re.escape, sorted(local, key=len, reverse=True))) or "(?!)"
        self._local = re.compile(rf"(?:{choice})(?![\w-]|\.\w)")

    def with_sources_in(self, edits: Edits) -> "Masker":
        """Return a masker that also knows the sources in `edits`, which no commit holds yet."""
        new = {path for path in edits if path.startswith(UNTRUSTED_FOLDERS)} - self._paths
        if not new:
            return self
        origins = local_origins(edits[path] or b"" for path in new)
        return Masker(self._paths | new, {**origins, **self._stand_ins}, self.shows_sources)

    def shows(self, path: str) -> bool:
        """Return True if the file gets a page in the site."""
        is_source = path.startswith(UNTRUSTED_FOLDERS) and path.endswith(".md")
        return is_page(path) or (self.shows_sources and is_source)

    def withholds(self, path: str) -> bool:
        """Return True if even the file's name is left out."""
        return not self.shows_sources and path.startswith(UNTRUSTED_FOLDERS)

    def code(self, text: str) -> str:
        """Return `text` without secrets, private passages and local paths."""
        text = screened(text)
        if any(start in text for start in self._local_starts):
            text = self._local.sub(lambda path: self._stand_ins[path[0]], text)
        names_a_home = "/home/" in text or "Users" in text or "/root/" in text
        return _HOMES.sub("~", text) if names_a_home else text

    def text(self, text: str, written_in: str = "") -> str:
        """Mask as `code` does, and also hide the names of sources unless they are shown."""
        text = self.code(text)
        if self.shows_sources:
            return text
        if "]" in text:
            text = _LINK.sub(lambda link: self._masked_link(link, written_in), text)
        if "raw/" in text or "sessions/" in text:
            text = _SOURCE_PATH.sub(self._masked_path, text)
        return text

    def page(self, path: str, data: bytes) -> Page:
        """Return the page, masked. Citations keep their speakers, so strip them before printing."""
        if is_page(path) and len(data) > limits.PAGE_BYTES:
            return parse_page(path, data)
        text = decode(data)
        properties, body = frontmatter.split(text)
        body = self.text(body, path)
        if not is_page(path) and len(body) > _SOURCE_CHARACTERS:
            body = body[:_SOURCE_CHARACTERS] + "\n\n(The rest is left out.)\n"
        if properties is not None:
            properties = properties.rstrip("\n") + "\n"
            kept = properties if self.shows_sources else _SOURCES_PROPERTY.sub("", properties)
            kept = self.text(kept, path).rstrip("\n")
            body = f"---\n{kept}\n---\n{body}"
        return parse_page(path, body.encode("utf-8", "replace"))

    def _is_source(self, target: str, written_in: str) -> bool:
        return bool(target) and self.withholds(self.resolver.resolve(target, written_in) or "")

    def _masked_link(self, link: re.Match[str], written_in: str) -> str:
        whole = link[0]
        if cited := citations(whole):
            return f"([[source#^{cited[0].id}|{cited[0].speaker}]])"
        target = split_destination(link["name"] or unquote(link["url"]))[0]
        if not (self._is_source(target, written_in) or self.withholds(target)):
            return whole
        if link["url"]:
            return link["label"] or A_SOURCE
        opening = "(" if whole.startswith("(") else ""
        closing = ")" if whole.endswith(")") else ""
        return opening + (link["alias"] or A_SOURCE) + closing

    def _masked_path(self, path: re.Match[str]) -> str:
        # The project may have a `sessions/` folder of its own.
        return A_SOURCE if self._is_source(path[0], "") else path[0]
