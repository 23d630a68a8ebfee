"""Lists packs, and reads and compares any of their versions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from kbgit.base.errors import NotFound
from kbgit.base.tokens import count_tokens
from kbgit.base.verdicts import CONTRADICTED, contradiction, label
from kbgit.base.wrapper import PACK, UNTRUSTED, one_line, wrap
from kbgit.features.freshness.states import page_states
from kbgit.features.packs import locating
from kbgit.features.packs.entries import Entry, entry_of
from kbgit.features.packs.rendering import render_block, render_full, whole_text
from kbgit.features.packs.scope import KINDS, Scope, task_types
from kbgit.features.packs.versions import Version, latest_versions, next_version, read_version
from kbgit.privacy.screen import screened_mixture
from kbgit.privacy.snapshots import screened_comparison
from kbgit.store.history import walk
from kbgit.vault.publish import begin
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import PageChange, summarize
from kbgit.wiki.compare import PageDiff
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot, memory_snapshot

_NOT_BUILT = "(not built yet)"


@dataclass(frozen=True)
class PackInfo:
    name: str
    kind: str
    version: str  # "" if it has not been built
    summary: str
    items: int
    source: str


@dataclass(frozen=True)
class Pack:
    name: str
    kind: str
    version: str
    tier: str
    text: str
    tokens: int
    pages: tuple[str, ...]

    def to_context_string(self) -> str:
        return wrap(self.text, self.tier)


@dataclass(frozen=True)
class PackDiff:
    name: str
    old: str
    new: str
    summary: str
    pages: tuple[PageDiff, ...]


@dataclass(frozen=True)
class Contents:
    scope: Scope
    version: str  # as it is shown, such as "1.2.0 with later changes"
    entries: list[Entry]


def list_packs(ws: Workspace) -> list[PackInfo]:
    """Return the latest version of each built pack, then the built-in packs not yet built."""
    personal = latest_versions(ws.personal.head()) if ws.personal else {}
    built = {**personal, **latest_versions(ws.head()), **latest_versions(locating.digest_files())}
    unbuilt = [PackInfo(kind, kind, "", "", 0, "") for kind in KINDS if kind not in built]
    return [*map(_info, built.values()), *unbuilt]


def list_versions(ws: Workspace, name: str) -> list[PackInfo]:
    """Return every version of the pack, newest first."""
    return [_info(version) for version, _ in _history(locating.vault_holding(ws, name), name)]


def show_pack(ws: Workspace, name: str, *, full: bool = False, task: str = "") -> Pack:
    """Return the text of NAME as its pages read now, or of NAME@VERSION as they read then."""
    asked = one_line(name.removesuffix("@"), 60)
    name, _, number = name.partition("@")
    home = locating.vault_holding(ws, name)
    types = task_types(task)
    contents = pack_contents(home, name, number)
    scope = contents.scope
    entries = [entry for entry in contents.entries if not types or entry.type in types]
    entries = _labelled(home, scope, entries)
    purpose = one_line(scope.purpose, 120)
    if task:
        purpose += f", for the task: {task}"
        asked += f" --task {task}"
    title = f"{name} {contents.version}".removesuffix(f" {_NOT_BUILT}")
    heading = f"# {title}\n{purpose}."
    if full:
        where = " in each project" if scope.kind == locating.DIGEST else ""
        text, shown = render_full(heading, entries, scope.kind, f"`kb search`{where} finds them.")
    else:
        more = f"`kb pack show {asked} --full` has more."
        text, shown = render_block(heading, entries, scope.kind, more)
    text = screened_mixture(text)  # A page that came with a pull has not been screened yet.
    paths = tuple(entry.path for entry in shown)
    tier = UNTRUSTED if any("/sessions/" in path for path in paths) else PACK
    tokens = count_tokens(wrap(text, tier))
    return Pack(name, scope.kind, contents.version, tier, text, tokens, paths)


def diff_pack(ws: Workspace, name: str, old: str = "", new: str = "") -> PackDiff:
    """Compare two versions: by default the last two, and with only `old`, that one and now."""
    home = locating.vault_holding(ws, name)
    if not old:
        numbers = [version.number for version, _ in _history(home, name)]
        new, old = (*numbers, "", "")[:2]
    before = pack_contents(home, name, old).entries if old else []
    newer = pack_contents(home, name, new)
    after = newer.entries
    types = {entry.path: entry.type for entry in (*before, *after)}
    pages = [
        replace(p, type=types[p.path])
        for p in screened_comparison(_as_files(before), _as_files(after), types)
    ]
    summary = summarize(PageChange(page.path, page.kind, page.type) for page in pages)
    return PackDiff(name, old, newer.version, summary, tuple(pages))


def pack_contents(home: Workspace, name: str, number: str = "") -> Contents:
    """Return what is in the pack at version `number`, or what would be in it now."""
    if number:
        for version, commit in _history(home, name):
            if version.number == number.removeprefix("v"):
                return Contents(version.scope, version.number, _entries_then(home, version, commit))
        raise NotFound(f"{name} has no version {number}", f"`kb pack list {name}` shows them")
    if name == locating.DIGEST:
        files = locating.digest_files()
        scope = Scope(name)
        entries = locating.this_week().entries
    else:
        files = pages_now(home)
        scope = locating.scope_of(files, name)
        entries = locating.entries_now(home, files, name, scope)
    last = latest_versions(files).get(name)
    if last is None:
        return Contents(scope, _NOT_BUILT, entries)
    if next_version(name, scope, entries, last) is last:
        return Contents(scope, last.number, entries)
    return Contents(scope, f"{last.number} with later changes", entries)


def pages_now(ws: Workspace) -> Snapshot:
    """Return what is committed, with the hand edits that would be: a correction counts at once."""
    return begin(ws, dry_run=True)


def _info(version: Version) -> PackInfo:
    scope = version.scope
    return PackInfo(
        version.name, scope.kind, version.number, version.summary, len(version.items), scope.source
    )


def _history(home: Workspace, name: str) -> Iterator[tuple[Version, str]]:
    """Yield each version with its commit, newest first. The digest's have no commit."""
    if name == locating.DIGEST:
        files = locating.digest_files()
        found = filter(None, (read_version(path, files.read(path)) for path in files.paths))
        yield from ((version, "") for version in sorted(found, key=lambda v: v.order, reverse=True))
        return
    selection = ("--full-history", "--no-merges", "--topo-order", "HEAD", "--", f"packs/{name}/")
    for revision in walk(home.store, *selection):
        for file in revision.files:
            is_new = file.blob and file.path.endswith(".json")
            if is_new and (version := read_version(file.path, home.store.read_blob(file.blob))):
                yield version, revision.id


