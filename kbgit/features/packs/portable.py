"""A pack as a folder that another vault can install: `pack.yaml`, a README, and its pages."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kbgit.base.errors import KbError
from kbgit.features.packs.versions import NUMBER, PACKS
from kbgit.wiki import frontmatter, relink
from kbgit.wiki.decoding import decode
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.links import Resolver
from kbgit.wiki.names import file_name, slug
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import new_page

MANIFEST = "pack.yaml"
PAGES = "pages/"
MOST_PAGES = 1000
# All else is about one vault's code, sources or trust, and must not travel.
_PORTABLE_KEYS = ("title", "type", "summary", "tags", "aliases", "questions", "updated")


class Manifest(NamedTuple):
    name: str
    number: str


def export_files(name: str, number: str, readme: str, pages: Iterable[Page]) -> dict[str, bytes]:
    """Return the files of an exported pack, by their paths in its folder."""
    return {
        MANIFEST: f'name: "{name}"\nversion: "{number}"\n'.encode(),
        "README.md": f"{readme}\n".encode(),
        **_standing_alone(pages, PAGES, {}),
    }


def read_manifest(files: Snapshot, where: str) -> Manifest:
    """Return the pack's name and version. `where` names the source in the error."""
    meta = frontmatter.load(decode(files.read(MANIFEST) or b""))[0]
    name, number = str(meta.get("name", "")), str(meta.get("version", ""))
    if not re.search(r"\w", name) or not NUMBER.fullmatch(number):
        raise KbError(
            f"{where} is not a pack: it needs a {MANIFEST} with a name and a version such as 1.0.0",
            "make one with `kb pack export NAME --out FOLDER`",
        )
    return Manifest(slug(name), number)


def installed_files(name: str, files: Snapshot) -> dict[str, bytes]:
    """Return the files to add to the vault: only current pages, marked as a document's claims."""
    pages = list(files.pages(PAGES))
    if len(pages) > MOST_PAGES:
        raise KbError(f"the pack has over {MOST_PAGES} pages", "ask its author to split it")
    if bad := next((page for page in pages if page.problem), None):
        raise KbError(f"{bad.path} in the pack cannot be read", "ask its author to run `kb lint`")
    current = (page for page in pages if page.is_current)
    return _standing_alone(current, f"{PACKS}{name}/", {"stated_by": "document"})


def _standing_alone(
    pages: Iterable[Page], folder: str, more: Mapping[str, str]
) -> dict[str, bytes]:
    """Return the pages as files in `folder`, without citations or links that lead outside it.

    `more` are properties to set on each page.
    """
    files: dict[str, bytes] = {}
    for page in pages:
        meta = {key: page.meta.get(key) for key in _PORTABLE_KEYS}
        meta |= {"title": page.title, "type": page.type or "concept", **more}
        files[file_name(page.name, files, folder)] = new_page(meta, strip_citations(page.body))
    resolver = Resolver(files)
    return {
        path: relink.unlink(data, lambda link: not resolver.resolve(link.target, folder + "_"))
        for path, data in files.items()
    }
