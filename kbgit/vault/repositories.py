"""Works out the project's mark, and which pages are another repository's.

`base/repositories.py` says what a mark is. Hooks read the marks that are saved here.
"""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from hashlib import sha256

from kbgit.base.files import read_line, write_atomic
from kbgit.base.git import git_text, run_git
from kbgit.base.paths import Checkout, Places
from kbgit.base.repositories import REPOSITORY, Mark, differ, own_marks, own_marks_file
from kbgit.privacy.redact import redact
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import Page, parse_page
from kbgit.wiki.refs import parse_anchor
from kbgit.wiki.writing import set_meta


def learn_marks(places: Places, checkout: Checkout) -> list[str]:
    """Return the marks that this clone is known by, the present one first, and save them.

    Earlier marks stay, so that pages outlive a rewritten history and a new address.
    """
    known = own_marks(places, checkout)
    head = git_text(checkout.root, "rev-parse", "-q", "--verify", "HEAD", check=False)
    root = ""
    if head and not os.path.exists(os.path.join(checkout.common_dir, "shallow")):
        root = _first_commit(places, checkout, known)
    present = _mark(checkout, root)
    if not present:
        return known
    if root:  # The mark from when this clone was shallow would match any namesake.
        known = [mark for mark in known if mark != present.replace(f" root={root}", "")]
    marks = list(dict.fromkeys([present, *known]))
    _save(places, checkout, head if root else "-", marks)
    return marks


def _first_commit(places: Places, checkout: Checkout, known: list[str]) -> str:
    """Return the start of HEAD's history. Only the commits since the last look are read."""
    last_head = read_line(own_marks_file(places, checkout)).partition("\n")[0]
    seen = [f"^{last_head}"] if last_head.isalnum() else []
    listing = ("rev-list", "--ignore-missing", "--first-parent", "--max-parents=0", "HEAD")
    found = git_text(checkout.root, *listing, *seen, "--", check=False)[:12]
    return found or (Mark(known[0]).root if known else "")


def _mark(checkout: Checkout, root: str) -> str:
    """Return the mark, or "" for a repository with neither a history nor an address."""
    url = git_text(checkout.root, "config", "remote.origin.url", check=False)
    if not (url or root):
        return ""
    address = host_and_path(url.partition("?")[0]).rstrip("/")
    name = os.path.basename(address or checkout.main_root.removesuffix(".git"))
    parts = [re.sub(r"[^\w.-]+", "-", redact(name)) or "unnamed"]
    if root:
        parts.append(f"root={root}")
    if address:
        parts.append(f"origin={sha256(os.fsencode(address)).hexdigest()[:8]}")
    return " ".join(parts)


def host_and_path(url: str) -> str:
    """Return a form of `url` that is the same for a repository's SSH and HTTPS addresses."""
    bare = re.sub(r"^(?:\w+://)?(?:[^/]*@)?", "", url)
    return bare.replace(":", "/").rstrip("/").removesuffix(".git").lower()


def _save(places: Places, checkout: Checkout, head: str, marks: list[str]) -> None:
    file, text = own_marks_file(places, checkout), "\n".join([head, *marks])
    if read_line(file) != text:
        with suppress(OSError):
            write_atomic(file, text.encode())


def present_mark(places: Places, checkout: Checkout | None) -> list[str]:
    """Return the `code_repository` of what is written in this checkout: one mark, or none."""
    return learn_marks(places, checkout)[:1] if checkout else []


def marked(data: bytes, marks: Sequence[str]) -> bytes:
    """Return the page with these marks, if it speaks of places or names in code and has none."""
    page = parse_page("", data)
    speaks_of_code = page.refs or page.applies_to or "`" in page.body
    if page.problem or page.repositories or not (marks and speaks_of_code):
        return data
    return set_meta(data, {REPOSITORY: list(marks)})


def pages_elsewhere(ws: Workspace, pages: Collection[Page]) -> set[str]:
    """Return the paths of those pages, or notes, that were written in another repository."""
    checkout = ws.checkout
    with_marks = [page for page in pages if page.repositories]
    if checkout is None or not with_marks:
        return set()
    own = own_marks(ws.places, checkout)
    others = _not_among(own, with_marks)
    if others or not own:
        own = learn_marks(ws.places, checkout)
        others = _not_among(own, with_marks)
    if recognised := _recognised(checkout, own, others):
        last_head = read_line(own_marks_file(ws.places, checkout)).partition("\n")[0]
        _save(ws.places, checkout, last_head, [*own, *recognised])
        others = _not_among([*own, *recognised], others)
    if own and not any(Mark(mark).root for mark in own):
        # A shallow clone has only its address to go by, and these were written without one.
        others = [page for page in others if all(Mark(mark).origin for mark in page.repositories)]
    return {page.path for page in others}


def _not_among(own: Sequence[str], pages: Collection[Page]) -> list[Page]:
    lists = {page.repositories for page in pages}
    foreign = {marks for marks in lists if differ(marks, own)}
    return [page for page in pages if page.repositories in foreign]


def _recognised(checkout: Checkout, own: Sequence[str], pages: Collection[Page]) -> list[str]:
    """Return the marks that are this repository's by their anchors, though nothing else matches.

    That is so for a fork under another name, if it or the pages' author has a shallow clone.
    """
    commits: dict[str, set[str]] = {}
    for page in pages:
        mark, *further = page.repositories
        if not further and not (Mark(mark).root and Mark(own[0]).root):
            anchors = filter(None, map(parse_anchor, page.anchors))
            commits.setdefault(mark, set()).update(each.commit for each in anchors if each.commit)
    if not any(commits.values()):
        return []
    # Unlike other formats, this one names the parents that a shallow clone lacks.
    log = run_git(checkout.root, "log", "--format=raw", "-1000", "HEAD", "--", check=False).stdout
    ours = set(re.findall(r"(?m)^(?:commit|parent) (\w{12})", os.fsdecode(log)))
    return [mark for mark, ids in commits.items() if ours & {commit[:12] for commit in ids}]
