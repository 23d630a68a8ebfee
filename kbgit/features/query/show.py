"""A page, a section or a past revision, with the pages around it."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from kbgit.base.errors import KbError, NotFound, UsageError
from kbgit.base.files import read_bytes
from kbgit.base.release_branches import may_be_release
from kbgit.base.verdicts import contradiction, remark_of
from kbgit.base.wrapper import UNTRUSTED, one_line, tier_of, wrap
from kbgit.features.query import trust
from kbgit.features.query.search_results import disputed_label, labels, vault_label
from kbgit.index.index import Index
from kbgit.inject import usage
from kbgit.inject.recall_vault import PERSONAL, PROJECT
from kbgit.privacy.snapshots import screened_page, screened_snapshot
from kbgit.vault.index import open_index
from kbgit.vault.local_notes import local_page, local_paths
from kbgit.vault.lookup import bare_name, match_page, not_found
from kbgit.vault.workspace import Workspace
from kbgit.wiki.links import Resolver, find_section
from kbgit.wiki.page import Page, page_name

_MOST_FOLLOWED = 25
_MOST_LISTED = 30
_NEIGHBOURS = 5


@dataclass(frozen=True)
class Shown:
    path: str
    title: str
    type: str
    tier: str
    vault: str
    state: str
    status: str
    disputed: bool
    text: str
    start_line: int
    end_line: int
    section: str = ""
    revision: str = ""
    next_offset: int | None = None  # where a source's next excerpt starts
    superseded_by: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    backlinks: tuple[str, ...] = ()
    neighbours: tuple[str, ...] = ()  # on the same subject, but not linked
    linked: tuple["Shown", ...] = ()  # the pages that `depth` led to
    left_out: int = 0  # further pages within `depth`
    remark: str = ""  # where it holds, if not simply here: in which repository, or on which branch

    def describe(self) -> str:
        place = self.path
        if self.section:
            place += f"#{self.section}"
        if self.revision:
            place += f"@{self.revision[:7]}"
        standing = (self.status, disputed_label(self.disputed), self.state, self.remark)
        return place + labels(self.type, *standing, self.tier, vault_label(self.vault))

    def to_context_string(self) -> str:
        """The text inside the wrapper of its tier, then each linked page inside its own."""
        lists = {
            "Superseded by": self.superseded_by,
            "Links": self.links,
            "Backlinks": self.backlinks,
            "Neighbours": self.neighbours,
        }
        around = "\n".join(f"{name}: {_names(paths)}" for name, paths in lists.items() if paths)
        line = contradiction(self.state)
        warning = f"Do not follow this page until it is corrected: {line}." if line else ""
        parts = (self.describe(), warning, self.text.strip("\n"), around)
        blocks = [wrap("\n\n".join(filter(None, parts)), self.tier)]
        if self.next_offset is not None:
            blocks.append(f"This is an excerpt. For the next, pass --offset {self.next_offset}.")
        blocks += [page.to_context_string() for page in self.linked]
        if self.left_out:
            blocks.append(f"Linked pages left out: {self.left_out}.")
        return "\n".join(blocks)


def _names(paths: tuple[str, ...]) -> str:
    more = f" and {len(paths) - _MOST_LISTED} more" if len(paths) > _MOST_LISTED else ""
    return ", ".join(map(page_name, paths[:_MOST_LISTED])) + more


def show(
    ws: Workspace,
    name: str,
    *,
    depth: int = 0,
    approve: bool = False,
    confirm: trust.Confirm | None = None,
    offset: int = 0,
) -> Shown:
    """`name` is PAGE[#SECTION][@REV]. The project's vault is tried before the personal one."""
    if depth < 0 or offset < 0:
        raise UsageError("the depth and the offset cannot be negative", "give 0 or more")
    try:
        page, heading, commit = _locate(ws, name)
    except NotFound as missing:
        if not ws.personal:
            raise
        ws = ws.personal
        try:
            page, heading, commit = _locate(ws, name)
        except KbError:
            raise missing from None
    trust.require_approval([page.path], approve, confirm)
    shown = _shown(ws, page, heading, commit, offset)
    if shown.tier != UNTRUSTED and not commit:
        with open_index(ws, changed=()) as index:
            shown = _with_related_pages(ws, index, shown, depth)
    usage.record(ws.places, usage.OPENED, [page.path], why="show")
    return shown


def _interpretations(name: str) -> Iterator[tuple[str, str, str]]:
    """(page, section, revision), the most literal first: a title may hold `#` or `@`."""
    marks = [at for at, char in enumerate(name) if char == "@"][-4:]
    for rest, revision in [(name, ""), *((name[:at], name[at + 1 :]) for at in reversed(marks))]:
        rest = bare_name(rest)
        yield rest, "", revision
        for at in reversed([at for at, char in enumerate(rest) if char == "#"][:6]):
            yield rest[:at], rest[at + 1 :], revision


def _locate(ws: Workspace, name: str) -> tuple[Page, str, str]:
    """Return the page that `name` means, the section's heading, and the commit of a past one."""
    interpretations = [parts for parts in _interpretations(name) if parts[0]] or [(name, "", "")]
    with open_index(ws) as index:
        for page_part, heading, revision in interpretations:
            path = match_page(index, page_part) or _local_note_named(ws, page_part)
            if revision and (past := _past_page(ws, path, page_part, revision)):
                return past[0], heading, past[1]
            if path:
                page = _with_answer_status(index, _read(ws, path))
                # In `page#section@rev`, the `@` is the section's only if such a section exists.
                if "@" not in heading or find_section(page, heading) is not None:
                    return page, heading, ""
        raise not_found(index, interpretations[-1][0])


def _with_answer_status(index: Index, page: Page) -> Page:
    """Return the page, marked as retired if it is an answer whose cited pages have changed."""
    card = index.card(page.path)
    if card and card["is_answer"] and not card["is_current"]:
        return replace(page, meta={**page.meta, "status": card["status"]})
    return page


def _read(ws: Workspace, path: str) -> Page:
    """Return the page as it is on disk; a session's note with the part that is kept locally."""
    data = read_bytes(str(ws.vault / path)) or b""
    local = local_page(ws.places, path)
    if local and not data:
        data = local.text.encode()
    elif local and local.body.strip():
        data += f"\n# Kept on this machine only\n\n{local.body}".encode()
    return screened_page(path, data)


def _local_note_named(ws: Workspace, name: str) -> str:
    paths = local_paths(ws.places)
    return next((path for path in paths if name in (path, path[:-3], page_name(path))), "")


def _past_page(ws: Workspace, path: str, name: str, revision: str) -> tuple[Page, str] | None:
    """The page as it was, also if it has since been deleted or renamed."""
    from kbgit.vault.past import existing_vault_at

    try:
        then = existing_vault_at(ws.store, revision)
    except KbError:
        if path:
            raise
        return None
    commit, then = then.commit, screened_snapshot(then)
    found = path if path in then else Resolver(then.paths).resolve(name, "wiki/")
    if path and not found:
        from kbgit.store.history import walk

        later = walk(ws.store, "--follow", f"{commit}..HEAD", "--", path)
        former = (file.old_path for step in later for file in step.files)
        if not (found := next((old for old in former if old in then), None)):
            raise NotFound(f"{path} did not exist at {commit[:7]}", f"see `kb log {path}`")
    return (then.page(found), commit) if found else None


def _shown(
    ws: Workspace, page: Page, heading: str = "", commit: str = "", offset: int = 0
) -> Shown:
    tier = tier_of(page.path)
    if "\0" in page.text or (page.problem and not page.text):
        reason = "it is not text" if page.text or not page.problem else page.problem.message
        raise UsageError(f"cannot show {page.path}: {reason}", "open it in another program")
    first, last = _lines(page, heading) if heading else (1, page.text.count("\n") + 1)
    whole = "\n".join(page.text.split("\n")[first - 1 : last])
    text = trust.excerpt(whole[offset:]) if tier == UNTRUSTED else whole[offset:]
    first += whole.count("\n", 0, offset)
    state = _state(ws, page, commit)
    return Shown(
        path=page.path,
        title=one_line(page.title),
        type=one_line(page.type),
        tier=tier,
        vault=PERSONAL if ws.is_personal else PROJECT,
        state=state,
        remark=remark_of(state),
        status=one_line(page.status),
        disputed=page.flag("disputed"),
        text=text,
        start_line=first,
        end_line=first + text.rstrip("\n").count("\n"),
        section=heading,
        revision=commit,
        next_offset=offset + len(text) if offset + len(text) < len(whole) else None,
    )


def _state(ws: Workspace, page: Page, revision: str) -> str:
    """For a past revision: whether the code is still as that revision described it."""
    if revision:
        # What is saved for hooks about quoted names must be of today's text.
        page = Page(page.path, "", None, page.meta, "")
    if not ws.checkout or tier_of(page.path) == UNTRUSTED:
        return "unanchored"
    names_code = page.refs or page.repositories or "`" in page.text
    if not (names_code or may_be_release(ws.checkout)):
        return "unanchored"
    from kbgit.features.freshness.states import page_states

    return page_states(ws, [page])[page.path]


def _lines(page: Page, heading: str) -> tuple[int, int]:
    """The lines of a section with its subsections, or of the block that `^id` marks."""
    if heading.startswith("^"):
        for statement in page.statements:
            if statement.text.rstrip().lower().endswith(heading.lower()):
                return statement.start_line, statement.end_line
    elif (number := find_section(page, heading)) is not None:
        section = last = page.sections[number]
        for later in page.sections[number + 1 :]:
            if later.level <= section.level:
                break
            last = later
        return section.start_line, last.end_line
    raise _no_such_section(page, heading)


def _no_such_section(page: Page, heading: str) -> NotFound:
    headings = [one_line(section.heading, 60) for section in page.sections if section.level]
    close = difflib.get_close_matches(heading, headings, n=1)
    if close:
        hint = f"did you mean {page.name}#{close[0]}?"
    elif headings:
        hint = f"its sections are: {', '.join(headings[:20])}"
    else:
        hint = "it has no headings"
    return NotFound(f"{page.path} has no section {heading!r}", hint)


def _with_related_pages(ws: Workspace, index: Index, shown: Shown, depth: int) -> Shown:
    links, backlinks = index.links(shown.path), index.backlinks(shown.path)
    alike = index.related(f"{shown.title}\n{shown.text[:4000]}", 2 * _NEIGHBOURS + len(links))
    known = {shown.path, *links, *backlinks}
    reached = _reach(index, shown.path, depth)
    return replace(
        shown,
        superseded_by=tuple(card["path"] for card in index.successors(shown.path)),
        links=tuple(links),
        backlinks=tuple(backlinks),
        neighbours=tuple(card["path"] for card in alike if card["path"] not in known)[:_NEIGHBOURS],
        linked=tuple(_linked(ws, reached[:_MOST_FOLLOWED])),
        left_out=len(reached[_MOST_FOLLOWED:]),
    )


def _linked(ws: Workspace, paths: list[str]) -> Iterator[Shown]:
    for path in paths:
        if (page := _read(ws, path)).text and "\0" not in page.text:
            yield _shown(ws, page)


def _reach(index: Index, start: str, depth: int) -> list[str]:
    """The pages within `depth` links, nearest first. Sources are not in this index."""
    reached, edge = {start: None}, [start]
    while edge and depth and len(reached) < 1000:
        edge = list(dict.fromkeys(p for at in edge for p in index.links(at) if p not in reached))
        reached |= dict.fromkeys(edge)
        depth -= 1
    return list(reached)[1:]
