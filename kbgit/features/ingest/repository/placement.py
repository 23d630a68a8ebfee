"""Where an ingested repository's code is, as seen from the vault's own project."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from kbgit.base.git import run_git
from kbgit.code.anchors import Anchorer
from kbgit.code.repository import Repository
from kbgit.code.trees import checked_out
from kbgit.features.compile.drafts import Draft
from kbgit.features.ingest.regenerate import Anchor
from kbgit.features.ingest.repository.graph import as_code
from kbgit.features.ingest.repository.mapping import RepoMap
from kbgit.vault.repositories import marked, present_mark
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import parse_page
from kbgit.wiki.refs import parse_anchor, parse_refs
from kbgit.wiki.source import Source
from kbgit.wiki.writing import set_meta


@dataclass(frozen=True)
class Placement:
    repo: RepoMap
    origin: str
    prefix: str | None  # of its paths in the project; None for another project's code

    def title(self, key: str, title: str) -> str:
        kind = key.partition(":")[0]
        if kind == "file" and self.prefix is None:
            return f"{self.repo.name}/{title}"
        if kind == "file":
            return f"{self.prefix}{title}"
        if kind == "manifest" and self.prefix != "":
            return f"{title} of {self.repo.name}"
        return title

    def placed(self, key: str, draft: Draft) -> Draft:
        draft = replace(draft, title=self.title(key, draft.title))
        if self.prefix is not None:
            return replace(draft, refs=tuple(self.prefix + ref for ref in draft.refs))
        # `refs` are checked against the project, where this code would count as gone.
        meta = {**draft.meta, "repository": self.origin, "symbols": draft.refs}
        whose = f"This describes the repository {as_code(self.origin)}, not the vault's project."
        body = draft.body and re.sub(
            r"\n\n|\Z", lambda end: f"\n\n{whose}{end[0]}", draft.body, count=1
        )
        return replace(draft, refs=(), meta=meta, body=body)

    @contextmanager
    def anchoring(self, ws: Workspace) -> Iterator[Anchor]:
        """Anchors pages to the very code that they were made from, which may be a branch's."""
        if (prefix := self.prefix) is None or ws.checkout is None:
            yield lambda path, data, last: data
            return
        mark = present_mark(ws.places, ws.checkout)
        with Repository(ws.checkout.root) as repository:
            anchorer = Anchorer(checked_out(repository))

            def anchor(path: str, data: bytes, last: bytes | None) -> bytes:
                new = [
                    found
                    for ref in parse_refs(parse_page(path, data).refs)
                    if (code := self.repo.tree.files.get(ref.path.removeprefix(prefix)))
                    for found in anchorer.anchors(ref, [code])
                ]
                old = list(filter(None, map(parse_anchor, parse_page(path, last or b"").anchors)))
                if [(a.ref, a.code) for a in old] == [(a.ref, a.code) for a in new]:
                    new = old  # The same code, so the page need not change.
                anchored = set_meta(data, {"anchors": list(map(str, new))})
                return marked(anchored, parse_page(path, last or b"").repositories or mark)

            yield anchor


def prefix_in_project(ws: Workspace, source: Source, commit: str) -> str | None:
    """Return the source's folder in the project, "" for its top, or None for other code."""
    if not ws.code_root:
        return None
    root, folder = ws.code_root.resolve(), Path(source.location).expanduser().resolve()
    if not source.is_url and folder.is_relative_to(root):
        return _folder_prefix(root, folder)
    # A clone or a remote of the project has commits that the project knows.
    is_top = source.is_url or (folder / ".git").exists() or (folder / "HEAD").is_file()
    if is_top and commit and not run_git(root, "cat-file", "-e", commit, check=False).returncode:
        return ""
    return None


def _folder_prefix(root: Path, folder: Path) -> str | None:
    """A folder that git ignores, or that is a repository itself, is no part of the project."""
    if folder == root:
        return ""
    prefix = f"{folder.relative_to(root).as_posix()}/"
    has_files = run_git(root, "ls-files", "-co", "--exclude-standard", "--", prefix).stdout
    if has_files and not (folder / ".git").exists():
        return prefix
    return None