def _entries_then(home: Workspace, version: Version, commit: str) -> list[Entry]:
    if not commit:
        return locating.this_week(version).entries
    then = home.store.snapshot(commit)
    entries = {path: entry_of(then.page(path)) for path in version.items if path in then}
    if version.scope.kind == "person":
        # What it gathered from projects is in no commit of this vault, so it is read from there.
        now = locating.entries_now(home, then, version.name, version.scope)
        entries |= {entry.path: entry for entry in now if entry.project}
    return [
        replace(entries[path], section=item.section)
        for path, item in version.items.items()
        if path in entries
    ]


def _labelled(home: Workspace, scope: Scope, entries: list[Entry]) -> list[Entry]:
    """Return the entries, each labelled with any doubt about its page or the code it describes."""
    if scope.kind != locating.DIGEST:
        labels = doubts_about(home, {e.path: e.digest for e in entries if not e.project})
    else:
        labels = {}
        for project, vault in locating.this_week().vaults.items():
            own = [
                e.path.partition("/")[2] for e in entries if e.path.startswith(f"{project}/wiki/")
            ]
            found = doubts_about(vault, dict.fromkeys(own, ""))
            labels |= {f"{project}/{path}": text for path, text in found.items()}
    return [_with_label(entry, labels.get(entry.path, "")) for entry in entries]


def _with_label(entry: Entry, doubts: str) -> Entry:
    """Return the entry with its label. Of a contradicted page, only the reason is shown."""
    if line := contradiction(doubts):
        reason = f"Out of date: {line}."
        return replace(entry, label=CONTRADICTED, title=reason, summary=reason, text=reason)
    return replace(entry, label=doubts)


def doubts_about(ws: Workspace, digests: dict[str, str]) -> dict[str, str]:
    """Return for each page what makes it doubtful, or "".

    `digests` maps each page's path to the digest of the entry being shown, or to "".
    """
    head = pages_now(ws)
    pages = [head.page(path) for path in digests if path in head]
    states = page_states(ws, pages)
    labels = dict.fromkeys(digests, "removed since")
    for page in pages:
        labels[page.path] = _doubts(page, digests[page.path], states[page.path])
    return labels


def _doubts(page: Page, shown_digest: str, state: str) -> str:
    if contradiction(state):
        return state
    doubts = []
    if not page.is_current:
        doubts.append(page.status)
    elif shown_digest and shown_digest != entry_of(page).digest:
        doubts.append("changed since")
    if page.flag("disputed"):
        doubts.append("disputed")
    doubts.append(label(state))
    return "; ".join(doubt for doubt in doubts if doubt)


def _as_files(entries: list[Entry]) -> Snapshot:
    return memory_snapshot({e.path: f"{e.title}\n{whole_text(e)}\n".encode() for e in entries})
